import json
import subprocess
import sys

import pytest

from cc.proof.merges import keeps_both_sides
from cc.workspace.conflicts import Unmerged
from tests.support.doubles import git, make_repository, write_files
from tests.support.server import calls

CHECK = ("--", sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")
TEST = "from rate import rate\n\n\ndef test_positive():\n    assert rate() > 0\n"
OURS = "\n\ndef test_triple():\n    assert rate() % 3 == 0\n"
THEIRS = "\n\ndef test_even():\n    assert not rate() & 1\n"


def rate(value):
    return f"def rate():\n    return {value}\n"


@pytest.fixture
def conflict(project):
    """Call it with git's command, and with the base, our version and theirs of more files."""

    def conflict(*command, **more):
        versions = {"rate.py": (rate(1), rate(3), rate(2))} | {
            name.replace("__", "."): texts for name, texts in more.items()
        }
        make_repository(project, {"test_rate.py": TEST} | {name: texts[0] for name, texts in versions.items()})
        for branch, at, message in (("other", 2, "Double for leap years"), ("main", 1, "Triple for Norway")):
            git(project, "switch", "-q", *(["-c"] if at == 2 else []), branch)
            for name, texts in versions.items():
                write_files(project, {name: texts[at]}) if texts[at] else (project / name).unlink()
            git(project, "commit", "-qam", message)
        subprocess.run(["git", *(command or ("merge", "other"))], capture_output=True)

    return conflict


def writes(**files):
    edits = (("write_file", {"path": name.replace("__", "."), "content": text}) for name, text in files.items())
    return calls(*edits, ("finish", {"explanation": "Both."}))


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_a_bare_fix_resolves_and_names_what_remains(cc, server, project, conflict, command, snapshot):
    conflict(command, "other")
    server.script(writes(rate__py=rate(6)))
    result = cc("fix", "--yes")
    assert result.code == 0
    sent = server.requests[0].body["messages"][-1]["content"]
    assert (
        sent.replace(git(project, "rev-parse", "--short", "other").strip(), "ID").replace(
            git(project, "rev-parse", "--short", "main").strip(), "ID"
        )
        == snapshot
    )
    assert f"what remains: git add rate.py && git {command} --continue\n" in result.err
    assert "UU rate.py" in git(project, "status", "--porcelain")


def test_markers_in_a_file_that_the_check_never_reads_go_back_to_the_model(cc, server, conflict):
    conflict(NOTES__rst=("Rate\n=======\none\n", "Rate\n=======\nthree\n", "Rate\n=======\ntwo\n"))
    server.script(
        writes(rate__py=rate(6)),
        writes(NOTES__rst="Rate\n=======\nthree\n=======\ntwo\n"),
        writes(NOTES__rst="Rate\n=======\nsix\n"),
    )
    assert json.loads(cc("fix", "--json", *CHECK).out)["proven"]
    assert "NOTES.rst:3 still has conflict markers" in server.requests[1].text
    assert len(server.requests) == 3


def test_with_no_check_a_marker_that_is_left_keeps_yes_from_applying(cc, server, conflict):
    conflict(NOTES__md=("one\n", "three\n", "two\n"))
    server.script(writes(rate__py=rate(6)), "You must choose.")
    result = cc("fix", "--yes")
    assert result.code == 1
    assert "NOTES.md:1 still has conflict markers" in result.err


@pytest.mark.parametrize(("tests", "value", "is_proven"), [(TEST + OURS + THEIRS, 6, True), (TEST + OURS, 3, False)])
def test_the_tests_of_both_sides_must_stay(cc, server, conflict, tests, value, is_proven):
    conflict(test_rate__py=(TEST, TEST + OURS, TEST + THEIRS))
    server.script(writes(rate__py=rate(value), test_rate__py=tests), "No.")
    assert json.loads(cc("fix", "--json", *CHECK).out)["proven"] == is_proven


def a_test(name, want):
    return f"def {name}():\n    want = {want}\n    assert f() == want\n"


@pytest.mark.parametrize(
    ("ours", "theirs", "resolved", "keeps_both"),
    [
        (
            a_test("a", 1) + a_test("b", 2),
            a_test("a", 1) + a_test("c", 3),
            a_test("a", 1) + a_test("c", 3) + a_test("b", 2),
            True,
        ),
        (
            a_test("a", 1) + a_test("b", 2),
            a_test("a", 1) + a_test("c", 3),
            a_test("a", 1) + "def b():\n    want = 2\n" + a_test("c", 3),
            False,
        ),
        (
            a_test("a", 1) + a_test("b", 2),
            a_test("a", 1) + a_test("b", 3),
            a_test("a", 1) + a_test("b", 2) + a_test("b", 3),
            False,
        ),
        (a_test("a", 2), a_test("a", 3), a_test("a", "2\n    want = 3"), False),
        (a_test("a", 2), "import x\n" + a_test("b", 1), "import x, y\n" + a_test("b", 2), True),
    ],
)
def test_which_resolutions_keep_what_both_sides_ask(ours, theirs, resolved, keeps_both):
    file = Unmerged("test_f.py", "", "", "", [text.splitlines() for text in (a_test("a", 1), ours, theirs)])
    assert keeps_both_sides(file, "<<<<<<< HEAD\n", resolved) == keeps_both


def test_a_squash_has_its_messages_and_ends_with_a_commit(cc, server, conflict):
    conflict("merge", "--squash", "other")
    server.script(writes(rate__py=rate(6)))
    assert "git add rate.py && git commit" in cc("fix", "--yes").err
    assert "Double for leap years" in server.requests[0].text


def test_lock_binary_and_deleted_files_are_left_to_the_user(cc, server, conflict):
    conflict(uv__lock=("a\n", "lock-b\n", "lock-c\n"), logo__png=("\0a", "\0b", "\0c"), old__py=("a\n", "b\n", None))
    server.script(calls(("write_file", {"path": "uv.lock", "content": "d\n"})), writes(rate__py=rate(6)))
    result = cc("fix", "--json", *CHECK)
    report = json.loads(result.out)
    assert [file["path"] for file in report["files"]] == ["rate.py"]
    assert report["summary"] == "uv.lock:1 still has conflict markers"
    assert len(server.requests) == 2
    assert "lock-b" not in server.requests[1].text
    for words in ("uv.lock is left to you (a lock file)", "logo.png is left to you (binary)", "git rm"):
        assert words in result.err
    applied = cc("fix", "--continue", "--yes", *CHECK)
    assert applied.code == 1


def test_with_only_such_files_no_model_is_asked(cc, server, project, conflict):
    conflict(uv__lock=("a\n", "b\n", "c\n"))
    write_files(project, {"rate.py": rate(6)})
    result = cc("fix")
    assert result.code == 2
    assert "git add rate.py; then resolve and add uv.lock; then git merge --continue" in result.err
    assert server.requests == []


def test_a_hasty_git_add_does_not_hide_the_conflict(cc, server, project, conflict):
    conflict()
    git(project, "add", "-A")
    assert "Double for leap years" in cc("fix", "--dry-run").out


def test_a_secret_of_the_base_or_a_withheld_file_is_not_sent(cc, server, conflict):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    conflict(
        conf__py=(f"key = '{token}'\n", "key = 1\n", "key = 2\n"), __env=("A=1\n", "A=hidden-two\n", "A=hidden-three\n")
    )
    sent = cc("fix", "--dry-run").out
    assert "key = '[REDACTED" in sent
    assert "hidden-t" not in sent


def test_each_conflict_gets_its_own_base_in_a_question_too(cc, server, conflict, monkeypatch):
    monkeypatch.delenv("CC_PROJECT_CONTEXT")

    def text(first, added, last):
        return "\n".join([first, *map(str, range(9)), *added, *map(str, range(9, 20)), last, "end", ""])

    conflict(a__md=(text("first", [], "last"), text("f1\nf1", ["x"], "l1"), text("f2", ["y"], "l2")))
    bases = [
        part.partition("\n\n")[0].split("\n")[1:]
        for part in cc("ask", "explain the conflicts", "--dry-run").out.split("--- the base")[1:4]
    ]
    assert bases == [["first"], [], ["last"]]
