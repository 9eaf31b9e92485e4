import difflib
import io
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import Error
from cc.text.diffs import reader
from cc.text.diffs.reader import read_diff
from cc.text.diffs.sniff import looks_like_diff
from cc.text.spool.spool import Spool
from tests.support.doubles import git, make_repository, write_files

SIMPLE = b"--- a/x.py\n+++ b/x.py\n@@ -1,3 +1,3 @@ def f():\n one\n-two\n+TWO\n \n"
NUMBERS = "".join(f"line {number}\n" for number in range(30))
ODD_NAME = 'tab\there "q" \\.txt'


def read(data):
    with spooled(data) as spool:
        return read_diff(spool.raw(), "stdin")


def spooled(data):
    return Spool.read(io.BytesIO(data.encode() if isinstance(data, str) else data), "stdin")


def run(*command):
    return subprocess.run(command, capture_output=True).stdout


def summary(diff):
    return {file.path: (file.status, file.old_path, file.binary, file.added, file.removed) for file in diff.files}


def changes(diff):
    return [tuple(line) for file in diff.files for hunk in file.hunks for line in hunk.lines() if line.mark != " "]


def test_every_form_of_a_git_diff_gives_the_same_files(project):
    before = {
        "a/plain.py": "one\n\ntwo\n",
        "with space b/x.txt": "old\n",
        "größe 日本.txt": "alt\n",
        ODD_NAME: "old\n",
        "dos.txt": "one\r\ntwo\r\n",
        "no_newline": "end",
        "tricky.sql": "-- a/comment\nkeep\n",
        "old name.txt": NUMBERS,
        "moved.txt": NUMBERS.upper(),
        "gone.txt": "bye\n",
        "run.sh": "true\n",
        "image.bin": b"\0\1",
    }
    make_repository(project, before)
    git(project, "mv", "old name.txt", "née.txt")
    git(project, "mv", "moved.txt", "a/moved.txt")
    os.remove("gone.txt")
    os.chmod("run.sh", 0o755)
    after = {
        "a/plain.py": "one\n\n2\n",
        "with space b/x.txt": "new\n",
        "größe 日本.txt": "neu\n",
        ODD_NAME: "new\n",
        "dos.txt": "one\r\n2\r\n",
        "no_newline": "end!",
        "tricky.sql": "++ b/comment\nkeep\ndiff --git a/y b/y\n",
        "née.txt": NUMBERS + "more\n",
        "image.bin": b"\0\2",
        "empty": "",
    }
    write_files(project, after)
    git(project, "add", "-A")
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(project, "commit", "-m", "Change\n\n--- not a file\n+ nor a line\n@@ -1 +1 @@")
    edited = ("a/plain.py", "with space b/x.txt", "größe 日本.txt", ODD_NAME, "dos.txt", "no_newline")
    expected = dict.fromkeys(edited, ("modified", "", False, 1, 1)) | {
        "tricky.sql": ("modified", "", False, 2, 1),
        "née.txt": ("renamed", "old name.txt", False, 1, 0),
        "a/moved.txt": ("renamed", "moved.txt", False, 0, 0),
        "gone.txt": ("deleted", "", False, 0, 1),
        "run.sh": ("modified", "", False, 0, 0),
        "image.bin": ("modified", "", True, 0, 0),
        "empty": ("added", "", False, 0, 0),
        "lib": ("added", "", False, 1, 0),
    }
    plain = read(run("git", "diff", "HEAD^", "HEAD"))
    for form in (
        "diff HEAD^ HEAD",
        "diff --color=always HEAD^ HEAD",
        "diff --no-prefix -U0 HEAD^ HEAD",
        "diff --src-prefix=old/ --dst-prefix=newer/ HEAD^ HEAD",
        "-c diff.mnemonicPrefix=true -c diff.suppressBlankEmpty=true -c core.quotePath=false diff --cached HEAD^",
        "show --stat --patch --color=always",
        "format-patch -1 --stdout",
    ):
        output = run("git", *form.split())
        marked = (b"\xef\xbb\xbf" + output, output.decode(errors="replace").encode("utf-16"))
        for data in (output, output.replace(b"\n", b"\r\n"), *marked, b"\n" + output + b"\n\n"):
            diff = read(data)
            assert summary(diff) == expected, form
            assert changes(diff) == changes(plain), form
            assert looks_like_diff(spooled(data).store.text(0, 8192)), form
    described = {file.path: file.describe() for file in plain.files}
    assert described["run.sh"] == "run.sh (modified, mode 100644 -> 100755)"
    assert described["lib"] == "lib (added, submodule, +1 -0)"
    assert described[ODD_NAME].startswith("tab\\there")


