import pytest

from cc.checks.runner import CheckRunner
from cc.sandbox.choose import open_sandbox
from cc.workspace.trial.sandbox import TrialSandbox
from tests.support.doubles import make_repository
from tests.support.sandboxes import require_bubblewrap


@pytest.fixture
def open_runner(project, open_trial, open_runtime, user):
    """A runner for this check on these files, in a real sandbox."""

    def open_runner(files, check, sandbox="bubblewrap", **settings):
        if sandbox == "bubblewrap":
            require_bubblewrap()
        make_repository(project, files)
        runtime = open_runtime("fix", sandbox=sandbox, **settings)
        trial = TrialSandbox(open_trial(), user, lambda: open_sandbox(runtime.settings, user), print, check)
        return CheckRunner(trial, runtime.settings, runtime.redactor, 240)

    return open_runner
