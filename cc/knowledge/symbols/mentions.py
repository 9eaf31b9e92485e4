"""The definitions and uses of the symbols that a task names."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

from cc.core.excerpt import Part, Priority
from cc.core.wording import clip
from cc.knowledge.numbering import numbered
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import WORD, Symbol
from cc.knowledge.text_part import text_part

MAX_NAMES = 4
MAX_NAMESAKES = 3
MAX_LINES = 80  # of a definition; of a longer one, the beginning and the heads of its members
MAX_USES = 40
_BEGINNING = 25
_USE_CHARS = 160
_SHARE = 0.2


def mention_parts(index: SymbolIndex, names: Sequence[str], sent: Container[str], origin: str) -> Iterator[Part]:
    """The `origin` is what has named them. The files in `sent` are in the request anyway."""
    defined = ((name, symbols) for name in names if 0 < len(symbols := index.named(name)) <= MAX_NAMESAKES)
    for name, symbols in islice(defined, MAX_NAMES):
        blocks = [_definition(index, symbol) for symbol in symbols if symbol.path not in sent]
        uses = list(islice(index.uses(WORD.findall(name)[-1]), MAX_USES + 1))
        rows = [f"{use.path}:{use.line}: {index.module(use.path).lines[use.line - 1].strip()}" for use in uses]
        if len(rows) > MAX_USES and not WORD.fullmatch(name):
            rows = []  # Most are some other type's member of that name.
        elif len(rows) > MAX_USES:
            rows[-1] = "[There are more matches. Narrow the search.]"
        if rows:
            blocks.append("\n".join(("Lines of source that hold the name:", *(clip(row, _USE_CHARS) for row in rows))))
        if blocks:
            yield text_part(f"{name}, which the {origin} names", "\n\n".join(blocks), Priority.NAMED, _SHARE)


def _definition(index: SymbolIndex, symbol: Symbol) -> str:
    module = index.module(symbol.path)
    first, last = module.span(symbol)
    lines = set(range(first, last + 1))
    if len(lines) > MAX_LINES:
        heads = [one.signature[0] for one in module.symbols if one.parent is symbol]
        lines = {*range(first, first + (_BEGINNING if heads else MAX_LINES)), *heads}
    return f"{symbol.path}:\n{numbered(module.lines, lines)}"
