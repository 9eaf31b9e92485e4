"""Tool calls that a model wrote as text, because its server did not recognise them. They are never an answer."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from cc.core.messages import ToolCall
from cc.providers.provider_errors import BotchedCall
from cc.providers.reply.thinking import MAX_CANDIDATES, is_quoted

# How each family of models begins a call.
MARKERS = (
    "<tool_call>",
    "<tool_calls>",
    "<tool_use>",
    "<TOOLCALL>",
    "<function=",
    "<function_call>",
    "<function_calls>",
    "<invoke name=",
    "<minimax:tool_call>",
    "<seed:tool_call>",
    "<start_function_call>",
    "<|tool_call",
    "<|python_tag|>",
    "<|channel|>commentary",
    "<｜tool▁call",
    "<｜DSML｜",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
)
_LONGEST = max(map(len, MARKERS))
_MARKER = "|".join(map(re.escape, MARKERS))
_FENCE = r"```(?:json|xml|tool\w*)?"
_UNMARKED = rf"\s*(?:[{{\[]|{_FENCE}\s*[{{\[<]|```tool)"
# What may stand before, between and after calls that are written in JSON.
_WRAPPING = rf"(?:[\s,;]|{_FENCE}|</?\|?\w+\|?>|\[[A-Z_]+\])*+"
_ENVELOPE = r'(?:[\s\[{,]|"(?:id|type)": *"[\w-]*"|"(?:function|tool_calls)":){0,80}+'
_NAME_FIRST = r"<function=([\w.-]+)>\s*|([\w.-]+)\[ARGS\]\s*"
_ARGUMENT_FIELDS = ("arguments", "parameters", "args", "input")


class CallFilter:
    """Holds back a reply from where a call may begin."""

    def __init__(self, *, tools_offered: bool) -> None:
        self._at_start = tools_offered
        self._undecided = ""
        self._held: list[str] = []

    def feed(self, piece: str) -> str:
        if self._held:
            self._held.append(piece)
            return ""
        text, self._undecided = self._undecided + piece, ""
        if self._at_start:
            if re.match(_UNMARKED, text):
                self._held.append(text)
                return ""
            if text.lstrip()[:1] in ("", "`") and len(text) < _LONGEST:
                self._undecided = text
                return ""
            self._at_start = False
        if "<" not in text and "[" not in text:
            return text
        if found := re.search(_MARKER, text):
            self._held.append(text[found.start() :])
            return text[: found.start()]
        start = max(text.rfind("<"), text.rfind("["))
        if any(marker.startswith(text[start:]) for marker in MARKERS):
            text, self._undecided = text[:start], text[start:]
        return text

    def finish(self) -> str:
        return "".join(self._held) + self._undecided


def read_text_calls(text: str, tools: Collection[str]) -> tuple[str, tuple[ToolCall, ...]]:
    """What the model said before its calls, and the calls. Raises `BotchedCall` for one that cannot be run."""
    start = _marked_start(text)
    if start is None and not _has_unmarked_call(text, tools):
        return text, ()
    try:
        calls = tuple(_json_calls(text[start:]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        calls = ()
    if not calls or not tools:
        raise BotchedCall("the model wrote a tool call as text, in place of an answer")
    return text[: start or 0].rstrip(), calls


def _marked_start(text: str) -> int | None:
    if "<" not in text and "[" not in text:
        return None
    for found in islice(re.finditer(_MARKER, text), MAX_CANDIDATES):
        before, after = text[: found.start()], text[found.end() :]
        if re.fullmatch(rf"\s*(?:{_FENCE}\s*)?", before):
            return 0
        # In a sentence about a marker, a blank and a word follow it.
        if not is_quoted(before) and not re.match(r" +\w|[.,:;)]|\s*\Z", after):
            return found.start()
    return None


def _has_unmarked_call(text: str, tools: Collection[str]) -> bool:
    """Without a marker, only the name of one of our tools tells a call from an answer."""
    if not (names := "|".join(re.escape(name) for name in tools if name in text)):
        return False
    last = text.rstrip().removesuffix("```").rstrip()
    start = rf"^[ \t]*+(?:{_FENCE} *)?"
    as_json = rf'{start}[\[{{]{_ENVELOPE}"(?:name|tool)": *"(?:{names})"'
    as_python = rf"{start}(?:\[|print\()?(?:default_api\.)?(?:{names})\((?:\w+=|\))"
    if re.search(as_json, last, re.MULTILINE) and any(f'"{field}"' in last for field in _ARGUMENT_FIELDS):
        return last.endswith(("}", "]")) or bool(re.match(_UNMARKED, text))
    return bool(re.match(as_python, re.sub(rf"\A\s*(?:{_FENCE}\s*)?", "", last))) and last.endswith((")", "]"))


def _json_calls(text: str) -> Iterator[ToolCall]:
    """Raises unless the text is calls and nothing else. What follows a call may be a result that the model made up."""
    wrapping, name_first, decoder = re.compile(_WRAPPING), re.compile(_NAME_FIRST), json.JSONDecoder()
    position = 0
    while (gap := wrapping.match(text, position)) and gap.end() < len(text):
        if named := name_first.match(text, gap.end()):
            arguments, position = decoder.raw_decode(text, named.end())
            yield _call({"name": named[1] or named[2], "arguments": arguments})
        else:
            value, position = decoder.raw_decode(text, gap.end())
            yield from map(_call, value if isinstance(value, list) else value.get("tool_calls", [value]))


def _call(value: Any) -> ToolCall:
    fields = value.get("function", value)
    arguments: object = next((fields[field] for field in _ARGUMENT_FIELDS if field in fields), {})
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall("", str(fields.get("name") or fields["tool"]), text)
