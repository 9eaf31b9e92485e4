"""Judges every part of a command line. The strictest ruling wins, and among equals the first."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.core.errors import ToolError
from cc.core.tool import Ruling, Verdict
from cc.text.secrets.redactor import Redactor
from cc.tools.access import rule_on_reading
from cc.tools.policy.auto_allow import rule_on_running, rule_on_secrets, system_program
from cc.tools.policy.forbidden import git_shell_lines, rule_on_danger
from cc.tools.policy.read_scope import OffLimits, ReadScope
from cc.tools.policy.readers import may_split_secrets
from cc.tools.policy.rules import rule_on_denial
from cc.tools.policy.syntax import Redirection, SimpleCommand, parse
from cc.tools.policy.words import Word
from cc.tools.policy.wrappers import MAX_PARTS, unwrap
from cc.workspace.hidden import hidden_files
from cc.workspace.project import IGNORED_BY_USER, MAY_HOLD_SECRETS, Project

MAX_CHARS = 100_000
_MAX_PLACES = 16
_HARMLESS_ASSIGNMENT = r"(LANG|LC_[A-Z]+)=(C|POSIX|[\w-]+\.(UTF-8|utf8))|(NO_COLOR|COLUMNS|PYTHONUNBUFFERED)=[0-9]+"
_FROM_VARIABLE = r"\$\{?([A-Z][A-Z0-9_]*)\}?(/[\w.+-]+)*"
# The shell sets these as the line runs, or they name a program that runs another.
_UNSURE_VARIABLES = ("BASH", "REPLY", "OPT", "MAPFILE", "FUNCNAME", "OLDPWD", "SHELL", "SUDO")
_SETTERS = "cd|pushd|eval|declare|typeset|local|readonly|export|read|printf|mapfile|readarray|getopts|env|IFS"


class _TooInvolved(Exception):
    """Wrappers and aliases can expand without end."""


def judge_command(
    line: str, project: Project, settings: Settings, redactor: Redactor, *, confined: bool = False
) -> Ruling:
    """For a line that starts in the project's root. If `confined`, it does not ask about what a sandbox prevents."""
    if len(line) > MAX_CHARS or "\0" in line:
        return Ruling(Verdict.DENY, f"a command may contain at most {MAX_CHARS:,} characters, and no NUL")
    judge = _Judge(line, project, replace(settings, allow=("*",)) if confined else settings, confined)
    try:
        judge.line(Word(line))
    except (_TooInvolved, RecursionError):
        judge.rule(Verdict.ASK_IN_PERSON, "it is too complex to check")
    judge.ruling = max(judge.ruling, rule_on_reading(project), key=lambda ruling: ruling.verdict)
    if judge.ruling.verdict == Verdict.ALLOW and judge.splits_text and redactor.enabled:
        return rule_on_secrets({path for scope in judge.places for path in scope.files_read}, project, redactor)
    return judge.ruling


def _hidden(project: Project, line: str) -> set[str]:
    try:
        return set(hidden_files(project, line))
    except ToolError:
        return set()


