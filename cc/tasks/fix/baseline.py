"""Runs the check before any edit, and makes sure that the sandbox does not change how it ends."""

import re
import time

from cc.agent.runtime import Runtime
from cc.core.errors import Error
from cc.core.sandbox import Finished
from cc.sandbox.choose import unconfined
from cc.sandbox.endings import ending
from cc.text.cleaning import clean
from cc.text.failures.comparison import failure_lines
from cc.workspace.trial.sandbox import TrialSandbox

_COMPARED_CHARS = 1_000_000
_RETRIES = 3
_RETRY_SECONDS = 10
_ADVICE = {
    "It seems to need the network: set sandbox_network to true.": (
        r"network is unreachable|name resolution|resolve host|name or service not known|getaddrinfo|connection refused"
        r"|econnrefused|enetunreach|eai_again|dial tcp|failed to (?:connect|download|fetch)|could not connect"
    ),
    "It seems to write outside the project, or to a shared folder: point that at /tmp.": r"read-only file system",
    "It seems to need something outside the project: add that folder to sandbox_paths.": (
        r"command not found|: not found|no such file|no module named|permission denied|cannot open shared object"
    ),
}
_GENERAL_ADVICE = "Give it what it needs with the settings sandbox_network, sandbox_paths or sandbox_env."
_FLAKY = (
    "the unedited check passes on some runs and fails on others, so it cannot prove a patch.\n"
    "Give one that repeats it, as in: -- 'for i in 1 2 3 4 5; do CHECK || exit; done'"
)


def check_seconds(runtime: Runtime) -> float:
    return min(runtime.settings.command_timeout, runtime.settings.timeout)


def run_unconfined(runtime: Runtime, sandbox: TrialSandbox) -> Finished:
    """As the user would run it, except that what it writes to the project is thrown away."""
    return sandbox.run_check(check_seconds(runtime), unconfined(sandbox.sandbox, runtime.settings))


def run_confined(
    runtime: Runtime,
    sandbox: TrialSandbox,
    reference: Finished,
    trusted: bool = False,
    first: Finished | None = None,
) -> Finished:
    """Raises `Error` if it ends otherwise than `reference`: a patch would then be made for the wrong failure.

    If the sandbox is `trusted`, it only warns, unless the check passes there and so could prove anything.
    `first` is a run in the sandbox that has already been made.
    """
    confined = first or sandbox.run_check(check_seconds(runtime))
    if agrees(confined, reference, runtime):
        return confined
    advice = _advice(reference, confined)
    goes_on = trusted and (reference.passed or not confined.passed)
    if not (advice or goes_on) and (agreeing := _try_again(runtime, sandbox, reference, confined)):
        return agreeing
    new = _new_failures(confined, reference, runtime)
    sign = f": {new[-1][:200]}" if new else "."
    if ending(confined) == ending(reference):
        problem = f"the unedited check fails with other errors in the sandbox ({sandbox.name}) than outside it"
    else:
        problem = f"the unedited check {ending(reference)}, but in the sandbox ({sandbox.name}) it {ending(confined)}"
    if goes_on:
        runtime.user.warn(f"{problem}{sign}")
        return confined
    override = "" if confined.passed else " If the sandbox is not at fault, add --trust-sandbox."
    raise Error(f"{problem}{sign}\n{advice or _GENERAL_ADVICE}{override}")


def _try_again(runtime: Runtime, sandbox: TrialSandbox, reference: Finished, confined: Finished) -> Finished | None:
    """A confined run to go on from, if the difference turns out to be chance. A quick check gets more tries."""
    deadline = time.monotonic() + _RETRY_SECONDS
    for _ in range(_RETRIES):
        again = run_unconfined(runtime, sandbox)
        if again.passed != reference.passed:
            raise Error(_FLAKY)
        # Output that also differs between two runs outside says nothing about the sandbox.
        if ending(again) == ending(confined) and not agrees(again, reference, runtime):
            return confined
        if time.monotonic() > deadline:
            break
        if agrees(again := sandbox.run_check(check_seconds(runtime)), reference, runtime):
            if again.passed != confined.passed:
                raise Error(_FLAKY)
            return again
    return None


def agrees(run: Finished, reference: Finished, runtime: Runtime) -> bool:
    return ending(run) == ending(reference) and (run.passed or not _new_failures(run, reference, runtime))


def _new_failures(run: Finished, reference: Finished, runtime: Runtime) -> list[str]:
    """A line that merely lacks some words, such as the value of a variable, is not new."""
    known = failure_lines(runtime.redactor.redact(_text(reference)))
    found = failure_lines(runtime.redactor.redact(_text(run)))
    return [line for words, line in found.items() if words not in known and not any(words < old for old in known)]


def _advice(reference: Finished, confined: Finished) -> str:
    before, after = _text(reference).lower(), _text(confined).lower()
    return next(
        (advice for advice, sign in _ADVICE.items() if set(re.findall(sign, after)) - set(re.findall(sign, before))), ""
    )


def _text(run: Finished) -> str:
    return clean(run.output[-_COMPARED_CHARS:])
