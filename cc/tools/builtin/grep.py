"""The `grep` tool. ripgrep, if present, picks the files; the lines come from their redacted text."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from cc.core.errors import Error
from cc.core.tool import Tool
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.tools.access import existing_path, reading_judge
from cc.tools.builtin.paging import MAX_MATCHES, page_of_matches
from cc.workspace.guard import MAX_OPENED_BYTES, Guard
from cc.workspace.project import Project

MAX_SECONDS = 20
MAX_CONTEXT = 30
_BATCH = 1000


class _Search(NamedTuple):
    pattern: str
    glob: str
    context: int


def grep_tool(project: Project, redactor: Redactor, page_tokens: int) -> Tool:
    def grep(
        pattern: Annotated[str, "regular expression"],
        path: str = ".",
        glob: Annotated[str, "such as *.py"] = "",
        context: Annotated[int, "lines"] = 0,
    ) -> str:
        """Search the project's files."""
        search = _Search(pattern, glob, min(max(context, 0), MAX_CONTEXT))
        found = _search_files(project, existing_path(project, path), search, redactor)
        return page_of_matches(found, page_tokens, MAX_MATCHES * (1 + 2 * search.context))

    return Tool.from_function(grep, access="read", judge=reading_judge(project))


def _search_files(project: Project, under: str, search: _Search, redactor: Redactor) -> Iterator[str]:
    """Each match as `path:line: text`, and a last line if not everything was searched."""
    from cc.text.spool.search import search_spool

    with Spool.of_text("\n", "pattern") as empty:
        list(search_spool(empty, search.pattern, redactor))  # A bad pattern is an error even if no file is opened.
    deadline = time.monotonic() + MAX_SECONDS
    paths, complete = project.files(under)
    paths = _matching(paths, under, search.glob) if search.glob else paths
    guard = Guard(project, redactor).among(paths)
    for start in range(0, len(paths), _BATCH):
        locations = {str(project.location(path)): path for path in paths[start : start + _BATCH]}
        for location in _candidates([location for location in locations if _is_searchable(location)], search.pattern):
            if time.monotonic() > deadline:
                yield f"[Stopped after {MAX_SECONDS} s. Search a smaller folder.]"
                return
            yield from _search_file(guard, locations[location], search)
    if not complete:
        yield "[There were too many files to search them all. Search a smaller folder.]"


def _matching(paths: list[str], under: str, glob: str) -> list[str]:
    """As in ripgrep: the syntax of .gitignore, with {a,b} for alternatives, and ! to exclude."""
    from pathspec import GitIgnoreSpec

    from cc.workspace.ignore_pattern import LinearPattern

    braces = re.fullmatch(r"(.*?)\{(.*?)\}(.*)", wanted := glob.removeprefix("!"))
    globs = [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [wanted]
    matches = GitIgnoreSpec.from_lines(globs, LinearPattern).match_file
    return [path for path in paths if (matches(path) or matches(path.removeprefix(f"{under}/"))) == (wanted == glob)]


def _is_searchable(location: str) -> bool:
    return os.path.isfile(location) and os.path.getsize(location) <= MAX_OPENED_BYTES


def _candidates(locations: list[str], pattern: str) -> list[str]:
    ripgrep = shutil.which("rg")
    if not ripgrep or not locations or "\0" in pattern:
        return locations
    from cc.base.process import capture

    options = ("--no-config", "--files-with-matches", "--null", "--crlf")
    search = capture([ripgrep, *options, "--regexp", pattern, "--", *locations], timeout=MAX_SECONDS)
    if search.stopped or search.status > 1:  # It lacks look-around and back-references.
        return locations
    return sorted(os.fsdecode(search.stdout).split("\0")[:-1])


def _search_file(guard: Guard, path: str, search: _Search) -> Iterator[str]:
    from cc.text.spool.search import search_spool

    redactor = guard.redactor
    try:
        spool = guard.open(path)
    except (Error, OSError):
        return  # binary, unreadable, or a link to something off limits
    with spool:
        matches = dict(islice(search_spool(spool, search.pattern, redactor), MAX_MATCHES + 1))
        if not search.context:
            yield from (f"{path}:{number}: {line}" for number, line in matches.items())
            return
        near = {at + step for at in matches for step in range(-search.context, search.context + 1)}
        for number, line in spool.full_lines(sorted(at for at in near if 0 < at <= spool.line_count), redactor):
            yield f"{path}:{number}: {matches[number]}" if number in matches else f"{path}-{number}- {line}"
