"""The record of a command's run, and how it differs from the last run of that command."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from cc.core.errors import Error
from cc.core.results import RunRecord, TestOutcome
from cc.tasks.run.output import Ran
from cc.text.cleaning import clean
from cc.text.failures.record import MAX_CHARS, cut_short, in_project, read_record, tally
from cc.text.reading import open_log
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

FOOTER_BYTES = 1_000_000  # Reading more for the sake of one line would keep the user waiting.


def counts(output: Spool, saved: Path | None, earlier: Path | None) -> str:
    """`2 failed, 198 passed, 1 new since the last run`. Empty where the numbers are not known."""
    record = _of_log(output)
    text = tally(record)
    if not (text and saved and earlier and (record.failed or record.errors)):
        return text
    with suppress(Error), open_log(saved) as log, open_log(earlier) as old:  # Another run may have removed one.
        record, before = _of_log(log), _of_log(old)  # Both are redacted, so they name a test alike.
        if _names_every_failure(record, record) and _names_every_failure(before, record):
            from cc.text.failures.comparison import compare

            comparison = compare(before, record)
            new = len(comparison.newly_failing) + len(comparison.new_errors)
            return f"{text}, {f'{new:,}' if new else 'none'} new since the last run"
    return text


def hook_variables(reports: Path) -> dict[str, str]:
    """They make the runners of Python and Node write their reports to that folder.

    The command works on the user's own files, and a build may store a program's path, so nothing is put on PATH.
    """
    from cc.checks.probes.probe import HOOKS

    return {
        "CC_REPORTS": str(reports),
        "PYTHONPATH": os.pathsep.join(filter(None, (str(HOOKS), os.environ.get("PYTHONPATH")))),
        "NODE_OPTIONS": f'--require "{HOOKS}/node.cjs" {os.environ.get("NODE_OPTIONS", "")}'.strip(),
    }


def whole_record(ran: Ran, reports: Path | None, redactor: Redactor) -> RunRecord:
    """From the output, and from the reports that `hook_variables` has asked for."""
    from cc.checks.probes.reporting import read_reports, with_reports

    output, folder = ran.output, Path(ran.folder)
    output.teach(redactor)
    text = redactor.redact(clean(output.store.text(max(0, output.size - MAX_CHARS), output.size)))
    record = read_record(text)
    with suppress(OSError, ValueError):
        if reports and (lists := read_reports(reports, folder, folder, cache(redactor.redact))):
            record = with_reports(record, text, lists, passed=not ran.status)
    record = in_project(record, folder)
    return cut_short(record) if output.size > MAX_CHARS else record


def _of_log(log: Spool) -> RunRecord:
    return read_record(clean(log.store.text(0, log.size))) if log.size <= FOOTER_BYTES else RunRecord()


def _names_every_failure(record: RunRecord, like: RunRecord) -> bool:
    """Of the kinds that `like` has."""
    has_all_tests = record.totals is not None and record.totals.get(TestOutcome.FAILED, 0) == len(record.failed)
    return (has_all_tests or not like.failed) and (record.diagnostics_complete or not like.errors)
