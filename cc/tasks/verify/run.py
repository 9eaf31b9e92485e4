"""Finds the change and has it judged."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from types import FrameType
from typing import NamedTuple, NoReturn

from cc.agent.runtime import Runtime
from cc.base.languages import language_of
from cc.checks.probes.covering import Covering
from cc.checks.runner import CheckRunner
from cc.core.errors import Stopped
from cc.core.wording import counted, first_names
from cc.proof.prover import Prover
from cc.proof.untested import traced_code, untested_lines
from cc.proof.verdict import Proof
from cc.tasks.verify.from_git import change_in_git
from cc.tasks.verify.from_patch import change_in_patch
from cc.tasks.verify.unrunnable import mend_sandbox
from cc.text.command_line import learn_command
from cc.workspace.kinds import is_test
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial

_RING_AGAIN_SECONDS = 3  # This leaves time to end the check and tidy up.


class VerifyRequest(NamedTuple):
    check: str
    base: str | None = None
    patch: bytes | None = None
    accept_test_changes: bool = False
    trust_sandbox: bool = False
    seconds: float | None = None


class Verification:
    def __init__(self, runtime: Runtime, request: VerifyRequest) -> None:
        """Raises `NoChange`."""
        self._runtime, self._request = runtime, request
        learn_command(request.check, runtime.strict_redactor)
        self._trial = runtime.enter_context(closing(Trial(runtime.project)))
        if request.patch is None:
            self.subject = change_in_git(self._trial, request.check, request.base)
        else:
            self.subject = change_in_patch(self._trial, request.check, request.patch)
        sandbox = TrialSandbox(self._trial, runtime.user, runtime.registry.open_sandbox, lambda *_: None, request.check)
        self._runner = CheckRunner(sandbox, runtime.settings, runtime.redactor, runtime.settings.command_timeout)
        self.files = [runtime.redactor.redact(path) for path in self.subject.paths]

    def prove(self) -> Proof:
        """Raises `Error` if the check cannot run, and `Stopped` at the time limit."""
        runtime, request, subject, runner = self._runtime, self._request, self.subject, self._runner
        settings, redactor, user = runtime.settings, runtime.redactor, runtime.user
        user.note(f"verifying the change to {counted(len(self.files), 'file')}: {first_names(self.files)}")
        if not runner.sandbox.isolated:
            user.warn("there is no sandbox, so the changed code runs with your full permissions")
        prover = Prover(runner, self._trial, settings, redactor, user)
        with _time_limit(request.seconds):
            prove = partial(prover.prove, subject.candidate, accept_test_changes=request.accept_test_changes)
            proof = prove()
            if mend_sandbox(runtime, runner, subject, proof, trusted=request.trust_sandbox):
                proof = prove()
        if not subject.unread:
            return proof
        names = redactor.redact(first_names(subject.unread))
        unread = f"what changed in links, submodules or very large files, beyond running the check ({names})"
        return proof._replace(unchecked=(*proof.unchecked, unread))

    def untested_lines(self, proof: Proof) -> dict[str, list[int]] | None:
        """The changed lines of code that the check never runs. None where that cannot be told."""
        candidate = self.subject.candidate
        code = [change for change in traced_code(candidate.changes) if not is_test(change.path)]
        # Vitest gives the lines of its transformed code.
        if not (code and proof.run) or proof.run.finished.stopped or "vitest" in proof.run.record.runners:
            return None
        self._runtime.user.note("running it once more, to see which of the changed lines it reaches")
        covering = Covering(self._trial.original, [change.path for change in code])
        run = self._runner.run(candidate.put_after, probes=[covering])
        families = {language_of(path).family for path in covering.lines}
        if run.finished.stopped or not families:
            return None
        traced = (change for change in code if language_of(change.path).family in families)
        return {change.path: untested_lines(change, covering.lines[change.path]) for change in traced}


class _TimeIsUp(BaseException):
    """Like Ctrl+C, it passes every handler of ordinary errors."""


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        raise _TimeIsUp

    signal.signal(signal.SIGALRM, interrupt)
    # Python drops an exception that is raised in a finalizer, so the alarm rings until it is heard.
    signal.setitimer(signal.ITIMER_REAL, seconds or 0, _RING_AGAIN_SECONDS)
    try:
        yield
    except _TimeIsUp:
        raise Stopped(f"stopped with no verdict: the time limit of {seconds:g} s was reached.") from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
