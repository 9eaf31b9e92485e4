"""Which versions have changed in the lock files. Their diffs are far too long to send."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cc.core.errors import Error
from cc.text.diffs.model import FileDiff
from cc.text.diffs.noise import is_lock_file
from cc.workspace.project import Project

MAX_SHOWN = 40  # packages of one file
_NAME = r"(?P<name>@?[\w./-]{1,200})"
_VERSION = r"(?P<version>v?\d[\w.+!-]{0,80})"
LOCK_ENTRIES = (
    rf'^name = "{_NAME}"\nversion = "{_VERSION}"',  # uv, Poetry, PDM, Cargo
    rf'"node_modules/(?P<name>[@\w./-]+)": {{\n +"version": "{_VERSION}"',  # npm
    rf'^ {{8,}}"name": "{_NAME}",\n +"version": "{_VERSION}"',  # Composer
    rf'^"?{_NAME}@.*:\n  version:? "?{_VERSION}',  # Yarn
    rf"^  '?/?{_NAME}@{_VERSION}",  # pnpm
    rf'": \["{_NAME}@{_VERSION}"',  # Bun
    rf"^{_NAME} {_VERSION} h1:",  # Go
    rf"^    {_NAME} \({_VERSION}\)",  # Bundler
    rf"^{_NAME}=={_VERSION}",  # pip
)


def changed_versions(project: Project, changed: Iterable[str], failure: str) -> str:
    """Since the last commit, in the lock files among the `changed` paths. What the failure names comes first."""
    if not (paths := list(filter(is_lock_file, changed))):
        return ""
    from cc.workspace.diffs import working_change

    with suppress(Error):
        files = working_change(project, [str(project.root / path) for path in paths]).files
        return "\n".join(row for file in files if not file.withheld for row in _rows(file, failure))
    return ""


def _rows(file: FileDiff, failure: str) -> Iterator[str]:
    old, new = _versions(file, "-"), _versions(file, "+")
    names = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    names.sort(key=lambda name: (name not in failure, not (name in old and name in new)))
    for name in names[:MAX_SHOWN]:
        # Another version of it may stand outside the hunks, so only what has come and gone is stated.
        before, after = old.get(name, set()), new.get(name, set())
        gone, come = ", ".join(sorted(before - after)), ", ".join(sorted(after - before))
        if gone and come:
            yield f"{file.path}: {name} {gone} -> {come}"
        else:
            yield f"{file.path}: {name} {gone or come} {'removed' if gone else 'added'}"
    if len(names) > MAX_SHOWN:
        yield f"{file.path}: and {len(names) - MAX_SHOWN:,} more"


def _versions(file: FileDiff, mark: str) -> dict[str, set[str]]:
    """Those that one side of the hunks holds. An entry's name stands within the lines of context."""
    sides = ("\n".join(line.text for line in hunk.lines() if line.mark in (mark, " ")) for hunk in file.hunks)
    text = "\n\n".join(sides)
    found: dict[str, set[str]] = {}
    for pattern in LOCK_ENTRIES:
        for entry in re.finditer(pattern, text, re.MULTILINE):
            found.setdefault(entry["name"], set()).add(entry["version"])
    return found
