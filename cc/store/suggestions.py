"""The last suggestion of `cc sh` at each terminal, for `--continue`."""

import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile

VERSION = 1
KEPT_SECONDS = 24 * 3600


class Suggestion(NamedTuple):
    """Redacted."""

    request: str  # all that the user has asked of it
    command: str


def keep_suggestion(place: str, suggestion: Suggestion) -> None:
    """Raises `OSError`."""
    file = _file(place)
    file.write(suggestion._asdict())
    for other in file.path.parent.iterdir():
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                other.unlink()


def last_suggestion(place: str) -> Suggestion | None:
    return _file(place).try_read(lambda stored: Suggestion(stored["request"], stored["command"]))


def _file(place: str) -> JsonFile:
    return JsonFile(cache_dir() / "suggestions" / f"{zlib.crc32(place.encode(errors='replace')):08x}.json", VERSION)
