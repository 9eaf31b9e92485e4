import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from cc.base.folders import bundled, project_root, working_dir
from cc.base.text_files import read_text
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.text import terminal

app = new_app()
Program = Literal["bash", "zsh", "fish", "tmux", "claude", "codex", "gemini"]


@app.command()
@takes()
def init(
    console: Console,
    program: Annotated[Program | None, Argument(metavar="bash|zsh|fish|tmux|claude|codex|gemini")] = None,
    check: Annotated[list[str] | None, Argument(metavar="[-- CHECK...]", show_default=False)] = None,
    names: Annotated[Literal["models", "skills", "conversations"] | None, Option("--names", hidden=True)] = None,
) -> None:
    """Print the hooks for a shell, for tmux or for a coding agent. No file is edited.

    A shell also gets key bindings and completions. An agent is made to build and test through `cc run`. With
    a CHECK, it also gets a stop hook, which hands it the findings of `cc verify`.

    \b
    Examples, for the end of each start-up file:
      eval "$(cc init bash)"                              ~/.bashrc
      eval "$(cc init zsh)"                               ~/.zshrc
      cc init fish | source                               ~/.config/fish/config.fish
      run-shell 'cc-ai init tmux | tmux source-file -'    ~/.tmux.conf

    \b
    For coding agents:
      cc init claude -- pytest                            merge into .claude/settings.json
      cc init gemini -- pytest                            merge into .gemini/settings.json
      cc init codex -- pytest                             merge into .codex/hooks.json
      cc init codex >> AGENTS.md
    """
    if names:  # for the completions
        from cc.tasks.init import names_of

        console.write("".join(f"{name}\n" for name in names_of(names)))
        return
    if program is None:
        raise Error("name bash, zsh, fish, tmux, claude, codex or gemini, as in: cc init bash")
    if program in ("claude", "codex", "gemini"):
        _print_for_agent(console, program, check or [])
        return
    if check:
        raise Error(f"only a coding agent takes a check, so leave it out: cc init {program}")
    scripts = [Path(terminal.__file__).parent / "scripts" / f"init.{program}"]
    if program != "tmux":
        scripts.append(bundled("completions") / f"cc.{program}")
    console.write("\n".join(map(read_text, scripts)))


def _print_for_agent(console: Console, agent: str, words: list[str]) -> None:
    from cc.tasks.run.agents import STOP_HOOKS, setup_for
    from cc.text.command_line import join_command

    check, here = join_command(words).strip(), working_dir()
    if check and (folder := here.relative_to(project_root(here))).parts:  # The hook starts at the project's root.
        check = f"cd {shlex.quote(f'./{folder}')} && {check}"
    console.print(setup_for(agent, check))
    if check:
        console.note(f"merge this into {STOP_HOOKS[agent].file}")
    else:
        console.note(
            f"for a hook that verifies the agent's work when it stops, give a check: cc init {agent} -- pytest"
        )
