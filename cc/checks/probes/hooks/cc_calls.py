"""Records the project's calls in a few tests, and the frames of their failures. See `cc/debug/recording.py`."""

from __future__ import annotations

import atexit
import json
import os
import sys
import threading
from opcode import opname
from time import perf_counter

from cc_raises import Raises  # type: ignore[import-not-found]
from cc_tests import watchers  # type: ignore[import-not-found]
from cc_values import describe, function_name, paths, write  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

FOLDER = os.environ["CC_CALLS"]
with open(f"{FOLDER}/wanted", encoding="utf-8") as file:
    WANTED = json.load(file)
FILES = set(WANTED["files"])
IS_FUNCTION, HAS_ARGS, HAS_KEYWORDS, IS_GENERATOR, CAN_PAUSE = 0x1, 0x4, 0x8, 0x20, 0x2A0
WHOLE_CALLS = 200  # of one function; the later ones get only their simple arguments
KEPT_WAYS, KEPT_LAST = 8, 3
MAX_TESTS = 4  # of either outcome
MESSAGE_WRITERS = ("_pytest/_io/saferepr.py", "_pytest/assertion/util.py", "unittest/util.py")
dumps = json.dumps  # Taken now, since tests replace it.


class CallRecorder:
    """Of each function, it keeps the last calls, and the last that took each way through it."""

    def __init__(self) -> None:
        self.is_on = False
        self._title: str | None = None
        self._other_tracer: Any = None
        self._written = {"failed": 0, "passed": 0}
        self._clear()

    def start_test(self, title: str, function: str) -> None:
        self._pause()
        self._clear()
        is_wanted = not WANTED["tests"] or function in WANTED["tests"]
        self._title = title if is_wanted and self._written["failed"] < MAX_TESTS else None
        if self._title is not None:
            self._other_tracer, self.is_on = sys.gettrace(), True
            threading.settrace(self._on_call)
            sys.settrace(self._on_call)

    def fail(self, error: BaseException, traceback: Any) -> None:
        if self._title is not None or not self._written["failed"]:
            self._write("failed", error, traceback)

    def end_test(self) -> None:
        if self._title is not None and self._written["passed"] < MAX_TESTS:
            self._write("passed")
        self._pause()

    def end_process(self) -> None:
        if error := getattr(sys, "last_value", None):
            self.fail(error, error.__traceback__)
        elif self._title == "" and self._last:
            self._write("unknown")

    def _clear(self) -> None:
        self._step = 0
        self._raises = Raises(WANTED["seconds"] / 2)
        self._deadline = perf_counter() + WANTED["seconds"]
        self._is_cut = False
        self._counts: dict[Any, int] = {}
        self._ways: dict[Any, dict[frozenset[int], dict[str, Any]]] = {}
        self._last: dict[Any, list[dict[str, Any]]] = {}

    def _pause(self) -> None:
        if self.is_on:
            self.is_on = False
            threading.settrace(self._other_tracer)
            sys.settrace(self._other_tracer)

    def _write(self, outcome: str, error: BaseException | None = None, traceback: Any = None) -> None:
        self._pause()
        title, self._title = self._title, None
        self._written[outcome] = self._written.get(outcome, 0) + 1
        try:
            kept = [*(ways.values() for ways in self._ways.values()), *self._last.values()]
            calls = list({call["start"]: call for calls in kept for call in calls}.values())
            record = {"test": title or "", "outcome": outcome, "calls": calls, "is_cut": self._is_cut}
            record["errors"] = self._raises.describe(error, traceback)
            write(f"{FOLDER}/{os.getpid()}.jsonl", dumps(record) + "\n")
        except Exception:  # A test must not fail for the sake of a probe.
            return

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        try:
            code = frame.f_code
            if frame.f_trace or not self.is_on or not paths[code.co_filename]:
                return frame.f_trace  # A generator that goes on keeps its own.
            is_function = code.co_flags & IS_FUNCTION and (code.co_name[0] != "<" or code.co_name == "<lambda>")
            if paths[code.co_filename] in FILES and is_function:
                if perf_counter() > self._deadline:
                    self._is_cut = True
                elif line := test_line(frame):
                    return self._follow(frame, line)
            frame.f_trace_lines = False
            return self._on_other_event
        except RecursionError:
            return None

    def _on_other_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and self.is_on:
            self._raises.take(frame, *argument[1:])
        return self._on_other_event

    def _follow(self, frame: FrameType, line: int) -> Any:
        code = frame.f_code
        lines: set[int] = set()
        raised: list[Any] = []
        self._counts[code] = count = self._counts.get(code, 0) + 1
        depth = 3 if count <= WHOLE_CALLS else 0
        self._step += 1
        call = {"function": function_name(frame), "path": paths[code.co_filename], "line": code.co_firstlineno}
        call.update(start=self._step, arguments=arguments_of(frame, depth), test_line=line)

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                lines.add(frame.f_lineno)
                if self._is_cut or not self.is_on or perf_counter() > self._deadline:
                    frame.f_trace_lines = False
            elif event == "exception":
                raised[:] = [argument[1], frame.f_lasti]
                self._on_other_event(frame, event, argument)
            elif event == "return" and self.is_on:
                try:
                    if take_ending(call, frame, argument, raised, depth):
                        self._keep(code, call, lines)
                except RecursionError:
                    return None
                raised.clear()  # An exception holds its frames, and all that is in them.
            return on_event

        return on_event

    def _keep(self, code: Any, call: dict[str, Any], lines: set[int]) -> None:
        self._step += 1
        call.update(end=self._step, lines=list(lines))
        ways, last = self._ways.setdefault(code, {}), self._last.setdefault(code, [])
        ways.pop(frozenset(lines), None)
        ways[frozenset(lines)] = call
        if len(ways) > KEPT_WAYS:
            del ways[next(iter(ways))]
        last[:] = [*last[1 - KEPT_LAST :], call]


