import json

import pytest

from tests.support.doubles import make_repository
from tests.support.sandboxes import require_bubblewrap, tree


@pytest.fixture(autouse=True)
def sandbox(home):
    require_bubblewrap()


@pytest.fixture
def broken(project):
    """A repository in which `sh check.sh` fails until src/value.txt says "right"."""
    check = 'grep -q ^right src/value.txt || { echo "error: the value is $(cat src/value.txt)"; exit 1; }\n'
    make_repository(project, {"src/value.txt": "wrong\n", "check.sh": check})
    return project


@pytest.fixture
def verify(cc, project):
    """The JSON report. Every run must leave the files and the index alone."""

    def verify(*options, check="sh check.sh", **how):
        index = project / ".git/index"
        before = tree(project), index.exists() and index.read_bytes()
        result = cc("verify", "--json", *options, "--", check, **how)
        assert (tree(project), index.exists() and index.read_bytes()) == before
        assert result.out, result.err
        report = json.loads(result.out)
        assert result.code == (0 if report["proven"] else 1)
        return report

    return verify
