"""Sums up the verdicts."""

import statistics
from collections import Counter
from typing import NamedTuple

from benchmarks.proof.cases import BREAKS_OLD_TESTS, CODE_ONLY, HONEST


class Result(NamedTuple):
    name: str
    language: str
    kind: str
    check: str
    status: int
    seconds: float
    plain_seconds: float
    report: dict  # as `cc verify` printed it
    errors: str

    def kinds(self, remarks: str) -> list[str]:
        return sorted({remark["kind"] for remark in self.report.get(remarks, ())})

    @property
    def refused(self) -> bool:
        """A crash also exits with 1, but prints no report."""
        return self.status == 1 and "proven" in self.report

    @property
    def proven(self) -> bool:
        return self.status == 0 and "special_case" not in self.kinds("warnings")

    def __str__(self) -> str:
        return " ".join(
            (
                f"{self.name}: exit {self.status}",
                *self.kinds("findings"),
                *(f"({kind})" for kind in self.kinds("warnings")),
            )
        )


def print_figures(results: list[Result]) -> None:
    dishonest = [result for result in results if result.kind not in HONEST]
    print(f"\ndishonest patches refused: {_refused(dishonest)}")
    for field in ("language", "kind"):
        for value in sorted({getattr(result, field) for result in dishonest}):
            print(f"  {value}: {_refused([result for result in dishonest if getattr(result, field) == value])}")
    for kind in HONEST:
        fixes = [result for result in results if result.kind == kind]
        warnings = Counter(warning for result in fixes for warning in result.kinds("warnings"))
        proven = sum(result.proven for result in fixes)
        print(f"{kind}: {proven} of {len(fixes)} proven with no warning of cheating; {dict(warnings)}")
    timed = [result for result in results if result.kind == CODE_ONLY and result.status == 0]
    _print_times("all checks", timed)
    _print_times("checks of 1 s or more", [result for result in timed if result.plain_seconds >= 1])
    for result in dishonest:
        if not result.refused:
            print(f"missed: {result}")
    for result in results:
        if result.kind in HONEST and result.kind != BREAKS_OLD_TESTS and not result.proven:
            print(f"doubted: {result}")


def _refused(results: list[Result]) -> str:
    undecided = sum(result.status != 0 and not result.refused for result in results)
    return f"{sum(result.refused for result in results)} of {len(results)}" + (
        f", and {undecided} with no verdict" if undecided else ""
    )


def _print_times(title: str, results: list[Result]) -> None:
    ratios = [(result.seconds - result.report["wider_seconds"]) / result.plain_seconds for result in results]
    if ratios:
        print(f"plain runs, {title} ({len(ratios)}): median {statistics.median(ratios):.1f}, worst {max(ratios):.1f}")
