from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from cc.agent.runtime import Runtime
from cc.base.settings.values import suggestion
from cc.base.text_files import read_text
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.knowledge import templates as wording
from cc.knowledge.skills.catalog import load_catalog, load_paths
from cc.knowledge.skills.choice import find_skill
from cc.knowledge.skills.skill import Skill

app = new_app("""List, show and check skills, prompts and templates.

A skill adds instructions for one kind of task, and can turn tools off.

\b
Examples:
  cc skills
  cc skills show python
  cc skills check
""")


@app.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    if context.invoked_subcommand is None:
        list_(json=as_json)


@app.command("list")
@takes("json")
def list_(runtime: Runtime, console: Console) -> None:
    """List the skills available in this project.

    \b
    Example:
      cc skills list --json | jq -r '.skills[].name'
    """
    catalog = load_catalog(runtime.project)
    for problem in catalog.problems.values():
        console.warn(problem)
    skills = [catalog.skills[name] for name in sorted(catalog.skills)]
    if console.as_json:
        console.print_json({"version": 1, "skills": [_summary(skill) for skill in skills]})
    else:
        _print_table(console, [(skill.name, skill.origin, skill.description) for skill in skills])


@app.command()
@takes("json")
def show(runtime: Runtime, console: Console, name: str) -> None:
    """Print the definition of a skill that applies in this project.

    \b
    Example:
      cc skills show docker
    """
    skill = find_skill(load_catalog(runtime.project), name)
    if console.as_json:
        console.print_json({"version": 1, "skill": {**_summary(skill), "prompt": skill.prompt}})
        return
    facts = [
        *(("name", skill.name), ("version", skill.version), ("file", str(skill.path))),
        *(("description", skill.description), ("triggers", ", ".join(skill.triggers))),
        *(("only these tools", ", ".join(names) or "none") for names in skill.allowed),
        *(("denied tools", ", ".join(skill.denied_tools)), ("denied commands", ", ".join(skill.denied_commands))),
    ]
    console.print("\n".join((*(f"{key}: {value}" for key, value in facts if value), "", skill.prompt)))


@app.command()
@takes("json", "quiet")
def check(
    runtime: Runtime,
    console: Console,
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
) -> None:
    """Validate the skills in PATH, or by default all skills, prompts and templates. Exits with 1 if one is invalid.

    \b
    Example:
      cc skills check .agents/skills
    """
    catalog = load_paths(paths) if paths else load_catalog(runtime.project)
    problems = [*catalog.problems.values(), *(() if paths else wording.wording_problems())]
    if console.as_json:
        console.print_json({"version": 1, "sound": sorted(catalog.skills), "problems": problems})
    elif problems:
        console.print("\n".join(problems))
    console.note(f"valid skills: {len(catalog.skills)}; problems: {len(problems)}")
    if problems:
        raise typer.Exit(1)


@app.command()
@takes()
def prompts(
    console: Console, name: Annotated[str | None, Argument(metavar="[NAME]", show_default=False)] = None
) -> None:
    """List the prompts that you can override, or print the built-in text of one.

    \b
    Example:
      cc skills prompts ask > ~/.config/cc-ai/prompts/ask.md
    """
    shipped, own = wording.shipped_prompts(), wording.overrides()
    if name is None:
        _print_table(console, [(key, _variables(path), str(own.get(key, ""))) for key, path in shipped.items()])
    elif name in shipped:
        console.print(read_text(shipped[name]))
    else:
        raise Error(f"there is no prompt named '{name}'. {suggestion(name, shipped)}")


@app.command()
@takes()
def templates(console: Console) -> None:
    """List your templates, with their variables.

    \b
    Example:
      cc skills templates
    """
    if own := wording.templates():
        _print_table(console, [(name, _variables(path), str(path)) for name, path in own.items()])
    else:
        console.note(f"there are no templates. Write one as {wording.templates_folder() / 'NAME.md'}")


def _variables(path: Path) -> str:
    return " ".join(f"${name}" for name in wording.variables_of(path))


def _summary(skill: Skill) -> dict[str, Any]:
    shown = ("name", "version", "description", "origin", "triggers", "allowed", "denied_tools", "denied_commands")
    return {**{key: getattr(skill, key) for key in shown}, "path": str(skill.path)}


def _print_table(console: Console, rows: list[tuple[str, str, str]]) -> None:
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    console.print("\n".join(f"{name:{first}}  {middle:{second}}  {last}".rstrip() for name, middle, last in rows))
