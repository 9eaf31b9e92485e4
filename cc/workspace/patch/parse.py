"""Turns a patch that the user has edited back into changes."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from cc.base.git import git
from cc.core.changes import Change, ChangeSet, Content
from cc.workspace.disk import read_content, write_new
from cc.workspace.patch.edited import exact_patch

_APPLY = ("-c", "core.autocrlf=false", "apply", "--unidiff-zero", "--whitespace=nowarn", "--no-ignore-whitespace")


def parse_patch(edited: bytes, offered: bytes, original: Callable[[str], Content | None], scratch: Path) -> ChangeSet:
    """`original` gives a file as it is before the patch. Raises `Error` if the patch does not apply."""
    if not (patch := exact_patch(edited, offered)):
        return ()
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
