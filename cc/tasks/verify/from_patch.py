"""The change that a patch makes to the working tree, or has already made. git applies it, in a scratch folder."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cc.base.git import GitError, git
from cc.base.text_files import without_mark
from cc.checks.runner import Prepare
from cc.checks.states import States
from cc.core.errors import Error
from cc.proof.candidate import Candidate
from cc.tasks.verify.subject import NoChange, Subject
from cc.workspace.folder_changes import changes_between, holds_file, without_hunks
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

MAX_PATCH_BYTES = 100_000_000
_GIT_HEADER = rb"(?m)^diff --git "
_PLAIN_HEADER = rb"(?m)^--- (.+)\n\+\+\+ (.+)\n(?=@@ )"
_NO_PREFIX = rb'(?m)^(?:diff --git |--- /dev/null.*\n\+\+\+ )(?!"?\w/)'
_COLOUR = rb"\x1b\[[\d;]*m"
_MOST_LEADING_FOLDERS = 8


class _Reading(NamedTuple):
    """One way to understand a patch."""

    patch: bytes
    folder: str  # that its paths start from
    strip: int  # the leading folders that are no part of them
    autocrlf: bool


class _Sides(NamedTuple):
    """Two folders with the files that the patch names."""

    paths: list[str]
    before: Path
    after: Path
    in_project: bool


def change_in_patch(trial: Trial, check: str, patch: bytes) -> Subject:
    patch = _cleaned(patch)
    complaints = []
    for reading in _readings(patch, os.path.relpath(trial.cwd, trial.root)):
        try:
            return _subject(trial, check, _applied(trial, reading))
        except GitError as error:
            complaints.append(str(error).removeprefix("git: ").removeprefix("error: "))
    raise Error(f"the piped patch does not apply to your files, and they do not hold it already: {complaints[0]}")


def _cleaned(patch: bytes) -> bytes:
    if len(patch) > MAX_PATCH_BYTES:
        raise Error(f"the piped patch is larger than the limit of {MAX_PATCH_BYTES:,} bytes.")
    patch = without_mark(patch)
    if not patch.strip():
        raise NoChange("the piped patch is empty, so there is no change to verify.")
    if re.search(rb"(?m)^" + _COLOUR + rb"(?:diff --git|---) ", patch):
        patch = re.sub(_COLOUR, b"", patch)
    if re.search(rb"(?m)^diff --(?:cc|combined) ", patch):
        raise Error("the piped patch is that of a merge, which cannot be applied. Compare with one parent instead.")
    if not (re.search(_GIT_HEADER, patch) or re.search(_PLAIN_HEADER, patch)):
        raise Error("stdin holds no patch. Pipe in what git diff, git format-patch or diff -u prints.")
    if re.search(rb"(?m)^(?:index \S+|(?:new|deleted) file mode) 160000\r?$", patch):
        raise Error("the piped patch changes a submodule, whose files it does not hold. Check it out, and leave out -.")
    if re.search(rb"(?m)^Binary files .* differ\r?$", patch):
        raise Error("the piped patch names a binary file without its content. Make it with: git diff --binary")
    return patch if patch.endswith(b"\n") else patch + b"\n"


def _readings(patch: bytes, here: str) -> Iterator[_Reading]:
    """The likeliest first. git names files from the project's root, and other programs from the current folder."""
    is_git = bool(re.search(_GIT_HEADER, patch))
    forms = [patch]
    if re.search(rb"(?m)^(?:diff --git|\+\+\+) .*\r$", patch):  # Mail has changed its line ends.
        forms = [patch.replace(b"\r\n", b"\n"), patch]
    strips = [0, 1] if re.search(_NO_PREFIX, patch) else [1, 0]
    if not is_git:
        # As in `diff -u a.c /tmp/mended.c`, the first name may be the only true one.
        forms += [re.sub(_PLAIN_HEADER, _with_first_name, form) for form in forms]
        strips += range(2, _MOST_LEADING_FOLDERS)
    for autocrlf in (False, True):
        for strip in strips:
            for form in dict.fromkeys(forms):
                for folder in dict.fromkeys((".", here) if is_git else (here, ".")):
                    yield _Reading(form, folder, strip, autocrlf)


