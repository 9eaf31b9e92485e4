"""Makes sure that the sandbox does not change how the unedited check ends."""

import re
import time
from collections.abc import Callable
from functools import partial

from cc.checks.allowing import as_advice, ask_to_allow, in_words
from cc.checks.needs import NeedSearch, SearchTooLong
from cc.checks.original import require_copy_is_read
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Flaky, Prepare
from cc.core.errors import Error
from cc.core.user import User

_SEARCHED_CHARS = 1_000_000
_RETRIES = 3
_RETRY_SECONDS = 10
# For what no variable, path or port can mend.
_ADVICE = {
    "It starts a sandbox of its own, which macOS does not allow in another. For Swift, add --disable-sandbox.": (
        r"sandbox_apply: operation not permitted"
    ),
    "It seems to write outside the project, perhaps to /tmp, which only bubblewrap gives. Have it use $TMPDIR.": (
        r"permission denied|operation not permitted|eacces"
    ),
    "It seems to write outside the project, or to a folder that is too large to copy. Have it use $TMPDIR.": (
        r"read-only file system"
    ),
    "It seems to need the network: set sandbox_network to true.": (
        r"network is unreachable|name resolution|resolve host|name or service not known|getaddrinfo"
        r"|enetunreach|eai_again|failed to (?:download|fetch)"
    ),
}
_NOTHING_HELPS = "It also does with your variables, your local ports, your files or the network."
_NO_TIME = "There was no time to find what it lacks. See the settings sandbox_env, sandbox_ports and sandbox_paths."


def baseline(
    runner: CheckRunner,
    reference: CheckRun,
    confined: CheckRun,
    user: User,
    trusted: bool = False,
    *,
    prepare: Prepare | None = None,
    blind: bool = False,
) -> CheckRun:
    """A run in the sandbox that ends as `reference` did outside. Raises `Error` if there is none.

    A patch would then be made for the wrong failure. If the sandbox is `trusted`, it only warns, unless the check
    passes there and so could prove anything.
    """
    if confined.agrees_with(reference):
        return confined
    problem = _problem(reference, confined, runner.sandbox.name)
    if trusted and (reference.passed or not confined.passed):
        user.warn(problem)
        return confined
    is_slow = confined.finished.stopped or reference.finished.stopped
    seconds = min(reference.patience, runner.seconds) if is_slow else None
    run = partial(runner.run, prepare, seconds=seconds, blind=blind)
    withheld, advice = runner.withheld(), _advice(reference, confined)
    has_cause = advice or withheld.named_in(confined.text, reference.text) or is_slow
    if not has_cause and (agreeing := _try_again(run, reference, confined)):
        return agreeing
    user.note(f"it ends differently in the sandbox ({runner.sandbox.name}); finding out what it lacks there")
    search = NeedSearch(lambda more: run(allowance=more), lambda one: one.agrees_with(reference), withheld)
    try:
        needs = search.find(reference, confined)
    except SearchTooLong:
        needs, advice = None, advice or _NO_TIME
    if needs is None and not (blind or reference.finished.stopped):
        require_copy_is_read(runner, reference, prepare)
    if needs is None and not advice and _same_tests_fail(reference, confined):
        user.warn(f"the same tests fail, but {problem}")
        return confined
    if needs is None:
        override = "" if confined.passed else " If the sandbox is not at fault, add --trust-sandbox."
        raise Error(f"{problem}\n{advice or _NOTHING_HELPS}{override}")
    # Chance alone could have made that run agree.
    if not has_cause and (again := run()).agrees_with(reference):
        return _by_chance(again, confined)
    if not ask_to_allow(user, needs.allowance, runner.root):
        raise Error(f"{problem}\nIt needs {in_words(needs.allowance)}. {as_advice(needs.allowance)}")
    runner.sandbox.allow(needs.allowance)
    return needs.run


def _same_tests_fail(reference: CheckRun, confined: CheckRun) -> bool:
    """A message may hold the home folder, the host's name or the like."""
    comparison = confined.compared_with(reference)
    is_alike = confined.ending == reference.ending and not (comparison.newly_failing or comparison.new_errors)
    return is_alike and len(comparison.still_failing) == len(reference.record.failed) > 0


def _problem(reference: CheckRun, confined: CheckRun, name: str) -> str:
    new = confined.new_failures(reference)
    sign = f": {new[-1][:200]}" if new else "."
    if confined.ending == reference.ending:
        return f"the unedited check fails with other errors in the sandbox ({name}) than outside it{sign}"
    return f"the unedited check {reference.ending}, but in the sandbox ({name}) it {confined.ending}{sign}"


def _try_again(run: Callable[..., CheckRun], reference: CheckRun, confined: CheckRun) -> CheckRun | None:
    """A confined run to go on from, if the difference turns out to be chance. A quick check gets more tries."""
    deadline = time.monotonic() + _RETRY_SECONDS
    for _ in range(_RETRIES):
        again = run(confined=False, probes=())
        if again.passed != reference.passed:
            raise Flaky
        # Output that also differs between two runs outside says nothing about the sandbox.
        if again.ending == confined.ending and not again.agrees_with(reference):
            return confined
        if time.monotonic() > deadline:
            break
        if (again := run()).agrees_with(reference):
            return _by_chance(again, confined)
    return None


def _by_chance(agreeing: CheckRun, first: CheckRun) -> CheckRun:
    if agreeing.passed != first.passed:
        raise Flaky
    return agreeing


def _advice(reference: CheckRun, confined: CheckRun) -> str:
    before, after = (run.text[-_SEARCHED_CHARS:].lower() for run in (reference, confined))
    for advice, sign in _ADVICE.items():
        if set(re.findall(sign, after)) - set(re.findall(sign, before)):
            return advice
    return ""
