"""The redacted output of `cc run`: a log for each run, and beside it what ran. Old ones make room for new ones."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cc.base.files import make_private_dir
from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile

VERSION = 1
MAX_RUN_BYTES = 50_000_000
MAX_TOTAL_BYTES = 200_000_000
MAX_RUNS = 200
KEPT_SECONDS = 7 * 24 * 3600


class SavedRun(NamedTuple):
    path: Path
    line: str  # redacted
    folder: str
    status: int
    terminal: str | None
    time: float


def runs_dir() -> Path:
    return Path(os.path.abspath(cache_dir() / "runs"))


def save_run(key: str, line: str, folder: str, status: int, terminal: str | None, pieces: Iterable[str]) -> SavedRun:
    """Runs with one `key` are of the same command. Raises `OSError`."""
    now = time.time_ns()
    path = make_private_dir(runs_dir()) / f"{now // 1000:x}-{_tag(key)}-{status}.log"
    run = SavedRun(path, line, folder, status, terminal, now / 1e9)
    file = _facts_file(path)
    facts = file.text({"line": line, "folder": folder, "status": status, "terminal": terminal, "time": run.time})
    try:
        # The facts come last, so a log that has them is whole. Neither is worth waiting for the disk.
        for target, texts in ((path, pieces), (file.path, [facts])):
            with open(target, "x", encoding="utf-8", newline="", opener=_private) as stream:
                stream.writelines(texts)
    except OSError:
        _remove(path)
        raise
    _prune()
    return run


def last_run(key: str, *, passing: bool = False) -> Path | None:
    part = f"-{_tag(key)}-0.log" if passing else f"-{_tag(key)}-"
    return next((path for path in _logs() if part in path.name and path.with_suffix(".json").exists()), None)


def last_at(terminal: str) -> SavedRun | None:
    return next((run for run in map(_saved_run, _logs()) if run and run.terminal == terminal), None)


def _saved_run(log: Path) -> SavedRun | None:
    return _facts_file(log).try_read(
        lambda facts: SavedRun(log, facts["line"], facts["folder"], facts["status"], facts["terminal"], facts["time"])
    )


def _facts_file(log: Path) -> JsonFile:
    return JsonFile(log.with_suffix(".json"), VERSION)


def _names() -> list[str]:
    """Newest first."""
    with suppress(OSError):
        return sorted((name for name in os.listdir(runs_dir()) if name.endswith(".log")), reverse=True)
    return []


def _logs() -> Iterable[Path]:
    return map(runs_dir().joinpath, _names())


def _prune() -> None:
    total, oldest, folder = 0, time.time() - KEPT_SECONDS, runs_dir()
    for count, name in enumerate(_names()):
        with suppress(OSError):
            status = os.stat(f"{folder}/{name}")
            total += status.st_size
            if count and (count >= MAX_RUNS or total > MAX_TOTAL_BYTES or status.st_mtime < oldest):
                _remove(folder / name)


def _remove(log: Path) -> None:
    log.with_suffix(".json").unlink(missing_ok=True)
    log.unlink(missing_ok=True)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _tag(key: str) -> str:
    """Too short to confirm a guess at a secret in the command."""
    return f"{zlib.crc32(os.fsencode(key)) & 0xFFFFFF:06x}"