def _with_first_name(header: re.Match[bytes]) -> bytes:
    return header[0] if b"/dev/null" in header[0] else b"--- %s\n+++ %s\n" % (header[1], header[1])


def _applied(trial: Trial, reading: _Reading) -> _Sides:
    """Raises `GitError` if the patch fits in neither direction."""
    now = Path(tempfile.mkdtemp(dir=trial.scratch))
    listed = _apply(now, reading, "--numstat", "-z") + _apply(now, reading, "--numstat", "-z", "--reverse")
    paths = sorted({os.fsdecode(row.split(b"\t", 2)[-1]) for row in listed.split(b"\0")[:-1]})
    if outside := [path for path in paths if os.path.isabs(path) or {"..", ".git"} & set(Path(path).parts)]:
        raise GitError(f"{outside[0]} is not among the project's files")
    present = [path for path in paths if holds_file(trial.root, path)]
    for path in present:
        (now / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(trial.root / path, now / path, follow_symlinks=False)
    held = None
    with suppress(GitError):
        held = _Sides(paths, _patched_copy(now, reading, "--reverse"), now, in_project=True)
    try:
        new = _Sides(paths, now, _patched_copy(now, reading), in_project=False)
    except GitError:
        if held:
            return held
        raise
    # Both directions fit a change of mode, and lines that repeat.
    if held and (not changes_between(paths, now, new.after) or _names_as_result(reading.patch, trial.root, present)):
        return held
    return new


def _patched_copy(source: Path, reading: _Reading, *options: str) -> Path:
    folder = Path(tempfile.mkdtemp(dir=source.parent))
    shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True)
    _apply(folder, reading, *options)
    return folder


def _apply(folder: Path, reading: _Reading, *options: str) -> bytes:
    arguments = ["-c", f"core.autocrlf={reading.autocrlf}", "apply", "--whitespace=nowarn", "--no-ignore-whitespace"]
    arguments.append(f"-p{reading.strip}")
    if reading.folder != ".":
        arguments.append(f"--directory={reading.folder}")
    if not re.search(rb"(?m)^@@ .*\n(?:[-+\\].*\n)* ", reading.patch):
        arguments.append("--unidiff-zero")
    return git(folder, *arguments, *options, stdin=reading.patch, env={"GIT_CEILING_DIRECTORIES": str(folder.parent)})


def _names_as_result(patch: bytes, root: Path, paths: list[str]) -> bool:
    """Whether the last `index` line of the patch that leaves a file has the hash of one of these files."""
    results = re.findall(rb"(?m)^index \w+\.\.(?!0+\b)(\w+)", patch)
    files = [path for path in paths if os.path.isfile(root / path)]
    return bool(results) and any(
        found.startswith(results[-1]) for found in git(root, "hash-object", "--", *files).split()
    )


def _subject(trial: Trial, check: str, sides: _Sides) -> Subject:
    changes = tuple(changes_between(sides.paths, sides.before, sides.after))
    unread = tuple(without_hunks(sides.paths, sides.before, sides.after))
    if not (changes or unread):
        raise NoChange("the piped patch changes nothing, so there is no change to verify.")

    def putting(side: Path) -> Prepare:
        files = {change.path: change.before if side == sides.before else change.after for change in changes}

        def put(layer: Layer) -> None:
            layer.remove((path for path in unread if not holds_file(side, path)), trial.cwd)
            layer.write_all(files, trial.cwd)
            for path in unread:
                if holds_file(side, path):
                    layer.put(path, side / path)

        return put

    def put_bare(layer: Layer) -> None:
        if sides.in_project:  # `git diff` leaves out the new files, which may be part of the same work.
            layer.remove(States(trial, check).unversioned, trial.cwd)
        putting(sides.before)(layer)

    candidate = Candidate(changes, putting(sides.before), putting(sides.after))
    return Subject(candidate, unread, sides.in_project, None if sides.in_project and not trial.is_git else put_bare)
