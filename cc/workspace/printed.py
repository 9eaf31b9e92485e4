"""Project text that another program has printed, and that may show a secret without what gives it away."""

import glob
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice

from cc.core.errors import Error, ToolError
from cc.text.cleaning import clean
from cc.text.diffs.reader import read_diff
from cc.text.diffs.sniff import looks_like_diff
from cc.workspace.diffs import placed_in_project
from cc.workspace.guard import MAX_OPENED_BYTES, Guard

_FEW_FILES = 5
_MAX_MATCHES = 2000  # of a wildcard
_PLACE = r'(?<![^\s(])(?:file://)?([^\s:"()]{1,300}+)(?::\d|\(\d)|File "([^"\n]{1,300}+)"'
# What grep, cat -n, a compiler or a test runner puts before a line that it quotes.
_MARGIN = r"\s*+>?\s*+\d++(?:\s*+[|│:]|\s)|[^\s:]{1,300}?(?::\d++:|-\d++-|:)|[>E]\s"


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
    paths = {*_expanded(guard, words), *re.findall(r"(?m)^([^\s:]{1,300}?)(?::|-\d+-)", cleaned)}
    files = sorted(path for path in paths if os.path.isfile(guard.project.root / path))
    with _listing(guard, len(files)):
        for path in files:
            with suppress(Error, OSError):
                secrets |= guard.secrets_in(path)
    output = without_quotes(guard, output, files)
    return guard.redactor.redact(clean(output), also=secrets) if secrets else output


def without_quotes(guard: Guard, output: str, named: Sequence[str] = ()) -> str:
    """Without the lines of ignored files: those that are `named`, or that a traceback or a compiler points into."""
    project, cleaned = guard.project, clean(output)
    places = {path or quoted for path, quoted in re.findall(_PLACE, cleaned)}
    paths = {os.path.normpath(folder / path) for path in (*named, *places) for folder in (project.root, project.cwd)}
    inside = sorted(path for path in paths if path.startswith(f"{project.root}/") and os.path.isfile(path))
    with _listing(guard, len(inside)):
        withheld = {line for path in inside for line in guard.withheld_lines(os.path.relpath(path, project.root))}
    if not withheld:
        return output
    lines = cleaned.split("\n")
    for at, line in enumerate(lines):
        margin = re.match(_MARGIN, line)
        for start in (0, margin.end() if margin else 0):
            if line[start:].strip() in withheld:
                lines[at] = f"{line[:start]}[a line of an ignored file]"
                break
    return "\n".join(lines)


def _expanded(guard: Guard, words: list[str]) -> Iterator[str]:
    for word in words:
        yield word
        if glob.has_magic(word) and not word.startswith(("/", "..")):
            yield from islice(glob.iglob(word, root_dir=guard.project.root), _MAX_MATCHES)


def _listing(guard: Guard, files: int) -> AbstractContextManager[None]:
    """Asking git about a few files is quicker than having it list a large project."""
    return guard.project.listed_once() if files > _FEW_FILES else nullcontext()


def _versions_named(text: str) -> list[str]:
    return [name for pair in re.findall(r"(?m)^index ([0-9a-f]+)\.\.([0-9a-f]+)", text) for name in pair]
