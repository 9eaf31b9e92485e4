"""A triage as text, JSON, Markdown or GitHub annotations."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from cc.cli.reports.github import MAX_ANNOTATIONS, annotation
from cc.cli.reports.markdown import literal
from cc.cli.reports.record import describe_test
from cc.core.results import RunRecord, TestOutcome
from cc.core.wording import clip, counted, fenced, first_names
from cc.store.history.recording import TREND_DAYS, Frequent
from cc.tasks.triage.groups import Group, Triage, title_of
from cc.tasks.triage.occurrences import Occurrence
from cc.text.failures.record import tally

NAMES_SHOWN = 5
MAX_SECTIONS = 100  # A step's summary may hold 1 MiB.
MAX_ROWS = 100
_ROWS_IN_TEXT = 20  # of one group
_ROW_CHARS = 160
_MAX_COMMAND_CHARS = 8000
_MAX_MESSAGE_CHARS = 4000
_BARS = "·▁▂▃▄▅▆▇█"


def as_text(triage: Triage) -> str:
    blocks = list(_counts(triage))
    for group in triage.groups:
        lines = (*_facts(group, triage), *_rows(group), *_quotes(group))
        blocks.append("\n".join((_title(group, triage), *(f"  {line}" for line in lines))))
    blocks += (f"run them again: {command}" for command in _commands(triage))
    return "\n\n".join((*blocks, *_remarks(triage)))


def as_json(triage: Triage) -> dict[str, Any]:
    def describe_failure(failure: Occurrence) -> dict[str, Any]:
        assert failure.test
        fields = {name: failure.standing and getattr(failure.standing, name) for name in ("flakes", "runs")}
        return describe_test(failure.test) | fields | {"link": _link(failure, triage) or None}

    def describe(group: Group) -> dict[str, Any]:
        verdict = group.verdict
        return {
            "fingerprint": group.fingerprints[0],
            "fingerprints": group.fingerprints,
            "title": group.title,
            "logs": group.logs,
            "shared": group.shared or None,
            **{key: verdict and getattr(verdict, key) for key in ("category", "cause", "next_step", "retry", "link")},
            "verdict_by": verdict and verdict.source,
            "new": group.new,
            "seen": group.seen,
            "flaky": group.flaky,
            **{key: group.standing and getattr(group.standing, key) for key in ("on_base", "regression")},
            "place": group.place and dict(zip(("path", "line"), group.place, strict=True)),
            "tests": [describe_failure(failure) for failure in group.failures if failure.test],
            "evidence": [{"log": group.logs[0], **line._asdict()} for line in group.evidence],
            "error": group.error and str(group.error),
        }

    totals = triage.totals
    return {
        "version": 1,
        "groups": [describe(group) for group in triage.groups],
        "totals": None if totals is None else {outcome.value: totals[outcome] for outcome in TestOutcome},
        "base": triage.base or None,
        "rerun": triage.rerun_commands,
        "clean": triage.clean,
        "empty": triage.empty,
        "unfinished": triage.unfinished,
        "cancelled": triage.cancelled,
        "unreadable": [{"log": name, "error": str(error)} for name, error in triage.unreadable.items()],
    }


def as_markdown(triage: Triage) -> str:
    blocks = [f"## {_heading(triage)}", *map(literal, _counts(triage)), *_table(triage)]
    blocks += (f"To run them again:\n\n{fenced(command)}" for command in _commands(triage))
    for group in triage.groups[:MAX_SECTIONS]:
        facts = "\n".join(f"- {literal(fact)}" for fact in _facts(group, triage))
        blocks += (f"### {literal(_title(group, triage))}", facts, fenced("\n".join(_quotes(group))))
    return "\n\n".join((*blocks, *map(literal, (*_left_out(triage, MAX_SECTIONS), *_remarks(triage)))))


def as_github(triage: Triage) -> str:
    errors = [
        annotation(
            "error",
            "\n".join((*_facts(group, triage), *_rows(group), *_quotes(group)))[:_MAX_MESSAGE_CHARS],
            title=_title(group, triage),
            file=group.place and group.place[0],
            line=group.place and group.place[1],
        )
        for group in triage.groups[:MAX_ANNOTATIONS]
    ]
    remarks = (*_left_out(triage, MAX_ANNOTATIONS), *_remarks(triage))
    return "".join((*errors, *(annotation("notice", remark) for remark in remarks)))


def as_top(failures: list[Frequent], *, markdown: bool) -> str:
    rows = [f" seen  {f'last {TREND_DAYS} days':<{TREND_DAYS}}  failure"]
    for failure in failures:
        bars = "".join(
            _BARS[math.ceil(count / (max(failure.trend) or 1) * (len(_BARS) - 1))] for count in failure.trend
        )
        rows.append(f"{failure.seen:>5,}  {bars}  {failure.title}{' (flaky)' if failure.flaky else ''}")
    return fenced("\n".join(rows)) if markdown else "\n".join(rows)


def _heading(triage: Triage) -> str:
    """`ci/comment.sh` knows a green job by the first of these."""
    if not (triage.doubt or triage.unreadable or any(one.has_failed for one in triage.examined.values())):
        return "No failure"
    return counted(len(triage.groups), "distinct failure") if triage.groups else "No result"


def _counts(triage: Triage) -> Iterator[str]:
    tests = tally(RunRecord(totals=triage.totals))
    marks = Counter(mark for group in triage.groups for _ in group.failures for mark in _marks(group, triage))
    parts = [tests and f"tests: {tests}", ", ".join(f"{mark}: {count:,}" for mark, count in marks.items())]
    if tests or marks.total() > 1:
        yield "; ".join(filter(None, parts))


def _marks(group: Group, triage: Triage) -> list[str]:
    standing = group.standing
    marks = {
        "new": group.new,
        "fails every retry": standing and standing.regression,
        "failed before too" if triage.is_on_base else f"fails on {triage.base} too": standing and standing.on_base,
        "flaky": group.flaky,
    }
    return [mark for mark, applies in marks.items() if applies]


def _title(group: Group, triage: Triage) -> str:
    marks = _marks(group, triage)
    return group.title + (f" ({', '.join(marks)})" if marks else "")


def _flake_rate(failure: Occurrence) -> list[str]:
    if not (standing := failure.standing) or not standing.flakes:
        return []
    return [f"flaked in {standing.flakes:,} of {counted(standing.runs, 'run')} ({standing.flakes / standing.runs:.0%})"]


def _cells(failure: Occurrence) -> tuple[str, str, str]:
    """Its name, its place and its message."""
    if not failure.test:
        return title_of(failure), "", ""
    place = failure.source or (failure.test.place and failure.test.place[:2]) or ()
    message = clip(" ".join(failure.test.message.split()), _ROW_CHARS)
    return title_of(failure).removesuffix(" fails"), ":".join(str(part) for part in place if part), message


def _rows(group: Group) -> Iterator[str]:
    if len(group.failures) == 1:
        yield from _flake_rate(group.failures[0])
        return
    for failure in group.failures[:_ROWS_IN_TEXT]:
        name, place, message = _cells(failure)
        text = ": ".join(filter(None, (f"{name} at {place}" if place else name, message)))
        yield "; ".join((f"- {text}", *_flake_rate(failure)))
    if rest := group.failures[_ROWS_IN_TEXT:]:
        yield f"- and {len(rest):,} more"


def _table(triage: Triage) -> Iterator[str]:
    tests = [(group, failure) for group in triage.groups for failure in group.failures if failure.test]
    rows = [["Test", "Where", "Message", "History"], ["---"] * 4]
    for group, failure in tests[:MAX_ROWS]:
        name, place, message = map(literal, _cells(failure))
        link = _link(failure, triage)
        history = literal(", ".join((*_marks(group, triage), *_flake_rate(failure))))
        rows.append([name, f"[{place}]({link})" if link else place, message, history])
    if tests:
        columns = 4 if any(row[3] for row in rows[2:]) else 3
        yield "\n".join(f"| {' | '.join(row[:columns])} |" for row in rows)
    if rest := tests[MAX_ROWS:]:
        yield f"{counted(len(rest), 'more test')} failed."


def _link(failure: Occurrence, triage: Triage) -> str:
    if not (triage.address and failure.source):
        return ""
    path, line = failure.source
    return f"{triage.address}/{quote(path, errors='replace')}" + (f"#L{line}" if line else "")


def _commands(triage: Triage) -> list[str]:
    return [command for command in triage.rerun_commands if len(command) <= _MAX_COMMAND_CHARS]


def _facts(group: Group, triage: Triage) -> Iterator[str]:
    count = f"{len(group.logs):,} of {counted(triage.total, 'log')}"
    yield f"{group.shared}, {count}: {_names(group.logs)}" if group.shared else f"in {count}: {_names(group.logs)}"
    if group.seen and group.seen > len(group.logs):
        yield f"seen {counted(group.seen, 'time')}"
    if verdict := group.verdict:
        yield f"cause: {verdict.cause} ({verdict.category}{', by rule' if verdict.source == 'rule' else ''})"
        yield from (f"{name}: {text}" for name, text in (("next", verdict.next_step), ("see", verdict.link)) if text)
        yield f"retry: {'may help' if verdict.retry or group.flaky else 'will not help'}"
    elif group.error:
        yield f"no verdict: {' '.join(str(group.error).split())}"


def _quotes(group: Group) -> Iterator[str]:
    """The numbers are those of the first log."""
    width = len(str(max(line for line, _ in group.evidence)))
    return (f"{line:>{width}} | {text}" for line, text in group.evidence)


def _left_out(triage: Triage, shown: int) -> Iterator[str]:
    if rest := triage.groups[shown:]:
        yield f"{counted(len(rest), 'more failure')}: {_names([group.title for group in rest])}"


def _remarks(triage: Triage) -> Iterator[str]:
    if triage.clean:
        yield f"no failure found in: {_names(triage.clean)}"
    if triage.empty:
        yield f"no test ran in: {_names(triage.empty)}"
    if triage.unfinished:
        yield f"the tests stopped before their end in: {_names(triage.unfinished)}"
    if triage.cancelled:
        yield f"cancelled: {_names(triage.cancelled)}"
    if triage.unreadable:
        yield f"could not read: {_names(list(triage.unreadable))}"
    if not triage.total:
        yield "no job has failed"


def _names(logs: list[str]) -> str:
    return first_names(logs, NAMES_SHOWN)
