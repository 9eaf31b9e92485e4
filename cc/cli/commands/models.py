from typing import Annotated, NamedTuple

from typer import Argument

from cc.agent.runtime import Runtime
from cc.base.settings.schema import Settings
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import NoModel
from cc.core.provider import ModelInfo
from cc.providers.catalog import list_offers
from cc.providers.discovery import NO_MODEL

app = new_app()


class _Row(NamedTuple):
    name: str
    window: int | None
    aliases: list[str]
    default: bool


@app.command()
@takes("json", "quiet")
def models(
    runtime: Runtime,
    console: Console,
    provider: Annotated[str | None, Argument(metavar="[PROVIDER]", show_default=False)] = None,
) -> None:
    """List the available models, with their context windows and aliases.

    \b
    Examples:
      cc models
      cc models lmstudio
    """
    offers = list_offers(runtime.settings, console, provider)
    rows = [_row(model, runtime.settings) for offer in offers for model in offer.models]
    problems = {offer.provider: offer.problem for offer in offers if offer.problem}
    redact = runtime.strict_redactor.redact
    if console.as_json:
        unreachable = {name: redact(str(problem)) for name, problem in problems.items()}
        console.print_json({"version": 1, "models": [row._asdict() for row in rows], "unreachable": unreachable})
    elif rows:
        width = max(len(row.name) for row in rows)
        console.print("\n".join(f"{row.name:{width}}  {_remarks(row)}".rstrip() for row in rows))
    errors = list(problems.values())
    failure = None if rows else errors.pop() if errors else NoModel(NO_MODEL)
    for error in errors:
        console.warn(redact(str(error)))
    if failure:
        raise failure


def _row(model: ModelInfo, settings: Settings) -> _Row:
    aliases = [alias for alias, name in settings.aliases.items() if name == model.name]
    return _Row(model.name, model.window, aliases, model.name == settings.model_for(""))


def _remarks(row: _Row) -> str:
    window = [f"{row.window:,} tokens"] if row.window else []
    return ", ".join((*window, *(f"alias {alias}" for alias in row.aliases), *["default"] * row.default))
