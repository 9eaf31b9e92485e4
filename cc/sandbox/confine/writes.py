"""Keeps a command that is otherwise free from changing one folder. It prevents accidents, and is no sandbox."""

import errno
import os

from cc.sandbox.confine.held import HeldCall
from cc.sandbox.confine.kernel import failure
from cc.sandbox.confine.paths import CHANGES, OPENS, WRITES, WRITING, PathArguments, is_inside


def refuse_writes(held: HeldCall, folder: str, readable: list[str] | None) -> None:
    """Of that folder, only the `readable` parts can be read, or with None all of it."""
    if held.name in CHANGES or held.name in WRITES:
        places = [_place(held, named) for named in WRITES.get(held.name) or [CHANGES[held.name][0]]]
    else:
        named, flags = OPENS.get(held.name, (PathArguments(None, 0), None))  # The only other call starts a program.
        places = [_place(held, named)]
        if readable is not None and is_inside(places[0], [folder]) and not is_inside(places[0], readable):
            raise failure(errno.EACCES)
        if flags is None or not held.arguments[flags] & WRITING:
            return
    if not any(is_inside(place, [folder]) for place in places):
        return
    if held.name.startswith("mkdir") and os.path.lexists(places[0]):
        raise failure(errno.EEXIST)
    # As between two disks, `mv` and the like then fall back to copying.
    raise failure(errno.EXDEV if len(places) > 1 and not is_inside(places[1], [folder]) else errno.EROFS)


def _place(held: HeldCall, named: PathArguments) -> str:
    try:
        path, follows = held.path(named)
    except OSError:  # A key agent, for one, lets nobody read its memory.
        return ""
    if follows:
        return os.path.realpath(path)
    parent, name = os.path.split(path.rstrip("/"))
    return os.path.normpath(os.path.join(os.path.realpath(parent), name))
