"""Notes which of the project's files a run writes."""

from cc.checks.probes.probe import Site, Written
from cc.checks.run import CheckRun


class Writes:
    def __init__(self) -> None:
        self.paths: set[str] = set()

    def start(self, site: Site) -> str:
        return ":"

    def is_over(self) -> bool:
        return False

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        self.paths = written.paths
        return run
