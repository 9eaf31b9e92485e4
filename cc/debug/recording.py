"""Has the hooks of Python and Node record a few tests: their calls, and the frames of their failures."""

import json
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from cc.checks.probes.probe import Site, Written, export_root, files_in, whole_lines
from cc.checks.run import CheckRun
from cc.core.results import LineScores
from cc.debug.findings import FunctionCall, Stack, Variable
from cc.debug.frames import FrameReader
from cc.workspace.kinds import is_test

RECORDING_SECONDS = 2  # in one test; the rest of it runs at full speed
WATCHED_LINES = 400


class RecordedTest(NamedTuple):
    title: str  # not redacted
    outcome: str  # failed, passed, or unknown for a program that has ended without an exception
    calls: list[FunctionCall]
    errors: list[Stack]  # the latest first
    are_candidates: bool  # Node's errors are all that were thrown, also those that were caught.
    is_cut: bool
    is_late: bool  # The variables were not read when the error was raised.


class Recording:
    def __init__(self, reader: FrameReader, tests: Sequence[str], scores: LineScores) -> None:
        """With no `tests`, it records whole programs. Node records only the functions with the best `scores`."""
        self.records: list[dict[str, Any]] = []
        self._reader = reader
        sources = {path for path in reader.paths if not is_test(path)}
        ranked = sorted(
            (-score, path, line) for path in scores.keys() & sources for line, score in scores[path].items()
        )
        lines: dict[str, list[int]] = {}
        for _, path, line in ranked[:WATCHED_LINES]:
            lines.setdefault(path, []).append(line)
        self._wanted = {
            "tests": list(tests),
            "files": [path for path in sources if path.endswith(".py")],
            "test_files": list(reader.paths - sources),
            "lines": lines,
            "seconds": RECORDING_SECONDS,
        }

    def start(self, site: Site) -> str:
        self._reader.take_site(site)
        (site.folder / "wanted").write_text(json.dumps(self._wanted))
        return f"{export_root(site)} CC_CALLS={shlex.quote(str(site.folder))}"

    def is_over(self) -> bool:
        return False

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        files = (file for file in files_in(site.folder) if file.suffix == ".jsonl")
        self.records = [json.loads(line) for file in files for line in whole_lines(file)]
        return run

    def tests(self) -> list[RecordedTest]:
        reader = self._reader
        for record in self.records:
            reader.learn(record["errors"])
            for call in record["calls"]:
                results = ((name, call["result"]) for name in (call["function"], "result"))
                reader.values.learn_all([*(call["arguments"] or ()), *call.get("after", ()), *results])
        return [
            RecordedTest(
                record["test"],
                record["outcome"],
                [self._call(call) for call in record["calls"] if reader.own_path(call["path"])],
                reader.stacks(record["errors"]),
                bool(record.get("are_candidates")),
                bool(record["is_cut"]),
                any(error.get("is_late") for error in record["errors"][:1]),
            )
            for record in self.records
        ]

    def _call(self, raw: dict[str, Any]) -> FunctionCall:
        reader = self._reader
        arguments = None if raw["arguments"] is None else reader.variables(raw["arguments"])
        before = dict(arguments or ())
        changes = (
            Variable(name, value.changes_since(before[name]))
            for name, value in reader.variables(raw.get("after", ()))
            if before.get(name, value) != value
        )
        return FunctionCall(
            reader.values.redact(raw["function"]),
            raw["path"],
            int(raw["line"]),
            arguments,
            str(raw["ending"]),
            reader.values.read(raw["function"], raw["result"]),
            next(changes, None),
            (int(raw["start"]), int(raw["end"])),
            int(raw["test_line"]),
            tuple(map(int, raw["lines"])),
        )
