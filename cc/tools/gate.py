"""The one gate that every call passes: validate, rule, confirm, run, condense, redact."""

import json
import time
from collections.abc import Callable, Mapping, Sequence, Set
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from cc.base.background import background_all
from cc.base.settings.schema import Settings
from cc.core.errors import Error, Stopped, ToolError
from cc.core.messages import Message, ToolCall
from cc.core.tool import Grantable, Ruling, Tool, Verdict
from cc.core.user import User
from cc.core.wording import clip, counted
from cc.text.secrets.redactor import Redactor, placeholders_in
from cc.text.shorten import Limit, shorten_text
from cc.tools.builtin.find_tools import FIND_TOOLS, USE_TOOL, search_tools

Veto = Callable[[Tool, Mapping[str, Any]], str]
_TRACE_CHARS = 160
_UNSHOWN = ("old", "new", "content", "timeout", "network", "replace_all", "context", "explanation")
_THREADS = 4
_NEVER_CUT = ("use_skill", FIND_TOOLS)  # Instructions and schemas are of no use with gaps in them.


def result_tokens(budget: int) -> int:
    """The most tokens that one result may take."""
    return max(400, budget // 3)


class Gate:
    def __init__(
        self,
        tools: Sequence[Tool],
        settings: Settings,
        user: User,
        redactor: Redactor,
        budget: int,
        veto: Veto = lambda tool, arguments: "",
        on_demand: Set[str] = frozenset(),
    ) -> None:
        """`veto` gives a reason to refuse a call that the rules would let through."""
        self._veto = veto
        self._tools = {tool.name: tool for tool in tools if not _matches(tool.name, settings.deny)}
        self._on_demand = on_demand
        if hidden := [tool for name, tool in self._tools.items() if name in on_demand]:
            self._tools |= {tool.name: tool for tool in search_tools(hidden, 3 * result_tokens(budget))}
        self._allow = settings.allow
        self._user = user
        self._redactor = redactor
        self._result_tokens = result_tokens(budget)
        self._interrupted = False
        self.seconds_waited = 0.0  # for the user's answers
        self.declined = 0  # calls that the user did not approve

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(tool for name, tool in self._tools.items() if name not in self._on_demand)

    def execute(self, call: ToolCall) -> Message:
        return self._result(call, lambda: self._admit(call)())

    def only_reads(self, call: ToolCall) -> bool:
        """Using a skill changes the rules for the calls after it."""
        return call.name in self._tools and self._tools[call.name].access == "read" and call.name != "use_skill"

    def execute_together(self, calls: Sequence[ToolCall]) -> list[Message]:
        """For calls that only read. Questions and notes still come in order."""
        works: list[Callable[[], str]] = []
        for call in calls:
            try:
                works.append(self._admit(call))
            except Exception as refusal:
                works.append(partial(_raise, refusal))
        runs = background_all(works, threads=_THREADS)
        return [self._result(call, run.result) for call, run in zip(calls, runs, strict=True)]

    def _result(self, call: ToolCall, run: Callable[[], str]) -> Message:
        """A call that fails, for whatever reason, is a result for the model."""
        failed = True
        try:
            text = run()
            failed = False
        except Stopped:
            raise
        except Error as error:
            text = f"Error: {error}"
        except Exception as error:  # A plugin's bug, or a file that vanished, must not end the run.
            text = f"Error: {type(error).__name__}: {error}"
        tokens = None if call.name in _NEVER_CUT else self._result_tokens
        result = shorten_text(text, self._redactor, Limit(tokens=tokens)).rstrip("\n") or "(no output)"
        if failed:
            cause = result.removeprefix("Error: ").partition(". ")[0]  # What follows is advice for the model.
            self._user.note(_one_line(f"  {call.name}: {cause}"))
        if count := len(placeholders_in(result)):
            self._user.note(f"  redacted {counted(count, 'secret')}")
        return Message("tool", result, answers=call, failed=failed)

    def _admit(self, call: ToolCall) -> Callable[[], str]:
        """What runs the call. Raises `ToolError` if it may not run."""
        if call.name not in self._tools:
            names = ", ".join(tool.name for tool in self.tools) or "none"
            raise ToolError(f"there is no tool named {call.name!r}. The tools are: {names}.")
        tool = self._tools[call.name]
        arguments = _validated(call.arguments, tool.parameters)
        if tool.name == USE_TOOL and self._on_demand:
            if arguments["name"] not in self._on_demand:
                raise ToolError(f"there is no such tool as {arguments['name']!r}. Search with {FIND_TOOLS}.")
            return self._admit(call._replace(name=arguments["name"], arguments=json.dumps(arguments.get("arguments"))))
        self._user.note(_one_line(self._redactor.redact(f"> {tool.name} {_gist(arguments)}")))
        self._approve(tool, arguments)
        return partial(self._run, tool, arguments)

    def _run(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        try:
            result = tool.function(**arguments)
        except KeyboardInterrupt:
            if self._interrupted or tool.access != "run":
                raise
            self._interrupted = True
            raise ToolError("the user stopped the command with Ctrl+C. A second Ctrl+C ends the run.") from None
        return result if isinstance(result, str) else json.dumps(result, default=str, ensure_ascii=False)

    def _approve(self, tool: Tool, arguments: Mapping[str, Any]) -> None:
        ruling = self._ruling(tool, arguments)
        verdict, reason = ruling.ruling if isinstance(ruling, Grantable) else ruling
        if verdict == Verdict.ALLOW:
            return
        if verdict == Verdict.DENY:
            raise ToolError(f"refused: {reason}")
        shown = arguments.get("command") if tool.name == "bash" else None
        detail = shown or f"{tool.name} {json.dumps(arguments, ensure_ascii=False)}"
        question = f"{'Run this' if shown else 'Allow this'}{f' ({reason})' if reason else ''}?"
        asked = time.monotonic()
        if isinstance(ruling, Grantable):
            choice = f"\n(a allows {ruling.scope} for the rest of this run)"
            answer = self._user.prompt(f"{question} [y/N]", detail=detail + choice).lower()
            approved = answer in ("y", "yes", "a", "always")
            if answer in ("a", "always"):
                ruling.grant()
        else:
            approved = self._user.confirm(question, detail=detail, in_person=verdict == Verdict.ASK_IN_PERSON)
        self.seconds_waited += time.monotonic() - asked
        if not approved:
            self.declined += 1
            raise ToolError("refused: the user did not approve this call. Do not try it again in another form.")

    def _ruling(self, tool: Tool, arguments: Mapping[str, Any]) -> Ruling | Grantable:
        if reason := self._veto(tool, arguments):
            return Ruling(Verdict.DENY, reason)
        if tool.judge:
            ruling = tool.judge(arguments)
            if isinstance(ruling, Ruling | Grantable):
                return ruling
            return Ruling(Verdict.ALLOW) if ruling is True else Ruling(Verdict.DENY, f"{tool.name} does not allow this")
        if tool.access != "read" and not _matches(tool.name, self._allow):
            return Ruling(Verdict.ASK, "it runs outside the sandbox")
        return Ruling(Verdict.ALLOW)


def _raise(error: Exception) -> str:
    raise error


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _validated(text: str, schema: Mapping[str, Any]) -> dict[str, Any]:
    from cc.base.json_schema import first_violation

    try:
        arguments = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise ToolError(f"the arguments are not valid JSON: {error}") from None
    if not isinstance(arguments, dict | None):
        raise ToolError("the arguments must be a JSON object.")
    # Models write null for "not given".
    required = schema.get("required", ())
    given = {name: value for name, value in (arguments or {}).items() if value is not None or name in required}
    given = {name: _unquoted(value, schema.get("properties", {}).get(name)) for name, value in given.items()}
    if violation := first_violation(given, schema):
        raise ToolError(f"bad arguments: {violation}")
    return given


def _unquoted(value: Any, schema: Any) -> Any:
    """Small models put numbers in quotes, and would spend a turn on being told so."""
    wants_number = isinstance(schema, Mapping) and schema.get("type") in ("integer", "number")
    return int(value) if wants_number and isinstance(value, str) and value.isdecimal() else value


def _gist(arguments: Mapping[str, Any]) -> str:
    """The arguments that say what a call is about, without the content of an edit or a command's time limit."""
    values = (value for name, value in arguments.items() if name not in _UNSHOWN)
    return " ".join(" ".join(map(str, value)) if isinstance(value, list) else str(value) for value in values)


def _one_line(text: str) -> str:
    return clip(text.rstrip().replace("\n", "\\n"), _TRACE_CHARS, "...")
