"""The prepare-commit-msg hook: installing it, and what it does."""

import os
import re
import shlex
from pathlib import Path

from cc.agent.runtime import Runtime
from cc.base.git import git_path
from cc.base.text_files import read_text, without_mark
from cc.tasks.commit.compose import compose, read_template
from cc.tasks.commit.git_settings import comment_mark, drops_comments, encode_message
from cc.tasks.commit.secrets import warn_of_secrets
from cc.tasks.commit.staged import next_commit
from cc.workspace.diffs import require_repository
from cc.workspace.project import Project

HOOK = "prepare-commit-msg"
TIMEOUT_SECONDS = 45

_MARK = b"# Added by cc commit --install-hook; delete this line to remove it."
_SHELL_SCRIPT = re.compile(rb"#! ?\S*[/ ](?:env +)?(?:ba|da|k|z)?sh(?: .*)?\n")
_SET_ASIDE = ".before-cc"
_CHAIN = f'if [ -x "$0{_SET_ASIDE}" ]; then exec "$0{_SET_ASIDE}" "$@"; fi\n'.encode()
_IN_PROGRESS = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def install_hook(project: Project, program_folder: Path) -> str:
    """Says what was done. A hook that is already there keeps working."""
    require_repository(project)
    path = Path(os.path.normpath(git_path(project.root, f"hooks/{HOOK}")))
    if path.parent.name == "_" and (path.parent / "h").is_file():
        return _install_for_husky(path.parent.parent / HOOK)
    line = _hook_line(program_folder)
    script = path.read_bytes() if path.is_file() else b""
    if _MARK in script:
        path.write_bytes(b"".join(line if _MARK in old else old for old in script.splitlines(keepends=True)))
        return f"the hook in {path} is up to date"
    # Hook managers go by the script's own name, so a shell script is not moved.
    if (shebang := _SHELL_SCRIPT.match(script)) and os.access(path, os.X_OK) and not path.is_symlink():
        path.write_bytes(shebang[0] + line + script[shebang.end() :])
        return f"added one line to the hook in {path}"
    path.parent.mkdir(parents=True, exist_ok=True)
    if existed := os.path.lexists(path):
        # Unlike a rename, this never replaces a file.
        os.link(path, f"{path}{_SET_ASIDE}", follow_symlinks=False)
        path.unlink()
    path.write_bytes(b"#!/bin/sh\n" + line + (_CHAIN if existed else b""))
    path.chmod(0o755)
    return f"installed {path}" + (f"; it also runs the previous hook, {HOOK}{_SET_ASIDE}" if existed else "")


def fill_message_file(runtime: Runtime, path: Path) -> None:
    """Put a draft above what git prepared, unless the commit already has its message."""
    # pre-commit passes git's second argument in this variable. Our own hook checks it before starting Python.
    if os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "") not in ("", "template"):
        return
    if any(git_path(runtime.project.cwd, name).exists() for name in _IN_PROGRESS):
        return
    read_text(path)  # to fail before the model is asked
    cwd = runtime.project.cwd
    commit = next_commit(runtime.project, "", amend=False)
    warn_of_secrets(runtime, commit.diff)
    message = compose(runtime, commit)
    if drops_comments(cwd):  # A space keeps a line such as "#12 Fix the parser" from being taken for a comment.
        message = re.sub(rf"(?m)^(?={re.escape(comment_mark(cwd))})", " ", message)
    prepared = without_mark(path.read_bytes()).replace(b"\r\n", b"\n")
    path.write_bytes(encode_message(cwd, message) + prepared.removeprefix(read_template(runtime).encode()))


def _install_for_husky(path: Path) -> str:
    """husky 9 rewrites its own folder at each install, and runs the project's script beside it with `sh -e`."""
    script = path.read_bytes() if path.is_file() else b""
    if _MARK in script:
        return f"the hook in {path} is up to date"
    shebang = _SHELL_SCRIPT.match(script)
    start = shebang.end() if shebang else 0
    path.write_bytes(script[:start] + _hook_line(None) + script[start:])
    return f"added one line to {path}. It does nothing for those who do not have cc"


def _hook_line(program_folder: Path | None) -> bytes:
    """Without a folder, it is for a script that others share."""
    # Editors and git's graphical clients often have a shorter PATH than the shell.
    find = f'PATH="$PATH":{shlex.quote(str(program_folder))}' if program_folder else "command -v cc-ai >/dev/null &&"
    command = f'{find} cc-ai commit --timeout {TIMEOUT_SECONDS} --fill "$1" </dev/null || true'
    return os.fsencode(f'case ${{2-}} in "" | template) {command} ;; esac ') + _MARK + b"\n"
