import json
import subprocess

import pytest

from cc.core.errors import Error
from cc.tasks.commit.split.plan import Planned, SplitPlan
from cc.tasks.commit.split.todo import read_todo
from tests.support.doubles import git, make_repository, write_files
from tests.support.program import Terminal

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
THREE = (("Raise the rate", [1]), ("Add mean", [3, 5]), ("Raise the limit", [2, 4]))


def subjects(root):
    return git(root, "log", "--reverse", "--format=%s").splitlines()[1:]


def test_the_plan_is_printed_and_nothing_changes(cc, server, messy, plan, files, snapshot):
    git(messy, "add", "notes.md")
    before, index = files(), (messy / ".git/index").read_bytes()
    server.script(plan(("raise the rate.", [1, 2]), ("Add mean", [5, 3]), left_over=[4]))
    result = cc("commit", "--split", "for the new tariff")
    assert result.code == 0
    assert result.out == snapshot(name="printed")
    assert server.requests[0].text == snapshot(name="sent")
    assert files() == before
    assert (messy / ".git/index").read_bytes() == index
    assert subjects(messy) == []


def test_adjacent_lines_go_into_different_commits_and_the_undo_command_works(cc, server, messy, plan, files):
    write_files(messy, {"notes.md": "one\nstaged only\n"})
    git(messy, "add", "notes.md")
    write_files(messy, {"notes.md": "one\ntwo\n"})
    before, status, staged = files(), git(messy, "status", "--porcelain"), git(messy, "diff", "--cached")
    server.script(plan(*THREE))
    result = cc("commit", "--split", "--apply", "--yes", "--json")
    report = json.loads(result.out)
    assert subjects(messy) == [subject for subject, _ in THREE]
    assert [commit["commit"] for commit in report["commits"]] == git(messy, "rev-list", "--reverse", "HEAD").split()[1:]
    assert git(messy, "show", "HEAD~2:calc.py").startswith("RATE = 2\nLIMIT = 10\n")
    assert git(messy, "status", "--porcelain") == ""
    assert report["undo"] in result.err.splitlines()[-1]
    subprocess.run(report["undo"], shell=True, check=True)
    assert subjects(messy) == []
    assert git(messy, "status", "--porcelain") == status
    assert git(messy, "diff", "--cached") == staged
    assert files() == before


def test_apply_commits_the_plan_that_was_printed(cc, server, messy, plan):
    server.script(plan(*THREE))
    printed = cc("commit", "--split").out
    assert cc("commit", "--split", "--apply").code == 4
    assert cc("commit", "--split", "--apply", "--yes").out == printed
    assert len(server.requests) == 1
    assert len(subjects(messy)) == 3
    assert not (messy / ".git/CC_SPLIT.json").exists()


def test_what_is_left_over_stays_staged_or_untracked(cc, server, messy, plan):
    git(messy, "add", "notes.md")
    server.script(plan(("Raise the rate", [1]), left_over=[2, 3, 4, 5]))
    assert cc("commit", "--split", "--apply", "--yes").code == 0
    assert git(messy, "status", "--porcelain") == " M calc.py\nM  notes.md\n?? report.py\n"


@pytest.mark.parametrize(
    ("commits", "complaint"),
    [
        ([("One", [1, 2, 3, 4])], "neither in a commit nor left over: 5"),
        ([("One", [1, 2, 3]), ("Two", [3, 4, 5])], "named more than once: 3"),
        ([("One", [1, 2, 3, 4, 5, 9])], "do not exist: 9"),
        ([("One", [1, 2, 3, 4, 5]), ("Two", [])], "have no hunk: 2"),
        ([("", [1, 2, 3, 4, 5])], "no subject"),
    ],
)
def test_a_wrong_plan_gets_one_more_chance(cc, server, messy, plan, commits, complaint):
    server.script(plan(*commits), plan(*commits), plan(*commits), plan(*THREE))
    result = cc("commit", "--split", "--apply", "--yes")
    assert result.code == 3
    assert complaint in result.err
    assert complaint in server.requests[1].text
    assert subjects(messy) == []
    assert cc("commit", "--split", "--apply", "--yes").code == 0


