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
    "cli/output/editor.py",  # So have the editor and the pager.
    "sandbox/confine/main.py",  # It is a program of its own, and imports nothing of ours.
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


READS_TEXT = re.compile(
    r"\b(?:read_text|read_bytes|read_content|open_input|git_diff|stream_git|read_diff|read_blobs|Versions)\("
    r"|(?<![\w.])open\(|\.open\((?!path\))|git\(\s*[\w.]+,\s*\"(?:cat-file|show|blame|grep|diff\", (?!\"--quiet))"
    r"|\bfile\.hunks\b|\bhunk\.(?:lines|body)\b|\blines_of\(file"
)
# What each reads, which is not the text of a project's file on its way to a model.
MAY_READ_TEXT = {
    "agent/editing/question.py": "a patch that the user has edited",
    "agent/request/conflicts.py": "the message of a mailed patch or a squash",
    "agent/request/inputs.py": "the files that the user attaches",
    "agent/request/scrollback.py": "the logs of cc run",
    "knowledge/gather/locks.py": "the names and versions of packages",
    "knowledge/gather/machine.py": "the versions of the system and of Python",
    "knowledge/gather/rule_files.py": "the user's own rules",
    "knowledge/lookups/scene.py": "files from which a fact quotes only a name, a number or a character",
    "knowledge/skills/catalog.py": "the shipped skills",
    "knowledge/skills/reader.py": "skills, which are redacted whole",
    "knowledge/suspects/changes.py": "the numbers of changed lines",
    "knowledge/symbols/index.py": "the names of the files that git grep finds",
    "knowledge/templates.py": "the user's templates",
    "tasks/commit/compose.py": "the template of a message",
    "tasks/commit/hook.py": "git's hooks and its message file",
    "tasks/commit/secrets.py": "the places of added secrets",
    "tasks/commit/split/hunks.py": "the versions from which commits are built",
    "tasks/commit/split/snapshot.py": "whether a new file is binary, or has moved",
    "tasks/commit/staged.py": "a commit's message, and a digest of the change",
    "tasks/review/baseline.py": "an earlier report",
    "tasks/review/scope.py": "whether a file has hunks",
    "tasks/run/permissions.py": "the settings of coding agents",
    "tasks/triage/ci_runs.py": "the event of a CI run",
    "tasks/triage/examine.py": "the logs that the user names",
    "tasks/triage/sources.py": "the logs that the user names",
    "tasks/triage/verdict_rules.py": "the rules for verdicts",
    "tools/builtin/attachments.py": "nothing: it writes",
    "tools/builtin/use_skill.py": "the files of the user's own skills",
    "tools/lsp/check.py": "source for a language server on this machine",
    "tools/lsp/servers.py": "a server's version",
    "tools/policy/auto_allow.py": "whether a file holds a secret",
    "tools/policy/read_scope.py": "whether a file is binary, or holds a credential",
}


def test_project_text_is_read_only_through_the_guard():
    package = ROOT / "cc"
    sources = [path for name in ("knowledge", "agent", "tasks", "tools") for path in (package / name).rglob("*.py")]
    reading = {str(path.relative_to(package)) for path in sources if READS_TEXT.search(path.read_text())}
    assert reading - set(MAY_READ_TEXT) == set()
