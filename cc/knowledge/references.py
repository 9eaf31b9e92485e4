"""Finds the files and lines that a log or a question names, as they are written there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cc.text.failures.signs import may_show_failure

MAX_REFERENCES = 60
_MAX_LINE_CHARS = 2000

_PATH = r"(?<![\w./\\@+~-])(?P<path>[\w./\\@+~-]{1,300})"
_LINE = (
    r":\[?(?P<colon>\d{1,7})(?!\d)"  # most tools, and Maven's :[12,5]
    r"|\((?P<brackets>\d{1,7})[,)]"  # tsc, MSVC
    r"|['\"]?(?:[,:]| on)? \(?line:? (?P<words>\d{1,7})"  # Python, shells, Perl, PHP
    r"|::(?P<test>[\w:]+)"  # pytest
)
_REFERENCE = re.compile(f"{_PATH}(?:{_LINE})?")
_PYTHON_FRAME = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d{1,7})')
_JAVA_FRAME = re.compile(
    r"\bat (?:\S*/)?(?P<package>(?:\w+\.)*)[\w$]+\.[\w$<>]+\((?P<file>\w+\.\w+):(?P<line>\d{1,7})\)"
)
_UNDER_HEADING = re.compile(r"\s+(\d{1,7}):\d+\s+(?:error|warning)\b")  # ESLint
_FILE_NAME = re.compile(r"(?:\w\.[A-Za-z][\w+]*|Makefile|makefile|Dockerfile|Jenkinsfile|Gemfile)$")
_ANY_SUCH_FILE = re.compile(r"\ban? [\w.-]+(?![\w./:-])")  # "how do I write a Makefile"
_ASIDE = re.compile(r"\b(?:warning|note|included from)\b", re.IGNORECASE)
_IN_CODE_MARKS = re.compile(r"`([\w.:]+)(?:\(\))?`|([\w.:]+)\(\)")
_WORD_IN_PROSE = re.compile(r"(?<![\w/.-])[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*(?![\w/-])")
_LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|::")
_MAX_NAMES = 10


class FileReference(NamedTuple):
    path: str  # with forward slashes
    line: int = 0  # 0 for the file as a whole
    symbol: str = ""


def find_references(question: str, evidence: str) -> list[FileReference]:
    """The likeliest to matter first. A log's mere mention of a file counts only on a line that tells of a failure."""
    ranked = [(0, reference) for line in _ANY_SUCH_FILE.sub("", question).splitlines() for reference in _in_line(line)]
    frames: list[FileReference] = []
    heading = ""
    for line in evidence.splitlines():
        references = list(_in_line(line))
        if _PYTHON_FRAME.search(line):
            frames += references
            continue
        if heading and (match := _UNDER_HEADING.match(line)):
            references.append(FileReference(heading, int(match[1])))
        elif len(references) == 1 and len(line.split()) == 1:
            heading = references[0].path
        rank = 3 if _ASIDE.search(line) else 2
        ranked += (
            (rank if reference.line else 4, reference)
            for reference in references
            if reference.line or may_show_failure(line)
        )
    ranked += ((1, frame) for frame in reversed(frames))  # Python prints the innermost frame last.
    ranked.sort(key=lambda pair: pair[0])
    return list(dict.fromkeys(reference for _, reference in ranked))[:MAX_REFERENCES]


def symbol_names(question: str) -> list[str]:
    """The words that are written as code is: marked, in snake or camel case, or with a capital within a sentence."""
    names = [marked or called for marked, called in _IN_CODE_MARKS.findall(question)]
    for word in _WORD_IN_PROSE.finditer(question):
        starts_sentence = question[max(0, word.start() - 3) : word.start()].rstrip(" ")[-1:] in ".!?:\n"
        is_type = re.match(r"[A-Z][a-z]{2}", word[0]) and (not starts_sentence or "." in word[0])
        if is_type or _LOOKS_LIKE_CODE.search(word[0]):
            names.append(word[0])
    return list(dict.fromkeys(names))[:_MAX_NAMES]


def _in_line(line: str) -> Iterator[FileReference]:
    line = line[:_MAX_LINE_CHARS]
    if frame := _PYTHON_FRAME.search(line):
        yield FileReference(_with_slashes(frame["path"]), int(frame["line"]))
    elif frame := _JAVA_FRAME.search(line):
        yield FileReference(frame["package"].replace(".", "/") + frame["file"], int(frame["line"]))
    else:
        for match in _REFERENCE.finditer(line.replace("file://", " ")):
            path, number = match["path"].rstrip("."), match["colon"] or match["brackets"] or match["words"]
            is_file = _FILE_NAME.search(path) or (number and "/" in path)
            if is_file and not path.startswith("//"):
                yield FileReference(_with_slashes(path), int(number or 0), match["test"] or "")


def _with_slashes(path: str) -> str:
    return re.sub(r"\\+", "/", path)
