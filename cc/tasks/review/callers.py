"""The other uses of what a change removes, renames or gives a new signature."""

from collections.abc import Iterator
from itertools import islice

from cc.base.languages import language_of
from cc.knowledge.outline import can_outline
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import DEFAULT_EXPORT, SourceModule
from cc.tasks.review.pages import Page
from cc.tasks.review.source import ReviewedFile

MAX_NAMES = 12
MAX_USES = 8


def describe_callers(index: SymbolIndex, page: Page) -> str:
    shown = {(source.path, row.number) for source, rows in page for row in rows}
    sources = {source.path: source for source, _ in page if can_outline(source.path) and not source.whole}
    changed = [(path, *found) for path, source in sources.items() for found in _changed_names(source)]
    blocks = []
    for path, name, what in changed[:MAX_NAMES]:
        uses = (use for use in index.uses(name) if language_of(use.path).family == language_of(path).family)
        unseen = list(islice((use for use in uses if (use.path, use.line) not in shown), MAX_USES + 1))
        rows = [
            f"{use.path}:{use.line}: {index.module(use.path).lines[use.line - 1].strip()[:200]}"
            for use in unseen[:MAX_USES]
        ]
        if rows:
            blocks += [f"{name} {what} in {path}, and is used at:", *rows]
        if len(unseen) > MAX_USES:
            blocks.append("and more")
    return "\n".join(blocks)


def _changed_names(source: ReviewedFile) -> Iterator[tuple[str, str]]:
    if any(line.mark == "-" for line in source.lines):
        old, new = (_signatures(source, without) for without in "+-")
        for (owner, name), signature in old.items():
            if new.get((owner, name)) != signature:
                used_as = owner if name in ("__init__", "constructor") else name
                yield used_as, "has a new signature" if (owner, name) in new else "is removed or renamed"


def _signatures(source: ReviewedFile, without: str) -> dict[tuple[str, str], str]:
    """By the name of each definition, and of what holds it. Local functions have no other users."""
    module = SourceModule(source.path, "\n".join(line.text for line in source.lines if line.mark != without))
    return {
        (symbol.parent.name if symbol.parent else "", name): (
            "".join("".join(module.lines[symbol.signature[0] - 1 : symbol.signature[1]]).split()).partition("{")[0]
            if symbol.kind == "function"
            else ""
        )
        for symbol in module.symbols
        if symbol.kind != "import" and not (symbol.parent and symbol.parent.kind == "function")
        for name in sorted(symbol.defines - {DEFAULT_EXPORT})
    }
