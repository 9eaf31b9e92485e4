import random

import pytest

from cc.checks.carrying import carried_back
from cc.core.changes import Change, Content
from cc.workspace.trial.checkout import Unfaithful


def content(letters):
    return Content("".join(f"{letter}\n" for letter in letters).encode())


def carried(before, after, old, may_replace=False):
    return carried_back(Change("f", content(before), content(after)), content(old), may_replace=may_replace)


@pytest.mark.parametrize(
    ("before", "after", "old", "expected"),
    [
        ("abc", "abcN", "ab", "abN"),
        ("abcd", "abNcd", "ad", "aNd"),
        ("abcd", "abNcd", "axyzd", "axyzNd"),
        ("abc", "abN", "xyabc", "xyabN"),
        ("abc", "aNbc", "aNbc", "aNbc"),
    ],
)
def test_a_change_finds_its_place_in_an_older_file(before, after, old, expected):
    assert carried(before, after, old) == content(expected)


def test_a_last_line_with_no_end_is_not_joined_to_the_new_one():
    assert carried_back(Change("f", content("ab"), content("abN")), Content(b"a\nx"), may_replace=False) == content(
        "axN"
    )


def test_lines_that_were_not_there_yet_cannot_be_replaced():
    assert carried("abc", "aNc", "axc", may_replace=True) == content("aNc")
    with pytest.raises(Unfaithful):
        carried("abc", "aNc", "axc")


def test_added_lines_leave_the_old_file_whole_and_bring_nothing_else():
    chance = random.Random(1)
    for _ in range(500):
        letters = "abcdefghijklmnop"
        before, old = ([letter for letter in letters if chance.random() < 0.7] for _ in range(2))
        after = list(before)
        for new in "XYZ":
            after.insert(chance.randint(0, len(after)), new)
        lines = carried(before, after, old).data.decode().split()
        assert [line for line in lines if line.islower()] == old
        assert [line for line in lines if line.isupper()] == [line for line in after if line.isupper()]
