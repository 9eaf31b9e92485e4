"""Opens a file in the user's editor."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from cc.base.scratch import Scratch


def run_editor(editor: str, path: Path) -> bool:
    """`editor` is a shell command. Returns whether it succeeded."""
    # Ctrl+C belongs to the editor. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            return not subprocess.call(["sh", "-c", f'{editor} "$@"', editor, path], stdin=terminal, stdout=terminal)
    finally:
        signal.signal(signal.SIGINT, before)


def edit_bytes(data: bytes, suffix: str, confirm: Callable[[str], bool]) -> bytes | None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with closing(Scratch(Path(tempfile.gettempdir()), "edit")) as scratch:
        (path := scratch.path / f"cc{suffix}").write_bytes(data)
        succeeded = run_editor(editor, path)
        if not path.is_file():
            return None
        saved = path.read_bytes()
        # An error may mean "cancel", but some builds of vi also exit with one after any mistyped command.
        if succeeded or (saved != data and confirm("The editor exited with an error. Use what it saved?")):
            return saved
        return None
