"""A pytest plugin. Where CC_TEST_ALLOWED_SKIPS names a file of reasons, a skip for any other reason is a failure.

Each report is changed where it is made, so the rule also holds in the workers of xdist.
"""

import os
from pathlib import Path

import pytest


def pytest_configure(config):
    if name := os.environ.get("CC_TEST_ALLOWED_SKIPS"):
        config.pluginmanager.register(AllowedSkips(Path(name)))


class AllowedSkips:
    def __init__(self, path):
        self._path = path
        self._reasons = {line for line in path.read_text().splitlines() if line and not line.startswith("#")}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        return self._judged((yield))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        return self._judged((yield))

    def _judged(self, report):
        if not report.skipped or hasattr(report, "wasxfail"):
            return report
        _, _, message = report.longrepr
        reason = message.removeprefix("Skipped: ")
        if reason not in self._reasons:
            report.outcome = "failed"
            report.longrepr = f"skipped for a reason that {self._path} does not list: {reason}"
        return report
