"""What is known of a failure that does not show on every run."""

import math
from typing import NamedTuple

DOUBT = 0.01  # how often mere luck may get through


class Chance(NamedTuple):
    failures: int = 0  # of `runs`; both are 0 if the check itself has failed every time
    runs: int = 0
    command: str = ""  # one that fails every time, if any was found

    @property
    def runs_to_fail(self) -> int:
        """After so many runs, it has almost surely failed. The rate is taken as lower than it was seen."""
        rate = min(0.5, max(self.failures, 1) / (self.runs + 2))
        return math.ceil(math.log(DOUBT) / math.log(1 - rate))
