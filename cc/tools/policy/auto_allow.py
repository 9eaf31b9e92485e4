"""Whether one simple command may run unasked: it only reads what a model may see, or a rule allows it."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from cc.base.secret_files import is_secret_file
from cc.base.text_files import decode_text
from cc.core.tool import Ruling, Verdict
from cc.text.secrets.redactor import Redactor
from cc.tools.policy.options import NotReadOnly
from cc.tools.policy.read_scope import OffLimits, ReadScope
from cc.tools.policy.readers import check_read_only
from cc.tools.policy.rules import is_allowed
from cc.tools.policy.words import Word
from cc.workspace.project import MAY_HOLD_SECRETS, Project

MAX_SCANNED_BYTES = 5_000_000


def rule_on_running(words: Sequence[Word], assigned: Sequence[str], scope: ReadScope, allow: Sequence[str]) -> Ruling:
    arguments = scope.expand(words[1:])
    try:
        _check_reading(system_program(words[0]), arguments, scope)
        if assigned:
            raise NotReadOnly(f"it sets {assigned[0].partition('=')[0]}")
    except (OffLimits, OSError) as objection:
        return Ruling(Verdict.ASK, str(objection))
    except NotReadOnly as objection:
        if not is_allowed([*assigned, *(word.text for word in words)], allow):
            return Ruling(Verdict.ASK, str(objection))
        for name in (re.split("[=@:]", word.text)[-1] for word in arguments):
            if is_secret_file(name) and os.path.exists(scope.cwd / name):
                return Ruling(Verdict.ASK, f"{name} {MAY_HOLD_SECRETS}")
    return Ruling(Verdict.ALLOW)


def rule_on_secrets(paths: Iterable[str], project: Project, redactor: Redactor) -> Ruling:
    """For the files that a command line reads, if it may also cut their text up."""
    room = MAX_SCANNED_BYTES
    for path in sorted(paths):
        location = project.location(path)
        if os.path.isfile(location) and os.access(location, os.R_OK):
            room -= location.stat().st_size
            if room < 0:
                return Ruling(Verdict.ASK, "it could cut a secret up, and reads too much to search for one")
            if redactor.find(decode_text(location.read_bytes())):
                return Ruling(
                    Verdict.ASK, f"{path} contains a secret, which this could print in a form that redaction misses"
                )
    return Ruling(Verdict.ALLOW)


def system_program(word: Word) -> str:
    """`/bin/cat` is cat, but `./cat` is not."""
    folder, name = os.path.split(word.text)
    return name if folder in ("/bin", "/usr/bin") else word.text


def _check_reading(program: str, arguments: Sequence[Word], scope: ReadScope) -> None:
    if program == "echo":  # Models end a command with `echo "exit: $?"`, which must not undo the rule that allows it.
        arguments = [word for word in arguments if not re.fullmatch(r"[\w :=-]*\$\?", word.text)]
    if unknown := next((word for word in arguments if not word.known), None):
        raise OffLimits(f"{unknown.text[:40]} is not known until it runs")
    check_read_only(program, [word.text for word in arguments], scope)
    # The shell may sort matches otherwise, and so make a file of the one that we took for a pattern.
    scope.look_at(islice((word.text for word in arguments if word.pattern), 1))
    if scope.cwd != scope.project.root:
        scope.look_at(["."])
