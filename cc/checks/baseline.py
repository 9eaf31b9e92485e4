"""Makes sure that the sandbox does not change how the unedited check ends."""

import re
import time

from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Flaky, Prepare
from cc.core.errors import Error
from cc.core.user import User

_SEARCHED_CHARS = 1_000_000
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


def baseline(
    runner: CheckRunner,
    reference: CheckRun,
    confined: CheckRun,
    user: User,
    trusted: bool = False,
    *,
    prepare: Prepare | None = None,
) -> CheckRun:
    """A run in the sandbox that ends as `reference` did outside. Raises `Error` if there is none.

    A patch would then be made for the wrong failure. If the sandbox is `trusted`, it only warns, unless the check
    passes there and so could prove anything.
    """
    if confined.agrees_with(reference):
        return confined
    advice = _advice(reference, confined)
    goes_on = trusted and (reference.passed or not confined.passed)
    if not (advice or goes_on) and (agreeing := _try_again(runner, reference, confined, prepare)):
        return agreeing
    new, name = confined.new_failures(reference), runner.sandbox.name
    sign = f": {new[-1][:200]}" if new else "."
    if confined.ending == reference.ending:
        problem = f"the unedited check fails with other errors in the sandbox ({name}) than outside it"
    else:
        problem = f"the unedited check {reference.ending}, but in the sandbox ({name}) it {confined.ending}"
    if goes_on:
        user.warn(f"{problem}{sign}")
        return confined
    override = "" if confined.passed else " If the sandbox is not at fault, add --trust-sandbox."
    raise Error(f"{problem}{sign}\n{advice or _GENERAL_ADVICE}{override}")


def _try_again(
    runner: CheckRunner, reference: CheckRun, confined: CheckRun, prepare: Prepare | None
) -> CheckRun | None:
    """A confined run to go on from, if the difference turns out to be chance. A quick check gets more tries."""
    deadline = time.monotonic() + _RETRY_SECONDS
    for _ in range(_RETRIES):
        again = runner.run(prepare, confined=False, probes=())
        if again.passed != reference.passed:
            raise Flaky
        # Output that also differs between two runs outside says nothing about the sandbox.
        if again.ending == confined.ending and not again.agrees_with(reference):
            return confined
        if time.monotonic() > deadline:
            break
        if (again := runner.run(prepare)).agrees_with(reference):
            if again.passed != confined.passed:
                raise Flaky
            return again
    return None


def _advice(reference: CheckRun, confined: CheckRun) -> str:
    before, after = (run.text[-_SEARCHED_CHARS:].lower() for run in (reference, confined))
    for advice, sign in _ADVICE.items():
        if set(re.findall(sign, after)) - set(re.findall(sign, before)):
            return advice
    return ""
