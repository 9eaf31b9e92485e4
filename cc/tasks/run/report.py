"""Decides how much of a command's output is shown, and saves all of it."""

import re
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.excerpt import Excerpt
from cc.core.wording import counted
from cc.knowledge.lookups.table import SEARCHED_CHARS, look_up
from cc.store import runs
from cc.tasks.run.output import Ran
from cc.tasks.run.programs import asks_for_output, builds_or_tests, prints_its_result
from cc.text.command_line import redact_command
from cc.text.diffs.sniff import looks_like_diff
from cc.text.failures.brief import SHORT_LINES, reads_as_log
from cc.text.logs.rank.documents import is_document
from cc.text.logs.scan.lines import scan_of
from cc.text.reading import open_log
from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool
from cc.workspace.project import Project

_MAX_JSON_BYTES = 50_000_000
_TIMINGS_BYTES = 100_000
_TIMINGS = re.compile(r"-- benchmark|== slowest |Slowest test durations| ns/(?:op|iter)\b| ops/sec")


def excerpt_to_show(ran: Ran, redactor: Redactor, chars: int) -> Excerpt | None:
    """None where the output is the point, and so is shown whole."""
    is_long = ran.output.line_count > SHORT_LINES or ran.output.size > chars
    if is_long and _is_result(ran):
        return None
    baseline = _baseline(ran) if is_long and ran.status else None
    with baseline or nullcontext():
        return shorten(
            ran.output, redactor, Limit(chars), brief=True, lines_only=True, status=ran.status, baseline=baseline
        )


def looked_up(ran: Ran, settings: Settings, redactor: Redactor) -> list[str]:
    """Only for a failure. The output of grep or diff may quote any message."""
    if not (ran.status and settings.project_context) or (
        ran.status == 1 and _is_result(ran) and ran.output.line_count > 1
    ):
        return []
    text = shorten(ran.output, redactor, Limit(SEARCHED_CHARS), lines_only=True, with_list=False).text
    return look_up(text, Project(Path(ran.folder), settings.ignore), redactor, ran.line)


def log_for(folder: str, words: list[str]) -> runs.RunLog:
    return runs.RunLog(_key(folder, words))


def save(ran: Ran, log: runs.RunLog, shown: Excerpt | None, redactor: Redactor, terminal: str | None) -> Path:
    """Redacting is slow, so of a huge output the middle becomes blank lines, except around those that were shown."""
    kept = shown.kept if shown else ()
    half = runs.MAX_RUN_BYTES // 2

    def is_wanted(start: int, first_line: int, last_line: int) -> bool:
        is_shown = any(first <= last_line and last >= first_line for first, last in kept)
        return start < half or start > ran.output.size - half or is_shown

    pieces = partial(ran.output.redacted_pieces, redactor, is_wanted)
    return log.finish(redact_command(ran.line, redactor), ran.folder, ran.status, terminal, pieces)


def last_log(ran: Ran) -> Path | None:
    """Of this command in this folder."""
    return runs.last_run(_key(ran.folder, ran.words))


def footer(ran: Ran, shown: Excerpt | None, saved: Path | None, earlier: Path | None) -> str:
    text = f"exit {ran.status}, {ran.seconds:.1f} s, {counted(ran.output.line_count, 'line')}"
    if shown and shown.warnings:
        text += f", {counted(shown.warnings, 'warning')}"
    # A file that merely holds a runner's words has run no tests.
    if shown and not ran.output.is_blank and not prints_its_result(ran.words):
        from cc.tasks.run.record import counts

        if numbers := counts(ran.output, saved, earlier):
            text += f"; {numbers}"
    if not saved:
        return text
    if ran.output.size > runs.MAX_RUN_BYTES:
        return f"{text}; {runs.MAX_RUN_BYTES // 10**6} MB of the output: {saved}"
    return f"{text}; whole output: {saved}"


def _is_result(ran: Ran) -> bool:
    if asks_for_output(ran.words) or _is_json(ran.output) or (not ran.status and _has_timings(ran.output)):
        return True
    if builds_or_tests(ran.words):
        return False
    # grep and diff exit with 1 when all is well.
    if ran.status <= 1 and (prints_its_result(ran.words) or looks_like_diff(ran.output.store.text(0, 200))):
        return True
    return not ran.status and (not reads_as_log(ran.output) or is_document("", scan_of(ran.output).lines()))


def _has_timings(output: Spool) -> bool:
    """The option that asks for them may stand in a Makefile, or in the project's settings."""
    return bool(_TIMINGS.search(output.store.text(max(0, output.size - _TIMINGS_BYTES), output.size)))


def _is_json(output: Spool) -> bool:
    """One value, since a log may well have a value on each line."""
    if output.size > _MAX_JSON_BYTES or not output.store.text(0, 100).lstrip().startswith(("{", "[")):
        return False
    import json

    with suppress(ValueError, RecursionError):
        json.loads(output.store.text(0, output.size))
        return True
    return False


def _baseline(ran: Ran) -> Spool | None:
    with suppress(OSError, Error):  # Another run may just have removed it.
        if path := runs.last_run(_key(ran.folder, ran.words), passing=True):
            return open_log(path)
    return None


def _key(folder: str, words: list[str]) -> str:
    return "\0".join((folder, *words))
