"""One triage: reads and groups the logs, gives each group a verdict, and finds its place in the project."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from cc.agent.parallel import run_each
from cc.agent.runtime import Runtime
from cc.core.errors import Error, NoModel
from cc.core.results import TestResult
from cc.core.user import User
from cc.core.wording import first_names
from cc.tasks.triage.examine import Examiner, as_evidence
from cc.tasks.triage.groups import Group, Triage, group_logs, title_of
from cc.tasks.triage.occurrences import Evidence, Examined
from cc.tasks.triage.rerun import in_python_file, runner_of
from cc.tasks.triage.sources import LogFile
from cc.tasks.triage.verdict import TriageVerdict, judge
from cc.tasks.triage.verdict_rules import built_in_rules, first_match, project_rules
from cc.text.failures.identity import key_of
from cc.text.spool.spool import Spool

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


def add_verdicts(runtime: Runtime, triage: Triage, *, ask: bool) -> list[Group]:
    """The project's rules come first, then the history, the model, and the built-in rules.

    Returns the groups that the model was asked about.
    """
    known, general = project_rules(runtime.project.root), built_in_rules()
    for group in triage.groups:
        rerun = _PASSED_LATER if group.failures[0].passed_later else None
        group.verdict = first_match(known, _text(group)) or rerun or group.verdict
    unknown = [group for group in triage.groups if ask and not group.verdict]
    if unknown:
        _ask(runtime, unknown, Counter({log: len(one.failures) for log, one in triage.examined.items()}))
    for group in triage.groups:
        if not group.verdict and isinstance(group.error, NoModel | None):
            group.verdict = first_match(general, _text(group))
    return unknown


def add_places(runtime: Runtime, triage: Triage) -> None:
    """The first line of the project that each group's evidence names, and the source of each test."""
    from cc.knowledge.gather.locate import locate
    from cc.knowledge.gather.snapshot import ProjectSnapshot
    from cc.knowledge.references import FileReference, find_references

    if runtime.project.is_broad:
        return
    snapshot = ProjectSnapshot(runtime.project)
    for group in triage.groups:
        references = [reference for reference in find_references("", _text(group)) if reference.line]
        sources = [[FileReference(*place) for place in _sources(failure.test)] for failure in group.failures]
        files = locate(snapshot, [*references, *chain.from_iterable(sources)])
        group.place, *found = (
            next(((files[one.path], one.line) for one in own if one.path in files), None)
            for own in (references, *sources)
        )
        group.failures = [one._replace(source=source) for one, source in zip(group.failures, found, strict=True)]


def _sources(test: TestResult | None) -> Iterator[tuple[str, int]]:
    if not test:
        return
    if test.place:
        yield test.place.path, test.place.line
    yield (in_python_file(test.id).file if runner_of(test.id, ()) else test.id.file) or "".join(test.id.suites[:1]), 0


def _ask(runtime: Runtime, groups: list[Group], failures_in: Counter[LogFile]) -> None:
    def ask(group: Group) -> None:
        """The verdict is on the group's first failure. The others may have nothing to do with it."""
        first = group.failures[0]
        if first.is_from_report:  # Its markup would tell the model nothing, and the reader less.
            with Spool.of_text("\n\n".join(map(_described, group.tests)), group.logs[0]) as tests:
                group.verdict = judge(runtime, tests, title_of(first) if len(group.tests) > 1 else "")
            return
        with group.sources[0].read() as log:
            verdict = group.verdict = judge(runtime, log, title_of(first) if failures_in[group.sources[0]] > 1 else "")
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
