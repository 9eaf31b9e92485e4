import random
from collections import Counter

import pytest

from cc.core.changes import Change, Content
from cc.workspace.patch.merge import merge

MARK = "\ufeff"


def text(words, encoding="utf-8"):
    """A space ends a line, and a dot indents one."""
    if words is None:
        return None
    return Content(words.replace(" ", "\n").replace(".", "  ").encode(encoding, "surrogateescape"))


@pytest.mark.parametrize(
    ("base", "ours", "current", "merged"),
    [
        ("a b c ", "A b c ", "a b C ", "A b C "),
        ("a b c ", "A b c ", "a B c ", "A B c "),
        ("a b c ", "a B c ", "0 a b c d ", "0 a B c d "),
        ("a b c ", "A b C ", "A b c ", "A b C "),
        ("a b c ", "a c ", "a b c d ", "a c d "),
        ("a b c ", "a X c ", "a Y c ", None),
        ("a b ", "a x b ", "a y b ", None),
        ("a b c ", "c ", "a x b c ", None),
        ("a b ", "a B", "a b c ", None),
        ("a ", None, "a b ", None),
        ("a ", "A ", None, None),
        (None, "a ", "b ", None),
        ("f: .a g: .b z ", "f: .a z ", "f: .a g: .b .c z ", None),
        ("f: .a g: .b  z ", "f: .a  z ", "f: .a g: .b  .c z ", None),
        ("f: .a g: .b .c ", "f: .a .b .c ", "f: .a g: .b .c .d ", None),
        ("f: .a .b .c ", "h: .a .b .c ", "f: .a .b .c .d ", None),
        ("f: .a .b .c ", "f: .a g: .b .c ", "f: .a .b .c .d ", None),
        ("f: .a .b ", "c: .f: ..a ..b ", "f: .a .b .c ", None),
        ("f: .a g: .b ", "f: .a .x g: .b ", "f: .a g: .b .y ", "f: .a .x g: .b .y "),
        ("a b c ", "0 a b c ", f"{MARK}a b c ", None),
        ("a b c ", "a b C ", f"{MARK}a b c ", f"{MARK}a b C "),
        ("a b ", "a b c ", "a\r b\r ", None),
        ("a b ", "0 a b ", "a\r b\r ", None),
        ("\udce9 b c ", "\udce9 b c \udce8 ", "é b c ", None),
        ("a b c ", "x a b c ", "a b c x ", None),
        ("a b c d e ", "c a b d e ", "a b d e ", None),
        ("a x x x b ", "a x x b ", "A x x b ", None),
        ("a b c", "a b c ", "A b c", "A b c "),
    ],
)
def test_edits_to_other_lines_merge_and_the_rest_conflict(base, ours, current, merged):
    for one, other in ((ours, current), (current, ours)):
        result = merge(Change("f", text(base), text(one)), text(other))
        assert result == (merged and Change("f", text(other), text(merged)))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_blocks_are_seen_in_utf_16(encoding):
    base, ours, current = (text(words, encoding) for words in ("f: .a g: .b .c ", "f: .a .b .c ", "f: .a g: .b .c .d "))
    assert merge(Change("f", base, ours), current) is None


def edited(chance, lines, name):
    """Every line that is not blank is unique, so it can be followed through the merge."""
    lines = list(lines)
    for number in range(chance.randint(1, 2)):
        start = chance.randint(0, len(lines))
        end = start + chance.choice((0, 0, 1, 3))
        new = [f"{'  ' * chance.randint(0, 2)}{name}{number}"]
        lines[start:end] = chance.choice(([], [""], new, new, [f"  {line}".rstrip() for line in lines[start:end]]))
    return lines


def saved(lines, mark, end, last):
    return Content((mark + end.join(lines) + (end if last else "")).encode())


def headers(lines):
    found = {}
    for at, line in enumerate(lines):
        depth, found[line] = len(line) - len(line.lstrip()), []
        for above in filter(None, reversed(lines[:at])):
            if len(above) - len(above.lstrip()) < depth:
                depth = len(above) - len(above.lstrip())
                found[line].append(above)
    return found


def test_a_merge_keeps_every_line_once_in_its_block_and_one_form():
    merges = 0
    for seed in range(3000):
        chance = random.Random(seed)
        base = [chance.choice(("", f"d{n}", f"  s{n}", f"  s{n}", f"    t{n}")) for n in range(14)]
        sides = [edited(chance, base, name) for name in ("ours", "theirs")]
        forms = [(chance.choice(("", MARK)), chance.choice(("\n", "\r\n")), chance.random() < 0.8) for _ in range(2)]
        ours, theirs = (saved(side, *forms[chance.random() < 0.2]) for side in sides)
        if not (result := merge(Change("f", saved(base, *forms[0]), ours), theirs)):
            continue
        merges += 1
        whole = result.after.data.decode().removeprefix(MARK)
        assert MARK not in whole, seed
        assert whole.count("\r\n") in (0, whole.count("\n")), seed
        lines, added = whole.splitlines(), [set(side) - {"", *base} for side in sides]
        wanted = (set(base) & set(sides[0]) & set(sides[1]) | added[0] | added[1]) - {""}
        assert Counter(filter(None, lines)) == Counter(wanted), seed
        for side, new in zip(sides, added, strict=True):
            assert all(headers(lines)[line] == headers(side)[line] for line in new), seed
    assert merges > 600
