"""Makes text from a model, a log or a file harmless to a terminal and to a CI runner."""

import os
import re

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"}
# These reorder or hide text, so a command could look like another.
_DECEPTIVE = (0xAD, 0x61C, *range(0x200B, 0x2010), *range(0x2028, 0x202F), *range(0x2060, 0x206A), 0xFEFF)
_EXACT = _CONTROLS | {code: f"\\u{code:04x}" for code in _DECEPTIVE}
_PROSE = _CONTROLS | {ord("\r"): ""}

# The variable that shows each runner, and how its commands begin.
_RUNNERS = {
    "GITHUB_ACTIONS": r"(?m)(^[^\S\n]*:)(?=:)|(##)(?=\[)",
    "TF_BUILD": r"##(?=(?:vso)?\[)",
    "TEAMCITY_VERSION": r"##(?=teamcity\[)",
    "CI": r"(?m)^[^\S\n]*:(?=:[a-z-]+(?: |::))",
}


def plain(text: str) -> str:
    """Control characters become visible, so nothing can move the cursor, set the title or reach the clipboard."""
    return text if text.isprintable() else text.translate(_PROSE)


def exact(text: str) -> str:
    """For what the user is asked to approve: every character is shown for what it is."""
    return text.translate(_EXACT)


def under_runner() -> bool:
    return any(map(os.environ.get, _RUNNERS))


def defused(lines: str) -> str:
    """Whole lines, with a space put into whatever the CI runner that we are under would obey."""
    for variable, pattern in _RUNNERS.items():
        if os.environ.get(variable):
            lines = re.sub(pattern, r"\g<0> ", lines)
    return lines
