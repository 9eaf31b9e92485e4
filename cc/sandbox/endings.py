"""How a check has ended, in words."""

import re

from cc.core.sandbox import Finished

_NOT_FOUND = 127


def ending(run: Finished) -> str:
    return (
        f"was stopped ({run.stopped})" if run.stopped else f"fails with status {run.status}" if run.status else "passes"
    )


def why_unrunnable(run: Finished) -> str:
    """What the shell said, if that is all that happened: the command is misspelt or missing."""
    complaint = re.fullmatch(r"bash: (?:-c: )?(?:line \d+: )?(.*)\n(?:bash: -c: .*\n)?", run.output)
    return complaint[1] if complaint and (run.status == _NOT_FOUND or run.output.startswith("bash: -c: ")) else ""
