"""Asks the model about one failure, and checks the lines that it cites."""

from typing import Any, Literal, NamedTuple

from cc.agent.prompt import build_prompt
from cc.agent.runtime import Runtime
from cc.agent.structured import run_structured
from cc.base.prompts import render_prompt
from cc.core.excerpt import Excerpt, Part
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool
from cc.text.tokens import measure

CATEGORIES = ("code", "test", "flaky", "dependency", "infrastructure", "unknown")
MAX_EVIDENCE = 8
SCHEMA = {
    "type": "object",
    "properties": {
        "cause": {"type": "string"},
        "evidence": {"type": "array", "items": {"type": "integer"}},
        "category": {"type": "string", "enum": list(CATEGORIES)},
        "next_step": {"type": "string"},
        "retry": {"type": "boolean"},
    },
    "required": ["cause", "evidence", "category", "next_step", "retry"],
    "additionalProperties": False,
}


class TriageVerdict(NamedTuple):
    category: str
    cause: str
    next_step: str
    retry: bool
    evidence: tuple[int, ...] = ()  # lines that the model was shown
    source: Literal["model", "rule"] = "model"
    link: str | None = None


def judge(runtime: Runtime, log: Spool, subject: str = "") -> TriageVerdict:
    """`subject` names the failure that is meant, in a log that has several."""
    part = Part(log.name, lambda tokens: _numbered(runtime, log, tokens, subject))
    question = render_prompt("triage_one_of_several", failure=subject) if subject else render_prompt("triage_question")
    prompt = build_prompt(runtime, render_prompt("triage"), question, parts=[part], schema=SCHEMA)
    reply: dict[str, Any]
    reply, result = run_structured(runtime, prompt)
    (section,) = result.assembly.sections
    shown = section.excerpt.kept if section.excerpt else ()
    cited = set(map(int, reply["evidence"]))
    real = sorted(number for number in cited if any(first <= number <= last for first, last in shown))
    if len(real) < len(cited):
        runtime.user.warn(f"{log.name}: dropped {len(cited) - len(real)} cited line(s) that the model was not shown")
    cause, next_step = (" ".join(runtime.redactor.redact(reply[key]).split()) for key in ("cause", "next_step"))
    return TriageVerdict(reply["category"], cause, next_step, reply["retry"], tuple(real[:MAX_EVIDENCE]))


def _numbered(runtime: Runtime, log: Spool, tokens: int, subject: str) -> Excerpt:
    """The excerpt with each line's number before it, so that the model can cite lines."""
    room = tokens
    while True:
        room = room * 4 // 5
        excerpt = shorten(log, runtime.redactor, Limit(tokens=room), question=subject, lines_only=True, with_list=False)
        text = "".join(f"{number}| {line}\n" if number else "...\n" for number, line in excerpt.numbered_lines())
        if measure(text, tokens) <= tokens or room < 20:
            return excerpt._replace(text=text)
