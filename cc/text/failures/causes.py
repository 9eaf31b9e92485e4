"""The few lines that name a log's failure. The same failure gives the same lines, whatever noise surrounds it."""

import re
from functools import cached_property
from itertools import zip_longest

from cc.text.failures.checks import failed_checks
from cc.text.logs.rank.landmarks import script_of
from cc.text.logs.rank.ranking import log_values, without_known_errors
from cc.text.logs.rank.scoring import fitted_weights
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines, scan_of
from cc.text.logs.scan.steps import Step, find_steps
from cc.text.logs.scan.template import template
from cc.text.spool.spool import Spool

_MAX_CANDIDATES = 200
_MAX_WORK_BETWEEN = 2
_MAX_LINES_BETWEEN = 60
_NO_CAUSE = kinds.GAVE_UP | kinds.ADVICE | kinds.CHATTER | kinds.BLANK | kinds.RULE | kinds.STEP | kinds.CLEAN_UP
_PASSED = re.compile(
    r"BUILD SUCCE|Finished: SUCCESS|Job succeeded|build exited with 0|\b[1-9]\d* (?:passed|passing)|^OK\b|^PASS$|^ok\s"
    r"|result: ok|100% tests passed|(?i:(?:completed|finished) successfully)"
)
# No later success makes up for these.
_FINAL = re.compile(
    r"\S+\.\w+:\d+:\d+[:：]|--- FAIL|FAILED \S+::|not ok \d(?!.*# *TODO)|.*\.{5}Failed$"
    r"|\S+\.\w+(?::\d+|\([\d,]+\)): (?:fatal )?error\b|error\[E\d|\d+:\d+ +error |\[ERROR] \S+\.\w+:\[\d"
)
# These announce or pass on a failure, and read the same for every one.
_GENERIC = re.compile(
    # It has no word but those with which any tool counts, or heads a list.
    r"(?i)(?:[\W\d]++|(?:errors?|fail(?:ures?|ed|ing)|tests?|examples|results|in|executed|skipped|passed|total)\b)*+$"
    r"|\W*(?:error\W+)?(?:traceback \(most recent call last|what went wrong|compilation error|npm (?:err!|error))\W*$"
    r"|.*(?:waiting for unfinished jobs|ELIFECYCLE|ERR_PNPM_RECURSIVE|exited with (?:code|status)|non-zero exit)"
    r"|\W*(?:See full trace|Exit status \d|At \S+:\d+ char:\d)"
    r"|\s*\+ (?:~|CategoryInfo|FullyQualified)"
    r"|npm (?:err!|error) (?:code|path|syscall|node|npm|argv|cwd|linux|darwin)\b"
)


def likely_causes(spool: Spool, limit: int = 5) -> list[int]:
    """Line numbers, best first and no two of one template. Empty if the log shows no failure."""
    found = Causes(spool)
    return [found.lines.numbers[at] for at in found.in_steps(found.failed_steps, limit)]


