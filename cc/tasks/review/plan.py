"""Turns a scope into requests, one for each page."""

import json
from typing import NamedTuple

from cc.base.prompts import render_prompt
from cc.context.diffs.listing import list_files
from cc.context.diffs.model import one_line
from cc.context.tokens import estimate_tokens
from cc.core.errors import Error
from cc.core.excerpt import Excerpt, Part, Priority
from cc.tasks.briefing import Briefing, brief
from cc.tasks.changes import background_part
from cc.tasks.equipment import open_gate
from cc.tasks.prompt import Prompt, describe_tools
from cc.tasks.review import evidence
from cc.tasks.review.pages import Page, paginate
from cc.tasks.review.replies import reply_schema
from cc.tasks.review.scope import Scope
from cc.tasks.session import Session
from cc.tools.gate import Gate

_PAGE_SHARE = 0.7  # The rest is for conventions, diagnostics and the project's rules.
_TOOLS_SHARE = 0.3
_LEAST_PAGE_TOKENS = 250
_WORDING_TOKENS = 120


class Job(NamedTuple):
    page: Page
    prompt: Prompt
    citations: tuple[str, ...]  # the conventions that the prompt shows


def plan(session: Session, scope: Scope) -> tuple[list[Job], Gate | None]:
    small = session.info.small
    schema = reply_schema(small=small)
    names = session.redactor.redact("\n".join(one_line(source.path) for source in scope.sources[:100]))
    briefing = brief(session, render_prompt("review_small" if small else "review"), "", names)
    gate = None if small else _reading_tools(session, briefing)
    fixed = "\n".join((briefing.system, json.dumps(schema), describe_tools(gate.tools if gate else ())))
    pages = paginate(scope.sources, _page_tokens(session.budget, fixed))
    diagnostics = evidence.find_diagnostics(session, scope.sources) if briefing.settings.tools else []
    shared = () if small else (*briefing.parts, *_overview(session, scope, len(pages)))
    question = "Review this change." if scope.diff else "Review these files."
    jobs = []
    for number, page in enumerate(pages, 1):
        conventions = evidence.find_conventions(session, page)
        parts = (
            _page_part(session, page, f" (part {number} of {len(pages)})" if len(pages) > 1 else ""),
            evidence.conventions_part(session, conventions),
            evidence.diagnostics_part(session, diagnostics, page),
            *shared,
        )
        prompt = Prompt(briefing.system, question, tuple(filter(None, parts)), schema=schema, whole=True)
        jobs.append(Job(page, prompt, tuple(conventions)))
    return jobs, gate


def _reading_tools(session: Session, briefing: Briefing) -> Gate | None:
    gate = open_gate(session, briefing, read_only=True)
    if gate and estimate_tokens(describe_tools(gate.tools)) > session.budget * _TOOLS_SHARE:
        session.user.note(f"a budget of {session.budget:,} tokens leaves no room for tools")
        return None
    return gate


def _page_tokens(budget: int, fixed: str) -> int:
    tokens = int((budget - estimate_tokens(fixed) - _WORDING_TOKENS) * _PAGE_SHARE)
    if tokens < _LEAST_PAGE_TOKENS:
        raise Error(f"a budget of {budget:,} tokens leaves no room for code. Raise --budget, or use a larger model.")
    return tokens


def _page_part(session: Session, page: Page, which: str) -> Part:
    excerpt = Excerpt(session.redactor.redact("\n\n".join(section.render() for section in page)))
    # The page was made to fit, and must never be cut.
    return Part(f"The code to review{which}", lambda tokens: excerpt)


def _overview(session: Session, scope: Scope, pages: int) -> list[Part]:
    """What a page does not show of the change."""
    if scope.diff is None:
        return []
    files = list_files(scope.diff.files, session.budget // 20) if pages > 1 or scope.skipped else ""
    texts = {"The author's description": scope.diff.preamble, "All the files of the change": files}
    return [
        part for title, text in texts.items() if (part := background_part(session, title, text, Priority.BACKGROUND))
    ]
