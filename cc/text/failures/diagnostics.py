"""Reads the errors and warnings of compilers, type checkers and linters. To add a tool, add a row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cc.core.results import Diagnostic, Place

_PATH = r"(?P<path>(?:\w:\\)?[\w./\\@+~$\[\]-]{1,300})"
_SOURCE = r"(?P<path>(?:\w:\\)?(?:[\w./\\@+~$\[(][\w./\\@+~$\[\]() -]{0,300}?)?(?:\.[A-Za-z][\w+]*|[Mm]akefile))"
_AT = r":(?P<line>\d{1,7})(?::(?P<column>\d{1,5}))?"
_SEVERITY = r"(?:fatal )?(?P<severity>error|warning)"


class LineForm(NamedTuple):
    tools: str
    mark: str  # in every line of this form
    pattern: str  # with the groups `path`, `line` and `message`, and perhaps `column`, `code` and `severity`
    severity: str = "error"  # if the line does not say
    above: str = ""  # what the nearest unindented line above must be; it has the other groups
    skips_source: bool = False  # A line of the source stands between the two, and need not be indented.


# The first that matches a line wins.
FORMS = (
    LineForm("rustc", "--> ", rf" *--> {_SOURCE}{_AT}$", above=rf"{_SEVERITY}(?:\[(?P<code>\w+)])?: (?P<message>.*)"),
    LineForm(
        "ruff",
        "--> ",
        rf" *--> {_SOURCE}{_AT}$",
        above=r"(?P<code>[A-Z]+\d+|invalid-syntax|unformatted):? (?:\[\*] )?(?P<message>.*)",
    ),
    LineForm(
        "ESLint",
        "  ",
        rf" +(?P<line>\d{{1,7}}):(?P<column>\d{{1,5}}) +{_SEVERITY} +(?P<message>.*?)(?:  +(?P<code>[\w@/-]+))?$",
        above=rf"{_SOURCE}$",
    ),
    LineForm(
        "ShellCheck",
        " SC",
        r"\s*\^[-^]* (?P<code>SC\d+)(?: \(\w+\))?: (?P<message>.*)",
        above=rf"In {_PATH} line (?P<line>\d{{1,7}}):$",
        skips_source=True,
    ),
    LineForm(
        "tsc, MSBuild",
        "): ",
        rf" *{_SOURCE}\((?P<line>\d{{1,7}})(?:,(?P<column>\d{{1,5}}))?\): {_SEVERITY} (?P<code>\w+): (?P<message>.*)",
    ),
    LineForm("tsc --pretty", " TS", rf"{_SOURCE}{_AT} - {_SEVERITY} (?P<code>TS\d+): (?P<message>.*)"),
    LineForm(
        "javac under Maven",
        ".java:[",
        rf"\[(?P<severity>ERROR|WARNING)] {_SOURCE}:\[(?P<line>\d{{1,7}}),(?P<column>\d{{1,5}})] (?P<message>.*)",
    ),
    LineForm("rustc, short", "[E", rf"{_SOURCE}{_AT}: {_SEVERITY}\[(?P<code>\w+)]: (?P<message>.*)"),
    LineForm("javac", ".java:", rf"{_SOURCE}{_AT}: {_SEVERITY}: (?:\[(?P<code>[\w-]+)] )?(?P<message>.*)"),
    LineForm(
        "gcc, clang, mypy",
        ": ",
        rf"{_SOURCE}{_AT}: {_SEVERITY}: (?P<message>.*?)(?: +\[(?:-Werror[=,])?(?P<code>[\w=+#-]+)])?$",
    ),
    LineForm(
        "ruff, flake8", ".py", rf"{_SOURCE}{_AT}: (?P<code>[A-Z]+\d+|invalid-syntax):? (?:\[\*] )?(?P<message>.*)"
    ),
    LineForm("go", ".go:", rf"(?:vet: )?{_PATH}:(?P<line>\d{{1,7}}):(?P<column>\d{{1,5}}): (?P<message>.*)"),
    LineForm("any other", ": ", rf"(?=\S*:\d){_SOURCE}{_AT}: (?!note: |in \S+$|\s)(?P<message>.+)", severity=""),
)
# How mypy, ruff, tsc, javac, clang, rustc and ESLint count their errors.
_TOTAL = re.compile(
    r"Found (\d+) errors?\b|(?:\[INFO] )?(\d+) errors?$|(?:\d+ warnings? and )?(\d+) errors? generated"
    r"|error: (?:aborting|could not compile .*) due to (\d+) previous|✖ \d+ problems? \((\d+) error"
    r"|Success: no issues found|All checks passed!"
)
_SYMBOL = re.compile(r"(?:\[ERROR])? +symbol: +(.*)")
_MAX_LINE_CHARS = 4000
_MAX_BELOW = 20  # lines from such a heading
_HAS_PLACE = re.compile(r"[:(\[C]\d")


def read_diagnostics(lines: Sequence[str]) -> tuple[list[Diagnostic], bool]:
    """Each once, and whether they are as many errors as the tools have counted."""
    found: dict[tuple[Place, str], Diagnostic] = {}
    total, heading = None, 0
    for at, line in enumerate(lines):
        if len(line) > _MAX_LINE_CHARS:
            continue
        if _HAS_PLACE.search(line) and (diagnostic := _in_line(lines, at, heading)):
            found.setdefault((diagnostic.place, diagnostic.message), diagnostic)
        elif counted := _TOTAL.match(line):
            total = (total or 0) + int(next(filter(None, counted.groups()), "0")[:9])
        if line[:1] not in ("", " "):
            heading = at
    return list(found.values()), total == sum(diagnostic.severity == "error" for diagnostic in found.values())


def _in_line(lines: Sequence[str], at: int, heading: int) -> Diagnostic | None:
    for form in FORMS:
        if form.mark not in lines[at] or not (match := re.match(form.pattern, lines[at])):
            continue
        groups = match.groupdict()
        if form.above:
            near = lines[max(0, at - _MAX_BELOW) : at][::-1] if form.skips_source else [lines[heading]]
            above = next(filter(None, (re.match(form.above, line[:_MAX_LINE_CHARS]) for line in near)), None)
            if not above:
                continue
            groups |= above.groupdict()
        place = Place(groups["path"].removeprefix("./"), int(groups["line"]), int(groups.get("column") or 0))
        severity = (groups.get("severity") or form.severity).lower()
        # javac says "cannot find symbol", and names the symbol only below the source that it quotes.
        symbols = (symbol[1] for line in lines[at + 1 : at + 4] if (symbol := _SYMBOL.match(line)))
        message = groups["message"]
        if message.endswith("symbol") and (name := next(symbols, "")):
            message += f": {name}"
        said_at = at if "message" in match.groupdict() else heading
        return Diagnostic(place, groups.get("code") or "", message, severity, said_at + 1)
    return None
