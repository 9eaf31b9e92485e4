import re
from collections import Counter

from cc.cli.app import COMMANDS
from tests.support.paths import ROOT

STARTS_A_CHILD = re.compile(
    r"^\s*(?:import|from) (?:subprocess|pty)\b"
    r"|\bos\.(?:system|popen|fork|exec[lv]|spawn[lv]|posix_spawn)",
    re.MULTILINE,
)
MAY_START_A_CHILD = {
    "base/process.py",
    "base/git.py",  # It streams git's output, and hands the terminal to its hooks.
    "cli/chat/shell.py",  # The child has the user's terminal.
    "cli/output/editor.py",  # So has this one.
    "sandbox/confine.py",  # It is a program of its own, and imports nothing of ours.
    "tasks/run/child.py",  # The child starts before subprocess could be imported.
    "tasks/run/signals.py",  # So does the witness of its signals.
}


def names(folder):
    return {path.stem for path in folder.iterdir() if not path.name.startswith("_")}


def test_tasks_holds_only_commands():
    assert names(ROOT / "cc/tasks") <= set(COMMANDS)


def test_no_class_name_is_used_twice():
    classes = Counter(
        name for path in (ROOT / "cc").rglob("*.py") for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text())
    )
    assert [name for name, count in classes.items() if count > 1] == []


def test_the_tests_mirror_the_package():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    unmatched = {str(folder) for folder in folders if not any((ROOT / "cc" / folder.parent).glob(f"{folder.name}*"))}
    assert unmatched == set()


def test_other_programs_start_in_one_place():
    """The hooks of a probe run inside the user's check, so the rule is not for them."""
    package = ROOT / "cc"
    sources = [path for path in package.rglob("*.py") if "hooks" not in path.parts[len(package.parts) :]]
    starting = {str(path.relative_to(package)) for path in sources if STARTS_A_CHILD.search(path.read_text())}
    assert starting == MAY_START_A_CHILD
