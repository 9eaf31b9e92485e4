"""The only place that starts git. Except in `hand_over_to_git`, git runs no hook, and no program that the settings of
an untrusted repository name."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from cc.base.git_programs import restrictions
from cc.core.errors import Error

_ALWAYS = ("--no-pager", "-c", "core.fsmonitor=false")
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "log.showSignature=false", "maintenance.auto=false", "gc.auto=0"),
    *("diff.submodule=short", "diff.ignoreSubmodules=dirty", "submodule.recurse=false"),
    *("status.submoduleSummary=false", "fetch.recurseSubmodules=false"),
    # Otherwise `git diff` rewrites the index. The price is that a list of names may hold a file that was only touched.
    "diff.autoRefreshIndex=false",
)
# To see whether a submodule is dirty, git runs in it, with its settings. Only a flag outranks `.gitmodules`.
_OUTSIDE_SUBMODULES = ("--ignore-submodules=dirty",)
_OWN_DIFF = ("--no-ext-diff", "--no-textconv")
_FLAGS: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("diff", "diff-files", "diff-index"), _OWN_DIFF + _OUTSIDE_SUBMODULES),
    **dict.fromkeys(("log", "show"), _OWN_DIFF),
    "blame": ("--no-textconv",),
    "status": _OUTSIDE_SUBMODULES,
}
# These report the settings, so they must see the real ones. They start nothing but a fetch.
_REPORTING = ("config", "rev-parse", "var")
_OPTIONS_WITH_VALUE = ("-c", "-C", "--git-dir", "--work-tree")
_NO_FETCH = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
# Each overrides a setting of the user's.
_PLAIN_DIFF = (
    *("--no-color", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/", "--full-index", "--submodule=short"),
    *("--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--find-renames", "-l1000", f"-O{os.devnull}"),
)


class GitError(Error):
    """git failed, or is not installed."""


def git(cwd: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """What git printed. Raises `GitError` with git's own words if it fails."""
    return _output(cwd, *_restricted(cwd, arguments, env or {}), stdin)


def try_git(cwd: Path, *arguments: str) -> str | None:
    """What git printed, as text without its final newline. None if it fails, where that is an answer too."""
    try:
        return git(cwd, *arguments).decode(errors="replace").removesuffix("\n")
    except GitError:
        return None


