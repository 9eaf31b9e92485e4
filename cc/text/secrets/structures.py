"""The data of a Kubernetes Secret, which only another line gives away."""

import re
from collections.abc import Iterator

from cc.text.secrets.patterns import Span
from cc.text.secrets.values import is_stand_in

SECRET_KIND = r"""kind["']? {0,40}[:=] {0,4}["']?Secret\b"""
_MARK = r"""(?<![\w.-])["']?(?P<key>apiVersion|kind|data|stringData)["']? {0,40}[:=] {0,4}["']?(?P<value>\w*)|---\r?$"""
_NEIGHBOURS = 12
_FLOW_ENTRY = (
    r"""[^{}:=]{1,300}+[:=](?:[\d:.]{1,20}Z[^{}:=]{1,300}+:)? *+(?:"((?:\\.|[^"\n])*+)"|'([^'\n]*+)'|([^\s,{}]++))"""
)
_BLOCK_ENTRY = r"""["']?[\w.-]{1,253}["']?:(?: ++|$)(?:[|>][+-]?\s*$|"([^"]*+)"|'([^']*+)'|(\S++(?: [^\s#]++)*+))?"""


def kubernetes_secrets(text: str) -> Iterator[Span]:
    """Every value under `data` and `stringData`, in YAML or JSON."""
    if "Secret" not in text or not re.search(SECRET_KIND, text):
        return
    marks = list(re.finditer(_MARK, text, re.MULTILINE))
    done = 0
    for index, mark in enumerate(marks):
        if mark["key"] in ("data", "stringData") and mark.start() >= done and _kind(marks, index) == "Secret":
            read = _flow_values if text.startswith("{", mark.end()) else _block_values
            for start, end in read(mark):
                done = end
                if not is_stand_in(text[start:end]):
                    yield Span(start, end, "secret")


def _kind(marks: list[re.Match[str]], index: int) -> str:
    """kubectl prints the kind below the data, and people write it above."""
    data = marks[index]
    below, above = marks[index + 1 : index + _NEIGHBOURS], marks[max(0, index - _NEIGHBOURS) : index][::-1]
    for neighbours, boundaries in ((below, (None, "apiVersion")), (above, (None,))):
        for mark in neighbours:
            start, end = sorted((mark.start(), data.start()))
            is_sibling = _column(mark) == _column(data) or data.string.find("\n", start, min(end, start + 9999)) < 0
            if mark["key"] in boundaries and (is_sibling or not mark["key"]):
                break
            if mark["key"] == "kind" and is_sibling:
                return mark["value"]
    return ""


def _column(mark: re.Match[str]) -> int:
    return len(mark.string[max(0, mark.start() - 200) : mark.start()].rpartition("\n")[2])


def _flow_values(mark: re.Match[str]) -> Iterator[tuple[int, int]]:
    position = mark.end() + 1
    while entry := re.compile(_FLOW_ENTRY).match(mark.string, position):
        position = entry.end()
        yield entry.span(entry.lastindex or 0)


def _block_values(mark: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Whatever a log or a diff has put before the lines is as wide as it is before `data`."""
    text, column, depth = mark.string, _column(mark), 0
    if not (ending := re.compile(r"(?:#[^\n]{0,200})?\r?\n").match(text, mark.end())):
        return
    for line in re.compile(r"[^\r\n]+").finditer(text, ending.end()):
        content = line[0][column:].lstrip()
        indent = len(line[0]) - column - len(content)
        if not content or content.startswith("#"):
            continue
        if not indent:
            return
        depth, start = depth or indent, line.end() - len(content)
        if indent > depth:
            yield start, line.end()
        elif (entry := re.compile(_BLOCK_ENTRY).match(text, start, line.end())) and entry.lastindex:
            yield entry.span(entry.lastindex)
