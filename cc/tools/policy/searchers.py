"""grep, ripgrep and find: they choose their own files, so what they would reach is worked out first."""

import os
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from cc.base.process import run_limited
from cc.tools.policy.options import Arguments, NotReadOnly, option_kinds, read_options
from cc.tools.policy.read_scope import OffLimits, ReadScope
from cc.workspace.project import Project

_COMMON = """
    -aciFHlnoPqsvwx -ABCem= --after-context= --before-context= --context= --regexp= --max-count= --count
    --files-with-matches --files-without-match --fixed-strings --ignore-case --invert-match --line-number
    --no-filename --only-matching --quiet --with-filename --word-regexp
"""
_GREP = f"{_COMMON} -EGhILr# --color? --extended-regexp --recursive --include= --exclude= --exclude-dir="
_RG_CHOICE = "-dgtT= --glob= --iglob= --max-depth= --type= --type-not= --hidden"
_RG = f"{_COMMON} {_RG_CHOICE} -INSU --color= --column --files --heading --no-heading --smart-case --sort= --vimgrep"
_LISTING_SECONDS = 10

_FIND_ALONE = "( ) ! -a -and -o -or -not -print -print0 -prune -quit -ls -empty -executable -readable -depth -xdev"
_FIND_WITH_VALUE = "-name -iname -path -ipath -regex -iregex -type -maxdepth -mindepth -size -mtime -mmin -perm -printf"


def check_grep(arguments: Sequence[str], scope: ReadScope) -> None:
    given = read_options(arguments, _GREP)
    paths = _paths(given)
    if not given.has("-r", "--recursive"):
        scope.read(paths)
        return
    include, exclude, folders = (given.values(name) for name in ("--include", "--exclude", "--exclude-dir"))
    if (include and exclude) or any(set(pattern) & set("[\\") for pattern in include + exclude + folders):
        include = exclude = folders = []  # How these are read differs from one grep to the next.

    def skips(entry: os.DirEntry[str]) -> bool:
        def among(patterns: list[str]) -> bool:
            return any(fnmatchcase(entry.name, pattern) for pattern in patterns)

        if entry.is_dir(follow_symlinks=False):
            return among(folders)
        return among(exclude) or (bool(include) and not among([pattern.rpartition("/")[2] for pattern in include]))

    scope.look_at(paths)
    for path in paths or ["."]:
        files = scope.walk(path, skips) if scope.is_folder(path) else [path]
        scope.read(files if given.has("-a") else scope.without_built_binaries(files))


def check_ripgrep(arguments: Sequence[str], scope: ReadScope) -> None:
    given = read_options(arguments, _RG)
    paths = given.operands if given.has("--files") else _paths(given)
    scope.look_at(paths)
    if given.has("--files"):
        return
    if not (ripgrep := shutil.which("rg")) or scope.is_inside(ripgrep):
        raise NotReadOnly("rg is not installed")
    if _has_edited_ignore_file(scope.project):
        raise OffLimits("an edited ignore file changes what it would search")
    # Its rules on ignored files differ from ours, so it is asked.
    choice = [f"{name}={value}" if value else name for name, value in given.options if name in option_kinds(_RG_CHOICE)]
    # The sandbox may hide the user's own list of files to ignore.
    command = [
        ripgrep,
        "--files",
        "--null",
        "--no-config",
        "--no-ignore-global",
        "--no-messages",
        *choice,
        "--",
        *paths,
    ]
    listing = run_limited(command, timeout=_LISTING_SECONDS, cwd=scope.cwd)
    if listing.stopped or listing.status > 1:
        raise OffLimits("which files it would search cannot be checked")
    scope.read(name for name in listing.output.split("\0")[:-1] if not scope.is_masked(name))


def check_find(arguments: Sequence[str], scope: ReadScope) -> None:
    starts = starting_points(arguments)
    scope.look_at(starts)
    expression = iter(arguments[len(starts) :])
    for word in expression:
        if word in _FIND_WITH_VALUE.split():
            next(expression, None)
        elif word not in _FIND_ALONE.split():
            raise NotReadOnly(f"find {word} is not known to be read-only")


def starting_points(arguments: Sequence[str]) -> list[str]:
    """The folders that `find` is to search, if it is given any."""
    return list(takewhile(lambda word: not word.startswith("-") and word not in ("(", "!"), arguments))


def _has_edited_ignore_file(project: Project) -> bool:
    """A trial's edits are not where ripgrep is asked."""
    files = (path for path in project.source_files().paths if path.endswith((".gitignore", ".ignore", ".rgignore")))
    return any(project.location(path) != project.root / path for path in files)


def _paths(given: Arguments) -> list[str]:
    return given.operands if given.has("-e", "--regexp") else given.operands[1:]