def take_ending(call: dict[str, Any], frame: FrameType, value: Any, raised: list[Any], depth: int) -> bool:
    """Python reports a return, an exception and a pause alike. False if the call has no result yet."""
    code = frame.f_code
    has_returned = opname[code.co_code[frame.f_lasti]].startswith("RETURN_")
    has_raised = raised and not has_returned and (not code.co_flags & CAN_PAUSE or raised[1] == frame.f_lasti)
    if has_raised and type(raised[0]) is not GeneratorExit and type(raised[0]) is not StopIteration:
        call.update(ending="raises", result=describe(raised[0]))
    elif code.co_flags & IS_GENERATOR:
        call.setdefault("result", {"open": "", "items": [], "close": "", "more": 0})
        call["ending"], yielded = "yields", call["result"]
        if not (has_returned or has_raised):
            yielded["items"] += [[None, describe(value, 2)]] if len(yielded["items"]) < 8 else []
            yielded["count"] = yielded.get("count", 0) + 1
            yielded["more"] = yielded["count"] - len(yielded["items"])
    elif has_returned:
        call.update(ending="returns", result=describe(value))
        if value is None and depth:  # What it has done shows in its arguments.
            call["after"] = arguments_of(frame, depth)
    return "ending" in call


def arguments_of(frame: FrameType, depth: int) -> list[list[Any]]:
    code, values = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & HAS_ARGS)
    names = code.co_varnames[: count + bool(code.co_flags & HAS_KEYWORDS)]
    return [[name, describe(values[name], depth)] for name in names if name in values]


def test_line(frame: FrameType | None) -> int:
    """The line of the outermost frame that is the project's, or 0 if the runner is only writing its message."""
    line = 0
    while frame:
        if paths[frame.f_code.co_filename]:
            line = frame.f_lineno
        elif frame.f_code.co_filename.endswith(MESSAGE_WRITERS):
            return 0
        frame = frame.f_back
    return line


recorder = CallRecorder()
WATCHERS = watchers(recorder)
atexit.register(recorder.end_process)
if not WANTED["tests"]:
    recorder.start_test("", "")
