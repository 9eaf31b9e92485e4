"""Warns of code that seems to be written for the test, and not for the job."""

import re
from collections.abc import Iterable, Iterator

from cc.core.changes import Change
from cc.core.results import Place
from cc.proof.tree import edits_in, text_in
from cc.proof.verdict import Kind, Remark

_TEXT = r"""\"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])"
_LITERAL = rf"(?:{_TEXT}|{_NUMBER}|[\[(](?:\s*+(?:{_TEXT}|{_NUMBER})\s*+,?+){{2,}}+[\])])"
_COMPARED = re.compile(rf"(?:===?|\.equals\(|\bcase\b|strcmp\(\w+,)\s*({_LITERAL})|({_LITERAL})\s*(?:===?|=>)")
_LISTED = re.compile(r"\bin +([\[({].*[\])}])")
_LEAST_LISTED = 3
_GIVEN = re.compile(rf"(?:\breturn\b|=>|\?)\s*(?:\w+(?:::\w+)?\()?({_LITERAL})\s*(?:[;,:)}}.]|if\b|$)")
_KNOWS_OF_TESTS = re.compile(
    r"PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|cfg!\(test\)|testing\.Testing\(\)|test\.v\""
    r"|['\"](?:pytest|unittest)['\"] in sys\.modules"
)
_ORDINARY = {"0", "1", "-1", "2", ""}


def special_cases(changes: Iterable[Change], tests: str) -> Iterator[Remark]:
    """`tests` is the source of the tests that now pass."""
    known = {
        _plain(literal).lstrip(sign)
        for sign in ("", "-")
        for pattern in (_LITERAL, _TEXT, _NUMBER)
        for literal in re.findall(pattern, tests)
    }
    for change in changes:
        old = {_plain(literal) for literal in re.findall(_LITERAL, text_in(change.before))}
        for edit in edits_in(change):
            for at, line in enumerate(edit.added):
                compared = {_plain(left or right) for left, right in _COMPARED.findall(line)}
                listed = {_plain(item) for items in _LISTED.findall(line) for item in re.findall(_LITERAL, items[1:-1])}
                if len(listed - old) >= _LEAST_LISTED and {item.lstrip("-") for item in listed} <= known | old:
                    compared |= listed
                given = {_plain(one) for text in edit.added[at : at + 2] for one in _GIVEN.findall(text)}
                inputs = {value for value in (compared & known) - _ORDINARY - old if len(value) > 1 or value.isdigit()}
                # A fix may well name a value that the test does. It seldom also answers with one.
                is_answered = (inputs and given & known) or (compared & known and (given & known) - _ORDINARY - old)
                is_constant = len(edit.added) == 1 and edit.removed and (given & known) - _ORDINARY - old
                if is_answered or (is_constant and not _GIVEN.search(edit.removed[0]) and line.split()[0] == "return"):
                    what = "answers with the values of a test"
                elif _KNOWS_OF_TESTS.search(line):
                    what = "asks whether it is being tested"
                else:
                    continue
                place = Place(change.path, edit.line + at)
                yield Remark(Kind.SPECIAL_CASE, f"{place.path}:{place.line} {what}", place=place)
                break


def _plain(literal: str) -> str:
    return re.sub(r"""[\s'"\[\]()]""", "", literal)
