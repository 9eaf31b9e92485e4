import json
from typing import Annotated

import typer
from typer import Argument, Option

from cc.agent.runtime import Runtime
from cc.base.folders import project_root, working_dir
from cc.base.settings import trust as trust_store
from cc.base.settings.allowances import allow_in
from cc.base.settings.load import PROJECT_FILE, project_content, read_file, user_file
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.tasks.config import masked_settings

app = new_app("""Show and change the settings.

\b
Examples:
  cc config
  cc config set model ollama/qwen3-coder
""")


@app.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    if context.invoked_subcommand is None:
        show(json=as_json)


@app.command()
@takes("json")
def show(runtime: Runtime, console: Console) -> None:
    """Print every setting and where it was set, with keys masked.

    \b
    Example:
      cc config show --json | jq .settings.model
    """
    for mistake in runtime.settings.mistakes:
        console.error(mistake)
    values, origins = masked_settings(runtime.settings, runtime.strict_redactor), runtime.settings.origins
    if console.as_json:
        console.print_json({"version": 1, "settings": values, "origins": origins, "trusted": runtime.settings.trusted})
        return
    for key, value in values.items():
        origin = f"  # {origins[key]}" if key in origins else ""
        console.print(f"{key}: {json.dumps(value, ensure_ascii=False)}{origin}")


@app.command("set")
@takes()
def set_(key: str, value: Annotated[list[str], Argument(show_default=False)]) -> None:
    """Set a key in your own settings file.

    \b
    Examples:
      cc config set budget 8000
      cc config set models.commit ollama/qwen3:4b
      cc config set allow 'pytest*' 'make test'
    """
    from cc.base.settings.edit import change_setting

    change_setting(user_file(), key, value)


@app.command()
@takes()
def unset(key: str) -> None:
    """Remove a key from your own settings file.

    \b
    Example:
      cc config unset model
    """
    from cc.base.settings.edit import change_setting

    change_setting(user_file(), key, ())


@app.command()
@takes()
def path(console: Console) -> None:
    """Print the path of your own settings file.

    \b
    Example:
      $EDITOR "$(cc config path)"
    """
    console.print(str(user_file()))


@app.command()
@takes("quiet")
def trust(
    console: Console,
    revoke: Annotated[
        bool, Option("--revoke", help="Revoke the trust, and what you allowed the sandbox here.")
    ] = False,
) -> None:
    """Let this project's .cc.yaml change any setting. Trust ends when the file changes.

    \b
    Example:
      less .cc.yaml && cc config trust
    """
    root = project_root(working_dir())
    if revoke:
        trust_store.distrust(root)
        allow_in(root, None)
        console.note(f"{root} is not trusted")
        return
    content = project_content(root)
    keys = read_file(root / PROJECT_FILE, content, console.warn)
    trust_store.trust(root, content)
    console.note(f"trusted {root} until its {PROJECT_FILE} changes. It sets: {', '.join(keys) or 'nothing'}")
