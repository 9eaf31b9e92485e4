"""The few lines that name a log's failure. The same failure gives the same lines, whatever noise surrounds it."""

import re

from cc.context.logs import kinds
from cc.context.logs.scoring import fitted_weights, likelihoods
from cc.context.logs.steps import find_steps
from cc.context.logs.survey import Lines
from cc.context.logs.template import template
from cc.context.spool import Spool

_MAX_CANDIDATES = 200
_LEAST_SHARE = 0.05  # of the best line's likelihood
_GAVE_UP = kinds.EXIT_FAILED | kinds.VERDICT | kinds.FALLOUT
_NO_CAUSE = kinds.EXIT_FAILED | kinds.FALLOUT | kinds.ADVICE | kinds.CHATTER | kinds.BLANK | kinds.RULE | kinds.STEP
_PASSED = re.compile(
    r"BUILD SUCCE|Finished: SUCCESS|Job succeeded|build exited with 0|\b[1-9]\d* (?:passed|passing)|^OK\b|^PASS$|^ok\s"
    r"|result: ok|100% tests passed|(?i:(?:completed|finished) successfully)"
)
# These announce a failure, and read the same for every one.
_HEADING = re.compile(
    r"(?i)\W*(?:error\W+)?(?:\d+\)|traceback \(most recent call last|failures?|errors?|failed tests|tests in error"
    r"|what went wrong|compilation error|failing tests)?\W*$"
)


def likely_causes(spool: Spool, limit: int = 5) -> list[int]:
    """Line numbers, best first and no two of one template. Empty if the log shows no failure."""
    lines = spool.survey.lines()
    if not _shows_failure(lines):
        return []
    steps = find_steps(lines)
    chances = likelihoods(lines, steps, fitted_weights())
    in_failed_step = [at for step in steps if step.failed for at in range(step.start, step.end)]
    telling = [
        at for at in in_failed_step if not lines.kinds[at] & _NO_CAUSE and not _HEADING.match(lines.texts[at][:200])
    ]
    for wanted, most in ((kinds.ALARM, limit), (kinds.BAD & ~kinds.VERDICT, 2), (kinds.LOCATION, 2)):
        if candidates := [at for at in telling if lines.kinds[at] & wanted]:
            return _best(lines, candidates, chances)[: min(most, limit)]
    # A cause that never says "error" is the step's last word. A silent step has only its command and its status.
    silent = [at for at in in_failed_step if lines.kinds[at] & (kinds.STEP | _GAVE_UP)]
    last_words = [at for at in telling if not lines.kinds[at] & kinds.VERDICT][-1:]
    return [lines.numbers[at] for at in last_words or silent[:2]][:limit]


def _shows_failure(lines: Lines) -> bool:
    complaints = kinds.ALARM | kinds.ERROR | kinds.FAILURE | kinds.TROUBLE | _GAVE_UP
    last = max((at for at, found in enumerate(lines.kinds) if found & complaints and not _is_calm(found)), default=-1)
    if last < 0 or (any(found & _GAVE_UP for found in lines.kinds) and "Finished: SUCCESS" not in lines.texts[-3:]):
        return last >= 0
    if any(text.startswith("##[group]Run ") for text in lines.texts):
        return any(text.startswith("##[error]") for text in lines.texts)
    return not any(_PASSED.search(text[:200]) for text in lines.texts[last + 1 :][-30:])


def _is_calm(found: int) -> bool:
    calming = kinds.WARNING | kinds.SUCCESS | kinds.COMMAND
    return bool(found & calming) and not found & (kinds.ALARM | _GAVE_UP)


def _best(lines: Lines, candidates: list[int], chances: list[float]) -> list[int]:
    """Of lines that are about as likely, the earlier comes first: later errors are often its fallout."""
    likeliest = sorted(candidates, key=chances.__getitem__, reverse=True)[:_MAX_CANDIDATES]
    distinct: dict[str, int] = {}
    for at in sorted(likeliest):
        if chances[at] >= chances[likeliest[0]] * _LEAST_SHARE:
            distinct.setdefault(template(lines.texts[at]), at)
    merit = {at: chances[at] ** 0.5 / (rank + 2) for rank, at in enumerate(distinct.values())}
    return [lines.numbers[at] for at in sorted(merit, key=merit.__getitem__, reverse=True)]
