"""Fits the suspects into a number of tokens: whole functions where they fit, and else their relevant lines."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import dropwhile, groupby

from cc.core.errors import ToolError
from cc.core.excerpt import Excerpt, Suspect, line_ranges
from cc.knowledge.numbering import GAP, numbered, numbered_row
from cc.knowledge.suspects.changes import Edit
from cc.knowledge.suspects.ranking import Contender
from cc.knowledge.symbols.index import SymbolIndex
from cc.text.tokens import estimate_tokens
from cc.workspace.kinds import is_test

MAX_TOKENS = 5800  # More code finds little more, and the model can read on.
MAX_CANDIDATES = 150
SUSPECTS_NAMED = 10
_LONG_COMMENT = 4  # lines
_USUAL_LINES = 25  # A longer function is first shown in pieces, which compete with the other suspects.
_SMALL_FILE_LINES = 60  # With all of such a file, the model can edit it at once.
_MAX_HUNK_LINES = 30


class Listing:
    def __init__(self, index: SymbolIndex, candidates: Sequence[Contender], sent: set[str]) -> None:
        self._sent = sent
        self._index = index
        self._candidates = candidates[:MAX_CANDIDATES]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(
            Suspect(
                one.symbol.path,
                one.symbol.lines[0],
                one.symbol.lines[-1],
                one.symbol.full_name,
                round(one.score, 2),
                tuple(dict.fromkeys(clue.reason for clue in one.evidence[:2])),
            )
            for one in self._candidates[:SUSPECTS_NAMED]
        )

    def fit(self, tokens: int) -> Excerpt:
        tokens = min(tokens, MAX_TOKENS)
        heading = [f"{suspect}" for suspect in self.suspects[: min(3, tokens // 300)]]
        room = tokens - estimate_tokens("\n".join(heading)) - 5
        kept: dict[str, set[int]] = {}
        pieces = (piece for candidate in self._candidates for piece in self._pieces(candidate))
        for _, path, lines in sorted(pieces, key=lambda piece: -piece[0]):
            new = set(lines) - kept.get(path, set())
            if new and len(new) < room and path not in self._sent:
                text = "".join(f"{numbered_row(self._index.module(path).lines, line)}\n" for line in new)
                text += f"{GAP}\n" * len(line_ranges(new))
                if path not in kept:
                    text += f"\n{path}:\n{GAP}\n"
                if (cost := estimate_tokens(text)) <= room:
                    room -= cost
                    kept.setdefault(path, set()).update(new)
        blocks = ["\n".join(heading)]
        blocks += (f"{path}:\n{numbered(self._index.module(path).lines, lines)}" for path, lines in kept.items())
        return Excerpt("\n\n".join(filter(None, blocks)) if kept else "")

    def changes(self, edits: Sequence[Edit]) -> str:
        """What the suspects' lines were before, the likeliest first."""
        ranks = {
            (one.symbol.path, line): rank
            for rank, one in reversed(list(enumerate(self._candidates[: 2 * SUSPECTS_NAMED])))
            for line in one.symbol.lines
        }

        def rank(edit: Edit) -> int:
            return min(ranks.get((edit.path, line), MAX_CANDIDATES) for line in edit.lines)

        wanted = [(edit, edit.file) for edit in sorted(edits, key=rank) if edit.file and rank(edit) < MAX_CANDIDATES]
        files = {id(file): file for _, file in wanted}
        safe_change = self._index.guard.changes(list(files.values()))
        safe = cache(lambda key: safe_change(files[key]).file)
        blocks: list[str] = []
        for edit, file in wanted:
            with suppress(ToolError):
                lines = list(safe(id(file)).hunks[edit.hunk].lines())
                if len(lines) <= _MAX_HUNK_LINES:
                    rows = (f"{line.mark}{line.text}"[:300] for line in lines)
                    blocks.append("\n".join((f"{edit.path}:{edit.lines[0]}, {edit.reason}:", *rows)))
        return "\n".join(blocks)

    def _pieces(self, candidate: Contender) -> Iterator[tuple[float, str, Sequence[int]]]:
        """Each with its worth."""
        symbol, score = candidate.symbol, candidate.score
        module = self._index.module(symbol.path)
        runs = (list(run) for _, run in groupby(symbol.lines, module.comments.__contains__))
        body = [line for run in runs if run[0] not in module.comments or len(run) <= _LONG_COMMENT for line in run]
        if symbol.kind != "function":  # What lies between a class's methods is mostly blank lines and headings.
            body = module.code_lines(symbol)
        heads = list(range(symbol.signature[0], symbol.signature[1] + 1))
        if symbol.parent:
            heads.append(symbol.parent.signature[0])
        size = max(1, len(body) / _USUAL_LINES)
        yield score / size ** (1 if is_test(symbol.path) else 0.3), symbol.path, (*heads, *body)
        if len(module.lines) <= _SMALL_FILE_LINES and not is_test(symbol.path):
            code = dropwhile(lambda line: line in module.comments, range(1, len(module.lines) + 1))
            yield score / 5, symbol.path, list(code)
        for rank, clue in enumerate(candidate.evidence):
            for number, line in enumerate(clue.lines[:60]):
                near = [other for other in body if abs(other - line) <= 3]
                yield score * 0.99 / (1 + 0.1 * rank + 0.01 * number), symbol.path, (*heads, line, *near)
