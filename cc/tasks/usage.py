"""`cc usage`: totals of the recorded tokens, priced when they are asked for."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from cc.base.settings.schema import Price
from cc.core.messages import Usage
from cc.providers.prices import cost_of
from cc.store.usage import read_usage


@dataclass
class Total:
    requests: int = 0
    usage: Usage = field(default_factory=Usage)
    cost: float | None = None  # of the requests that have a price
    unpriced: int = 0

    def add(self, usage: Usage, cost: float | None) -> None:
        self.requests += 1
        self.usage = self.usage.plus(usage)
        if cost is None:
            self.unpriced += 1
        else:
            self.cost = (self.cost or 0) + cost


class Totals(NamedTuple):
    groups: Mapping[str, Mapping[str, Total]]  # by day, model and command, then by which
    overall: Total
    unreadable: int  # lines


def total_usage(days: int, prices: Mapping[str, Price]) -> Totals:
    """Days are those of the local calendar, and today is the first."""
    groups: dict[str, dict[str, Total]] = {name: defaultdict(Total) for name in ("day", "model", "command")}
    overall, unreadable, today = Total(), 0, date.today()
    for spent in read_usage():
        if spent is None:
            unreadable += 1
        elif (today - (day := spent.time.astimezone().date())).days < days:
            cost = cost_of(spent.model, spent.usage, prices, spent.time)
            for total in (
                overall,
                groups["day"][str(day)],
                groups["model"][spent.model],
                groups["command"][spent.command],
            ):
                total.add(spent.usage, cost)
    return Totals(groups, overall, unreadable)
