"""Turns a patch that the user has edited back into changes. git does the reading, so its counts need not be right."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from cc.base.git import git
from cc.base.text_files import without_mark
from cc.core.changes import Change, ChangeSet, Content
from cc.workspace.disk import read_content, write_new

_APPLY = ("-c", "core.autocrlf=false", "apply", "--recount", "--whitespace=nowarn", "--no-ignore-whitespace")


def parse_patch(patch: bytes, original: Callable[[str], Content | None], scratch: Path) -> ChangeSet:
    """`original` gives a file as it is before the patch. Raises `Error` if the patch does not apply."""
    patch = without_mark(patch).lstrip()
    if patch.partition(b"\n")[0].endswith(b"\r"):  # The editor has changed every line end.
        patch = patch.replace(b"\r\n", b"\n")
    if not patch:
        return ()
    patch = patch.rstrip(b"\n") + b"\n"
    folder = Path(tempfile.mkdtemp(dir=scratch))

    def apply(*options: str) -> bytes:
        return git(folder, *_APPLY, *options, stdin=patch, env={"GIT_CEILING_DIRECTORIES": str(scratch)})

    listed = (apply("--numstat", "-z") + apply("--numstat", "-z", "--reverse")).split(b"\0")[:-1]
    before = {path: original(path) for path in sorted({os.fsdecode(row.split(b"\t", 2)[-1]) for row in listed})}
    for path, content in before.items():
        if content:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_new(folder / path, content, None)
    apply()
    return tuple(Change(path, content, read_content(folder, path)) for path, content in before.items())