def test_a_rename_its_mode_and_its_edits_are_hunks_of_their_own(cc, server, project, plan):
    text = "".join(f"line {number}\n" for number in range(20))
    make_repository(project, {"old.sh": text, "logo.bin": b"\0one", "model.bin": b"\0weights"})
    (project / "old.sh").unlink()
    (project / "model.bin").rename(project / "moved.bin")
    write_files(project, {"new.sh": text + "more\n", "logo.bin": b"\0two"})
    (project / "new.sh").chmod(0o755)
    server.script(plan(("Edit", "more"), ("Move", "renamed"), ("Mode", "executable"), ("Logo", "binary")))
    assert cc("commit", "--split", "--apply", "--yes").code == 0
    log = git(project, "log", "-4", "--reverse", "--format=%s", "--name-status").split()
    assert (
        " ".join(log) == "Edit M old.sh Move R100 model.bin moved.bin R100 old.sh new.sh Mode M new.sh Logo M logo.bin"
    )


def test_two_new_functions_and_two_imports_are_four_hunks(cc, server, project, plan):
    make_repository(project, {"a.py": "import a\n\n\ndef one():\n    pass\n"})
    more = "\n\ndef two():\n    x = 2\n\n    return x\n\n\n@cache\ndef three():\n    pass\n"
    write_files(project, {"a.py": "import a\nimport b\nimport c\n\n\ndef one():\n    pass\n" + more})
    server.script(plan(("Three", [2, 4]), ("Two", [1, 3])))
    assert cc("commit", "--split", "--apply", "--yes").code == 0
    assert (
        git(project, "show", "HEAD~:a.py")
        == "import a\nimport c\n\n\ndef one():\n    pass\n\n\n@cache\ndef three():\n    pass\n"
    )


def test_only_new_source_is_taken(cc, server, messy, plan):
    git(messy, "rm", "-q", "--cached", "check.sh")
    junk = [".env", "run.log", "people.csv", "build/out.js", "node_modules/x/index.js"]
    write_files(messy, {**dict.fromkeys(junk, "private-marker\n"), "a.db": b"\0", "requirements.txt": "x\n"})
    server.script(plan(("All", "")))
    report = json.loads(cc("commit", "--split", "--apply", "--yes", "--json").out)
    assert {entry["path"] for entry in report["not_taken"]} == {*junk, "a.db", "check.sh"}
    assert git(messy, "ls-files").split() == ["calc.py", "notes.md", "report.py", "requirements.txt"]
    assert "private-marker" not in server.requests[0].text


def test_a_secret_is_not_sent_shown_or_committed_unasked(cc, server, messy, plan):
    write_files(messy, {"notes.md": f"one\ntoken = {TOKEN}\n"})
    server.script(plan(*THREE), plan(("Code", [1, 2, 3, 5]), left_over=[4]))
    result = cc("commit", "--split", "--apply", "--yes")
    assert result.code == 4
    assert TOKEN not in server.requests[0].text + result.out + result.err + (messy / ".git/CC_SPLIT.json").read_text()
    assert subjects(messy) == []
    cc("commit", "--split")
    assert cc("commit", "--split", "--apply", "--yes").code == 0


def test_a_filter_that_may_not_run_is_not_passed_over(cc, server, messy, plan):
    git(messy, "config", "filter.crypt.clean", "tr a-z n-za-m")
    write_files(messy, {".git/info/attributes": "notes.md filter=crypt\n"})
    result = cc("commit", "--split", "--apply", "--yes")
    assert result.code == 2
    assert "cc config trust" in result.err


