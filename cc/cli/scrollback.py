"""The last commands at this terminal, as input."""

import os

from cc.tasks.inputs import Inputs
from cc.tasks.scrollback import Scrollback, gather
from cc.tasks.session import Session


def find_scrollback(session: Session, *, last: int | None, pane: str | None) -> Scrollback:
    """Call it when nothing was piped and stdin is the terminal, or when `last` or `pane` was given."""
    tty = next((os.ttyname(stream) for stream in (0, 2, 1) if os.isatty(stream)), None)
    return gather(session, tty, last=last, target=pane)


def read_scrollback(session: Session, *, last: int | None, pane: str | None) -> Inputs:
    return find_scrollback(session, last=last, pane=pane).inputs
