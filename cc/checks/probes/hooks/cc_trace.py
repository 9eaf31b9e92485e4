"""Records the project's lines that each test runs."""

from __future__ import annotations

import atexit
import os
import sys
import time

from cc_lines import MonitoredLines, TracedLines  # type: ignore[import-not-found]
from cc_paths import ROOT, Paths  # type: ignore[import-not-found]
from cc_steps import divide  # type: ignore[import-not-found]
from cc_tests import watch_failures  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import CodeType
    from typing import Any

    Ran = list[tuple[CodeType, tuple[int, ...]]]

FOLDER = os.environ["CC_TRACE"]
IS_COVERING = "CC_TRACE_FILES" in os.environ  # Every test is traced then, but only in those files.
TEST_VARIABLE = "CC_TRACE_TEST"  # tells a child process which test it is part of
IS_FUNCTION = 1  # CO_OPTIMIZED
FREE_EVENTS = 4_000_000  # about a second's worth; as many again go to the files that have a failing test
EVENTS_OF_A_TEST = 2000
MAX_FAILURES = 8  # of one test
MAX_DIVIDED = 20  # tests; each needs its file parsed
sleep = time.sleep  # Tests replace it.


class Recorder:
    def __init__(self) -> None:
        self.test = ""
        self.failed = self.skipped = False
        self._is_wanted = True
        self._failed_tests = 0
        self._failures: list[tuple[int, int]] = []
        self._only = os.open(f"{FOLDER}/only", os.O_RDONLY)
        self._count = 0
        self._paths = Paths(os.environ.get("CC_TRACE_FILES", "").splitlines())
        self.lines = (MonitoredLines if hasattr(sys, "monitoring") else TracedLines)(self._paths)
        self._parent_test = os.environ.get(TEST_VARIABLE, "")
        self._name = os.urandom(8).hex()
        self._file = os.open(f"{FOLDER}/runs/{self._name}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def resume(self) -> None:
        if self._is_wanted:
            self.lines.resume()

    def pause(self) -> None:
        self.lines.pause()

    def start_test(self, name: str, file: str) -> None:
        if not self._count:
            self.lines.events = 0
        self._is_wanted = self._wants(name, self._paths[file])
        self._count += 1
        self.test = os.environ[TEST_VARIABLE] = self._parent_test or f"{self._name}-{self._count}"
        self.failed = self.skipped = False
        self._failures = []
        self.lines.begin(name if self._is_wanted and not (IS_COVERING or self._parent_test) else "")

    def fail(self, traceback: Any) -> None:
        """A test with subtests may fail several times."""
        while traceback and traceback.tb_frame.f_code is not self.lines.code:
            traceback = traceback.tb_next
        if traceback and len(self._failures) < MAX_FAILURES:
            self._failures.append((len(self.lines.step_lines), traceback.tb_lineno))

    def end_test(self) -> None:
        # Whichever test comes first imports a module, so its top level says nothing about that test.
        steps = [[ran for ran in step if ran[0].co_flags & IS_FUNCTION] for step in self.lines.end()]
        if self._is_wanted and (self.failed or not self.skipped):
            self._failed_tests += self.failed
            self.lines.events += EVENTS_OF_A_TEST
            if not (self.failed and self._write_divided(steps)):
                self._append(self.test, "failed" if self.failed else "passed", self._files(steps))
        self.test = ""

    def end_process(self) -> None:
        self.pause()
        if IS_COVERING:  # Line 0 says that a file was loaded.
            names = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
            loaded = {self._paths[name] for name in names if isinstance(name, str) and name.startswith(ROOT)}
            self._append(f"{self._name}-loaded", "unknown", {path: [0] for path in loaded if path})
        if not self._count:
            outcome = "mixed" if hasattr(sys, "last_value") else "unknown"
            self._append(self._parent_test or self._name, outcome, self._files(self.lines.end()))

    def _wants(self, name: str, path: str) -> bool:
        """Once the free events are spent, it waits for `cc` to list the failing tests and their files.

        So the same tests are traced on a busy machine. If `cc` knows none, tracing goes on until one fails.
        """
        if IS_COVERING or self.lines.events < FREE_EVENTS:
            return True
        try:
            while not (only := os.pread(self._only, 100_000, 0)) and not self._parent_test:
                sleep(0.02)
        except OSError:
            return False
        names = set(filter(None, os.fsdecode(only).split("\n")))
        is_near = path in names and self.lines.events < 2 * FREE_EVENTS
        return name in names or is_near or not (names or self._failed_tests)

    def _write_divided(self, steps: list[Ran]) -> bool:
        """Each assertion counts as a run. False if the test cannot be divided."""
        if not (self._failures and self.lines.is_divisible) or self._failed_tests > MAX_DIVIDED:
            return False
        try:
            failing, passing = divide(self.lines.code, self.lines.step_lines, self._failures)
        except Exception:  # The source may be gone, or not be what has run.
            return False
        around = self._files(steps)
        for number, run in enumerate(failing):
            test = f"{self.test}-failure-{number}" if number else self.test
            self._append(test, "failed", self._files(steps[at] for at in run), around)
        for number, run in enumerate(passing):
            self._append(f"{self.test}-{number}", "passed", self._files(steps[at] for at in run))
        return True

    def _files(self, steps: Iterable[Ran]) -> dict[str, list[int]]:
        files: dict[str, set[int]] = {}
        for step in steps:
            for code, lines in step:
                files.setdefault(self._paths[code.co_filename], set()).update(lines)
        return {path: list(filter(None, lines)) for path, lines in files.items() if lines}

    def _append(
        self, test: str, outcome: str, files: dict[str, list[int]], around: dict[str, list[int]] | None = None
    ) -> None:
        if files:
            import json

            outcome = "unknown" if self._parent_test else outcome
            record = {"test": test, "outcome": outcome, "lines": files, "around": around or {}}
            try:
                os.write(self._file, f"{json.dumps(record)}\n".encode())
            except OSError:  # A test has closed the file.
                return


def watch_pytest(config: Any) -> None:
    class Plugin:
        # It is the outermost, so that no plugin's timer is running while the recorder waits.
        @config.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
            file = getattr(item, "path", None) or item.fspath
            recorder.start_test(item.nodeid.partition("[")[0].rpartition("::")[2], str(file))
            yield
            recorder.end_test()

        def pytest_runtest_logreport(self, report: Any) -> None:
            recorder.failed |= report.failed
            recorder.skipped |= report.skipped

        def pytest_exception_interact(self, call: Any) -> None:
            recorder.fail(call.excinfo.tb)

        def pytest_runtest_call(self) -> Iterator[None]:
            recorder.resume()
            yield
            recorder.pause()

        pytest_runtest_setup = config.hookimpl(hookwrapper=True, trylast=True)(pytest_runtest_call)

    def register(manager: Any) -> None:
        initialize(manager)
        if not recorder.test:  # A session inside a test is part of that test.
            recorder.pause()
            manager.register(Plugin())

    initialize = config.PytestPluginManager.__init__
    config.PytestPluginManager.__init__ = register


def watch_unittest(case: Any) -> None:
    def problems(result: Any) -> int:
        return len(getattr(result, "failures", ())) + len(getattr(result, "errors", ()))

    def traced_run(test: Any, result: Any = None) -> Any:
        if recorder.test or result is None:
            return run(test, result)
        earlier, skips = problems(result), len(getattr(result, "skipped", ()))
        recorder.pause()
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""
        recorder.start_test(getattr(test, "_testMethodName", ""), file)
        recorder.resume()
        try:
            return run(test, result)
        finally:
            recorder.pause()
            recorder.failed = problems(result) > earlier
            recorder.skipped = len(getattr(result, "skipped", ())) > skips
            recorder.end_test()

    run = case.TestCase.run
    case.TestCase.run = traced_run


def watch_results(module: Any) -> None:
    watch_failures(module, lambda error, traceback: recorder.fail(traceback))


def watch_messages(module: Any) -> None:
    """A runner prints the values of an assertion that has failed, and so only failing tests run their `__repr__`."""
    for name in ("_saferepr", "_call_reprcompare", "safe_repr"):
        if hasattr(module, name) and not IS_COVERING:
            setattr(module, name, recorder.lines.unnoted(getattr(module, name)))


WATCHERS = {
    "_pytest.config": watch_pytest,
    "_pytest.assertion.rewrite": watch_messages,
    "unittest.case": watch_unittest,
    "unittest.result": watch_results,
    "unittest.util": watch_messages,
}
recorder = Recorder()
atexit.register(recorder.end_process)
recorder.resume()
