"""Under .ci/run, a test that skips for an unlisted reason fails the run."""

import os
import subprocess
import sys

import pytest

from tests.support.doubles import write_files
from tests.support.paths import ROOT

SKIPS = {
    "test_body.py": "import pytest\ndef test_it(): pytest.skip('no widget')\n",
    "test_mark.py": "import pytest\n@pytest.mark.skipif(True, reason='no widget')\ndef test_it(): pass\n",
    "test_module.py": "import pytest\npytest.importorskip('no_widget', reason='no widget')\n",
}


def run_pytest(project, allowed, *flags):
    expected_failure = "import pytest\n@pytest.mark.xfail\ndef test_it(): assert False\n"
    write_files(project, {**SKIPS, "test_expected.py": expected_failure, "allowed": f"# A comment.\n\n{allowed}\n"})
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTHONPATH"] = str(ROOT)
    environment["CC_TEST_ALLOWED_SKIPS"] = "allowed" if allowed else ""
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.skips", "--continue-on-collection-errors", *flags]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("flags", [(), ("-n", "1")], ids=["in one process", "under xdist"])
def test_an_unlisted_skip_fails_wherever_it_is_made(project, flags):
    result = run_pytest(project, "no gadget", *flags)
    assert result.returncode == 1
    assert "1 failed, 1 xfailed, 2 errors" in result.stdout
    assert "does not list: no widget" in result.stdout


@pytest.mark.parametrize("allowed", ["no widget", ""], ids=["listed", "with no list"])
def test_any_other_skip_stays_one(project, allowed):
    result = run_pytest(project, allowed)
    assert result.returncode == 0
    assert "3 skipped, 1 xfailed" in result.stdout
