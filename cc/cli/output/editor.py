"""Hands the terminal to the user's editor or pager."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from cc.base.scratch import Scratch

_QUESTION_ROWS = 8  # what follows a patch: its explanation, its verdict and the question


def run_editor(editor: str, path: Path) -> bool:
    """`editor` is a shell command. Returns whether it succeeded."""
    with _terminal() as terminal:
        return not subprocess.call(["sh", "-c", f'{editor} "$@"', editor, path], stdin=terminal, stdout=terminal)


def run_pager(text: str) -> bool:
    """False if the text fits the screen, or if there is no pager that works. The caller must then show it."""
    pager = os.environ.get("PAGER", "less").strip()
    with _terminal() as terminal:
        columns, rows = os.get_terminal_size(terminal.fileno())
        if pager in ("", "cat") or os.environ.get("TERM", "dumb") == "dumb" or not (rows and columns):
            return False
        if sum(len(line) // columns + 1 for line in text.split("\n")) <= rows - _QUESTION_ROWS:
            return False
        # As for git, less keeps the colours, and leaves the text on the screen.
        environment = os.environ | {"LESS": f"{os.environ.get('LESS', '-FX')} -R"}
        data = text.encode(errors="replace")
        ended = subprocess.run(
            pager, shell=True, input=data, stdout=terminal, stderr=subprocess.DEVNULL, env=environment
        )
    return ended.returncode in (0, -signal.SIGINT, 128 + signal.SIGINT)


@contextmanager
def _terminal() -> Iterator[IO[bytes]]:
    # Ctrl+C belongs to the other program. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            yield terminal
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
