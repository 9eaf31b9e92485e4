"""Prints the short form of a log."""

from cc.cli.output import escape
from cc.cli.output.console import Console
from cc.text.failures.brief import Brief


def print_brief(console: Console, shown: Brief) -> None:
    """At a terminal, the causes stand out and the gap markers recede."""
    if not shown.excerpt.text:
        return
    if not (console.stdout_is_terminal and console.colour) or shown.excerpt.records:
        console.print(shown.excerpt.text)
        return
    styles = {None: "2"} | dict.fromkeys(shown.causes, "1;31")
    lines = (
        (styles.get(number), escape.defused(escape.plain(line))) for number, line in shown.excerpt.numbered_lines()
    )
    console.write("".join(f"\x1b[{style}m{line}\x1b[0m\n" if style else f"{line}\n" for style, line in lines))
