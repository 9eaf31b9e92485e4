"""Describes the variables as an exception is raised. By the end of its test, clean-ups have changed them."""

from __future__ import annotations

from time import perf_counter

from cc_values import FRAMES_WITH_LOCALS, describe_frames, paths, variables_of  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

KEPT_ERRORS = 50
MAX_CAUSES = 2


class Raises:
    """It holds no exception and no frame, which would keep the program's objects alive."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds  # that are left for describing
        self._seen: dict[int, dict[int, Any]] = {}  # variables, by the ids of the exception and the frame

    def take(self, frame: FrameType | None, error: BaseException, traceback: Any) -> None:
        """For each frame of the project's that the exception comes through. Only the first is in time."""
        if type(error) is StopIteration or type(error) is GeneratorExit:
            return
        while traceback and (traceback := traceback.tb_next):
            if paths[traceback.tb_frame.f_code.co_filename]:
                return
        self._seen.pop(id(error), None)
        if self._seconds <= 0:
            return
        started = perf_counter()
        frames: dict[int, Any] = {}
        try:
            while frame and len(frames) < FRAMES_WITH_LOCALS:
                if paths[frame.f_code.co_filename]:
                    frames[id(frame)] = variables_of(frame)
                frame = frame.f_back
        except RecursionError:
            return
        self._seen[id(error)] = frames
        if len(self._seen) > KEPT_ERRORS:
            del self._seen[next(iter(self._seen))]
        self._seconds -= perf_counter() - started

    def describe(self, error: BaseException | None, traceback: Any) -> list[dict[str, Any]]:
        """The exception, and then those that led to it."""
        errors: list[dict[str, Any]] = []
        while error is not None and len(errors) <= MAX_CAUSES:
            frames = []
            while traceback:
                frames.append((traceback.tb_frame, traceback.tb_lineno))
                traceback = traceback.tb_next
            seen = self._seen.get(id(error), {})
            described = describe_frames(frames[::-1], seen)
            is_late = not any(id(frame) in seen for frame, _ in frames)
            errors.append({"title": type(error).__name__, "frames": described, "is_late": is_late})
            error = error.__context__ if error.__cause__ is None else error.__cause__
            traceback = None if error is None else error.__traceback__
        return errors
