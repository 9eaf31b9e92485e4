import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.changes import Change, Content
from cc.core.errors import Error
from cc.workspace.patch.format import format_patch
from cc.workspace.patch.parse import parse_patch

OLD = b"".join(b"line %d \n" % n if n % 4 else b"\n" for n in range(1, 31))
NEW = OLD.replace(b"line 6 \n", b"six\n").replace(b"line 21 \n", b"twenty-one\n")
CHANGES = (Change("a b.txt", Content(OLD), Content(NEW)), Change("made", None, Content(b"one\ntwo\n")))
SAVINGS = {
    "as it is": lambda patch: patch,
    "CRLF": lambda patch: re.sub(rb"\r?\n", b"\r\n", patch),
    "LF": lambda patch: patch.replace(b"\r\n", b"\n"),
    "mark": lambda patch: b"\xef\xbb\xbf" + patch,
    "trimmed": lambda patch: re.sub(rb"[ \t]+(?=\r?\n)", b"", patch).rstrip(),
    "padded": lambda patch: b"\n" + patch + b"\n\n",
    "wrong counts": lambda patch: re.sub(rb"(?m)^@@ .* @@", b"@@ -1,1 +99,2 @@", patch),
}


@pytest.fixture
def parse(tmp_path):
    def parse(edit, changes=CHANGES):
        offered, originals = format_patch(changes), {change.path: change.before for change in changes}
        return parse_patch(edit(offered), offered, originals.get, tmp_path)

    return parse


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_typed_line_gets_the_end_of_its_file_however_the_patch_is_saved(parse, saving, end):
    change = Change("a b.txt", Content(OLD.replace(b"\n", end)), Content(NEW.replace(b"\n", end)))
    [result] = parse(lambda patch: SAVINGS[saving](patch.replace(b"+six", b"+mine\n+six")), (change,))
    assert result.after.data == NEW.replace(b"six", b"mine\nsix").replace(b"\n", end)


@pytest.mark.parametrize("typed", [b"mine", b"    mine", b"\tmine", b"# mine", b"\\ mine", b"-mine", b"+mine"])
def test_a_line_that_is_typed_anywhere_is_kept_or_refused(parse, typed):
    lines, kept = format_patch(CHANGES).split(b"\n"), 0
    for at in range(len(lines)):
        try:
            changes = parse(lambda _, at=at: b"\n".join((*lines[:at], typed, *lines[at:])))
        except Error:
            continue
        kept += 1
        assert tuple(c._replace(after=Content(c.after.data.replace(b"mine\n", b"", 1))) for c in changes) == CHANGES
        assert changes != CHANGES
    assert kept == (21 if typed == b"+mine" else 0)


@pytest.mark.parametrize("edit", [lambda line: [], lambda line: [line + b"x"]], ids=["removed", "changed"])
def test_no_line_can_be_removed_or_changed_without_effect(parse, edit):
    lines = format_patch(CHANGES).splitlines()
    for at, line in enumerate(lines):
        try:
            changes = parse(lambda _, at=at, line=line: b"\n".join((*lines[:at], *edit(line), *lines[at + 1 :], b"")))
        except Error:
            continue
        assert changes != CHANGES, line


def test_hunks_and_files_can_be_dropped_and_a_new_file_renamed(parse):
    def edit(patch):
        return re.sub(rb"(?s)@@ -3.*?(?=@@ -18)", b"", patch).replace(b"/made", b"/other")

    assert parse(edit) == (
        CHANGES[0]._replace(after=Content(NEW.replace(b"six", b"line 6 "))),
        CHANGES[1]._replace(path="other"),
    )
    assert parse(lambda patch: re.sub(rb"(?s)@@ -3.*?(?=diff)", b"", patch)) == CHANGES[1:]


def test_a_line_is_not_joined_to_one_that_has_no_end(parse):
    with pytest.raises(Error, match="no line can follow"):
        parse(lambda patch: patch + b"+mine\n", (Change("f", Content(b"a\n"), Content(b"b")),))


PIECES = [b"a\n", b"b \n", b"\n", b" \n", b"c\r\n", b"-- x\n", b"++ y\n", b"@@\n", b"z", b"\r", b"\xff\n"]
contents = st.none() | st.builds(Content, st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join), st.booleans())


@given(contents, contents)
def test_a_patch_that_is_saved_unchanged_gives_the_same_changes(parse, before, after):
    changes = (Change("f", before, after),) if before != after else ()
    assert parse(lambda patch: patch, changes) == changes
