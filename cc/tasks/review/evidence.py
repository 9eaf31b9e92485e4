"""What the model is shown beside a page: the team's conventions, and what a language server says."""

import re
from collections import Counter
from collections.abc import Sequence

from cc.agent.request.diffs import background_part
from cc.agent.runtime import Runtime
from cc.core.excerpt import Part, Priority
from cc.knowledge.index.retrieval import IndexSearch
from cc.tasks.review.pages import Page
from cc.tasks.review.source import ReviewedFile
from cc.tools.lsp.check import ServerDiagnostic, diagnose

_CONVENTIONS = 4
_HITS = 12
_QUERY_WORDS = 40


def find_conventions(index: IndexSearch, page: Page) -> dict[str, str]:
    """Passages of the project's documents that bear on the page, by their PATH:LINE."""
    under_review = {section.source.path for section in page}
    hits = index.search(_query(page), _HITS, prose_only=True)
    others = [hit for hit in hits if hit.path not in under_review]
    return {f"{hit.path}:{hit.first_line}": hit.text for hit in others[:_CONVENTIONS]}


def find_diagnostics(runtime: Runtime, sources: Sequence[ReviewedFile]) -> list[ServerDiagnostic]:
    """Only for files that are on disk as they are reviewed: the server reads them there."""
    paths = [source.path for source in sources if source.on_disk]
    return diagnose(runtime.guard, runtime.settings, runtime.user, paths)


def conventions_part(runtime: Runtime, conventions: dict[str, str]) -> Part | None:
    text = "\n\n".join(f"[{citation}]\n{passage.strip()}" for citation, passage in conventions.items())
    return background_part("The project's conventions", text, Priority.NAMED, runtime.redactor)


def diagnostics_part(runtime: Runtime, diagnostics: Sequence[ServerDiagnostic], page: Page) -> Part | None:
    shown = {(source.path, row.number) for source, rows in page for row in rows}
    said = "\n".join(str(found) for found in diagnostics if (found.path, found.line) in shown)
    return background_part("Diagnostics from a language server", said, Priority.NAMED, runtime.redactor)


def _query(page: Page) -> str:
    """The files' names, and the commonest words of what is new in them."""
    words: Counter[str] = Counter()
    for source, rows in page:
        shown = {row.number for row in rows}
        for line in source.lines:
            if line.number in shown and (source.whole or line.mark != " "):
                words.update(re.findall(r"[^\W\d]\w{2,40}", line.text))
    names = [section.source.path for section in page[:5]]
    return " ".join((*names, *(word for word, _ in words.most_common(_QUERY_WORDS))))
