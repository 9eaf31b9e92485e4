"""What stays of a line once everything that differs from run to run is taken out."""

import re

# The time that GitHub Actions, Azure, GitLab or Jenkins put before every line. `gh run view` adds job and step,
# and keeps the byte order mark of each log that it joins.
_STAMP = re.compile(
    r"(?:[^\t]{1,200}\t[^\t]{1,200}\t)?\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ?"
    r"|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z \d\d[OE][ +]"
    r"|\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z] ?"
)
_VARIABLE = (
    (r"(?:\d{4}[-/]\d\d[-/]\d\d[T _])?\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?|\d{4}-\d\d-\d\d", "<time>"),
    (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-fA-F]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b", "<id>"),
    (r"(?:/tmp|/var/folders|\\Temp)[/\\][\w.@+~/\\-]*", "<temp>"),
    (r"(?<![\w.@+~/\\-])(?:[A-Z]:)?(?:[\w.@+~-]*+[/\\])++", ""),  # the folders of a path; its file's name stays
    (r"(?<![\d.])\d++(?:\.\d++)?+ ?(?:[nµum]?s|sec(?:ond)?s?|min(?:ute)?s?|[mh])\b(?: ?\d+(?:\.\d+)?s\b)?", "<time>"),
    (r"(?<![A-Z\d])\d+(?:\.\d+)*", "<n>"),  # but the digits of a code such as E0308 or TS2322 stay
)
_MAX_TEMPLATE_CHARS = 500
_DIGITS = b"0123456789abcdef \t\r"


def without_stamp(line: str) -> str:
    stamp = _STAMP.match(line)
    return line[stamp.end() :] if stamp else line


def template(line: str) -> str:
    """The line without times, ports, folders, ids and counts: the same for one failure in any run."""
    line = without_stamp(line)[:_MAX_TEMPLATE_CHARS]
    for pattern, replacement in _VARIABLE:
        line = re.sub(pattern, replacement, line)
    return " ".join(line.split())


def shapes(lines: bytes) -> list[bytes]:
    """A cruder template for each line, at the speed of a copy: no digits, decimal or hex."""
    return lines.translate(None, _DIGITS).split(b"\n")
