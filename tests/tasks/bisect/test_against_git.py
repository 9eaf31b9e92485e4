"""On generated histories, `cc bisect` shows the check what `git bisect run` does, and names the same commit."""

import random
import shutil
import subprocess

import pytest

from tests.support.doubles import git, make_repository, write_files

# It records all that it can see, the first time that it finds itself on a commit.
CHECK = """
{
    find . -name .git -prune -o -print | LC_ALL=C sort | while read -r path; do
        if [ -L "$path" ]; then echo "$path -> $(readlink "$path")"
        elif [ -d "$path" ]; then echo "$path/"
        else echo "$path $([ -x "$path" ] && echo runs) $(cksum < "$path")"; fi
    done
    git ls-files --stage; git status --porcelain; git submodule status | cut -c 1-41; git describe --tags
} > SEEN/new 2>&1
[ -f "SEEN/$(git rev-parse HEAD)" ] || mv SEEN/new "SEEN/$(git rev-parse HEAD)"
"""
FAULTS = {
    "content": "grep -q ok value",
    "mode": "test -x value",
    "folder": "test ! -d extra",
    "index": "git ls-files | grep -qx value",
    "submodule": "grep -q ok lib/value",
    "ignored input": "cmp -s value ignored/input",
}
NAMES = ("a", "b/c", "b/d/e", "f g", "é/h", "i.txt")


def replace(root, name):
    """Make room for a file, whatever is in its way."""
    for path in (root / name, *(root / name).parents):
        if path.is_symlink() or path.is_file():
            path.unlink()
    shutil.rmtree(root / name, ignore_errors=True)
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    return root / name


def harmless_change(root, chance):
    name = chance.choice(NAMES)
    kind = chance.choice(("write", "write", "remove", "folder", "link", "program", "submodule"))
    if kind == "submodule":
        write_files(root, {"lib/other": str(chance.random())})
        git(root / "lib", "add", "-A")
        git(root / "lib", "commit", "-m", "More")
    elif kind == "remove":
        git(root, "rm", "-rqf", "--ignore-unmatch", name)
    elif kind == "link":
        replace(root, name).symlink_to(chance.choice(("value", "nowhere")))
    else:
        path = replace(root, f"{name}/inner" if kind == "folder" else name)
        path.write_bytes(f"{chance.random()}\r\n".encode() if path.suffix == ".txt" else chance.randbytes(8))
        path.chmod(0o755 if kind == "program" else 0o644)


def break_it(root, fault):
    if fault == "mode":
        (root / "value").chmod(0o644)
    elif fault == "folder":
        write_files(root, {"extra/deep/file": ""})
    elif fault == "index":
        git(root, "rm", "value")
    elif fault == "submodule":
        write_files(root, {"lib/value": "bad"})
        git(root / "lib", "commit", "-am", "Spoil")
    else:
        write_files(root, {"value": "bad"})


def commit(root, subject):
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", subject)


def make_history(root, chance, fault):
    source = root.parent / "source"
    source.mkdir()
    make_repository(source, {"value": "ok"})
    make_repository(root, {"value": "ok", ".gitignore": "ignored\n", ".gitattributes": "*.txt text eol=crlf\n"})
    (root / "value").chmod(0o755)
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(source), "lib")
    commit(root, "Good")
    git(root, "tag", "good")
    count = chance.randint(3, 10)
    guilty, branch = chance.randrange(count), sorted(chance.sample(range(count + 2), 2))
    for number in range(count):
        if number == branch[0]:
            git(root, "switch", "-c", "side")
        for _ in range(chance.randint(1, 3)):
            harmless_change(root, chance)
            git(root, "add", "-A")
        if number == guilty:
            break_it(root, fault)
        commit(root, f"Change {number}")
        if number == branch[1]:
            git(root, "switch", "--recurse-submodules", "main")
            git(root, "commit", "--allow-empty", "-m", "Meanwhile")
            git(root, "merge", "side", "-m", "Merge")
            git(root, "submodule", "update", "--no-fetch")
    write_files(root, {"ignored/input": "ok", "untracked/input.log": "", "lib/untracked": ""})
    (root / "untracked/empty").mkdir()


def write_check(folder, fault):
    folder.mkdir()
    (folder / "run").write_text(CHECK.replace("SEEN", str(folder)) + FAULTS[fault])
    return f"sh {folder}/run"


@pytest.mark.parametrize("seed", range(len(FAULTS)))
def test_it_agrees_with_git_bisect_run(bisect, project, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("CC_SANDBOX", "local" if seed % 2 else "auto")
    fault = list(FAULTS)[seed % len(FAULTS)]
    make_history(project, random.Random(seed), fault)
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    report = bisect(write_check(ours, fault), "--good", "good")

    check = f"git submodule -q update --no-fetch && {write_check(theirs, fault)}"
    git(project, "bisect", "start", "HEAD", "good")
    git(project, "bisect", "run", "sh", "-c", check)
    assert report["commit"] == git(project, "rev-parse", "refs/bisect/bad").strip()

    seen = [path.name for path in ours.iterdir() if len(path.name) == len(report["commit"])]
    assert len(seen) > 1
    for name in seen:
        git(project, "checkout", name)
        subprocess.run(["sh", "-c", check], check=False)
        assert (ours / name).read_text() == (theirs / name).read_text()
