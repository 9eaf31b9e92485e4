"""Opens a pseudo-terminal that the command has made. A rule for all of /dev/pts would give it the user's too."""

import os
from contextlib import suppress

from cc.sandbox.confine.held import HeldCall, status_number
from cc.sandbox.confine.paths import OPENS

_FOLDER = "/dev/pts/"


def open_terminal(held: HeldCall) -> int | None:
    """Any other file is left to Landlock."""
    named, place = OPENS[held.name]
    try:
        number = held.path(named)[0].removeprefix(_FOLDER)
    except OSError:
        return None
    if not (number.isdigit() and _has_other_end(held.thread, number)):
        return None
    flags = held.integer(place)
    return held.give(held.keep(os.open(_FOLDER + number, os.O_RDWR | os.O_NOCTTY | flags & os.O_NONBLOCK)), flags)


def _has_other_end(process: int, number: str) -> bool:
    """Whether the caller has it, or one of the command's processes that have led to the caller."""
    while process not in (os.getpid(), 0):
        for name in os.listdir(f"/proc/{process}/fdinfo"):
            with suppress(OSError), open(f"/proc/{process}/fdinfo/{name}", "rb") as file:
                if f"\ntty-index:\t{number}\n".encode() in file.read():
                    return True
        process = status_number(process, b"PPid")
    return False