def commit_named(cwd: Path, name: str) -> str | None:
    return try_git(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


@contextmanager
def stream_git(cwd: Path, *arguments: str, env: Mapping[str, str] | None = None) -> Iterator[IO[bytes]]:
    """git's output as a stream, for when it may be huge. Read it to the end."""
    import tempfile

    arguments, env = _restricted(cwd, arguments, env or {})
    with tempfile.TemporaryFile() as complaints:
        with _start(cwd, arguments, env, stdin=subprocess.DEVNULL, stderr=complaints) as process:
            assert process.stdout is not None
            yield process.stdout
        complaints.seek(0)
        _check(process, arguments, complaints.read())


def git_paths(cwd: Path, *arguments: str, literal: bool = False, env: Mapping[str, str] | None = None) -> list[str]:
    """What `git ls-files` lists with these arguments. With `literal`, no path among them is a pattern."""
    options = ["--literal-pathspecs"] if literal else []
    return os.fsdecode(git(cwd, *options, "ls-files", "-z", *arguments, env=env)).split("\0")[:-1]


def git_diff(cwd: Path, *arguments: str, literal: bool = False) -> AbstractContextManager[IO[bytes]]:
    """`git diff` as a stream, in one form whatever the user's settings. The caller's flags have the last word."""
    options = ["--literal-pathspecs"] if literal else []
    return stream_git(cwd, *options, "diff", *_PLAIN_DIFF, *arguments, env={"GIT_DIFF_OPTS": ""})


def git_write_files(cwd: Path, *arguments: str, index: Path, stdin: bytes = b"") -> None:
    """A checkout through an index of our own. It fails where git would pass over a filter that cannot run."""
    _through_filters(cwd, arguments, "smudge", index, stdin)


def git_store_files(cwd: Path, *arguments: str, index: Path, stdin: bytes = b"") -> None:
    """The other way. Without its filter, a file that is meant to be encrypted would be stored in the clear."""
    _through_filters(cwd, arguments, "clean", index, stdin)


def _through_filters(cwd: Path, arguments: tuple[str, ...], direction: str, index: Path, stdin: bytes) -> None:
    listing = git(cwd, *_split(arguments)[0], "config", "--list", "--name-only", "-z")
    filters = re.findall(rf"(?:^|\0)(filter\.[^\0]*)\.(?:{direction}|process)(?=\0)", os.fsdecode(listing))
    required = [f"--config-env={name}.required=CC_GIT_TRUE" for name in filters]
    own = {"GIT_INDEX_FILE": str(index), "CC_GIT_TRUE": "true"}
    git(cwd, "-c", "core.splitIndex=false", *required, *arguments, stdin=stdin, env=own)


def hand_over_to_git(cwd: Path, *arguments: str, env: Mapping[str, str] | None = None) -> int:
    """Let git, its hooks and its editor talk to the user, on stderr. Returns the exit status."""
    with _start(cwd, arguments, env or {}, stdin=subprocess.DEVNULL, stdout=2, stderr=2) as process:
        return process.wait()


def git_path(cwd: Path, name: str) -> Path:
    """Where git keeps a file of its own. Worktrees and `core.hooksPath` are taken into account."""
    return cwd / os.fsdecode(git(cwd, "rev-parse", "--git-path", name).removesuffix(b"\n"))


def _restricted(
    cwd: Path, arguments: tuple[str, ...], env: Mapping[str, str]
) -> tuple[tuple[str, ...], Mapping[str, str]]:
    options, command, rest = _split(arguments)
    if command in _REPORTING:
        return arguments, {**env, **_NO_FETCH}
    # Read afresh each time: a command that the user approved may have changed them.
    listing = _output(cwd, (*options, "config", "--list", "--show-scope", "-z"), env, b"")
    overrides, may_fetch = restrictions(listing, cwd)
    guards = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = {**env, **({} if may_fetch else _NO_FETCH)}
    for number, (key, value) in enumerate(overrides.items()):
        # Unlike -c, this takes a key with "=" in it. Unlike GIT_CONFIG_KEY_0, an old git does not pass over it.
        guards.append(f"--config-env={key}=CC_GIT_VALUE_{number}")
        environment[f"CC_GIT_VALUE_{number}"] = value
    return (*guards, *options, command, *_FLAGS.get(command, ()), *rest), environment


def _split(arguments: tuple[str, ...]) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
    """git's own options, the command, and its arguments."""
    at = 0
    while at < len(arguments) - 1 and arguments[at].startswith("-"):
        at += 2 if arguments[at] in _OPTIONS_WITH_VALUE else 1
    return arguments[:at], arguments[at], arguments[at + 1 :]


def _output(cwd: Path, arguments: tuple[str, ...], env: Mapping[str, str], stdin: bytes) -> bytes:
    with _start(cwd, arguments, env, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        output, complaint = process.communicate(stdin)
    _check(process, arguments, complaint)
    return output


def _start(
    cwd: Path,
    arguments: tuple[str, ...],
    env: Mapping[str, str],
    *,
    stdin: int,
    stdout: int = subprocess.PIPE,
    stderr: int | IO[bytes],
) -> subprocess.Popen[bytes]:
    command = ["git", *_ALWAYS, *arguments]
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **env}
    environment.pop("GIT_CONFIG", None)  # It would show `git config` other settings than the rest of git uses.
    try:
        return subprocess.Popen(command, cwd=cwd, env=environment, stdin=stdin, stdout=stdout, stderr=stderr)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH.") from None


def _check(process: subprocess.Popen[bytes], arguments: tuple[str, ...], complaint: bytes) -> None:
    if process.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        reason = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0] if lines else "")
        if "promisor" in reason or "lazy fetch" in reason or re.search("transport .* not allowed", reason):
            reason += ". If this partial clone is yours, let git fetch with: cc config trust"
        held_back = re.findall(r"--config-env=filter\.(.*)\.\w+=CC_GIT_VALUE", "\n".join(arguments))
        if any(re.search(rf"(?:smudge|clean) filter '?{re.escape(name)}'? failed", reason) for name in held_back):
            reason += ". If this repository is yours, let git run its filter with: cc config trust"
        raise GitError(f"git: {reason or f'{_split(arguments)[1]} exited with {process.returncode}'}")
