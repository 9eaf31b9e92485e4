"""The generated files that are committed."""

from cc.cli.reference import completions
from cc.cli.reference.layout import as_roff
from cc.cli.reference.manual import manual
from cc.cli.reference.tree import read_tree


def generated_files() -> dict[tuple[str, str], str]:
    """The text of each, by folder and name."""
    commands = read_tree()
    return {
        ("completions", "cc.bash"): completions.for_bash(commands),
        ("completions", "cc.zsh"): completions.for_zsh(commands),
        ("completions", "cc.fish"): completions.for_fish(commands),
        ("man", "cc-ai.1"): as_roff(manual(commands)),
    }
