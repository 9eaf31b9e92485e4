"""Records the lines that each test runs, and scores those that go with failing."""

import math
import posixpath
import re
import shlex
import time
from collections.abc import Sequence
from typing import IO

from cc.base.languages import suffixes_of
from cc.base.text_files import read_text
from cc.checks.probes.coverage import read_coverage
from cc.checks.probes.probe import Site, Written, export_root, files_in, without_hooks
from cc.checks.run import CheckRun, Trace
from cc.checks.spectrum import Coverage, failing_runs
from cc.core.results import TestResult
from cc.core.wording import counted
from cc.text.failures.identity import function_of
from cc.workspace.project import Project

_SPARE_SECONDS = 3
_MAX_LISTED = 60
_NO_TEST = "-"  # An empty list would mean that the failing tests are not known.
_NO_TIME = "it ran out of time before a test failed"
_TRACED_SUFFIXES = suffixes_of("python", "javascript", "go")


class Tracing:
    """The hooks have a budget. Past it they trace only the tests that are known to fail, and some beside those."""

    def __init__(self, project: Project, seconds: float) -> None:
        paths = project.source_files().paths
        self.is_possible = any(path.endswith(_TRACED_SUFFIXES) for path in paths)
        self.go_modules = _go_modules(project, paths)
        self.keeps_output = not self.go_modules  # Go's tests run verbosely, and several times.
        self.most_seconds = seconds
        self._plain_seconds = math.inf
        self._failing: list[str] = []
        self._started = 0.0
        self._only: IO[str] | None = None

    def pace(self, plain_seconds: float, failed: Sequence[TestResult], *, has_passed: bool = False) -> None:
        """Tell it how long a plain run takes, and which tests fail. It may be running already."""
        names = (name for test in failed if test.id.name for name in (function_of(test.id), test.id.file))
        self._failing = [_NO_TEST] if has_passed else list(dict.fromkeys(names))[:_MAX_LISTED]
        self._plain_seconds = plain_seconds

    def start(self, site: Site) -> str:
        (site.folder / "runs").mkdir()
        self._started = time.monotonic()
        self.close()
        # It stays open, since the check could put a link in its place.
        self._only = (site.folder / "only").open("w", buffering=1)
        packages = shlex.quote(",".join(f"{module}/..." for module in self.go_modules))
        folder = shlex.quote(str(site.folder))
        return f"{export_root(site)} CC_TRACE={folder}; CC_TRACE_GO_PACKAGES={packages}"

    def is_over(self) -> bool:
        seconds = time.monotonic() - self._started
        if self._only and (self._plain_seconds < math.inf or seconds > self.most_seconds):
            self._only.write("\n".join(self._failing) + "\n")
            self.close()
        factor = 3 if self.keeps_output else 1.5
        return seconds > factor * self._plain_seconds + _SPARE_SECONDS

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        run = without_hooks(site, run)
        try:
            if not (files := files_in(site.folder / "runs")):
                return run._replace(trace=dropped(_NO_TIME)) if run.finished.stopped else run
            return run._replace(trace=_scored(run, read_coverage(files, self.go_modules)))
        except (OSError, ValueError) as error:
            return run._replace(trace=dropped(str(error)))

    def close(self) -> None:
        if self._only:
            self._only.close()
        self._only = None


def dropped(reason: str) -> Trace:
    return Trace(f"the trace was dropped: {reason}")


def _scored(run: CheckRun, coverage: list[Coverage]) -> Trace:
    passing = [test for test in coverage if test.outcome == "passed"]
    if run.passed:
        return dropped("the check passes when it is traced")._replace(passing=passing)
    stopped = run.finished.stopped
    failing = failing_runs(coverage, is_whole=not stopped)
    if not failing:
        return dropped(_NO_TIME if stopped else "it recorded no failing test")._replace(passing=passing)
    note = f"traced {len(failing):,} failing and {counted(len(passing), 'passing run')}"
    return Trace(f"{note}, and then ran out of time" if stopped else note, failing, passing)


def _go_modules(project: Project, paths: list[str]) -> dict[str, str]:
    """The folder of each module, by its name."""
    manifests = (path for path in paths if posixpath.basename(path) == "go.mod" and (project.root / path).is_file())
    return {
        found[1]: posixpath.dirname(path)
        for path in sorted(manifests, key=len, reverse=True)
        if (found := re.search(r'^\s*module\s+"?([\w.~/-]+)', read_text(project.root / path), re.MULTILINE))
    }
