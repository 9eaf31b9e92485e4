from contextlib import ExitStack, closing

import pytest

from cc.workspace.project import Project
from cc.workspace.trial import Trial


@pytest.fixture
def open_trial(project):
    """Call it once the project's files are there."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Trial(Project(project))))
