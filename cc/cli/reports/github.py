"""GitHub Actions annotations."""

from typing import Literal

from cc.cli.output import escape

MAX_ANNOTATIONS = 10  # of each level; GitHub shows no more for one step


def annotation(
    level: Literal["error", "warning", "notice"],
    message: str,
    *,
    title: str | None = None,
    file: str | None = None,
    line: int | None = None,
) -> str:
    """One line for `Console.write`. Nothing in the arguments can end it or start another command."""
    given = {"file": file, "line": line, "title": title}
    properties = ",".join(f"{name}={_property(str(value))}" for name, value in given.items() if value is not None)
    return f"::{level}{' ' if properties else ''}{properties}::{_data(message)}\n"


def _data(text: str) -> str:
    return "%0D".join(escape.plain(piece).replace("%", "%25") for piece in text.split("\r")).replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