class _Judge:
    def __init__(self, whole_line: str, project: Project, settings: Settings, confined: bool) -> None:
        self._confined = confined
        self._masked = cache(lambda: _hidden(project, whole_line) if confined else set())
        self._withheld = cache(self._why_withheld)  # Each wrapper passes the same words on.
        self.ruling = Ruling(Verdict.ALLOW)
        # Any `cd` may fail or be passed over, so a command may run in each of these. The likeliest comes last.
        self.places = [ReadScope(project, project.root, self._masked)]
        self.splits_text = False
        self._previous = ""  # program
        self._lost = False  # after a `cd` to somewhere unknown
        self._whole_line = whole_line
        self._project = project
        self._settings = settings
        self._parts = 0

    def rule(self, verdict: Verdict, reason: str) -> None:
        # No sandbox keeps a file's content from the model, and only secret files are hidden in it.
        if verdict == Verdict.ASK and reason.endswith(IGNORED_BY_USER):
            verdict = Verdict.ASK_IN_PERSON
        if self._confined and verdict == Verdict.ASK and not reason.endswith(MAY_HOLD_SECRETS):
            return
        if verdict > self.ruling.verdict:
            self.ruling = Ruling(verdict, reason)

    def line(self, line: Word) -> None:
        if not line.known:
            self.rule(Verdict.ASK_IN_PERSON, "what it would run is not known until it runs")
        script = parse(line.text)
        if not script.understood:
            self.rule(Verdict.ASK_IN_PERSON, "it could not be parsed with certainty")
        for command in script.commands:
            self._command(command)
        if script.constructs:
            self.rule(Verdict.ASK, f"its {script.constructs[0]} is not known to be read-only")
        for inner in script.inner:
            self.line(Word(inner))
        for redirection in script.redirections:
            self._redirection(redirection)

    def _command(self, command: SimpleCommand, assigned: tuple[str, ...] = ()) -> None:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise _TooInvolved
        assigned += tuple(text for text in command.assignments if not re.fullmatch(_HARMLESS_ASSIGNMENT, text))
        if not command.words:
            self.rule(Verdict.ASK, "it has a command with no name")
            return
        first, program = command.words[0], command.program
        if not first.is_literal:
            verdict = Verdict.ASK if self._is_users_program(first) else Verdict.ASK_IN_PERSON
            self.rule(verdict, "which program it runs is not known until it runs")
            if verdict == Verdict.ASK and command.words[1:] and "/" not in first.text:  # It may be empty.
                self._command(command._replace(words=command.words[1:]), assigned)
        self._check_bans(program, command.words)
        wrapped = unwrap(command)
        transparent = wrapped.harmless and system_program(first) == program
        if not transparent and self.ruling.verdict < Verdict.ASK_IN_PERSON:
            rulings = [rule_on_running(command.words, assigned, scope, self._settings.allow) for scope in self.places]
            for ruling in rulings:
                self.rule(*ruling)
            if self._confined or any(ruling.verdict > Verdict.ALLOW for ruling in rulings):
                self._name_withheld(command.words[1:])
            self.splits_text |= may_split_secrets(program, [word.text for word in command.words[1:]], self._previous)
            self._previous = program
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, command.words[1:])
        outer = self.ruling
        for inner in wrapped.commands:
            self._command(inner, assigned)
        # A rule that allows `uv run *` speaks for what is run, but lifts no ban.
        if self.ruling.verdict == Verdict.ASK and not transparent and program not in ("find", "xargs"):
            self.ruling = outer
        for line in git_shell_lines(command.words[1:], self._project) if program == "git" else wrapped.lines:
            self.line(line)

    def _name_withheld(self, words: Sequence[Word]) -> None:
        for scope in self.places:
            # git names a version of a file as COMMIT:PATH.
            for name in (name for word in scope.expand(words) for name in (word.text, word.text.rpartition(":")[2])):
                if reason := self._withheld(scope, name):
                    self.rule(Verdict.ASK, f"{name} is off limits: {reason}")

    def _why_withheld(self, scope: ReadScope, name: str) -> str | None:
        path = os.path.realpath(scope.cwd / name)
        if scope.is_inside(path) and os.path.isfile(path):
            return self._project.withholds(self._project.confine(path))
        return None

    def _is_users_program(self, word: Word) -> bool:
        """`$PYTHON` or `$VIRTUAL_ENV/bin/pip`, where the line leaves the variable as the user's environment has it."""
        match = re.fullmatch(_FROM_VARIABLE, word.text)
        if not match or match[1].startswith(_UNSURE_VARIABLES):
            return False
        uses = rf"""\${match[1]}\b|\$\{{{match[1]}\}}|['"\\]"""
        return not re.search(rf"\b({match[1]}|{_SETTERS})\b", re.sub(uses, "", self._whole_line))

    def _check_bans(self, program: str, words: Sequence[Word]) -> None:
        self.rule(*rule_on_denial(words, self._settings.deny))
        for scope in self.places:
            verdict, reason = rule_on_danger(program, scope.expand(words[1:]), scope)
            self.rule(verdict if scope is self.places[-1] else min(verdict, Verdict.ASK_IN_PERSON), reason)
        if self._lost and program == "rm":
            verdict, _ = rule_on_danger(program, words[1:], ReadScope(self._project, Path("/")))
            self.rule(min(verdict, Verdict.ASK_IN_PERSON), "where it would remove files is not known until it runs")

    def _change_folder(self, program: str, arguments: Sequence[Word]) -> None:
        targets = [word for word in arguments if not re.fullmatch("-[LPe-]", word.text)]
        target = targets[0] if targets else Word(os.path.expanduser("~"), known=program == "cd")
        if not target.is_literal or target.text == "-" or len(self.places) >= _MAX_PLACES:
            self._lost = True
            self.rule(Verdict.ASK, "where it would run is not known until it runs")
            return
        places = {scope.cwd: scope for scope in self.places}
        for cwd in list(places):
            folder = Path(os.path.realpath(cwd / target.text))
            places[folder] = places.pop(folder, ReadScope(self._project, folder, self._masked))
        self.places = list(places.values())

    def _redirection(self, redirection: Redirection) -> None:
        operator, target = redirection
        if target == Word(os.devnull) or (operator in (">&", "<&") and target.text in ("0", "1", "2", "-")):
            return
        if operator != "<" or not target.is_literal:
            self.rule(Verdict.ASK, f"it {'reads' if operator == '<' else 'writes to'} {target.text}")
            return
        try:
            for scope in self.places:
                scope.read([target.text])
        except OffLimits as objection:
            self.rule(Verdict.ASK, str(objection))
