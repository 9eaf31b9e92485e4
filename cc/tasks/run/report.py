"""Decides how much of a command's output is shown, and saves all of it."""

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.store import runs
from cc.tasks.run.programs import builds_or_tests, prints_its_result
from cc.text.diffs.sniff import looks_like_diff
from cc.text.failures.brief import SHORT_LINES, Brief, brief, reads_as_log
from cc.text.logs.rank.documents import is_document
from cc.text.logs.scan.lines import scan_of
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

_SAMPLE = "building a.c\na.c:1:2: warning: unused\n" * SHORT_LINES + "a.c:1:2: error: no token: password\n1 failed\n"


class Ran(NamedTuple):
    words: list[str]
    folder: str
    status: int
    output: Spool

    @property
    def line(self) -> str:
        return self.words[0] if len(self.words) == 1 and re.search(r"\s", self.words[0]) else shlex.join(self.words)


def warm_up(redactor: Redactor) -> None:
    """Compile what the report will need, while the command runs."""
    for text, status in ((_SAMPLE, 1), (_SAMPLE.replace("failed", "passed"), 0)):
        with Spool.of_text(text, "sample") as spool:
            shorten(Ran(["sample"], "", status, spool), redactor, 200)


def shorten(ran: Ran, redactor: Redactor, chars: int) -> Brief | None:
    """None where the output is the point, and so is shown whole."""
    is_long = ran.output.line_count > SHORT_LINES or ran.output.size > chars
    if is_long and _is_result(ran):
        return None
    baseline = _baseline(ran) if is_long and ran.status else None
    try:
        return brief(ran.output, redactor, status=ran.status, chars=chars, baseline=baseline)
    finally:
        if baseline:
            baseline.store.close()


def save(ran: Ran, shown: Brief | None, redactor: Redactor, terminal: str | None) -> runs.SavedRun:
    """Redacting is slow, so of a huge output the middle becomes blank lines, except around those that were shown."""
    store, kept = ran.output.store, shown.excerpt.kept if shown else ()
    half = runs.MAX_RUN_BYTES // 2

    def is_wanted(start: int, first_line: int, last_line: int) -> bool:
        is_shown = any(first <= last_line and last >= first_line for first, last in kept)
        return start < half or start > store.size - half or is_shown

    pieces = ran.output.redacted_pieces(redactor, is_wanted)
    return runs.save_run(_key(ran), redactor.redact(ran.line), ran.folder, ran.status, terminal, pieces)


def _is_result(ran: Ran) -> bool:
    if builds_or_tests(ran.words):
        return False
    # grep and diff exit with 1 when all is well.
    if ran.status <= 1 and (
        prints_its_result(ran.words) or looks_like_diff(decode_text(ran.output.store.read(0, 200)))
    ):
        return True
    return not ran.status and (not reads_as_log(ran.output) or is_document("", scan_of(ran.output).lines()))


def _baseline(ran: Ran) -> Spool | None:
    with suppress(OSError, Error):  # Another run may just have removed it.
        if path := runs.last_passing(_key(ran)):
            with path.open("rb") as file:
                return Spool.read(file, str(path))
    return None


def _key(ran: Ran) -> str:
    return "\0".join((ran.folder, *ran.words))
