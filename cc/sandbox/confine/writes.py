"""Keeps a command that is otherwise free from changing one folder. It prevents accidents, and is no sandbox."""

import errno
import os

from cc.sandbox.confine.held import HeldCall
from cc.sandbox.confine.kernel import failure
from cc.sandbox.confine.paths import CHANGES, OPENS, WRITES, WRITING, PathArguments, is_inside


def refuse_writes(held: HeldCall, folder: str, hidden: list[str]) -> None:
    """The `hidden` files cannot be read either."""
    if held.name in OPENS:
        named, flags = OPENS[held.name]
        places = [_place(held, named)]
        if places[0] in hidden:
            raise failure(errno.EACCES)
        if not held.arguments[flags] & WRITING:
            return
    else:
        places = [_place(held, named) for named in WRITES.get(held.name) or [CHANGES[held.name][0]]]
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
