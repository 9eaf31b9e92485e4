"""Finds by experiment what a check lacks in the sandbox.

The code has just run with all the user's rights, so it may be given more here. No model has touched it.
"""

import time
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from cc.checks.run import CheckRun
from cc.checks.withheld import Withheld
from cc.core.sandbox import Allowance

LEAST_SECONDS = 60  # The search may take this long, or as long as `LEAST_RUNS` runs if that is more.
LEAST_RUNS = 4
_EVIDENCE_ROUNDS = 4


class Needs(NamedTuple):
    allowance: Allowance
    run: CheckRun  # It had that, and ended as the one outside did.


class SearchTooLong(Exception):
    """The search was cut short."""


class NeedSearch:
    def __init__(
        self, run: Callable[[Allowance], CheckRun], agrees: Callable[[CheckRun], bool], withheld: Withheld
    ) -> None:
        self._run = run
        self._agrees = agrees
        self._withheld = withheld
        self._runs: dict[frozenset[Allowance], CheckRun] = {}
        self._deadline = time.monotonic() + LEAST_SECONDS

    def find(self, outside: CheckRun, inside: CheckRun) -> Needs | None:
        """Each part of the result is needed. None if nothing that was tried helps. Raises `SearchTooLong`."""
        self._runs[frozenset()] = inside
        named: list[Allowance] = []
        # Given one thing, a check often gets further and names the next.
        for _ in range(_EVIDENCE_ROUNDS):
            more = self._withheld.named_in(self._runs[frozenset(named)].text, outside.text)
            named += (one for one in more if one not in named)
            if self._suffices(named):
                return self._fewest(named)
        candidates = named
        for find_more in (self._withheld.variables_and_ports, self._withheld.paths):
            candidates = list(dict.fromkeys((*candidates, *find_more())))
            if self._suffices(candidates):
                return self._fewest(candidates)
        online = [Allowance(network=True), *(one for one in named if not one.ports)]
        return self._fewest(online) if self._suffices(online) else None

    def _fewest(self, candidates: list[Allowance]) -> Needs:
        """The shortest start of the list that suffices ends in one that is needed. The search goes on before that."""
        needed: list[Allowance] = []
        while not self._suffices(needed):
            too_few, enough = 0, len(candidates)
            while enough - too_few > 1:
                middle = (too_few + enough) // 2
                if self._suffices([*needed, *candidates[:middle]]):
                    enough = middle
                else:
                    too_few = middle
            needed.append(candidates[enough - 1])
            candidates = candidates[: enough - 1]
        return Needs(_together(needed), self._runs[frozenset(needed)])

    def _suffices(self, given: Sequence[Allowance]) -> bool:
        key = frozenset(given)
        if key not in self._runs:
            if len(self._runs) > LEAST_RUNS and time.monotonic() > self._deadline:
                raise SearchTooLong
            self._runs[key] = self._run(_together(given))
        return self._agrees(self._runs[key])


def _together(parts: Sequence[Allowance]) -> Allowance:
    return reduce(Allowance.plus, parts, Allowance())
