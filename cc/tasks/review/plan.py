"""Turns a scope into requests, one for each page."""

import json
from typing import TYPE_CHECKING, NamedTuple

from cc.agent.prompt import ToolScope, build_prompt, offered_tools
from cc.agent.request.assemble import Prompt, describe_tools
from cc.agent.request.diffs import background_part
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.errors import Error
from cc.core.excerpt import Excerpt, Part, Priority
from cc.knowledge.index.retrieval import IndexSearch
from cc.knowledge.symbols.index import SymbolIndex
from cc.tasks.review import evidence
from cc.tasks.review.callers import describe_callers
from cc.tasks.review.pages import Page, paginate
from cc.tasks.review.replies import reply_schema
from cc.tasks.review.scope import Scope
from cc.text.diffs.listing import list_files
from cc.text.diffs.model import one_line
from cc.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from cc.tasks.review.checked import CheckResult

_PAGE_SHARE = 0.7  # The rest is for conventions, diagnostics and the project's rules.
_TOOLS_SHARE = 0.3
_LEAST_PAGE_TOKENS = 250
_WORDING_TOKENS = 120


class ReviewJob(NamedTuple):
    page: Page
    prompt: Prompt
    citations: tuple[str, ...]  # the conventions that the prompt shows


def plan(runtime: Runtime, scope: Scope, checked: "CheckResult | None" = None) -> list[ReviewJob]:
    small = runtime.info.small
    schema = reply_schema(small=small)
    names = runtime.redactor.redact("\n".join(one_line(source.path) for source in scope.sources[:100]))
    role = render_prompt("review_small" if small else "review")
    tools = None if small else ToolScope(read_only=True, share=_TOOLS_SHARE)
    # Each page brings the source around its own changes, so of the project only the rules are needed.
    base = build_prompt(runtime, role, "", context="rules", triggers=names, tools=tools, schema=schema)
    fixed = "\n".join((base.system, json.dumps(schema), describe_tools(offered_tools(runtime, base.tools))))
    pages = paginate(scope.sources, _page_tokens(runtime.budget, fixed))
    diagnostics = evidence.find_diagnostics(runtime, scope.sources) if runtime.settings.tools else []
    shared = () if small else (*base.parts, *_overview(runtime, scope, len(pages)))
    question = "Review this change." if scope.diff else "Review these files."
    index = IndexSearch(runtime.project, runtime.settings, runtime.user)
    symbols = (
        None
        if small or runtime.project.is_broad or not runtime.settings.project_context
        else SymbolIndex(runtime.guard)
    )
    jobs = []
    for number, page in enumerate(pages, 1):
        conventions = evidence.find_conventions(index, page)
        callers = describe_callers(symbols, page) if symbols else ""
        parts = (
            _page_part(runtime, page, f" (part {number} of {len(pages)})" if len(pages) > 1 else ""),
            evidence.conventions_part(runtime, conventions),
            evidence.diagnostics_part(runtime, diagnostics, page),
            background_part("Uses elsewhere", callers, Priority.NAMED, runtime.redactor),
            *(checked.parts(runtime, page) if checked and not small else ()),
            *shared,
        )
        prompt = base._replace(question=question, parts=tuple(filter(None, parts)), whole=True)
        jobs.append(ReviewJob(page, prompt, tuple(conventions)))
    return jobs


def _page_tokens(budget: int, fixed: str) -> int:
    tokens = int((budget - estimate_tokens(fixed) - _WORDING_TOKENS) * _PAGE_SHARE)
    if tokens < _LEAST_PAGE_TOKENS:
        raise Error(f"a budget of {budget:,} tokens leaves no room for code. Raise --budget, or use a larger model.")
    return tokens


def _page_part(runtime: Runtime, page: Page, which: str) -> Part:
    excerpt = Excerpt(runtime.redactor.redact("\n\n".join(section.render() for section in page)))
    # The page was made to fit, and must never be cut.
    return Part(f"The code to review{which}", lambda tokens: excerpt)


def _overview(runtime: Runtime, scope: Scope, pages: int) -> list[Part]:
    """What a page does not show of the change."""
    if scope.diff is None:
        return []
    files = list_files(scope.diff.files, runtime.budget // 20) if pages > 1 or scope.skipped else ""
    texts = {"The author's description": scope.diff.preamble, "All the files of the change": files}
    return [
        part
        for title, text in texts.items()
        if (part := background_part(title, text, Priority.BACKGROUND, runtime.redactor))
    ]
