"""Cuts a file's changed lines into the smallest pieces that could be committed apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from cc.text.diffs.model import Line

_MOST_SINGLE_LINES = 8
# An import, or an entry of a list such as a changelog.
_ITEM = re.compile(r"\s*(?:import|from \S+ import|# ?include|use|using|require|[-*]) ")
_SETTING = re.compile(r"\s*([^=:()]+?)\s*[=:]\s*\S")


class Cut(NamedTuple):
    """The old lines from `old_start`, counted from 0, give way to the new lines from `new_start`."""

    old_start: int
    new_start: int
    removed: tuple[Line, ...]
    added: tuple[Line, ...]

    @property
    def old(self) -> slice:
        return slice(self.old_start, self.old_start + len(self.removed))

    @property
    def new(self) -> slice:
        return slice(self.new_start, self.new_start + len(self.added))


def runs_of_changes(lines: Sequence[Line]) -> Iterator[Cut]:
    """One unchanged line is enough to divide two of them."""
    growth = 0
    for is_changed, group in groupby(lines, lambda line: line.mark != " "):
        if is_changed:
            run = list(group)
            removed, added = (tuple(line for line in run if line.mark == mark) for mark in "-+")
            start = run[0].number - 1
            yield Cut(start - growth, start, removed, added)
            growth += len(added) - len(removed)


def finer(run: Cut) -> list[Cut]:
    """Changes that touch may still have nothing to do with each other: two new functions, imports or settings."""
    if _are_settings(run):
        pairs = enumerate(zip(run.removed, run.added, strict=True))
        return [Cut(run.old_start + at, run.new_start + at, (old,), (new,)) for at, (old, new) in pairs]
    if len(run.removed) > 1:
        return [run]  # There is no telling which of the new lines stand for which of the old.
    starts = _starts([line.text for line in run.added], after=_counterpart(run))
    cuts = []
    for start, end in pairwise([0, *starts, len(run.added)]):
        if start:
            cuts.append(Cut(run.old.stop, run.new_start + start, (), run.added[start:end]))
        else:
            cuts.append(run._replace(added=run.added[:end]))
    return cuts


def _counterpart(run: Cut) -> int:
    """The new line that is most like the one that is removed. The two stay together."""
    if not (run.removed and run.added):
        return 0
    words = set(re.findall(r"\w+", run.removed[0].text))
    return max(range(len(run.added)), key=lambda at: len(words.intersection(re.findall(r"\w+", run.added[at].text))))


def _are_settings(run: Cut) -> bool:
    if not 1 < len(run.removed) == len(run.added) <= _MOST_SINGLE_LINES:
        return False
    for old, new in zip(run.removed, run.added, strict=True):
        before, after = _SETTING.match(old.text), _SETTING.match(new.text)
        if not (before and after and before[1] == after[1]) or _depth(old.text) != _depth(new.text):
            return False
    return True


def _starts(texts: Sequence[str], *, after: int) -> Iterator[int]:
    """Where another item or another block begins. Blank lines go with the block on the side where the run has them."""
    filled = [at for at, text in enumerate(texts) if text.strip()]
    if not filled:
        return
    margin = min(_indentation(texts[at]) for at in filled)
    depth = 0
    for previous, at in pairwise(filled):
        depth += _depth(texts[previous])
        if depth > 0 or previous < after or _indentation(texts[at]) != margin:
            continue
        if at > previous + 1 and not texts[previous].rstrip().endswith(":"):
            yield at if filled[0] == 0 and filled[-1] < len(texts) - 1 else previous + 1
        elif len(filled) <= _MOST_SINGLE_LINES and _ITEM.match(texts[at]):
            yield at


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _indentation(text: str) -> int:
    return len(text) - len(text.lstrip())
