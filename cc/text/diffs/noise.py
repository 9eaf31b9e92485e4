"""Files whose changes tell a reader nothing: locks, and what a program wrote."""

import re
from itertools import islice

from cc.text.diffs.model import FileDiff

GENERATED = "generated"

_LOCK_NAMES = ("go.sum", "go.work.sum", "npm-shrinkwrap.json", "package.resolved", "cabal.project.freeze")
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl")
_GENERATED_ENDINGS = (
    *(".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", ".pb.go", ".pb.cc", ".pb.h"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.dart", ".designer.cs"),
)
_BANNER = re.compile(r"(?i)\s*(?:#|//|/?\*|<!--|--|;).*(?:@generated\b|generated\b.*\bdo not (?:edit|modify))")
_BANNER_LINES = 5


def noise_kind(file: FileDiff) -> str:
    """What makes the file's content not worth reading, or nothing."""
    name = file.path.rpartition("/")[2].lower()
    if is_lock_file(name):
        return "lock file"
    if name.endswith(_GENERATED_ENDINGS) or _has_banner(file):
        return GENERATED
    return "line endings only" if _only_line_endings(file) else ""


def is_lock_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name in _LOCK_NAMES or name.endswith(_LOCK_ENDINGS)


def _has_banner(file: FileDiff) -> bool:
    if not file.hunks or file.hunks[0].start > _BANNER_LINES:
        return False
    # A change must not hide from review by adding a banner to a file that people write.
    mark = {"added": "+", "deleted": "-"}.get(file.status, " ")
    top = islice(file.hunks[0].lines(), _BANNER_LINES)
    return any(line.mark == mark and _BANNER.match(line.text[:300]) for line in top)


def _only_line_endings(file: FileDiff) -> bool:
    if not file.added == file.removed > 0 or not any(b"\r\n" in hunk.body for hunk in file.hunks):
        return False
    return all(
        old.text == new.text
        for hunk in file.hunks
        for old, new in zip(
            (line for line in hunk.lines() if line.mark != "+"),
            (line for line in hunk.lines() if line.mark != "-"),
            strict=False,
        )
    )
