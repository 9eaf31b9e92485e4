"""Records the project's lines that each test runs."""

from __future__ import annotations

import atexit
import os
import sys
import threading

from cc_paths import ROOT, Paths  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

FOLDER = os.environ["CC_TRACE"]
WANTED = os.environ.get("CC_TRACE_FILES", "").splitlines()  # if not all
TEST_VARIABLE = "CC_TRACE_TEST"  # tells a child process which test it is part of
IS_FUNCTION = 1  # CO_OPTIMIZED
MONITORING_TOOL = 4  # not reserved for debuggers, coverage or profilers
QUIET_EVENTS = 300_000


class Recorder:
    def __init__(self) -> None:
        self.test = ""
        self.failed = self.skipped = False
        self._is_wanted = True
        self._has_failure = False
        self._only = os.open(f"{FOLDER}/only", os.O_RDONLY)
        self._count = 0
        self._paths = Paths(WANTED)
        self._lines: dict[int, tuple[CodeType, set[int]]] = {}
        self._parent_test = os.environ.get(TEST_VARIABLE, "")
        self._name = os.urandom(8).hex()
        self._file = os.open(f"{FOLDER}/runs/{self._name}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._other_tracer: Any = None
        self._monitoring: Any = getattr(sys, "monitoring", None)
        if self._monitoring:
            self._monitor()

    def resume(self) -> None:
        self._other_tracer = sys.gettrace()
        if self._is_wanted and not self._monitoring:
            tracer = self._tracer()
            threading.settrace(tracer)
            sys.settrace(tracer)

    def pause(self) -> None:
        if not self._monitoring:
            sys.settrace(self._other_tracer)

    def start_test(self, name: str) -> None:
        self._is_wanted = self._wants(name)
        self._count += 1
        self.test = os.environ[TEST_VARIABLE] = self._parent_test or f"{self._name}-{self._count}"
        self.failed = self.skipped = False
        self._lines.clear()
        if self._is_wanted and self._monitoring:
            self._monitoring.restart_events()

    def end_test(self) -> None:
        # Whichever test comes first imports a module, so its top level says nothing about that test.
        functions = [(code, lines) for code, lines in list(self._lines.values()) if code.co_flags & IS_FUNCTION]
        if self._is_wanted and (self.failed or not self.skipped):
            self._has_failure |= self.failed
            self._write(self.test, "failed" if self.failed else "passed", functions)
        self.test = ""

    def end_process(self) -> None:
        self.pause()
        if WANTED:  # Line 0 says that a file was loaded.
            names = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
            loaded = {self._paths[name] for name in names if isinstance(name, str) and name.startswith(ROOT)}
            self._append(f"{self._name}-loaded", "unknown", {path: [0] for path in loaded if path})
        if not self._count:
            outcome = "mixed" if hasattr(sys, "last_value") else "unknown"
            self._write(self._parent_test or self._name, outcome, list(self._lines.values()))

    def _wants(self, name: str) -> bool:
        """Once the time is up, `cc` lists the failing tests. If it knows none, tracing goes on until one fails."""
        try:
            only = os.pread(self._only, 100_000, 0)
        except OSError:
            return False
        return not only or name.encode() in only.split() or not (only.strip() or self._has_failure)

    def _write(self, test: str, outcome: str, ran: list[tuple[CodeType, set[int]]]) -> None:
        files: dict[str, list[int]] = {}
        for code, lines in ran:
            files.setdefault(self._paths[code.co_filename], []).extend(filter(None, list(lines)))
        self._append(test, outcome, files)

    def _append(self, test: str, outcome: str, files: dict[str, list[int]]) -> None:
        if files:
            import json

            record = {"test": test, "outcome": "unknown" if self._parent_test else outcome, "lines": files}
            try:
                os.write(self._file, f"{json.dumps(record)}\n".encode())
            except OSError:  # A test has closed the file.
                return

    def _monitor(self) -> None:
        """Each line reports once in a test, and then runs at full speed."""
        monitoring, events = self._monitoring, self._monitoring.events

        def on_start(code: CodeType, offset: int) -> Any:
            if self._paths[code.co_filename]:
                monitoring.set_local_events(MONITORING_TOOL, code, events.LINE)
            return monitoring.DISABLE

        def on_line(code: CodeType, line: int) -> Any:
            self._lines.setdefault(id(code), (code, set()))[1].add(line)
            return monitoring.DISABLE

        monitoring.use_tool_id(MONITORING_TOOL, "cc")
        monitoring.register_callback(MONITORING_TOOL, events.PY_START, on_start)
        monitoring.register_callback(MONITORING_TOOL, events.LINE, on_line)
        monitoring.set_events(MONITORING_TOOL, events.PY_START)

    def _tracer(self) -> Any:
        """Before 3.12 every event costs time, so this gives up on a test that has long reached no new line."""
        paths, ran, settrace = self._paths, self._lines, sys.settrace
        tracers: dict[int, Any] = {}
        quiet = 0

        def line_tracer(code: CodeType) -> Any:
            lines = ran.setdefault(id(code), (code, set()))[1]

            def on_line(frame: FrameType, event: str, argument: object) -> Any:
                nonlocal quiet
                if frame.f_lineno in lines:
                    quiet += 1
                    if quiet > QUIET_EVENTS:
                        settrace(None)
                else:
                    lines.add(frame.f_lineno)
                    quiet = 0
                return on_line

            tracers[id(code)] = on_line
            return on_line

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            code = frame.f_code
            if paths[code.co_filename]:
                return tracers.get(id(code)) or line_tracer(code)
            return None

        return on_call


def watch_pytest(config: Any) -> None:
    class Plugin:
        def pytest_runtest_logstart(self, nodeid: str) -> None:
            recorder.start_test(nodeid.partition("[")[0].rpartition("::")[2])

        def pytest_runtest_logreport(self, report: Any) -> None:
            recorder.failed |= report.failed
            recorder.skipped |= report.skipped

        def pytest_runtest_logfinish(self) -> None:
            recorder.end_test()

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
        before, skips = problems(result), len(getattr(result, "skipped", ()))
        recorder.pause()
        recorder.start_test(getattr(test, "_testMethodName", ""))
        recorder.resume()
        try:
            return run(test, result)
        finally:
            recorder.pause()
            recorder.failed = problems(result) > before
            recorder.skipped = len(getattr(result, "skipped", ())) > skips
            recorder.end_test()

    run = case.TestCase.run
    case.TestCase.run = traced_run


WATCHERS = {"_pytest.config": watch_pytest, "unittest.case": watch_unittest}
recorder = Recorder()
atexit.register(recorder.end_process)
recorder.resume()
