"""Tells a test report from other files, and reads it."""

import re
from collections.abc import Callable
from typing import IO, NamedTuple

from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.text.failures.readers.common import FAILED, Listed
from cc.text.failures.reports.junit import is_interrupted, read_junit
from cc.text.failures.reports.tree import Element, parse_tree
from cc.text.failures.reports.trx import read_trx

HEAD_BYTES = 64 << 10
MAX_BYTES = 200_000_000
# CppUnit's own report begins with a TestRun too.
_ROOT = r"(?P<root><(?:\w+:)?(?:(?:testsuites?|testrun|testcase)[\s/>]|TestRun\s[^>]*TeamTest))"
_PROLOGUE = r"(?:\s++|(?><\?.*?\?>)|(?><!--.*?-->)|(?><!DOCTYPE[^\[>]*+(?P<entities>\[.*?])?\s*>))*+"
# `npm test > junit.xml` puts npm's own lines first.
_START = re.compile(rf"(?:> [^\n]*+\n|\s)*+{_PROLOGUE}{_ROOT}", re.DOTALL)
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")

# By what a runner writes into its report's first elements.
_WRITERS = {
    "pytest": r'name="pytest',
    "jest": r'name="jest tests"',
    "vitest": r'name="vitest tests"',
    "mocha": r'name="Mocha Tests"',
    "surefire": r"maven-(?:surefire|failsafe)-plugin",
    "go": r'name="go\.version"',
    "dotnet": r"<TestRun\s",
}


class TestReport(NamedTuple):
    listed: Listed
    root: Element
    problem: str = ""  # why the rest of it cannot be read
    runner: str = ""  # if it can be told

    @property
    def is_unfinished(self) -> bool:
        return any(map(is_interrupted, self.root.below("testcase")))


def is_report(head: bytes) -> bool:
    return bool(_START.match(_decoded(head)))


def read_report(stream: IO[bytes], name: str, redact: Callable[[str], str]) -> TestReport:
    """Messages are redacted, and the names of tests that have failed. Raises `Error` if nothing can be read."""
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Error(f"{name} is a test report of more than {MAX_BYTES // 10**6} MB, which is the limit.")
    text = _decoded(data)
    start = _START.match(text)
    if not start or start["entities"]:
        raise Error(f"cannot read {name} as a test report: {'it defines entities' if start else 'it is none'}.")
    root, damage = parse_tree(text, start.start("root"))
    tests = [*read_junit(root, redact), *(test for run in root.named("TestRun") for test in read_trx(run, redact))]
    tests = [
        test._replace(id=test.id.redacted(redact)) if test.outcome == FAILED or test.flaky else test for test in tests
    ]
    runner = next((runner for runner, mark in _WRITERS.items() if re.search(mark, text[:HEAD_BYTES])), "")
    if damage:
        return TestReport(Listed(tests), root, f"cannot read all of {name} as a test report: {damage}.", runner)
    return TestReport(Listed.whole(tests), root, runner=runner)


def _decoded(data: bytes) -> str:
    """.NET declares UTF-16 and then writes UTF-8. A declaration that can be read as it stands is not in UTF-16."""
    declared = _ENCODING.search(data, 0, 300)
    label = declared[1].decode().lower() if declared else ""
    return decode_text(data, "" if label.startswith("utf") else label)
