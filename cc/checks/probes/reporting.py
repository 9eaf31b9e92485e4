"""Asks the runners for every test, since a quiet one prints only those that fail."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from cc.base.text_files import decode_text
from cc.checks.probes.probe import Site, Written, files_in, whole_lines
from cc.checks.probes.quieting import as_if_quiet
from cc.checks.run import CheckRun
from cc.core.errors import Error
from cc.core.results import RunRecord, TestId, TestOutcome, TestResult
from cc.text.cleaning import clean
from cc.text.failures.readers import pytest, unittest
from cc.text.failures.readers.common import Listed, message_in, place_in
from cc.text.failures.record import in_project, record_of_lists, tests_in
from cc.text.failures.reports.read import read_report
from cc.text.failures.runners import RUNNERS

Lists = list[tuple[str, Listed]]
Redact = Callable[[str], str]


class Reporting:
    def start(self, site: Site) -> str:
        return f"export CC_REPORTS={shlex.quote(str(site.folder))}"

    def is_over(self) -> bool:
        return False

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        root, tree, redact = site.job.root, site.job.tree, cache(site.redactor.redact)  # Files and suites recur.
        lists = read_reports(site.folder, root, tree.folder if tree else root, redact)
        lists += _written_reports(written, redact)
        verbose = [file.stem for file in files_in(site.folder) if file.suffix == ".verbose"]
        if not (lists or verbose):
            return run
        reported = in_project(with_reports(run.printed, run.text, lists, run.passed), root)
        if verbose:
            quiet = run.finished._replace(output=as_if_quiet(run.output, verbose))
            run = CheckRun.read(quiet, run.seconds, root, site.redactor)._replace(trace=run.trace, spoke=run.spoke)
        return run._replace(reported=reported)


def read_reports(folder: Path, root: Path, copy: Path, redact: Redact) -> Lists:
    """`copy` is where the check has seen the project. Raises `ValueError` for what no hook would write."""
    lists: Lists = []
    for file in files_in(folder):
        if file.name.startswith("ctest-"):
            lists += tests_in(redact(clean(decode_text(file.read_bytes()))))
        elif file.suffix == ".jsonl":
            try:
                lines = [json.loads(line.replace(bytes(copy), bytes(root))) for line in whole_lines(file)]
                tests = [_result(fields, redact) for fields in lines if "outcome" in fields]
                if lines and (tests or "end" in lines[-1]):
                    lists.append(
                        (str(lines[0]["runner"]), Listed.whole(tests) if "end" in lines[-1] else Listed(tests))
                    )
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise ValueError("a report is damaged") from error
    return lists


def with_reports(printed: RunRecord, output: str, lists: Lists, passed: bool) -> RunRecord:
    """A runner's report takes the place of what it has printed, unless its output counts more tests."""
    merged = list(lists)
    for runner, listed in tests_in(output):
        if lists and passed and listed.failed:  # They did not fail the check, so a test has printed them.
            continue
        own = [reported for name, reported in lists if name == runner]
        if not own:
            merged.append((runner, listed))
        elif listed.failed and not listed.is_stray and not any(reported.failed for reported in own):
            merged.append((runner, Listed(listed.failed)))  # It ran a second time, out of the hook's reach.
        elif _count(listed) > sum(len(reported.tests) for reported in own):
            merged.append((runner, Listed([])))
    record = record_of_lists(merged)
    return record._replace(diagnostics=printed.diagnostics, diagnostics_complete=printed.diagnostics_complete)


def _count(listed: Listed) -> int:
    """Without the failures, since one test may count as several."""
    totals = listed.totals or Counter()
    return totals.total() - totals[TestOutcome.FAILED]


def _written_reports(written: Written, redact: Redact) -> Iterator[tuple[str, Listed]]:
    """Only from where a runner puts them. Any other such file may be a test's data."""
    layer = written.layer
    for path in sorted(path for path in written.paths if path.endswith((".xml", ".trx"))):
        is_file = layer.has(path) and (layer.folder / path).is_file()
        for runner in RUNNERS:
            if is_file and runner.reports and re.search(rf"(?:^|/){runner.reports}$", path):
                try:
                    with (layer.folder / path).open("rb") as file:
                        listed = read_report(file, path, redact).listed
                except Error:
                    listed = Listed([])
                tests = [test._replace(id=test.id.redacted(redact)) for test in listed.tests]
                yield runner.name, listed._replace(tests=tests)


def _result(fields: dict[str, Any], redact: Redact) -> TestResult:
    trace = redact(clean(fields.get("trace", "")))
    message = redact(clean(fields.get("message", "")))
    if "node" in fields:
        test = pytest.id_of_node(fields["node"])
        test = test._replace(name=f"{test.name} {fields.get('subtest', '')}".strip())
    elif "method" in fields:
        test = unittest.id_of_title(fields["method"])._replace(file=str(fields["file"]))
        lines = trace.split("\n")
        message = message or unittest.explained(test, lines, 0, range(len(lines))).message
    else:
        *suites, name = map(str, fields["titles"])
        test = TestId(str(fields.get("file") or ""), tuple(suites), name)
    outcome = TestOutcome(fields["outcome"])
    place = place_in(trace, test) if outcome == TestOutcome.FAILED else None
    is_flaky = bool(fields.get("flaky")) and outcome == TestOutcome.PASSED
    return TestResult(test.redacted(redact), outcome, message_in(message), place, flaky=is_flaky)
