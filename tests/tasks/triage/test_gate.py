"""What is new, what is flaky, and what is no pass. Each story is told to SQLite and to PostgreSQL."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from cc.store.history import recording
from cc.store.history.jobs import CiRun
from cc.tasks.triage.ci_runs import current_run
from cc.tasks.triage.examine import Examiner
from cc.tasks.triage.groups import group_logs
from cc.tasks.triage.remembering import remember
from cc.tasks.triage.sources import LogFile, job_of
from cc.text.secrets.redactor import Redactor
from tests.support.doubles import make_repository, write_files
from tests.support.services import output_of, postgres_in, psql

FAILS = '<failure message="assert 1 == 2"/>'
BODIES = {
    "F": FAILS,
    "E": '<failure message="KeyError: 1"/>',
    "N": '<failure message="too late"/>',
    "R": FAILS + FAILS.replace("failure", "rerunFailure"),
    "K": FAILS.replace("failure", "flakyFailure"),
    "S": "<skipped/>",
    ".": "",
}
COMPILE_ERROR, OTHER_ERROR = "a.c:1:2: error: boom\n", "b.c:1:2: error: bang\n"
KILLED = "=== test session starts ===\nt.py ...   [ 75%]\nu.py ."
RUFF = "F401 [*] `os` imported but unused\n --> {}.py:1:8\n  |\n1 | import os\n  |\n\nFound 1 error.\n"
PASSWORD = "s3cr%40t"


def junit(outcomes, suite="tests.test_shop"):
    """A letter of `BODIES` for each of the tests a, b and so on."""
    cases = (
        f'<testcase classname="{suite}" name="test_{name}">{BODIES[outcome]}</testcase>\n'
        for name, outcome in zip("abc", outcomes, strict=False)
    )
    return f'<testsuites><testsuite name="pytest">\n{"".join(cases)}</testsuite></testsuites>'


def with_a_try(outcome):
    """As pytest-rerunfailures writes it."""
    return junit(outcome).replace(
        '"pytest">', '"pytest" tests="1"><testcase classname="tests.test_shop" name="test_a"/>'
    )


def quiet(names, passed):
    failures = "".join(f"FAILED t.py::test_{name} - assert 0\n" for name in names)
    return f"{failures}{len(names)} failed, {passed} passed in 1s\n"


# Each step is the branch and commit, with the job after them, then the log, and then what each failure must be called.
STORIES = {
    "running a commit again does not excuse it": [
        *(("main 1", junit("."), ""), ("pr 2", junit("F"), "new"), ("pr 2", junit("F"), "new")),
        *(("pr 3", junit("F"), "new"), ("main 4", junit("F"), "new"), ("main 4", junit("F"), "new")),
    ],
    "a failure that was fixed comes back": [
        *(("main 1", junit("FF"), "new new"), ("pr 2", junit("FE"), "base base"), ("main 3", junit(".F"), "base")),
        *(("pr 4", junit("FF"), "new base"), ("main 1", junit("FF"), "new new"), ("pr 5", junit("F."), "new")),
    ],
    "an error that is no test's comes back": [
        *(("main 1", COMPILE_ERROR, "new"), ("pr 2", COMPILE_ERROR, "base"), ("main 3", OTHER_ERROR, "new")),
        ("pr 4", COMPILE_ERROR, "new"),
    ],
    "a flake beside a steady failure": [
        *(("pr 1", junit("FF"), "new new"), ("pr 1", junit("F."), "new"), ("x 2", junit("FF"), "new flaky")),
        ("y 3", junit(".E"), "new"),
    ],
    "a flake whose message names no error": [
        *(
            ("pr 1", junit("N"), "new"),
            ("pr 1", junit("."), ""),
            ("x 2", junit("N"), "flaky"),
            ("y 3", junit("E"), "new"),
        ),
    ],
    "a pass and then a failure": [("pr 1", "1 passed in 1s\n", ""), ("pr 1", COMPILE_ERROR, "flaky")],
    "a pass elsewhere is no rerun": [
        *(("pr 1 mac", junit("."), ""), ("pr 1", junit("F"), "new"), ("pr 2", junit("."), "")),
        ("pr 3", junit("F"), "new"),
    ],
    "a test that did not run has not passed": [
        *(("pr 1", junit(".F"), "new"), ("pr 1", junit(""), ""), ("pr 1", junit(".S"), ""), ("pr 1", junit("."), "")),
        ("x 2", junit(".F"), "new"),
    ],
    "a runner that names only failures": [
        *(("pr 1", quiet("ab", 3), "new new"), ("pr 1", quiet("c", 1), "new"), ("x 2", quiet("b", 4), "new")),
        *(("pr 1", quiet("a", 4), "new"), ("y 3", quiet("b", 4), "flaky")),
    ],
    "a flake that fails every retry": [
        *(("main 1", junit("K"), "flaky"), ("a 2", junit("R"), "regression"), ("b 3", junit("F"), "flaky")),
        *(("b 3", junit("F"), "regression"), ("c 4", junit("F"), "flaky"), ("c 5", junit("F"), "flaky")),
        ("c 6", junit("F"), "regression"),
    ],
    "a test that the base has skipped or deleted": [
        *(("main 1", junit("F"), "new"), ("main 2", junit("S."), ""), ("pr 3", junit("F"), "new")),
        *(("main 4", junit("F"), "new"), ("main 5", junit(".", "other"), ""), ("pr 6", junit("F"), "new")),
    ],
    "a run that was killed clears nothing": [
        *(("main 1", quiet("a", 1), "new"), ("main 2", KILLED, ""), ("pr 3", quiet("a", 1), "base")),
    ],
    "retries that pytest only hints at": [
        ("main 1", "t.py::test_a RERUN\nt.py::test_a PASSED\n1 passed, 1 rerun in 1s\n", "flaky"),
        *(("a 2", quiet("a", 1), "flaky"), ("b 3", quiet("a", 1).replace(" in", ", 2 rerun in"), "regression")),
        *(("c 4", with_a_try("."), "flaky"), ("d 5", junit("F"), "flaky"), ("e 6", with_a_try("F"), "regression")),
    ],
    "a linter that names the file on another line": [
        *(("main 1", RUFF.format("a"), "new"), ("pr 2", RUFF.format("b") + RUFF.format("a"), "base new")),
    ],
    "a formatter's files, and a coverage threshold": [
        ("main 1", "would reformat a.py\nwould reformat b.py\n2 files would be reformatted\n", "new new"),
        ("pr 2", "would reformat b.py\n1 file would be reformatted\n", "base"),
        ("pr 3", "FAIL Required test coverage of 90% not reached.\n5 passed in 1s\n", "new"),
    ],
    "a test that is broken on one platform": [
        *(("main 1 mac", junit("F"), "new"), ("main 1", junit("."), ""), ("pr 2 mac", junit("F"), "base")),
        ("pr 2", junit("F"), "new"),
    ],
    "a test that moves to another shard": [
        *(("main 1 one", junit("F"), "new"), ("main 1 two", junit(".", "other"), ""), ("pr 2 two", junit("F"), "base")),
        *(("main 3 three", junit("."), ""), ("pr 4 two", junit("F"), "new")),
    ],
}


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with postgres_in(tmp_path_factory.mktemp("postgres")) as port:
        output_of(psql(port, "create user ci superuser password $$s3cr@t$$"))
        yield port


@pytest.fixture
def url(postgres):
    output_of(psql(postgres, "drop schema if exists cc_triage cascade"))
    return f"postgresql://ci:{PASSWORD}@127.0.0.1:{postgres}/postgres"


@pytest.fixture
def tell(project):
    runs = count()

    def tell(place, where, logs):
        branch, commit, job, *_ = *where.split(), ""
        write_files(project, logs)
        files = [LogFile(name, name, job_of(name)) for name in logs]
        found = group_logs(zip(files, Examiner(Redactor(), {}).examine_all(files), strict=True), Redactor())
        remember(found, place, CiRun(str(next(runs)), commit, branch, "main"), job, str)
        failures = sorted((one for group in found.groups for one in group.failures), key=lambda one: one.title)
        return [failure.standing for failure in failures]

    return tell


def word_for(standing):
    words = {"regression": standing.regression, "base": standing.on_base, "flaky": standing.flaky, "new": standing.new}
    return next(word for word, applies in words.items() if applies)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
@pytest.mark.parametrize("story", STORIES)
def test_the_gate(request, tell, database, story):
    place = "h.db" if database == "SQLite" else request.getfixturevalue("url")
    told = [" ".join(map(word_for, tell(place, where, {"out": log}))) for where, log, _ in STORIES[story]]
    assert told == [words for _, _, words in STORIES[story]]


def test_a_flake_has_its_rate_and_expires(tell, monkeypatch):
    for commit, outcome in zip("112345", "F..K..", strict=True):
        tell("h.db", f"main {commit}", {"out": junit(outcome)})
    (standing,) = tell("h.db", "a 6", {"out": junit("F")})
    assert (standing.flakes, standing.runs) == (2, 7)
    assert not standing.new
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert tell("h.db", "b 7", {"out": junit("F")})[0].new
    assert not recording.most_frequent("h.db", 1)[0].flaky


def test_logs_of_one_name_are_told_apart_by_their_folders_and_not_by_their_times(tell):
    for run in (1, 2):
        logs = {f"{run}/linux/test-2026-01-0{run}.log": COMPILE_ERROR, f"{run}/mac/test-2026-01-0{run}.log": "fine\n"}
        assert tell("h.db", "main 1", logs)[0].new
    assert not tell("h.db", "pr 2", logs)[0].new


def test_a_forks_main_is_not_the_base(monkeypatch):
    monkeypatch.setenv("GITHUB_HEAD_REF", "main")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert current_run(Path(), None)[2:] == ("pull request from main", "main")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_report(cc, project, snapshot, form):
    make_repository(project, {"tests/test_shop.py": ""})
    placed = junit("FFF").replace('2"/>', '2">tests/test_shop.py:4: AssertionError</failure>', 1)
    for branch, report in (("main", junit(".FK")), ("topic", placed)):
        variables = {"GITHUB_REPOSITORY": "o/r", "GITHUB_SHA": f"{branch}1", "GITHUB_REF_NAME": branch}
        options = ("--no-model", "--history", "h.db", "--fail-on", "new", "--base", "main", "--format", form)
        result = cc("triage", *options, stdin=report, env=variables)
    assert result.code == 1
    assert result.out == snapshot


@pytest.mark.parametrize("log", [junit(""), junit("S"), "no tests ran in 0.01s\n"])
def test_a_report_with_no_tests_is_no_pass(cc, log):
    result = cc("triage", "--no-model", "--history", "h.db", "--fail-on", "new", stdin=log)
    assert result.code == 1
    assert "no test ran in: stdin" in result.out


@pytest.mark.parametrize(
    "log",
    [
        KILLED,
        "!!!! KeyboardInterrupt !!!!\n3 passed in 1s\n",
        '<testsuite name="pytest" tests="0"><testcase time="0"/></testsuite>',
        "running 2 tests\ntest a ... ok\n",
        "PASS src/a.test.js\n",
    ],
)
def test_a_runner_that_stopped_before_its_end_is_no_pass(cc, log):
    result = cc("triage", "--no-model", "--json", "--history", "h.db", "--fail-on", "new", stdin=log)
    assert result.code == 1
    assert json.loads(result.out)["unfinished"] == ["stdin"]


def test_a_verdict_is_kept_only_for_the_test_that_it_is_about(cc, server):
    fields = {"evidence": [], "category": "code", "next_step": "n", "retry": False}
    server.script(*(json.dumps({"cause": cause, **fields}) for cause in ("of a", "of b")))
    results = [cc("triage", "--json", "--history", "h.db", stdin=junit(tests)) for tests in ("FE", ".E", "F.")]
    assert [json.loads(result.out)["groups"][0]["cause"] for result in results] == ["of a", "of b", "of a"]
    assert "this one happen: tests.test_shop > test_a" in server.requests[0].text


def test_a_damaged_history_does_not_hide_the_results(cc, project):
    cc("triage", "--no-model", "--history", "h.db", stdin=COMPILE_ERROR)
    (project / "h.db").write_bytes((project / "h.db").read_bytes()[:5000])
    result = cc("triage", "--no-model", "--history", "h.db", "--fail-on", "new", stdin=COMPILE_ERROR)
    assert result.code == 2
    assert "boom" in result.out
    assert "Move or delete it" in result.err


def test_twenty_jobs_at_once_start_and_share_a_history_in_postgresql(cc, url):
    def job(number):
        result = cc("triage", "--no-model", "--json", "--history", url, "--job", str(number), stdin=COMPILE_ERROR)
        assert result.code == 0, result.err
        return json.loads(result.out)["groups"][0]["seen"]

    assert "holds no history" in cc("triage", "--history", url, "--top").err
    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(job, range(20))) == list(range(1, 21))
    assert json.loads(cc("triage", "--history", url, "--top", "--json").out)["top"][0]["trend"][-1] == 20


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://ci:hunter2@127.0.0.1:{}/postgres",
        "postgresql://ci@127.0.0.1:{}/postgres?password=hunter2&sslmode=hunter2",
        "postgresql://ci:a@hunter2@127.0.0.1:{}/postgres",
        "postgresql://ci:a/hunter2@127.0.0.1:{}/postgres",
        "postgresql://ci:%hunter2@127.0.0.1:{}/postgres",
        "postgresql://127.0.0.1:{}/postgres?password=a&hunter2",
        "postgresql+psycopg://ci:hunter2@127.0.0.1:{}/postgres",
        "host=127.0.0.1 port={} password=hunter2",
    ],
)
def test_the_password_is_never_printed(cc, project, postgres, form):
    result = cc("triage", "--no-model", "--history", form.format(postgres), stdin=COMPILE_ERROR)
    assert result.code == 2
    assert "boom" in result.out
    assert "hunter2" not in result.out + result.err
    assert not any(project.iterdir())
