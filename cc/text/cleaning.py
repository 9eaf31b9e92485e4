"""Turns what a program wrote for a terminal into the text that a person saw."""

import re

_ESCAPE = (
    r"\x1b(?:\[8mha:[\w+/=]*+"  # the hidden notes in a Jenkins log
    r"|\[[0-?]{0,80}[ -/]{0,4}[@-~]"  # colours and cursor moves
    r"|[\]P_^][^\x07\x1b\n]{0,2048}+(?:\x07|\x1b\\)"  # titles, links and other strings
    r"|[ -/]{0,4}[0-~])"
)
_TO_FIRST_COLUMN = r"\x1b\[[01]?G"
# The GitHub CLI writes ESC as "^[" in the logs that it fetches.
_SPELLED_COLOUR = r"\^\[\[[\d;]{0,20}[mK]"
_GITHUB_STAMP = r":\d\d\.\d{7}Z "
_CONTROLS = bytes([*range(9), 11, *range(14, 32), 127])


def clean(text: str) -> str:
    """No colour codes or control characters, and of each redrawn line only its last state. Every LF stays."""
    if "\x1b" in text:
        text = re.sub(_ESCAPE, "", re.sub(_TO_FIRST_COLUMN, "\r", text))
    if "^[[" in text and re.search(_GITHUB_STAMP, text):
        text = re.sub(_SPELLED_COLOUR, "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r\n", "\n")  # a terminal inside a terminal doubles the CR
    if "\r" in text or "\b" in text:
        text = "\n".join(_last_state(line) if "\r" in line or "\b" in line else line for line in text.split("\n"))
    return text.encode(errors="replace").translate(None, _CONTROLS).decode()


def _last_state(line: str) -> str:
    # A progress bar often ends by blanking itself out.
    drawn = next((state for state in reversed(line.split("\r")) if state.strip()), "")
    first, *after_backspaces = drawn.split("\b")
    if not after_backspaces:
        return drawn
    shown = list(first)
    for typed in after_backspaces:
        del shown[-1:]
        shown += typed
    return "".join(shown)
