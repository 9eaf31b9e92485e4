"""Prints the short form of a log."""

from cc.cli.output import escape
from cc.cli.output.console import Console
from cc.core.excerpt import Excerpt


def print_brief(console: Console, shown: Excerpt) -> None:
    """At a terminal, the causes stand out and the gap markers recede."""
    if not shown.text:
        return
    if not (console.stdout_is_terminal and console.colour) or shown.records:
        console.print(shown.text)
        return
    styles = {None: "2"} | dict.fromkeys(shown.causes, "1;31")
    lines = ((styles.get(number), escape.defused(escape.plain(line))) for number, line in shown.numbered_lines())
    console.write("".join(f"\x1b[{style}m{line}\x1b[0m\n" if style else f"{line}\n" for style, line in lines))
