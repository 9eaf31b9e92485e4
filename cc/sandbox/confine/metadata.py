"""Changes a file's mode, owner, times or extended attributes for the command, if the file is in one of its folders."""

import errno
import os

from cc.sandbox.confine.held import HeldCall
from cc.sandbox.confine.kernel import AT_CURRENT_FOLDER, call, failure
from cc.sandbox.confine.paths import CHANGES, is_inside

_TIMES_BYTES = {"utime": 16, "utimes": 32, "utimensat": 32}
_MAX_ATTRIBUTE_BYTES = 65_536


def change_metadata(held: HeldCall, own_folders: list[str]) -> int:
    named, plain = CHANGES[held.name]
    pinned = held.pin(*held.path(named))
    place = os.readlink(pinned)
    has_no_name = not place.startswith("/") or os.stat(pinned).st_nlink == 0
    if not (has_no_name or is_inside(place, own_folders)):
        raise failure(errno.EPERM)
    path, rest = os.fsencode(pinned), held.arguments[(named.path or 0) + 1 :]
    if plain in _TIMES_BYTES:
        times = held.read(rest[0], _TIMES_BYTES[plain]) if rest[0] else 0
        return call(plain, AT_CURRENT_FOLDER, path, times, 0) if plain == "utimensat" else call(plain, path, times)
    if plain == "fchmodat":
        return call(plain, AT_CURRENT_FOLDER, path, rest[0])
    if plain == "fchownat":
        return call(plain, AT_CURRENT_FOLDER, path, rest[0], rest[1], 0)
    if plain == "removexattr":
        return call(plain, path, held.text(rest[0]))
    name, value, size, flags = rest[:4]
    if size > _MAX_ATTRIBUTE_BYTES:
        raise failure(errno.E2BIG)
    return call(plain, path, held.text(name), held.read(value, size), size, flags)
