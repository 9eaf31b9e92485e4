"""The git commands that only read. History holds files that are off limits too, so git is asked what it would show."""

import os
import re
from collections.abc import Sequence

from cc.base.git import GitError, git_paths, try_git
from cc.tools.policy.options import Arguments, NotReadOnly, option_kinds, read_options
from cc.tools.policy.read_scope import OffLimits, ReadScope

MAX_COMMITS = 300

_SUMMARY = "-s --no-patch --stat? --shortstat --numstat --name-only --name-status --summary --quiet"
_PATCH = "-puW -U? --function-context --patch --unified? --word-diff? --check"
_STYLE = """
    -bwz -M? --color? --no-color --no-ext-diff --exit-code --ignore-all-space --oneline --graph --decorate?
    --no-decorate --abbrev-commit --format? --pretty? --date= --reverse
"""
_COMMITS = """
    -i# --max-count= --skip= --since= --until= --after= --before= --author= --grep= --all --merges --no-merges
    --first-parent
"""
_CHOICE = f"{_COMMITS} -nGS= --follow --cached --staged --merge-base --diff-filter="
_LISTING = "--list --contains= --merged= --no-merged= --points-at= --sort= --format="
# They print names, and no file's content.
_NAMES = {
    "status": "-bsz -u? --short --branch --porcelain? --untracked-files? --ignored?",
    "ls-files": "-cdmosz --cached --deleted --modified --others --stage --exclude-standard",
    "ls-tree": "-dlrtz --name-only --long",
    "rev-parse": "-q --abbrev-ref? --short? --verify --show-toplevel --show-prefix --is-inside-work-tree",
    "rev-list": f"{_COMMITS} -n= --count --left-right",
    "check-ignore": "-qv --verbose",
    "describe": "--tags --always --long --abbrev?",
    "merge-base": "--is-ancestor --fork-point",
    "shortlog": f"{_COMMITS} -ens --summary --numbered",
}
# With an operand and no --list, they change something.
_LISTS = {"branch": f"-arv --all --remotes --verbose --show-current {_LISTING}", "tag": f"-l -n? {_LISTING}"}


def check_git(arguments: Sequence[str], scope: ReadScope) -> None:
    start = read_options(arguments, "-P --no-pager --no-optional-locks -C=", leading=True)
    command, *rest = start.operands or [""]
    if any(os.path.realpath(scope.cwd / folder) != str(scope.cwd) for folder in start.values("-C")):
        raise NotReadOnly("git -C leads to another folder")
    _check_repository(scope)
    if command in ("log", "show", "diff"):
        _check_history(command, rest, scope)
    elif command in _NAMES:
        read_options(rest, _NAMES[command])
    elif command in _LISTS:
        given = read_options(rest, _LISTS[command])
        if given.operands and not given.has("--list", "-l"):
            raise NotReadOnly(f"git {command} with a name creates a {command}")
    elif command == "blame":
        scope.read(read_options(rest, "-elsw -L= --date= --porcelain --line-porcelain").operands)
    elif command == "grep":
        _check_grep(rest, scope)
    elif [command, *rest] not in (["remote"], ["remote", "-v"], ["stash", "list"], ["worktree", "list"], ["reflog"]):
        raise NotReadOnly(f"git {command} is not known to be read-only")


def _check_repository(scope: ReadScope) -> None:
    """A folder that was checked in can pose as a repository, with settings that name programs to run."""
    root = scope.project.root
    below = [folder for folder in (scope.cwd, *scope.cwd.parents) if folder.is_relative_to(root) and folder != root]
    marks = [folder / name for folder in below for name in ("HEAD", ".git")]
    if not scope.project.is_git or any(map(os.path.lexists, marks)):
        raise OffLimits("git would not be reading the project's own repository")


def _check_history(command: str, arguments: Sequence[str], scope: ReadScope) -> None:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    given = read_options(arguments[:split], f"{_SUMMARY} {_PATCH} {_STYLE} {_CHOICE}")
    paths = arguments[split + 1 :]
    if any("%G" in value for value in given.values("--format", "--pretty")):
        raise NotReadOnly("%G runs a program to check signatures")
    if not all(map(scope.is_inside, [*given.operands, *paths])):
        raise OffLimits("it names a path outside the project")
    blobs = [operand for operand in given.operands if command == "show" and re.match(r"[\w/.~^-]+:[^:]*$", operand)]
    for blob in blobs:
        path = blob.partition(":")[2]
        scope.read([path if path.startswith(("./", "../")) else f"{scope.project.root}/{path}"])
    operands = [operand for operand in given.operands if operand not in blobs]
    if blobs and not operands:
        return
    if command != "log":
        _check_commits(operands, scope)
    patches = given.has(*option_kinds(_PATCH)) or (command != "log" and not given.has(*option_kinds(_SUMMARY)))
    if patches or given.has("-G", "-S"):
        scope.read(_changed_files(command, given, [*operands, *arguments[split:]], scope))


def _check_commits(operands: Sequence[str], scope: ReadScope) -> None:
    """A blob or a tree can be named by its hash, which hides its path."""
    if not operands:
        return
    named = try_git(scope.cwd, "rev-parse", "--revs-only", *operands)
    objects = [f"{name.lstrip('^')}^{{commit}}" for name in (named or "").split()]
    if named is None or try_git(scope.cwd, "rev-parse", *objects) is None:
        raise OffLimits("it names something other than commits and files")


def _changed_files(command: str, given: Arguments, operands: Sequence[str], scope: ReadScope) -> set[str]:
    choice = [_spelled(name, value) for name, value in given.options if name in option_kinds(_CHOICE)]
    # Each commit shows as a slash, which is no file's name.
    limit = [] if command == "diff" else ["--format=format:%x00/%x00"]
    if command == "log" and not given.has("-#", "-n", "--max-count"):
        limit.append(f"--max-count={MAX_COMMITS + 1}")
    listing = ("-c", "diff.relative=false", command, "--name-only", "-z", "--no-renames", "--no-textconv")
    names = try_git(scope.cwd, *listing, *limit, *choice, *operands)
    if names is None or (entries := names.split("\0")).count("/") > MAX_COMMITS:
        raise OffLimits("which files it would show cannot be checked")
    return {f"{scope.project.root}/{name}" for entry in entries if (name := entry.lstrip("\n")) not in ("", "/")}


def _check_grep(arguments: Sequence[str], scope: ReadScope) -> None:
    given = read_options(arguments, "-cEFhiIlnPvw -ABCe= --count --ignore-case --line-number")
    paths = given.operands if given.has("-e") else given.operands[1:]
    # A word that matches no tracked file may be a commit, whose files are not the tracked ones.
    try:
        names = git_paths(scope.cwd, "--error-unmatch", "--", *paths)
    except GitError:
        raise OffLimits("which files it would search cannot be checked") from None
    scope.read(name for name in names if not scope.is_masked(name))


def _spelled(name: str, value: str) -> str:
    if name == "-#":
        return f"-{value}"
    return f"{name}={value}" if value and name.startswith("--") else name + value
