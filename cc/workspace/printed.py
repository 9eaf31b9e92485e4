"""Project text that another program has printed, and that may show a secret without what gives it away."""

import io
import os
import re
from contextlib import AbstractContextManager, nullcontext, suppress

from cc.core.errors import Error, ToolError
from cc.text.cleaning import clean
from cc.text.diffs.reader import read_diff
from cc.text.diffs.sniff import looks_like_diff
from cc.workspace.diffs import placed_in_project
from cc.workspace.guard import MAX_OPENED_BYTES, Guard

_FEW_FILES = 5


def safe_diff(guard: Guard, text: str) -> str:
    """With its hunks as the guard gives them. The lines around them stay as they are."""
    try:
        diff = read_diff(io.BytesIO(text.encode(errors="replace")), "the diff")
    except Error:  # It may have been cut short.
        return guard.redactor.redact(text, also=guard.secrets_in_git(_versions_named(text)))
    files = placed_in_project(guard.project, diff).files
    rows, safe_change = text.split("\n"), guard.changes(files, MAX_OPENED_BYTES)
    with _listing(guard, len(files)):
        for file in files:
            try:
                hunks = safe_change(file).file.hunks
            except ToolError as error:
                hunks = [hunk.blanked(f"[withheld: {error}]") for hunk in file.hunks]
            for hunk, safe in zip(file.hunks, hunks, strict=True):
                safe.write_over(hunk, rows)
    return "\n".join(rows)


def safe_output(guard: Guard, command: str, output: str) -> str:
    """Without the secrets of the files that the command names, or that begin its lines as they do those of grep."""
    cleaned = clean(output)
    if looks_like_diff(cleaned[:8192]):
        return safe_diff(guard, cleaned)
    words = re.findall(r"[^\s\"'|;&<>()]+", command)
    secrets = guard.secrets_in_git(
        [*_versions_named(cleaned), *(word for word in words if "git" in words and ":" in word)]
    )
    paths = {*words, *re.findall(r"(?m)^([^\s:]{1,300}?)(?::|-\d+-)", cleaned)}
    files = sorted(path for path in paths if os.path.isfile(guard.project.root / path))
    with _listing(guard, len(files)):
        for path in files:
            with suppress(Error, OSError):
                secrets |= guard.secrets_in(path)
    return guard.redactor.redact(cleaned, also=secrets) if secrets else output


def _listing(guard: Guard, files: int) -> AbstractContextManager[None]:
    """Asking git about a few files is quicker than having it list a large project."""
    return guard.project.listed_once() if files > _FEW_FILES else nullcontext()


def _versions_named(text: str) -> list[str]:
    return [name for pair in re.findall(r"(?m)^index ([0-9a-f]+)\.\.([0-9a-f]+)", text) for name in pair]
