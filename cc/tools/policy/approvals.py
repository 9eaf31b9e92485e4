"""Which commands need a question in this run: the policy, eased by the sandbox and by what the user has allowed."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from cc.base.settings.schema import Settings
from cc.core.sandbox import Sandbox
from cc.core.tool import Grantable, Ruling, Verdict
from cc.core.user import User
from cc.text.secrets.redactor import Redactor
from cc.tools.policy.judge import judge_command
from cc.tools.policy.kinds import check_rules, kinds_of
from cc.workspace.project import Project


class Approvals:
    def __init__(self, project: Project, settings: Settings, user: User, redactor: Redactor) -> None:
        self._project = project
        self._settings = settings
        self._user = user
        self._redactor = redactor
        self._warn_once = cache(user.warn)
        self._rules: list[str] = []
        self._lines: set[str] = set()  # those that no rule can cover, as with a redirection

    def rule_on(self, line: str, sandbox: Callable[[], Sandbox], check: str, network: bool) -> Ruling | Grantable:
        ruling = self._judge(line)
        if ruling.verdict == Verdict.DENY:
            return ruling
        if not sandbox().isolated:
            ruling = ruling._replace(
                reason=f"{ruling.reason}; there is no sandbox, so it runs with your full permissions"
            )
        elif network and not self._settings.sandbox_network:
            risk = f"; {ruling.reason}" if ruling.verdict == Verdict.ASK_IN_PERSON else ""
            return Ruling(Verdict.ASK_IN_PERSON, f"it would have the network{risk}")
        elif line.strip() == check.strip() or (ruling.verdict == Verdict.ASK and self._is_confined(line, check)):
            return Ruling(Verdict.ALLOW)
        elif ruling.verdict == Verdict.ASK and self._settings.auto and self._settings.sandbox_network:
            self._warn_once("--auto approves nothing while sandbox_network is on. It does with sandbox_ports")
        if ruling.verdict != Verdict.ASK or self._user.assume_yes or not self._user.reachable:
            return ruling
        return Ruling(Verdict.ALLOW) if line in self._lines else self._grantable(line, ruling)

    def _is_confined(self, line: str, check: str) -> bool:
        auto = self._settings.auto and not self._settings.sandbox_network
        return self._judge(line, check_rules(check), confined=auto).verdict == Verdict.ALLOW

    def _grantable(self, line: str, ruling: Ruling) -> Grantable:
        rules = kinds_of(line)
        if self._judge(line, rules).verdict != Verdict.ALLOW:
            return Grantable(ruling, "exactly this command", lambda: self._lines.add(line))
        for rule in tuple(rules):  # Only those that are needed.
            if self._judge(line, fewer := [other for other in rules if other != rule]).verdict == Verdict.ALLOW:
                rules = fewer

        def grant() -> None:
            self._rules += rules
            self._user.note(f"to allow it in every run, add this to your settings: allow: {json.dumps(rules)}")

        return Grantable(ruling, " and ".join(f"'{rule}'" for rule in rules), grant)

    def _judge(self, line: str, rules: Sequence[str] = (), *, confined: bool = False) -> Ruling:
        settings = replace(self._settings, allow=(*self._settings.allow, *self._rules, *rules))
        return judge_command(line, self._project, settings, self._redactor, confined=confined)
