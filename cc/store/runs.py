"""The redacted output of `cc run`: a log for each run, and beside it what ran. Old ones make room for new ones."""

import os
import stat
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from cc.base.files import make_private_dir
from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile

T = TypeVar("T")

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


class RunLog:
    """The log of one run. It is whole only once the facts lie beside it. Each method may raise `OSError`."""

    def __init__(self, key: str) -> None:
        """Runs with one `key` are of the same command."""
        self.path: Path | None = None
        self._name = f"{time.time_ns() // 1000:x}-{_tag(key)}.log"

    def append(self, text: str) -> None:
        """While the command runs."""

        def write(path: Path) -> None:
            with _opened(path, "a") as stream:
                stream.write(text)
            self.path = path

        if self.path:
            write(self.path)
        else:
            self._in_any_folder(write)

    def finish(
        self, line: str, folder: str, status: int, terminal: str | None, pieces: Callable[[], Iterable[str]]
    ) -> Path:
        """`pieces` gives the whole output, which replaces what was appended."""
        facts = {"line": line, "folder": folder, "status": status, "terminal": terminal, "time": time.time()}

        def write(path: Path) -> Path:
            draft, file = path.with_suffix(".new.log"), _facts_file(path)
            try:
                with _opened(draft, "w") as stream:  # Neither is worth waiting for the disk.
                    stream.writelines(pieces())
                draft.replace(path)
                with _opened(file.path, "w") as stream:
                    stream.write(file.text(facts))
            except OSError:
                _remove(draft)
                _remove(path)
                raise
            _prune(path)
            return path

        return self._in_any_folder(write)

    def _in_any_folder(self, write: Callable[[Path], T]) -> T:
        """An agent's sandbox may refuse the cache."""
        try:
            return write(make_private_dir(runs_dir()) / self._name)
        except OSError:
            if not _is_ours(make_private_dir(_spare_dir())):
                raise
            return write(_spare_dir() / self._name)


def runs_dir() -> Path:
    return Path(os.path.abspath(cache_dir() / "runs"))


def run_folders() -> list[Path]:
    return [runs_dir(), *filter(_is_ours, [_spare_dir()])]


def last_run(key: str, *, passing: bool = False) -> Path | None:
    runs = (_saved_run(path) for path in _logs(run_folders()) if f"-{_tag(key)}" in path.name)
    return next((run.path for run in runs if run and not (passing and run.status)), None)


def last_at(terminal: str) -> SavedRun | None:
    return next((run for run in map(_saved_run, _logs(run_folders())) if run and run.terminal == terminal), None)


def _spare_dir() -> Path:
    return Path(os.path.abspath(os.environ.get("TMPDIR") or "/tmp"), f"cc-ai-runs-{os.getuid()}")


def _is_ours(folder: Path) -> bool:
    """Anyone may have made a folder, or a link, of that name."""
    with suppress(OSError):
        status = folder.lstat()
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return False


def _saved_run(log: Path) -> SavedRun | None:
    return _facts_file(log).try_read(
        lambda facts: SavedRun(log, facts["line"], facts["folder"], facts["status"], facts["terminal"], facts["time"])
    )


def _facts_file(log: Path) -> JsonFile:
    return JsonFile(log.with_suffix(".json"), VERSION)


def _logs(folders: Iterable[Path]) -> Iterator[Path]:
    """The last to start comes first."""
    found: list[tuple[str, Path]] = []
    for folder in folders:
        with suppress(OSError):
            found += ((name, folder) for name in os.listdir(folder) if name.endswith(".log"))
    return (folder / name for name, folder in sorted(found, reverse=True))


def _prune(kept: Path) -> None:
    total, oldest = 0, time.time() - KEPT_SECONDS
    for count, log in enumerate(_logs([kept.parent])):
        with suppress(OSError):
            status = log.stat()
            total += status.st_size
            if log != kept and (count >= MAX_RUNS or total > MAX_TOTAL_BYTES or status.st_mtime < oldest):
                _remove(log)


def _remove(log: Path) -> None:
    with suppress(OSError):
        log.with_suffix(".json").unlink(missing_ok=True)
        log.unlink(missing_ok=True)


def _opened(path: Path, mode: str) -> IO[str]:
    return open(path, mode, encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, 0o600))


def _tag(key: str) -> str:
    """Too short to confirm a guess at a secret in the command."""
    return f"{zlib.crc32(os.fsencode(key)) & 0xFFFFFF:06x}"