def test_a_recursive_diff_names_every_file(project):
    write_files(
        project, {"old/a b.c": "1\n", "new/a b.c": "2\n", "new/only.c": "x\n", "old/b": b"\0", "new/b": b"\0\1"}
    )
    assert summary(read(run("diff", "-ru", "old", "new"))) == {
        "new/a b.c": ("modified", "", False, 1, 1),
        "new/b": ("modified", "", True, 0, 0),
        "new/only.c": ("on one side only", "", False, 0, 0),
    }
    assert summary(read(run("diff", "-ruN", "old", "new")))["new/only.c"] == ("added", "", False, 1, 0)
    assert list(summary(read(run("git", "diff", "--no-index", "old/a b.c", "new/only.c")))) == ["new/only.c"]


def test_a_merge_is_read_against_its_first_parent(project):
    make_repository(project, {"f": "top\nbase\nend\n"})
    for branch, word in (("theirs", "theirs"), ("ours", "ours")):
        git(project, "checkout", "-b", branch, "main")
        write_files(project, {"f": f"top\n{word}\nend\n"})
        git(project, "commit", "-am", word)
    run("git", "merge", "theirs")
    write_files(project, {"f": "top\nboth\nend\n"})
    git(project, "commit", "-am", "Merge")
    assert changes(read(run("git", "show"))) == [("-", 2, "ours"), ("+", 2, "both")]


def test_a_submodule_summary_names_the_submodule():
    diff = read("Submodule vendor/lib 1234567..89abcde:\n  > Fix it\n")
    assert [file.describe() for file in diff.files] == ["vendor/lib (modified, submodule)"]


def test_escapes_in_the_content_of_an_uncoloured_diff_are_kept():
    assert changes(read(SIMPLE.replace(b"TWO", b"\x1b[31mred")))[1] == ("+", 2, "\x1b[31mred")


def test_spaces_after_a_header_are_no_part_of_the_name():
    assert list(summary(read(SIMPLE.replace(b"\n", b"  \n")))) == ["x.py"]


def test_a_diff_may_lack_its_final_newline():
    assert changes(read(b"--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y")) == [("-", 1, "x"), ("+", 1, "y")]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"make: *** [all] Error 1\n", "not a unified diff"),
        (b" x.py | 2 +-\n 1 file changed\n", "not a unified diff"),
        (b"1c1\n< a\n---\n> b\n", "not a unified diff"),
        (b"@@ -1 +1 @@\n-a\n+b\n", "not a unified diff"),
        (SIMPLE.decode().encode("utf-16-le"), "iconv"),
        (SIMPLE[:-7], "cut short at line 6"),
        (SIMPLE.replace(b"-two\n+TWO", b"[-two-]{+TWO+}"), "cut short at line 5"),
        (SIMPLE + b"+extra\n", "longer than its header says at line 8"),
        (SIMPLE + b"words\n@@ -9 +9 @@\n-a\n+b\n", "belongs to no file at line 9"),
        (SIMPLE.replace(b"+TWO\n", b"+TWO\n+3\n"), "does not match its header at line 3"),
        (b"diff --git a/x b/x\n--- a/x\n+++ b/x\n", "expected a hunk header"),
    ],
)
def test_what_is_not_a_whole_diff_is_an_error(data, complaint):
    with pytest.raises(Error, match=complaint):
        read(data)


def test_blank_input_has_no_files():
    assert read(b"").files == read(b" \r\n\n").files == []


def test_a_diff_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", len(SIMPLE) - 1)
    with pytest.raises(Error, match="the limit"):
        read(SIMPLE)


def test_a_log_that_shows_a_diff_is_not_taken_for_one():
    assert not looks_like_diff("FAILED test_x\n" + SIMPLE.decode())
    assert not looks_like_diff("--- FAIL: TestX (0.00s)\n")


texts = st.lists(st.sampled_from(["", "a", "b", "-- x", "++ y", "@@ -1 +1 @@", "\\ z", "diff --git a b", "é\f"]))


@given(texts, texts, st.integers(0, 3))
def test_the_hunks_turn_the_old_text_into_the_new(old, new, context):
    diff = read("".join(f"{line}\n" for line in difflib.unified_diff(old, new, "f", "f", n=context, lineterm="")))
    rebuilt = list(old)
    for mark, number, text in changes(diff):
        if mark == "-":
            assert rebuilt.pop(number - 1) == text
        else:
            rebuilt.insert(number - 1, text)
    assert rebuilt == new


PIECES = [
    *SIMPLE.splitlines(True),
    b'diff --git "a/\\7 b\n',
    b"diff --cc f\n",
    b"@@@ -1 -1 +1 @@@\n",
    b"@@ -0,0 +0,0 @@\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=6)))
def test_damaged_input_gives_files_or_an_error(pieces):
    try:
        diff = read(SIMPLE + b"".join(pieces))
    except Error:
        return
    assert sum(file.added + file.removed for file in diff.files) == len(changes(diff))
