"""What each stop hook has already said, so that it cannot keep an agent in a loop."""

import hashlib
from typing import NamedTuple

from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile

VERSION = 1
KEPT_CHANGES = 100


class HookMemory(NamedTuple):
    judged: tuple[str, ...] = ()  # the fingerprints of changes, the oldest first
    in_a_row: int = 0  # the times that the agent was sent back since it last stopped


def keep_memory(place: str, memory: HookMemory) -> None:
    """Raises `OSError`."""
    _file(place).write({"judged": memory.judged[-KEPT_CHANGES:], "in_a_row": memory.in_a_row})


def last_memory(place: str) -> HookMemory:
    stored = _file(place).try_read(lambda fields: HookMemory(tuple(fields["judged"]), int(fields["in_a_row"])))
    return stored or HookMemory()


def _file(place: str) -> JsonFile:
    name = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]
    return JsonFile(cache_dir() / "stop-hooks" / f"{name}.json", VERSION)
