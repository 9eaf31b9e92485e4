"""Keeps a command that is otherwise free from one folder. It prevents accidents, and is no sandbox."""

import errno
import os
import socket
import struct
from contextlib import suppress

from cc.sandbox.confine.held import HeldCall
from cc.sandbox.confine.kernel import failure
from cc.sandbox.confine.paths import CHANGES, LOOKS, OPENS, WRITES, WRITING, PathArguments, is_inside

_MAX_ADDRESS_BYTES = 128


def guard_folder(held: HeldCall, folder: str, readable: list[str] | None, log: str) -> None:
    """Only the `readable` parts of it can be read, or with None all. The other files that are sought go into `log`."""
    places, writes = _places(held)
    if not any(is_inside(place, [folder]) for place in places):
        return
    if not writes:
        if readable is not None and not is_inside(places[0], readable) and os.path.isfile(places[0]):
            with open(log, "ab") as file:
                file.write(os.fsencode(places[0]) + b"\0")
            raise failure(errno.ENOENT)
        return
    if held.name.startswith("mkdir") and os.path.lexists(places[0]):
        raise failure(errno.EEXIST)
    # As between two disks, `mv` and the like then fall back to copying.
    raise failure(errno.EXDEV if len(places) > 1 and not is_inside(places[1], [folder]) else errno.EROFS)


def _places(held: HeldCall) -> tuple[list[str], bool]:
    """The files that the call names, and whether it would change them."""
    with suppress(OSError, struct.error):  # A key agent, for one, lets nobody read its memory.
        if held.name in LOOKS:
            return [_place(held, LOOKS[held.name])], False
        if held.name in OPENS:
            named, flags = OPENS[held.name]
            return [_place(held, named)], bool(held.arguments[flags] & WRITING)
        if held.name != "bind":
            return [_place(held, named) for named in WRITES.get(held.name) or [CHANGES[held.name][0]]], True
        address = held.read(held.arguments[1], min(held.integer(2), _MAX_ADDRESS_BYTES))
        if struct.unpack_from("H", address)[0] == socket.AF_UNIX and (path := address[2:].partition(b"\0")[0]):
            return [os.path.realpath(held.reach(path))], True
    return [], False


def _place(held: HeldCall, named: PathArguments) -> str:
    path, follows = held.path(named)
    if follows:
        return os.path.realpath(path)
    parent, name = os.path.split(path.rstrip("/"))
    return os.path.normpath(os.path.join(os.path.realpath(parent), name))
