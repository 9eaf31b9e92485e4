"""Opens a commit message in the editor that git would use."""

import signal
import subprocess
from pathlib import Path

from cc.base.git import git
from cc.core.errors import Stopped


def edit_message(cwd: Path, path: Path) -> None:
    """As with git, a failing editor or an empty message calls the commit off."""
    editor = git(cwd, "var", "GIT_EDITOR").decode().strip()
    # Ctrl+C belongs to the editor. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            status = subprocess.call(["sh", "-c", f'{editor} "$@"', editor, path], stdin=terminal, stdout=terminal)
    finally:
        signal.signal(signal.SIGINT, before)
    if status:
        raise Stopped(f"the editor failed, so nothing was committed. The message is kept in {path}.")
    if not path.read_bytes().strip():
        raise Stopped("the message is empty, so nothing was committed.")
