"""One triage: reads and groups the logs, looks each failure up, and asks the model about the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cc.agent.parallel import run_each
from cc.agent.runtime import Runtime
from cc.core.errors import Error, NoModel
from cc.core.results import TestResult
from cc.core.user import User
from cc.core.wording import first_names
from cc.store import failure_history as history
from cc.tasks.triage.examine import Evidence, Examined, Examiner, as_evidence
from cc.tasks.triage.groups import Group, Triage, group_logs, title_of
from cc.tasks.triage.sources import LogFile
from cc.tasks.triage.verdict import TriageVerdict, judge
from cc.tasks.triage.verdict_rules import built_in_rules, first_match, project_rules
from cc.text.failures.identity import key_of
from cc.text.spool.spool import Spool

_STORED = ("category", "cause", "next_step", "retry")
_PASSED_LATER = TriageVerdict("flaky", "The test passed when it was run again.", "Make it reliable.", True, (), "rule")


def read_logs(runtime: Runtime, logs: Sequence[LogFile], passing: Sequence[LogFile]) -> Triage:
    unreadable = {log: error for log in passing if (error := _why_unreadable(log, runtime))}
    baselines = {
        log: other for log, other in _baselines(logs, passing, runtime.user).items() if other not in unreadable
    }
    results = Examiner(runtime.redactor, baselines, runtime.project.root).examine_all(logs)
    with runtime.user.progress("reading logs", len(logs)) as advance:

        def counted() -> Iterator[tuple[LogFile, Examined]]:
            for pair in zip(logs, results, strict=True):
                advance(1)
                yield pair

        triage = group_logs(counted(), runtime.redactor)
    triage.unreadable |= {runtime.redactor.redact(log.name): error for log, error in unreadable.items()}
    return triage


def remember(runtime: Runtime, triage: Triage, path: Path, run: history.CiRun, prefix: str) -> None:
    """`prefix` tells jobs apart whose logs have the same name."""
    redact = runtime.strict_redactor.redact

    def job_name(job: str) -> str:
        return redact(f"{prefix} {job}".strip())

    records = [
        history.FailureRecord(
            failure.fingerprint, title, job_name(log.job), name, failure.passed_later, failure.earlier
        )
        for group in triage.groups
        for failure in group.failures
        if (title := redact(title_of(failure)))
        for log, name in zip(group.sources, group.logs, strict=True)
    ]
    known = history.record(path, run, records, map(job_name, triage.passed_jobs))
    for group in triage.groups:
        own = [known[fingerprint] for fingerprint in group.fingerprints]
        group.new, group.seen = any(one.new for one in own), min(one.seen for one in own)
        group.flaky = all(one.flaky for one in own)
        if all(one.verdict for one in own) and (verdict := own[0].verdict):
            group.verdict = TriageVerdict(*(verdict[key] for key in _STORED))


def add_verdicts(runtime: Runtime, triage: Triage, *, ask: bool, path: Path | None) -> None:
    """The project's rules come first, then the history, the model, and the built-in rules."""
    known, general = project_rules(runtime.project.root), built_in_rules()
    for group in triage.groups:
        rerun = _PASSED_LATER if group.failures[0].passed_later else None
        group.verdict = first_match(known, _text(group)) or rerun or group.verdict
    if ask and (unknown := [group for group in triage.groups if not group.verdict]):
        _ask(runtime, unknown, Counter(log for group in triage.groups for log in group.sources))
        redact = runtime.strict_redactor.redact
        verdicts = {
            fingerprint: {key: redact(value) if isinstance(value, str) else value for key, value in stored.items()}
            for group in unknown
            if (stored := group.verdict and {key: getattr(group.verdict, key) for key in _STORED})
            for fingerprint in group.fingerprints
        }
        if path and verdicts:
            history.save_verdicts(path, verdicts)
    for group in triage.groups:
        if not group.verdict and isinstance(group.error, NoModel | None):
            group.verdict = first_match(general, _text(group))


def add_places(runtime: Runtime, triage: Triage) -> None:
    """The first line of the project that each group's evidence names."""
    from cc.knowledge.gather.locate import locate
    from cc.knowledge.gather.snapshot import ProjectSnapshot
    from cc.knowledge.references import find_references

    if runtime.project.is_broad:
        return
    snapshot = ProjectSnapshot(runtime.project)
    for group in triage.groups:
        references = [reference for reference in find_references("", _text(group)) if reference.line]
        files = locate(snapshot, references)
        group.place = next(((files[one.path], one.line) for one in references if one.path in files), None)


def _ask(runtime: Runtime, groups: list[Group], failures_in: Counter[LogFile]) -> None:
    def ask(group: Group) -> None:
        if group.failures[0].is_from_report:  # Its markup would tell the model nothing, and the reader less.
            with Spool.of_text("\n\n".join(map(_described, group.tests)), group.logs[0]) as tests:
                group.verdict = judge(runtime, tests)
            return
        with group.sources[0].read() as log:
            verdict = group.verdict = judge(runtime, log, group.title if failures_in[group.sources[0]] > 1 else "")
            cited = log.full_lines(verdict.evidence, runtime.redactor)
            group.evidence = [Evidence(number, as_evidence(text)) for number, text in cited] or group.evidence

    try:
        results = run_each(runtime, "asking", ask, groups)
    except Error as error:  # With no model, the groups and their evidence are still worth having.
        results = [error] * len(groups)
    for group, result in zip(groups, results, strict=True):
        if result:
            result.args = (runtime.strict_redactor.redact(str(result)),)  # It quotes the server, in a public report.
            group.error = result


def _described(test: TestResult) -> str:
    place = f" at {test.place.path}:{test.place.line}" if test.place else ""
    return f"FAILED {test.id}{place}\n{test.message}"


def _text(group: Group) -> str:
    own = (line.text for failure in group.failures for line in failure.evidence)
    # A rule may name a test as a report does, with dots.
    return "\n".join((*own, *(key_of(test.id) for test in group.tests), group.failures[0].ending))


def _why_unreadable(log: LogFile, runtime: Runtime) -> Error | None:
    try:
        log.read().store.close()
    except Error as error:
        return Error(runtime.redactor.redact(str(error)))
    return None


def _baselines(logs: Sequence[LogFile], passing: Sequence[LogFile], user: User) -> dict[LogFile, LogFile]:
    """By the name of the job. A single passing log serves for all."""
    by_job = {log.job.casefold(): log for log in passing}
    found = {log: passing[0] if len(passing) == 1 else by_job.get(log.job.casefold()) for log in logs}
    if passing and (missing := [log.job for log, baseline in found.items() if not baseline]):
        user.note(f"the baseline has no job named {first_names(missing, 3)}")
    return {log: baseline for log, baseline in found.items() if baseline}