class Causes:
    """Lines are given as indexes into `lines`."""

    def __init__(self, spool: Spool, baseline: frozenset[int] = frozenset(), *, has_failed: bool = False) -> None:
        """`baseline` holds the shapes of the lines of a run that passed. With `has_failed`, the log need not say so."""
        lines = scan_of(spool).lines((), baseline)
        self._relevant: dict[Step, list[int]] = {}
        self.lines = without_known_errors(lines, baseline) if baseline else lines
        self._baseline = baseline
        self._steps = find_steps(self.lines) if has_failed or _shows_failure(self.lines) else []
        self.failed_steps = [step for step in self._steps if step.failed]

    @cached_property
    def values(self) -> list[float]:
        """Only the failed steps are scored, with what lies between them."""
        start, end = self.failed_steps[0].start, self.failed_steps[-1].end
        lines = Lines._make(column[start:end] for column in self.lines)
        steps = [Step(first - start, last - start, zone) for first, last, zone in self._steps if start <= first < end]
        return [0.0] * start + log_values(lines, steps, fitted_weights())

    def relevant(self, steps: list[Step]) -> list[int]:
        """The lines of these steps that may tell one failure from another."""
        for step in steps:
            if step not in self._relevant:
                self._relevant[step] = self._find_relevant(step)
        return [at for step in steps for at in self._relevant[step]]

    def _find_relevant(self, step: Step) -> list[int]:
        _, texts, found, shapes = self.lines
        echoed = set(script_of(self.lines, step))
        may_be_generic = kinds.BAD | kinds.LOCATION | kinds.DIFF
        return [
            at
            for at in range(step.start, step.end)
            if not (found[at] & _NO_CAUSE or found[at] & (kinds.BAD | kinds.SUCCESS) == kinds.SUCCESS)
            and not (at in echoed or shapes[at] in self._baseline)
            and not (
                (found[at] & may_be_generic or step.end - at < _MAX_LINES_BETWEEN) and _GENERIC.match(texts[at][:200])
            )
        ]

    def in_steps(self, steps: list[Step], limit: int = 5) -> list[int]:
        lines, found, relevant = self.lines, self.lines.kinds, self.relevant(steps)

        def of_kind(wanted: int) -> list[int]:
            return [at for at in relevant if found[at] & wanted]

        tests = distinct(lines, of_kind(kinds.FAILED_TEST), limit)
        errors = [at for at in self._main_cluster(of_kind(kinds.ALARM)) if found[at] & kinds.DIAGNOSTIC]
        causes = (
            [at for pair in zip_longest(distinct(lines, errors, limit), tests) for at in pair if at is not None]
            or distinct(lines, self._main_cluster(of_kind(kinds.BAD | kinds.LOCATION)), 2)
            # A cause that never says "error" is the step's last word. A silent step has only its command and status.
            or [at for at in relevant if not found[at] & kinds.COMMAND][-1:]
            or [at for step in steps for at in range(step.start, step.end) if found[at] & (kinds.STEP | kinds.GAVE_UP)][
                :2
            ]
        )
        return causes[:limit]

    def _main_cluster(self, candidates: list[int]) -> list[int]:
        """The likeliest candidate and those that no normal work parts from it, in order. Later ones are fallout."""
        found = self.lines.kinds
        clusters: list[list[int]] = []
        for at in candidates:
            between = found[clusters[-1][-1] + 1 : at] if clusters else []
            work = sum(bool(kind & (kinds.SUCCESS | kinds.PROGRESS)) for kind in between)
            if not clusters or work > _MAX_WORK_BETWEEN or len(between) > _MAX_LINES_BETWEEN:
                clusters.append([])
            clusters[-1].append(at)

        def merit(cluster: list[int]) -> tuple[bool, float]:
            explains_a_test = {found[at] & kinds.ALARM for at in cluster} >= {kinds.FAILED_TEST, kinds.DIAGNOSTIC}
            return explains_a_test, max(self.values[at] for at in cluster)

        return max(clusters, key=merit, default=[])


def distinct(lines: Lines, candidates: list[int], limit: int) -> list[int]:
    first: dict[str, int] = {}
    for at in candidates[:_MAX_CANDIDATES]:
        if len(first) < limit:
            first.setdefault(template(lines.texts[at]), at)
    return list(first.values())


def _shows_failure(lines: Lines) -> bool:
    complaints = kinds.ALARM | kinds.ERROR | kinds.FAILURE | kinds.TROUBLE | kinds.GAVE_UP
    alarming = {found for found in set(lines.kinds) if found & complaints and not _is_calm(found)}
    marked = [at for at, found in enumerate(lines.kinds) if found in alarming]
    has_failed_check = bool(failed_checks(lines.texts))
    if not (marked or has_failed_check) or "Finished: SUCCESS" in lines.texts[-3:]:
        return False
    if lines.hold(kinds.GAVE_UP):
        return True
    if any(text.startswith("##[group]Run ") for text in lines.texts):
        return any(text.startswith("##[error]") for text in lines.texts)
    alarms = (lines.texts[at].lstrip()[:300] for at in marked if lines.kinds[at] & kinds.ALARM)
    if has_failed_check or any(map(_FINAL.match, alarms)):
        return not re.search("Job succeeded|build exited with 0", "\n".join(lines.texts[-5:]))
    return not any(_PASSED.search(text[:200]) for text in lines.texts[marked[-1] + 1 :][-30:])


def _is_calm(found: int) -> bool:
    calming = kinds.WARNING | kinds.SUCCESS | kinds.COMMAND
    return bool(found & calming) and not found & (kinds.ALARM | kinds.GAVE_UP)
