"""Groups logs that show the same failure."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from cc.context.logs.causes import likely_causes
from cc.context.logs.template import template
from cc.context.redaction import PLACEHOLDER
from cc.context.spool import Spool
from cc.core.errors import Error
from cc.tasks.parallel import run_each
from cc.tasks.session import Session
from cc.tasks.triage.sources import Source
from cc.tasks.triage.verdict import Verdict, judge

EVIDENCE_CHARS = 400


class Evidence(NamedTuple):
    line: int
    text: str


@dataclass
class Group:
    fingerprint: str
    example: Spool  # the first log; the evidence is from it
    evidence: list[Evidence]
    logs: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    error: Error | None = None  # why there is no verdict


class Triage(NamedTuple):
    groups: list[Group]  # the largest first
    clean: list[str]  # logs that show no failure
    unreadable: dict[str, Error]


def group_logs(session: Session, sources: Sequence[Source]) -> Triage:
    groups: dict[str, Group] = {}
    clean: list[str] = []
    unreadable = {}
    with session.user.progress("reading logs", len(sources)) as advance:
        for source in sources:
            name = session.redactor.redact(source.name)
            try:
                group = _place(session, source.read(), groups)
                (group.logs if group else clean).append(name)
            except Error as error:
                unreadable[name] = error
            advance(1)
    return Triage(sorted(groups.values(), key=lambda group: -len(group.logs)), clean, unreadable)


def add_verdicts(session: Session, groups: Sequence[Group]) -> None:
    """One request for each group."""
    try:
        verdicts = run_each(session, "asking", lambda group: judge(session, group.example), groups)
    except Error as error:  # With no model, the groups and their evidence are still worth having.
        verdicts = [error] * len(groups)
    for group, verdict in zip(groups, verdicts, strict=True):
        if isinstance(verdict, Error):
            verdict.args = (session.strict_redactor.redact(str(verdict)),)  # It quotes the server, in a public report.
            group.error = verdict
        else:
            group.verdict = verdict
            group.evidence = _evidence(session, group.example, verdict.evidence) or group.evidence


def _place(session: Session, log: Spool, groups: dict[str, Group]) -> Group | None:
    """The log's group, or None if it shows no failure. Only a group's first log stays open."""
    with ExitStack() as owner:
        owner.enter_context(log)
        if log.is_blank:
            raise Error(f"{log.name} is empty.")
        evidence = _evidence(session, log, likely_causes(log))
        if not evidence:
            return None
        key = fingerprint([text for _, text in evidence])
        if key not in groups:
            groups[key] = Group(key, log, evidence)
            session.push(owner.pop_all())
        return groups[key]


def fingerprint(lines: Sequence[str]) -> str:
    """The same for the same lines in any order, whatever their times, ports, paths, ids and secrets."""
    shapes = sorted({template(re.sub(PLACEHOLDER, "", line)) for line in lines})
    return hashlib.sha256("\n".join(shapes).encode()).hexdigest()[:12]


def _evidence(session: Session, log: Spool, numbers: Sequence[int]) -> list[Evidence]:
    lines = (line for number in sorted(numbers) for line in log.lines(number, number, session.redactor))
    return [
        Evidence(number, text if len(text) <= EVIDENCE_CHARS else f"{text[:EVIDENCE_CHARS]} [...]")
        for number, text in lines
    ]
