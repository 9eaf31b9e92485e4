"""Runs the check before any edit, and makes sure that the sandbox does not change how it ends."""

import re

from cc.context.cleaning import clean
from cc.core.errors import Error
from cc.core.sandbox import Finished
from cc.sandbox.choose import without_walls
from cc.tasks.session import Session
from cc.workspace.bench import Bench

_COMPARED_CHARS = 1_000_000
_FAILURE = r"(?i:\b(?:errors?|fail(?:ed|ures?|s)?|fatal|panic(?:ked)?|cannot|unable)\b)|\w(?:Error|Exception)\b"
# Folders, temporary names, numbers and addresses differ from run to run.
_VOLATILE = r"[^\s'\"(]{0,200}/|\btmp\w+|\bcc\w{6}\.|\w{0,80}\d\w*"
_CURES = {
    "It seems to need the network: set sandbox_network to true.": (
        r"network is unreachable|name resolution|resolve host|name or service not known|getaddrinfo|connection refused"
        r"|econnrefused|enetunreach|eai_again|dial tcp|failed to (?:connect|download|fetch)|could not connect"
    ),
    "It seems to write outside the project, or to a shared folder: point that at /tmp.": r"read-only file system",
    "It seems to need something outside the project: add that folder to sandbox_paths.": (
        r"command not found|: not found|no such file|no module named|permission denied|cannot open shared object"
    ),
}
_GENERAL_CURE = "Give it what it needs with the settings sandbox_network, sandbox_paths or sandbox_env."


def check_seconds(session: Session) -> float:
    return min(session.settings.command_timeout, session.settings.timeout)


def run_unconfined(session: Session, bench: Bench) -> Finished:
    """As the user would run it, except that what it writes to the project is thrown away."""
    return bench.run_check(check_seconds(session), without_walls(bench.sandbox, session.settings))


def run_confined(session: Session, bench: Bench, reference: Finished) -> Finished:
    """Raises `Error` if it ends otherwise than `reference`: a patch would then be made for the wrong failure."""
    confined = bench.run_check(check_seconds(session))
    if reference.passed and confined.passed:
        return confined
    ours, theirs = _failure_lines(confined, session), _failure_lines(reference, session)
    new = [line for shape, line in ours.items() if shape not in theirs]
    cure = _cure(reference, confined)
    if ending(confined) == ending(reference):
        # Output that also differs between two runs outside says nothing about the sandbox.
        same = ours.keys() == theirs.keys()
        if same or (not cure and _failure_lines(run_unconfined(session, bench), session).keys() != theirs.keys()):
            return confined
    sign = f": {new[-1][:200]}" if new else "."
    outside = "fails with other errors" if ending(confined) == ending(reference) else ending(reference)
    raise Error(
        f"the unedited check {ending(confined)} in the sandbox ({bench.name}), but outside it {outside}{sign}\n"
        f"{cure or _GENERAL_CURE}"
    )


def ending(run: Finished) -> str:
    return (
        f"was stopped ({run.stopped})" if run.stopped else f"fails with status {run.status}" if run.status else "passes"
    )


def _failure_lines(run: Finished, session: Session) -> dict[str, str]:
    """By their shape, the lines that report a failure, or else the last one."""
    lines = [line.strip()[:1000] for line in session.redactor.redact(_text(run)).splitlines() if line.strip()]
    failures = [line for line in lines if re.search(_FAILURE, line) and "warning" not in line.lower()]
    return {_shape(line): line for line in ([] if run.stopped else failures or lines[-1:])}


def _shape(line: str) -> str:
    """Its words in any order, since sets print in any order."""
    return " ".join(sorted(set(re.findall(r"[^\W\d]+", re.sub(_VOLATILE, " ", line)))))


def _cure(reference: Finished, confined: Finished) -> str:
    before, after = _text(reference).lower(), _text(confined).lower()
    return next(
        (cure for cure, sign in _CURES.items() if set(re.findall(sign, after)) - set(re.findall(sign, before))), ""
    )


def _text(run: Finished) -> str:
    return clean(run.output[-_COMPARED_CHARS:])
