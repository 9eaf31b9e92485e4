"""A triage as text, JSON, Markdown or GitHub annotations."""

import math
from collections.abc import Iterator
from typing import Any

from cc.cli.reports.github import MAX_ANNOTATIONS, annotation
from cc.cli.reports.markdown import literal
from cc.cli.reports.record import describe_test
from cc.core.wording import counted, fenced, first_names
from cc.store.failure_history import TREND_DAYS, Frequent
from cc.tasks.triage.groups import Group, Triage, title_of

NAMES_SHOWN = 5
MAX_SECTIONS = 100  # A step's summary may hold 1 MiB.
_MAX_MESSAGE_CHARS = 4000
_BARS = "·▁▂▃▄▅▆▇█"


def as_text(triage: Triage) -> str:
    blocks = [
        "\n".join((_title(group), *(f"  {line}" for line in (*_facts(group, triage), *_quotes(group)))))
        for group in triage.groups
    ]
    return "\n\n".join((*blocks, *_remarks(triage)))


def as_json(triage: Triage) -> dict[str, Any]:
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
            "place": group.place and dict(zip(("path", "line"), group.place, strict=True)),
            "tests": [describe_test(test) for test in group.tests],
            "evidence": [{"log": group.logs[0], **line._asdict()} for line in group.evidence],
            "error": group.error and str(group.error),
        }

    return {
        "version": 1,
        "groups": [describe(group) for group in triage.groups],
        "clean": triage.clean,
        "cancelled": triage.cancelled,
        "unreadable": [{"log": name, "error": str(error)} for name, error in triage.unreadable.items()],
    }


def as_markdown(triage: Triage) -> str:
    blocks = [f"## {counted(len(triage.groups), 'distinct failure')}"]
    for group in triage.groups[:MAX_SECTIONS]:
        facts = "\n".join(f"- {literal(fact)}" for fact in _facts(group, triage))
        blocks += (f"### {literal(_title(group))}", facts, fenced("\n".join(_quotes(group))))
    return "\n\n".join((*blocks, *map(literal, (*_left_out(triage, MAX_SECTIONS), *_remarks(triage)))))


def as_github(triage: Triage) -> str:
    errors = [
        annotation(
            "error",
            "\n".join((*_facts(group, triage), *_quotes(group)))[:_MAX_MESSAGE_CHARS],
            title=_title(group),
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


def _title(group: Group) -> str:
    marks = [mark for mark, applies in (("new", group.new), ("flaky", group.flaky)) if applies]
    return group.title + (f" ({', '.join(marks)})" if marks else "")


def _facts(group: Group, triage: Triage) -> Iterator[str]:
    count = f"{len(group.logs):,} of {counted(triage.total, 'log')}"
    yield f"{group.shared}, {count}: {_names(group.logs)}" if group.shared else f"in {count}: {_names(group.logs)}"
    if others := [title_of(failure) for failure in group.failures[1:]]:
        yield f"with: {_names(others)}"
    if group.seen and not group.new:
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
    if triage.cancelled:
        yield f"cancelled: {_names(triage.cancelled)}"
    if triage.unreadable:
        yield f"could not read: {_names(list(triage.unreadable))}"
    if not triage.total:
        yield "no job has failed"


def _names(logs: list[str]) -> str:
    return first_names(logs, NAMES_SHOWN)
