import os
import textwrap
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from cc.agent.runtime import Runtime
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.knowledge.index.location import has_index, index_path
from cc.knowledge.index.retrieval import IndexSearch
from cc.workspace.project import Project

app = new_app()
_LINES_SHOWN = 6


@app.command()
@takes("json", "quiet")
def index(
    runtime: Runtime,
    console: Console,
    paths: Annotated[list[str] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
    query: Annotated[str | None, Option("--search", metavar="QUERY", help="Search the index.")] = None,
    limit: Annotated[int, Option("-n", "--limit", metavar="N", min=1, max=1000, help="Show N results.")] = 5,
    clear: Annotated[bool, Option("--clear", help="Delete this project's index.")] = False,
) -> None:
    """Build or search an index of the project's docs, conventions and code.

    \b
    Examples:
      cc index
      cc index docs CONTRIBUTING.md
      cc index --search "how do we name migrations"
    """
    if bool(paths) + (query is not None) + clear > 1:
        raise Error("give paths, --search or --clear, one at a time. A query of several words needs quotes.")
    if query is not None:
        _search(runtime, console, query, limit)
    elif clear:
        _clear(runtime.project, console)
    else:
        _update(runtime, console, paths or ())


def _update(runtime: Runtime, console: Console, paths: Sequence[str]) -> None:
    from cc.knowledge.index.update import update_index

    project = runtime.project
    resolved = [_resolve(project, path) for path in paths] or ["."]
    if project.is_broad and "." in resolved:
        raise Error(f"{project.root} is not a project. Change to one, or name the folders to index.")
    report = update_index(project, runtime.settings, console, resolved)
    if console.as_json:
        console.print_json({"version": 1, "index": str(index_path(project)), **report._asdict()})
    else:
        vectors = "keywords only" if report.embedded is None else f"{report.embedded:,} newly embedded"
        console.note(
            f"indexed files: {report.files:,} ({report.updated:,} read, {report.removed:,} removed); "
            f"passages: {report.passages:,} ({vectors})"
        )


def _resolve(project: Project, path: str) -> str:
    if not os.path.exists(path):
        raise Error(f"{path} does not exist. To search the index, use --search.")
    return project.resolve(os.path.abspath(path))


def _search(runtime: Runtime, console: Console, query: str, limit: int) -> None:
    if not query.strip():
        raise Error("--search needs some words to look for.")
    if not has_index(runtime.project):
        raise Error("this project has no index yet. Build one with: cc index")
    hits = IndexSearch(runtime.project, runtime.settings, console).search(query, limit)
    if console.as_json:
        console.print_json({"version": 1, "hits": [hit._asdict() for hit in hits]})
        return
    for hit in hits:
        lines = [line for line in hit.text.split("\n") if line.strip()]
        shown = "\n".join(lines[:_LINES_SHOWN] + ["..."] * (len(lines) > _LINES_SHOWN))
        console.print(f"{hit.title}\n{textwrap.indent(shown, '    ')}")
    if not hits:
        console.note("no hits")


def _clear(project: Project, console: Console) -> None:
    path, existed = index_path(project), has_index(project)
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)
    if console.as_json:
        console.print_json({"version": 1, "deleted": existed})
    else:
        console.note("deleted the index" if existed else "this project has no index")
