"""What a job is asked to do, and what came of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cc.agent.request.inputs import Inputs
from cc.checks.run import CheckRun
from cc.core.changes import ChangeSet
from cc.core.errors import Error
from cc.core.excerpt import Suspect
from cc.proof.verdict import Proof
from cc.workspace.conflicts import Conflicts


class FixRequest(NamedTuple):
    text: str  # the task, or for a fix the user's hint
    inputs: Inputs
    is_fix: bool
    check: str = ""  # a shell command line
    cwd: Path | None = None  # of the check, if not the current folder
    plan: bool = False
    trust_sandbox: bool = False  # go on even if the check ends differently in the sandbox
    accept_test_changes: bool = False
    conflicts: Conflicts = Conflicts()  # of an unfinished merge
    resolves: bool = False  # They are the task.


@dataclass
class FixResult:
    changes: ChangeSet = ()
    explanation: str = ""
    check: CheckRun | None = None  # the check's run on exactly these changes
    proof: Proof = field(default_factory=lambda: Proof(None))  # of exactly these changes
    already_passing: bool = False  # the check passed before any edit
    already_made: bool = False  # the user has made the same changes
    plan: str = ""
    review: str = ""
    failure: Error | None = None  # what cut the work short
    at_limit: bool = False  # the model had not finished, and could go on
    applied: bool = False
    suspects: list[Suspect] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
