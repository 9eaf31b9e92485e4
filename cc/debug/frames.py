"""Makes stacks of what the hooks and the debuggers have written, and finds their files in the project."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from cc.checks.probes.probe import Site
from cc.core.errors import Error
from cc.debug.findings import Stack, StackFrame, Variable
from cc.debug.values import ValueReader
from cc.workspace.guard import Guard

RawStack = dict[str, Any]  # a title, and frames with a function, a path, a line, and perhaps variables or a binary
DAMAGED = (AttributeError, IndexError, KeyError, TypeError, ValueError)  # The check may have written anything.


class FrameReader:
    """A file that the user withholds has no frames: its variables would tell what is in it."""

    def __init__(self, guard: Guard) -> None:
        self.values = ValueReader(guard.redactor)
        self._guard = guard
        self._project = guard.project
        self._roots = {str(guard.project.root)}
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._project.source_files().paths)

    def take_site(self, site: Site) -> None:
        """Without an overlay, the check sees the project at the path of its copy."""
        if site.job.tree:
            self._roots |= {str(site.job.tree.folder), os.path.realpath(site.job.tree.folder)}

    def own_path(self, name: str) -> str:
        """Empty unless it is a source file of the project. A runtime may give only the end of a path."""
        path = self._inside(name)
        if path is None and not name.startswith("/"):
            tail = re.sub(r"^(?:\.\.?/)*", "/", name)
            found = [one for one in self._by_name[os.path.basename(name)] if f"/{one}".endswith(tail)]
            path = name if name in self.paths else found[0] if len(found) == 1 else None
        return path if path and path in self.paths and not self._project.withholds(path) else ""

    def learn(self, stacks: Iterable[RawStack]) -> None:
        for stack in stacks:
            for frame in stack["frames"]:
                self.values.learn_all(frame.get("variables", ()))

    def stacks(self, stacks: Sequence[RawStack]) -> list[Stack]:
        self.learn(stacks)
        redact = self.values.redact
        return [Stack(redact(stack["title"]), tuple(map(self._frame, stack["frames"]))) for stack in stacks]

    def variables(self, pairs: Iterable[Sequence[Any]]) -> tuple[Variable, ...]:
        return tuple(Variable(str(name), self.values.read(name, tree)) for name, tree in pairs)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = []
            with suppress(Error, OSError):
                self._lines[path] = self._guard.read(path).split("\n")
        return self._lines[path]

    def _frame(self, raw: dict[str, Any]) -> StackFrame:
        function, line = self.values.redact(raw["function"]), int(raw["line"])
        if path := self.own_path(raw["path"]):
            source = self.values.redact("".join(self.lines(path)[line - 1 : line]).strip())
            return StackFrame(function, path, line, True, self.variables(raw.get("variables", ())), source)
        binary = self._inside(raw.get("binary", ""))
        if binary and not raw["path"] and not re.search(r"(?:^|/)(?:site-packages|node_modules)/", binary):
            return StackFrame(function, binary, is_own=function != "_start")
        return StackFrame(function, os.path.basename(raw["path"] or raw.get("binary", "")), line)

    def _inside(self, name: str) -> str | None:
        path = Path(os.path.normpath(name))
        return next((str(path.relative_to(root)) for root in self._roots if path.is_relative_to(root)), None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.paths:
            found[os.path.basename(path)].append(path)
        return found
