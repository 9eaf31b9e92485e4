"""The last commands at this terminal, as input."""

from cc.tasks.inputs import Inputs
from cc.tasks.session import Session


def read_scrollback(session: Session, *, last: int | None, pane: str | None) -> Inputs:
    """Called when nothing was piped and stdin is the terminal, or when `last` or `pane` was given."""
    return Inputs()
