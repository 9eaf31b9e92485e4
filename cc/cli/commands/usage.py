from typing import Annotated, Any, Literal

from typer import Option

from cc.agent.runtime import Runtime
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.providers.prices import dollars
from cc.store.usage import usage_file
from cc.tasks.usage import Total, total_usage

app = new_app()

_HEADINGS = ("requests", "tokens in", "cached", "tokens out", "cost")


@app.command()
@takes("json", "quiet")
def usage(
    runtime: Runtime,
    console: Console,
    by: Annotated[Literal["day", "model", "command"] | None, Option("--by", help="Group by this only.")] = None,
    days: Annotated[int, Option("--days", metavar="N", min=1, help="Count the last N days.")] = 30,
) -> None:
    """Show token usage and cost by day, model and command.

    \b
    Examples:
      cc usage
      cc usage --by model --days 7
    """
    totals = total_usage(days, runtime.settings.prices)
    if totals.unreadable:
        console.warn(f"lines of {usage_file()} that cannot be read, and are not counted: {totals.unreadable}")
    groups = {name: sorted(group.items()) for name, group in totals.groups.items() if by in (None, name)}
    if console.as_json:
        lists = {
            f"by_{name}": [{name: key, **_fields(total)} for key, total in group] for name, group in groups.items()
        }
        console.print_json({"version": 1, "days": days, "total": _fields(totals.overall), **lists})
    elif not totals.overall.requests:
        console.note(f"no request is recorded in the last {days} day{'s' * (days > 1)}")
    else:
        rows: list[tuple[str, ...]] = []
        for name, group in groups.items():
            rows += (name, *_HEADINGS), *((key, *_cells(total)) for key, total in group), ("",) * 6
        console.print(_table([*rows, ("total", *_cells(totals.overall))]))


def _fields(total: Total) -> dict[str, Any]:
    cost = total.cost and round(total.cost, 8)
    return {"requests": total.requests, **total.usage._asdict(), "cost": cost, "unpriced_requests": total.unpriced}


def _cells(total: Total) -> tuple[str, ...]:
    usage = total.usage
    about = "~" * usage.estimated
    cost = "unknown" if total.cost is None else about + dollars(total.cost) + " + unknown" * bool(total.unpriced)
    tokens = f"{about}{usage.input_tokens:,}", f"{usage.cached_tokens:,}", f"{about}{usage.output_tokens:,}"
    return f"{total.requests:,}", *tokens, cost


def _table(rows: list[tuple[str, ...]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join((row[0].ljust(first), *map(str.rjust, row[1:], others))).rstrip() for row in rows)
