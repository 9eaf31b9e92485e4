import json

import pytest

from tests.support.doubles import make_repository
from tests.support.program import run_cc


@pytest.fixture(autouse=True)
def with_experiments(home, monkeypatch):
    monkeypatch.delenv("CC_DEBUG_TIMEOUT")


@pytest.fixture
def debug(project):
    """Commits the files, and returns the JSON of `cc debug` on a check that fails."""

    def debug(files, check, *options, **variables):
        if files:
            make_repository(project, files)
        result = run_cc("debug", "--json", *options, "--", check, env=variables)
        assert result.code == 0, result.err
        return json.loads(result.out)

    return debug
