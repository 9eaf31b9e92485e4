import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.changes import Change, Content
from cc.workspace.patch.format import changed_lines
from cc.workspace.patch.hunks import split_hunks, with_hunks

files = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"c", *(b"%d\n" % n for n in range(20))]), max_size=40).map(
    lambda lines: Content(b"".join(lines))
)


def text(words):
    return None if words is None else Content(words.replace(" ", "\n").encode())


@given(files, files, st.integers(0, 3))
def test_all_hunks_make_the_change_and_none_make_nothing(before, after, context):
    change = Change("f", before, after)
    assert with_hunks(change, split_hunks(change, context)) == change
    assert with_hunks(change, []).after == before


def test_one_hunk_can_be_taken_alone():
    change = Change("f", text("a 1 2 3 4 5 6 7 z "), text("A A 1 2 3 4 5 6 7 Z "))
    _, second = split_hunks(change)
    assert second.text == b"@@ -6,4 +7,4 @@\n 5\n 6\n 7\n-z\n+Z\n"
    assert with_hunks(change, [second]).after == text("a 1 2 3 4 5 6 7 Z ")


@pytest.mark.parametrize("line", [lambda n: b"%d\n" % n, lambda n: b"%d\n" % (n % 7)])
def test_thousands_of_scattered_changes_stay_minimal(line):
    old = [line(n) for n in range(20_000)]
    new = [b"x\n" if n % 10 == 0 else kept for n, kept in enumerate(old)]
    assert changed_lines(Change("f", Content(b"".join(old)), Content(b"".join(new)))) == (2000, 2000)
