"""Notes the project's lines as they run, step by step: a step is one line of the test's own function."""

from __future__ import annotations

import sys
import threading

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    Ran = list[tuple[CodeType, tuple[int, ...]]]

MONITORING_TOOL = 4  # not reserved for debuggers, coverage or profilers
QUIET_EVENTS = 1_000_000
MAX_STEPS = 5000
DEPTH_MARGIN = 150  # frames below the limit of recursion
CALLS_BETWEEN_LOOKS = 64


class LineLog:
    def __init__(self, paths: Any) -> None:
        self.events = 0  # a measure of what tracing has cost, which the machine's load does not change
        self._paths = paths
        self._ran: dict[int, tuple[CodeType, set[int]]] = {}
        self.begin("")

    def begin(self, function: str) -> None:
        """`function` is the name of the test's own."""
        self.take()
        self.function = function
        self.code: CodeType | None = None
        self.step_lines = [0]
        self.steps: list[Ran] = []
        self.is_divisible = True

    def end(self) -> list[Ran]:
        return [*self.steps, self.take()]

    def take(self) -> Ran:
        ran = []
        for key in list(self._ran):
            code, lines = self._ran.pop(key)
            ran.append((code, tuple(lines)))
            lines.clear()
        return ran

    def unnoted(self, function: Any) -> Any:
        """The function, with what it runs left out."""

        def call(*values: Any, **options: Any) -> Any:
            earlier = {key: set(lines) for key, (_, lines) in list(self._ran.items())}
            try:
                return function(*values, **options)
            finally:
                for key, (_, lines) in list(self._ran.items()):
                    lines.intersection_update(earlier.get(key, ()))

        return call

    def resume(self) -> None:
        pass

    def pause(self) -> None:
        pass

    def _step(self, line: int) -> bool:
        self.is_divisible = self.is_divisible and len(self.steps) < MAX_STEPS
        if self.is_divisible:
            self.steps.append(self.take())
            self.step_lines.append(line)
        return self.is_divisible


class MonitoredLines(LineLog):
    """From 3.12 on. Each line reports once in a step, and then runs at full speed."""

    def __init__(self, paths: Any) -> None:
        super().__init__(paths)
        self._monitoring = monitoring = sys.monitoring  # type: ignore[attr-defined]
        monitoring.use_tool_id(MONITORING_TOOL, "cc")
        monitoring.register_callback(MONITORING_TOOL, monitoring.events.PY_START, self._on_start)
        monitoring.register_callback(MONITORING_TOOL, monitoring.events.LINE, self._on_line)
        monitoring.set_events(MONITORING_TOOL, monitoring.events.PY_START)

    def resume(self) -> None:
        self._monitoring.restart_events()

    def _on_start(self, code: CodeType, offset: int) -> Any:
        self.events += 1
        if self._paths[code.co_filename]:
            self._monitoring.set_local_events(MONITORING_TOOL, code, self._monitoring.events.LINE)
            if code.co_name == self.function and not self.code:
                self.code = code
        return self._monitoring.DISABLE

    def _on_line(self, code: CodeType, line: int) -> Any:
        self.events += 2
        is_step = code is self.code and self._step(line)
        if is_step and len(self.steps[-1]) > (len(self.steps) > 1):  # More than the test itself has run.
            self._monitoring.restart_events()
        self._ran.setdefault(id(code), (code, set()))[1].add(line)
        return None if is_step else self._monitoring.DISABLE


class TracedLines(LineLog):
    """Before 3.12 every event costs time, so this gives up on a test that has long reached no new line."""

    def __init__(self, paths: Any) -> None:
        super().__init__(paths)
        self._other_tracer: Any = None
        self._on_call: Any = None

    def resume(self) -> None:
        self._other_tracer = sys.gettrace()
        self._on_call = self._tracer()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def pause(self) -> None:
        if self._on_call:
            self.is_divisible = self.is_divisible and sys.gettrace() is self._on_call
            self._on_call = None
            sys.settrace(self._other_tracer)

    def restore(self) -> None:
        if self._on_call and sys.gettrace() is None:
            sys.settrace(self._on_call)

    def _tracer(self) -> Any:
        paths, ran, function = self._paths, self._ran, self.function
        tracers: dict[int, Any] = {}
        quiet = calls = 0

        def line_tracer(code: CodeType) -> Any:
            key, lines, seen = id(code), ran.get(id(code), (code, set()))[1], set()
            entry = code, lines

            def on_line(frame: FrameType, event: str, argument: object) -> Any:
                nonlocal quiet
                quiet += 1
                if frame.f_lineno not in lines:
                    lines.add(frame.f_lineno)
                    ran[key] = entry
                    if frame.f_lineno not in seen:
                        seen.add(frame.f_lineno)
                        self.events += quiet
                        quiet = 0
                elif quiet > QUIET_EVENTS:
                    self.events += quiet
                    quiet = 0
                    self.is_divisible = False
                    sys.settrace(None)
                return on_line

            def on_step(frame: FrameType, event: str, argument: object) -> Any:
                if event == "line":
                    self._step(frame.f_lineno)
                on_line(frame, event, argument)
                return on_step

            if code.co_name == function and not self.code:
                self.code = code
            tracers[key] = on_step if code is self.code else on_line
            return tracers[key]

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal calls
            code, tracer = frame.f_code, None
            if paths[code.co_filename]:
                tracer = tracers.get(id(code)) or line_tracer(code)
            calls += 1
            if calls < CALLS_BETWEEN_LOOKS:
                return tracer
            self.events += calls
            calls = 0
            return Restorer(self, tracer) if is_deep() else tracer

        return on_call


class Restorer:
    """A RecursionError strikes in the tracer first, and Python then unsets it.

    This traces a frame near the limit. Once the error has been handled, that frame is freed, and tracing goes on.
    """

    def __init__(self, lines: TracedLines, tracer: Any) -> None:
        self._lines = lines
        self._tracer = tracer

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._tracer:
            self._tracer(frame, event, argument)
        return self

    def __del__(self) -> None:
        try:
            self._lines.restore()
        except RecursionError:  # One further out will do it.
            return


def is_deep() -> bool:
    try:
        return bool(sys._getframe(max(1, sys.getrecursionlimit() - DEPTH_MARGIN)))
    except ValueError:
        return False
