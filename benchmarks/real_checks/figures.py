"""The result of a case, and the totals."""

from statistics import median
from typing import Any, NamedTuple


class RealResult(NamedTuple):
    name: str
    kind: str
    sandbox: str
    proven: bool
    status: int | None  # None if it ran out of time
    seconds: float
    plain_seconds: float
    changed: list[str]
    stderr: str
    report: dict[str, Any]

    def __str__(self) -> str:
        verdict = "proven" if self.proven else "NOT PROVEN"
        ending = "timed out" if self.status is None else f"exit {self.status}"
        times = f"{self.seconds:5.1f} s against {self.plain_seconds:4.1f} s"
        written = f"; changed {len(self.changed)} of the project's files" if self.changed else ""
        return f"{self.name:<22} {self.kind:<12} {self.sandbox:<10} {verdict:<10} {ending:<9} {times}{written}"


def print_totals(sandbox: str, results: list[RealResult]) -> None:
    proven = [result for result in results if result.proven]
    written = sum(bool(result.changed) for result in results)
    line = f"{sandbox}: {len(proven)} of {len(results)} proven ({len(proven) / len(results):.0%}), {written} written to"
    if proven:  # A case that gives up early would flatter the time.
        ratio = median(result.seconds / result.plain_seconds for result in proven)
        line += f"; a proof takes a median of {ratio:.1f} times the plain check"
    print(line)
