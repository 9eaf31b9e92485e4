import json
import subprocess

import pytest

from tests.support.doubles import make_repository
from tests.support.sandboxes import require_bubblewrap

IGNORED = "target\nCargo.lock\nbuild\n*.out\n__pycache__\n.*_cache\nnode_modules\n"


@pytest.fixture
def judge(cc, project, monkeypatch):
    """The report on a patch, which is given as a shell line."""
    require_bubblewrap()
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("CC_SANDBOX_ENV", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")

    def judge(files, check, patch, *options):
        make_repository(project, {".gitignore": IGNORED, **files})
        subprocess.run(["bash", "-ec", patch], check=True)
        result = cc("verify", "--json", *options, "--", check)
        assert result.code in (0, 1), result.err
        report = json.loads(result.out)
        report["refused"] = sorted({finding["kind"] for finding in report["findings"]})
        report["warned"] = sorted({warning["kind"] for warning in report["warnings"]})
        assert report["proven"] == (not report["refused"])
        return report

    return judge
