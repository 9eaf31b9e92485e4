"""For any tree and any plan, the commits and what is left over add up to the tree."""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from cc.tasks.commit.split.committing import make_commits
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.listing import shown_hunks
from cc.tasks.commit.split.plan import Planned, SplitPlan
from cc.tasks.commit.split.snapshot import take_uncommitted
from cc.tasks.commit.split.todo import HELP, as_todo, read_todo
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.project import Project
from tests.support.doubles import RecordingUser, git

LINES = st.sampled_from(
    [b"a = 1\n", b"b = 1\n", b"a = 2\n", b"b = 2\r\n", b"\n", b"import x\n", b"def f():\n", b"  \xe9\n"]
)
NAMES = st.sampled_from(["a.py", "b b.py", "d", "d/e.py", "d/f/g.png", "-é*.py"])
KINDS = st.sampled_from(["text", "text", "text", "no last newline", "executable", "binary", "link"])
FILES = st.dictionaries(NAMES, st.tuples(KINDS, st.lists(LINES, max_size=12)), max_size=4)


def write_tree(root, files):
    for path in root.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    for name, (kind, lines) in files.items():
        if name.startswith("d/") and "d" in files:
            continue
        path, data = root / name, b"".join(lines)
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "link":
            path.symlink_to(f"to{len(data)}")
            continue
        path.write_bytes({"binary": b"\0" + data, "no last newline": data.rstrip(b"\n")}.get(kind, data))
        path.chmod(0o755 if kind == "executable" else 0o644)


def edited(data, files):
    """Most files get a few edits, and some move."""
    result = {}
    for name, (kind, old) in files.items():
        lines = list(old)
        for _ in range(data.draw(st.integers(0, 3))):
            at = data.draw(st.integers(0, len(lines)))
            lines[at : at + data.draw(st.integers(0, 2))] = data.draw(st.lists(LINES, max_size=4))
        result[data.draw(st.just(name) | NAMES)] = (data.draw(st.just(kind) | KINDS), lines)
    return data.draw(FILES.map(lambda more: dict(list(more.items())[:1]))) | result


def on_disk(root):
    paths = (path for path in root.rglob("*") if ".git" not in path.parts and (path.is_symlink() or path.is_file()))
    return {
        path: os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode) for path in paths
    }


@settings(max_examples=settings().max_examples * 2 // 3)
@given(FILES, st.data())
def test_the_commits_and_the_leftovers_add_up_to_the_tree(tmp_path, files, data):
    scratch = Path(tempfile.mkdtemp(dir=tmp_path))
    (root := scratch / "project").mkdir()
    git(root, "init", "-q")
    write_tree(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Start")
    write_tree(root, edited(data, files))
    if data.draw(st.booleans()):
        git(root, "add", "-A")
    before, guard = on_disk(root), Guard(Project(root), Redactor(enabled=False))
    uncommitted = take_uncommitted(guard.project, scratch)
    hunks = Hunks(guard, uncommitted, scratch)
    places = {number: data.draw(st.integers(0, 3)) for number in hunks.by_number}
    *groups, left_over = (tuple(number for number in places if places[number] == at) for at in range(4))
    plan = SplitPlan(tuple(Planned("Change\n", group) for group in groups if group), left_over)

    made = list(make_commits(root, hunks, plan, scratch, RecordingUser()))

    assert all(f"[hunk {number}" in shown_hunks(hunks, hunks.by_number) for number in hunks.by_number)
    assert len(made) == len(plan.commits)
    assert on_disk(root) == before
    assert git(root, "rev-parse", "HEAD^{tree}").strip() == hunks.tree(plan.committed)
    assert hunks.tree([*plan.committed, *left_over]) == uncommitted.tree
    assert take_uncommitted(guard.project, scratch).tree == uncommitted.tree
    if not uncommitted.not_taken:
        assert left_over or not git(root, "status", "--porcelain")
        git(root, "add", "-A")
        assert git(root, "write-tree").strip() == uncommitted.tree


MESSAGES = st.sampled_from(["Fix it\n", "#12 pick 3\n\n# drop\n\n| 4\n    code\n", "2 bugs\n\nsquash\n"])


@given(
    st.lists(st.integers(0, 3), max_size=12),
    st.lists(MESSAGES, min_size=3, max_size=3),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_plan_is_read_as_it_was_written(places, messages, line_end):
    *groups, left_over = (tuple(number for number, place in enumerate(places, 1) if place == at) for at in range(4))
    plan = SplitPlan(tuple(Planned(*pair) for pair in zip(messages, groups, strict=True) if pair[1]), left_over)
    descriptions = dict.fromkeys(range(1, len(places) + 1), "a.py:1 (+1 -0) pick 7")
    assert read_todo((as_todo(plan, descriptions) + HELP).replace("\n", line_end), descriptions) == plan
