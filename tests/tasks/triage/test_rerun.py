"""The command that triage prints is given to the real runner, and must run the failed tests and no others."""

import json
import shlex
import subprocess
import sys

import pytest

from cc.core.results import TestId as Id
from cc.core.results import TestOutcome as Outcome
from cc.tasks.triage.rerun import rerun_command
from cc.text.cleaning import clean
from cc.text.failures.record import read_record
from tests.support import suites
from tests.support.doubles import write_files

RUNS = {
    "pytest": (suites.PYTEST_FILES, "python -m pytest -q"),
    "pytest's report": (suites.PYTEST_FILES, "python -m pytest --junitxml=r.xml >/dev/null; cat r.xml"),
    "unittest": (suites.UNITTEST_FILES, "python -m unittest"),
    "jest": (suites.JEST_FILES, "jest"),
    "vitest's report": (suites.VITEST_FILES, "vitest run --reporter=junit --outputFile=r >/dev/null 2>&1; cat r"),
    "mocha": (suites.MOCHA_FILES, "mocha"),
    "node": (suites.NODE_FILES, "node --test"),
    "go": (suites.GO_FILES, "go test ./..."),
}


def output_of(line):
    line = line.replace("python", sys.executable).removeprefix("npx ")
    return subprocess.run(line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


@pytest.mark.parametrize("runner", RUNS)
def test_only_the_failed_tests_run_again(cc, project, monkeypatch, go_cache, runner):
    files, check = RUNS[runner]
    if any(name.endswith(".js") for name in files):
        suites.use_new_node(project, monkeypatch)
    suites.require(*["go"] if runner == "go" else [])
    write_files(project, files)
    report = json.loads(cc("triage", "--no-model", "--json", stdin=output_of(check)).out)
    (command,) = report["rerun"]
    again = read_record(clean(output_of(command)))
    assert len(again.failed) == len(report["groups"][0]["tests"]), command
    assert not (again.totals or {}).get(Outcome.PASSED), command


def test_a_name_from_a_log_stays_one_argument_and_is_no_option():
    command = rerun_command("pytest", [Id("-p.py", (), "test_a[$(id) 'x']")])
    assert shlex.split(command)[3:] == ["./-p.py::test_a[$(id) 'x']"]
