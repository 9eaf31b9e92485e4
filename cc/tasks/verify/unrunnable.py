"""Tells a check that cannot run from one that a change does not mend."""

import re
from contextlib import suppress

from cc.agent.runtime import Runtime
from cc.checks.baseline import baseline
from cc.checks.original import ReadsOriginal
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Flaky
from cc.core.errors import Error
from cc.core.sandbox import Allowance
from cc.core.wording import clip
from cc.proof.verdict import Proof
from cc.sandbox.endings import why_unrunnable
from cc.sandbox.local import NoGuard
from cc.tasks.verify.subject import Subject

# What programs say when they are called wrongly, before they have looked at any code.
_MISUSE = (
    r"\S*sh: .*(?:command not found|: not found|[Cc]an(?:not|'t) open .*)",
    r"\S*bash: (?:line \d+: )?(?:cd: )?[^:]+: (?:No such file or directory|Permission denied|Is a directory)",
    r"\S*python[\d.]*: (?:No module named|can't open file) .*",
    r".*: error: (?:unrecognized arguments|argument \S+: |the following arguments are required).*",
    r"ERROR: (?:file or directory )?not found: .*|no tests ran in .*|\d+ deselected in .*|NO TESTS RAN",
    r"g?make: \*\*\* (?:No rule to make target [^,]*|No targets specified and no makefile found\.)  Stop\.",
    r"npm (?:ERR!|error) (?:Missing script: |enoent Could not read package\.json).*|Unknown command: \".*",
    r"error: (?:no such (?:sub)?command|unexpected argument|unrecognized subcommand|could not find `Cargo\.toml`).*",
    r"go \S+: unknown command|go: (?:go\.mod file not found|cannot find main module).*|flag provided but not defined.*",
    r"Command not found: .*|error: Failed to spawn: .*|Error: the command \S+ could not be found within PATH.*",
    r"node: bad option: .*|Could not find '.*'|No tests? (?:files )?found, exiting with code 1",
)
_SEARCHED_CHARS = 20_000
_COMPLAINT_CHARS = 300


def mend_sandbox(runtime: Runtime, runner: CheckRunner, subject: Subject, proof: Proof, *, trusted: bool) -> bool:
    """Returns whether the sandbox has been given something, so that the proof must be made again.

    Raises `Error` if the check fails with and without the change, for a reason that no change could mend.
    """
    if not proof.run or proof.run.passed:
        return False
    before = proof.before or runner.run(subject.candidate.put_before)
    if before.passed or before.finished.stopped:
        return False
    if subject.put_bare and runner.sandbox.isolated:
        runtime.user.note("it also fails without the change; running that older code outside the sandbox")
        given = _given(runner)
        # A flaky check shows no fault of the sandbox. The run is blind, since the working tree may hold the change.
        with suppress(Flaky, NoGuard):
            outside = runner.run(subject.put_bare, confined=False, probes=(), blind=subject.in_project)
            if outside.sought and not outside.passed:
                raise ReadsOriginal(outside)
            if not outside.agrees_with(before):
                inside = runner.run(subject.put_bare)
                baseline(
                    runner, outside, inside, runtime.user, trusted, prepare=subject.put_bare, blind=subject.in_project
                )
                if _given(runner) != given:
                    return True
    if _misuse(before) and (complaint := _misuse(proof.run)):
        raise Error(f"cannot run the check: {clip(runtime.redactor.redact(complaint), _COMPLAINT_CHARS)}")
    return False


def _given(runner: CheckRunner) -> tuple[int, Allowance]:
    return runner.sandbox.installs.times_kept, runner.sandbox.launcher.allowance


def _misuse(run: CheckRun) -> str:
    if complaint := why_unrunnable(run.finished):
        return complaint
    if run.record.tests or run.record.errors:
        return ""
    lines = (line.strip("= ") for line in run.text[-_SEARCHED_CHARS:].splitlines())
    complaints = [line for line in lines if any(re.fullmatch(pattern, line) for pattern in _MISUSE)]
    return max(complaints, key=len, default="")
