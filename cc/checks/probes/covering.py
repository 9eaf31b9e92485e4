"""Records which lines of some files any test runs."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from cc.checks.probes.coverage import read_coverage
from cc.checks.probes.probe import Site, Written, files_in
from cc.checks.probes.tracing import Tracing
from cc.checks.run import CheckRun
from cc.workspace.project import Project


class Covering(Tracing):
    """It may be used for one run after another, and adds them up."""

    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        super().__init__(project, 0)
        self.lines = defaultdict[str, set[int]](set)
        self._paths = paths

    def start(self, site: Site) -> str:
        start = super().start(site)
        self.close()
        return f"{start}; export CC_TRACE_FILES={shlex.quote(chr(10).join(self._paths))}"

    def is_over(self) -> bool:
        return False

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        for test in read_coverage(files_in(site.folder / "runs"), self.go_modules):
            for path in test.lines.keys() & set(self._paths):
                self.lines[path] |= test.lines[path]
        return run