def test_a_small_budget_still_shows_every_number(cc, server, project, plan):
    make_repository(project, {"a.py": "".join(f"old_{n} = {n}\nkept_{n}()\n" for n in range(120))})
    write_files(
        project, {"a.py": "".join(f"new_{n} = compute({n}, 'a long argument')\nkept_{n}()\n" for n in range(120))}
    )
    server.script(plan(("All", "")))
    assert cc("commit", "--split", "--budget", "2500").code == 0
    assert "[hunk 120]" in server.requests[0].text


def test_the_first_commits_of_a_repository(cc, server, project, plan):
    git(project, "init", "-q")
    write_files(project, {"a.py": "a\n", "b.py": "b\n"})
    server.script(plan(("Add a", [1]), ("Add b", [2])))
    report = json.loads(cc("commit", "--split", "--apply", "--yes", "--json").out)
    assert git(project, "rev-list", "--count", "HEAD") == "2\n"
    subprocess.run(report["undo"], shell=True, check=True)
    assert git(project, "status", "--porcelain") == "?? a.py\n?? b.py\n"


def test_what_cannot_be_split_costs_no_request(cc, server, messy):
    assert "cannot run the check" in cc("commit", "--split", "--", "no-such-program").err
    assert "different jobs" in cc("commit", "--split", "--amend").err
    (messy / ".git/MERGE_HEAD").write_text(git(messy, "rev-parse", "HEAD"))
    assert "git merge --continue" in cc("commit", "--split").err
    (messy / ".git/MERGE_HEAD").unlink()
    git(messy, "stash", "-u")
    assert "no uncommitted changes" in cc("commit", "--split").err
    assert server.requests == []


def test_a_sentence_revises_the_plan_and_e_edits_it(server, messy, plan):
    server.script(plan(("Everything", [1, 2, 3, 4, 5])), plan(*THREE))
    editor = (
        "sed -i -e 's/^pick Raise the limit/squash Raise the limit/' -e '/notes.md/d' -e 's/Add mean/#7 add MEAN./'"
    )
    with Terminal("cc commit --split --apply", env={"GIT_EDITOR": editor, "PAGER": "cat"}) as terminal:
        for question, answer in (
            ("1 commit", "keep them apart"),
            ("3 commits", "d"),
            ("3 commits", "e"),
            ("2 commits", "y"),
        ):
            terminal.expect(f"Make {question}? [y/N]")
            terminal.type(f"{answer}\n")
        assert terminal.wait() == 0
    assert "+LIMIT = 20" in terminal.screen
    assert "Everything" in server.requests[1].text
    assert server.requests[1].text.endswith("keep them apart")
    assert git(messy, "log", "-1", "--format=%B").strip() == "#7 add MEAN.\n\nRaise the limit"
    assert git(messy, "status", "--porcelain") == " M notes.md\n"


def test_an_edit_that_is_refused_is_kept(server, messy, plan):
    server.script(plan(*THREE))
    with Terminal("cc commit --split --apply", env={"GIT_EDITOR": "echo my words >>"}) as terminal:
        for question, answer in (("Make 3", "e"), ("Go on editing", "n"), ("Make 3", "n")):
            terminal.expect(question)
            terminal.type(f"{answer}\n")
        assert terminal.wait() == 4
    assert "my words" in (messy / ".git/CC_SPLIT_TODO").read_text()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1\n", "line 1 belongs to no commit"),
        ("pick\n1\n", "a subject"),
        ("fixup A\n1", "no commit above"),
        ("p A\n1\n1", "more than once"),
    ],
)
def test_a_wrong_list_names_its_fault(text, complaint):
    with pytest.raises(Error, match=complaint):
        read_todo(text, {1: ""})


def test_a_list_as_people_type_it():
    plan = read_todo("\n  PICK  One \n\t2\nf Gone\n| gone\n1 x\npick Empty\nDrop\n3", dict.fromkeys((1, 2, 3, 4), ""))
    assert plan == SplitPlan((Planned("One\n", (1, 2)),), (3, 4))
