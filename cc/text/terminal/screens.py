"""Reads the scrollback of the multiplexer or terminal that we are in. Each has a command that prints it."""

import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from cc.base.process import capture
from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.text.terminal.tmux import MAX_HISTORY_ROWS, Pane, read_pane

_SECONDS = 5
_FILE_SECONDS = 1


class ScreenReader(NamedTuple):
    name: str
    variable: str  # It sets this variable in its windows.
    command: str  # {id} is that variable's value. With {file}, it writes there.
    is_it: tuple[str, str]  # another variable and how it begins, since a terminal inherits those of its parent
    advice: str = ""
    wraps: bool = True  # It breaks a long line at the screen's edge.


# The innermost comes first.
READERS = (
    ScreenReader(
        "zellij", "ZELLIJ_PANE_ID", "zellij action dump-screen --full --path {file}", ("ZELLIJ", ""), wraps=False
    ),
    ScreenReader("zellij", "ZELLIJ_PANE_ID", "zellij action dump-screen --full {file}", ("ZELLIJ", ""), wraps=False),
    ScreenReader("GNU screen", "WINDOW", "screen -p {id} -X hardcopy -h {file}", ("STY", "")),
    ScreenReader(
        "kitty",
        "KITTY_WINDOW_ID",
        "kitty @ get-text --extent all --match id:{id}",
        ("TERM", "xterm-kitty"),
        " Set allow_remote_control in kitty.conf.",
        wraps=False,
    ),
    ScreenReader(
        "WezTerm",
        "WEZTERM_PANE",
        f"wezterm cli get-text --pane-id {{id}} --start-line=-{MAX_HISTORY_ROWS}",
        ("TERM_PROGRAM", "WezTerm"),
    ),
)


def read_own_screen(tty: str | None) -> Pane | None:
    """None in a terminal that cannot be read. Raises `Error` where reading fails."""
    if target := os.environ.get("TMUX") and os.environ.get("TMUX_PANE"):
        pane = read_pane(target)
        # An editor's terminal inherits the variables of the pane that the editor was started in.
        return pane if tty in (pane.tty, None) else None
    readers = [reader for reader in READERS if _is_in(reader)]
    if not (tty and readers) or os.environ.get("TERM_PROGRAM") == "vscode":
        return None
    problem = ""
    for reader in (reader for reader in readers if reader.name == readers[0].name):  # Versions differ.
        try:
            rows = _scrollback(reader).rstrip().split("\n")
        except (OSError, Error) as error:
            problem = str(error).partition("\n")[0]
        else:
            rows = _joined(rows, _columns(tty)) if reader.wraps else rows
            return Pane(reader.name, tty, False, "", "", [row.rstrip() for row in rows])
    raise Error(f"{readers[0].name}: {problem.rstrip('.')}.{readers[0].advice}")


def _is_in(reader: ScreenReader) -> bool:
    other, opening = reader.is_it
    return reader.variable in os.environ and other in os.environ and os.environ[other].startswith(opening)


def _scrollback(reader: ScreenReader) -> str:
    with tempfile.TemporaryDirectory(prefix="cc-screen-") as folder:
        file = Path(folder, "screen")
        words = [word.format(id=os.environ[reader.variable], file=file) for word in reader.command.split()]
        run = capture(words, timeout=_SECONDS, attached=True)  # kitty is asked through the terminal.
        if not run.passed:
            raise Error(run.complaint)
        if "{file}" not in reader.command:
            return decode_text(run.stdout)
        # The server writes it after the command has returned.
        deadline, data = time.monotonic() + _FILE_SECONDS, b""
        while time.monotonic() < deadline:
            time.sleep(0.02)
            earlier, data = data, file.read_bytes() if file.exists() else b""
            if data and data == earlier:
                break
        return decode_text(file.read_bytes())


def _columns(tty: str) -> int:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY)
    try:
        return os.get_terminal_size(descriptor).columns
    finally:
        os.close(descriptor)


def _joined(rows: list[str], columns: int) -> list[str]:
    return "".join(row if len(row.rstrip()) == columns else f"{row}\n" for row in rows).rstrip().split("\n")
