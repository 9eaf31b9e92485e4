"""Writes down what pytest and unittest say of each test, in the lines that `probes/reporting.py` reads."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

VARIABLE = "CC_REPORTS"
MAX_CHARS = 20_000


class ReportFile:
    """While it is open, the variable is gone. So a runner that a test starts, or a worker, writes no report."""

    def __init__(self, runner: str) -> None:
        from json import dumps

        # Taken now, since tests replace them.
        self._dumps, self._append, self._environment = dumps, os.write, os.environ
        self._folder = os.environ.pop(VARIABLE)
        self._path = f"{self._folder}/{os.urandom(8).hex()}.jsonl"
        self._open, self._close = os.open, os.close
        self.write(runner=runner)

    def write(self, **fields: object) -> None:
        """It holds no file open, since tests close them, and count them."""
        try:
            file = self._open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
            self._append(file, f"{self._dumps(fields)}\n".encode())
            self._close(file)
        except Exception:  # A test must not fail for the sake of its report.
            return

    def end(self) -> None:
        self.write(end=True)
        self._environment[VARIABLE] = self._folder


class PytestPlugin:
    def __init__(self) -> None:
        self._report: ReportFile | None = None
        self._root = ""
        self._results: dict[str, dict[str, Any]] = {}  # of the tests that are running

    def pytest_configure(self, config: Any) -> None:
        if VARIABLE in os.environ:
            self._report, self._root = ReportFile("pytest"), str(getattr(config, "rootpath", None) or config.rootdir)

    def pytest_unconfigure(self) -> None:
        for node in list(self._results):  # Its worker has crashed.
            self.pytest_runtest_logfinish(node)
        if self._report:
            self._report.end()

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.pytest_runtest_logreport(report)
            self.pytest_runtest_logfinish(report.nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        """There is one for the set-up, the call, each subtest and the tear-down. The first failure counts."""
        result = self._results.setdefault(report.nodeid, {})
        if result.get("outcome") == "failed":
            return
        if report.outcome == "rerun":
            result.update(flaky=True, outcome=None)
        elif report.failed:
            crash, trace = getattr(report.longrepr, "reprcrash", None), str(report.longrepr)
            errors = "\n".join(line[4:] for line in trace.split("\n") if line.startswith("E   "))
            message = getattr(crash, "message", "") or errors or trace
            if crash:  # With --tb=no, there is no other place.
                trace += f"\n{crash.path}:{crash.lineno}"
            failure = {"outcome": "failed", "message": message[:MAX_CHARS], "trace": trace[-MAX_CHARS:]}
            if hasattr(report, "context"):  # A subtest fails under its own name, and its test is then left out.
                subtest = report.head_line[len(report.location[2]) :].strip()
                self._write(report.nodeid, dict(failure, subtest=subtest))
                result["has_failed_subtest"] = True
            elif not (result.get("has_failed_subtest") and "failed subtest" in message):
                result.update(failure)
        elif hasattr(report, "context") or result.get("has_failed_subtest"):
            return
        elif report.skipped and hasattr(report, "wasxfail"):
            result.update(outcome="expected_failure", message=report.wasxfail)
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, (tuple, list)) else ""
            result.update(outcome="skipped", message=reason.replace("Skipped: ", "", 1))
        elif report.when == "call":
            result.update(outcome="passed", message="")

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        result = self._results.pop(nodeid, {})
        if result.get("outcome"):
            self._write(nodeid, result)
        elif result.get("flaky"):
            self._results[nodeid] = result

    def _write(self, nodeid: str, result: dict[str, Any]) -> None:
        if self._report:
            self._report.write(node=os.path.join(self._root, nodeid), **result)


def watch_pytest(config: Any) -> None:
    def register(manager: Any) -> None:
        initialize(manager)
        if VARIABLE in os.environ:
            manager.register(PytestPlugin())

    initialize = config.PytestPluginManager.__init__
    config.PytestPluginManager.__init__ = register


def watch_unittest(module: Any) -> None:
    """A result keeps every test but those that pass. No hook is on the stack while a test runs."""

    def start_run(result: Any) -> None:
        start(result)
        if VARIABLE in os.environ:
            result._cc_report, result._cc_ran = ReportFile("unittest"), []

    def stop_test(result: Any, test: Any) -> None:
        stop(result, test)
        if hasattr(result, "_cc_ran"):
            result._cc_ran.append(describe(test))

    def stop_run(result: Any) -> None:
        end(result)
        if hasattr(result, "_cc_report"):
            write_results(result.__dict__.pop("_cc_report"), result)

    owner = module.TestResult
    start, stop, end = owner.startTestRun, owner.stopTest, owner.stopTestRun
    owner.startTestRun, owner.stopTest, owner.stopTestRun = start_run, stop_test, stop_run


def write_results(report: ReportFile, result: Any) -> None:
    found: dict[tuple[str, str], dict[str, str]] = {test: {"outcome": "passed"} for test in result._cc_ran}
    for test, reason in result.skipped:
        if not hasattr(test, "test_case"):  # A skipped subtest leaves the rest of its test to run.
            found[describe(test)] = {"outcome": "skipped", "message": str(reason)}
    for test, _ in result.expectedFailures:
        found[describe(test)] = {"outcome": "expected_failure"}
    unexpected = [(test, "unexpected success") for test in result.unexpectedSuccesses]
    for test, trace in reversed((*result.errors, *result.failures, *unexpected)):
        if hasattr(test, "test_case") and found.get(describe(test.test_case)) == {"outcome": "passed"}:
            del found[describe(test.test_case)]
        found[describe(test)] = {"outcome": "failed", "trace": trace[-MAX_CHARS:]}
    for (file, name), fields in found.items():
        report.write(file=file, method=name, **fields)
    report.end()


def describe(test: Any) -> tuple[str, str]:
    """Its file, and its name as unittest prints it."""
    module = type(getattr(test, "test_case", test)).__module__
    is_own = not module.startswith(("unittest.", "doctest"))
    return (is_own and getattr(sys.modules.get(module), "__file__", "")) or "", str(test)


WATCHERS = {"_pytest.config": watch_pytest, "unittest.result": watch_unittest}
