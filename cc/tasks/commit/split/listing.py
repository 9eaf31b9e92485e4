"""Shows the numbered hunks to the model, and names each in one line for the user."""

from collections.abc import Container, Iterator, Sequence

from cc.core.errors import Error
from cc.core.excerpt import Excerpt, Part
from cc.core.wording import clip
from cc.tasks.commit.split.cuts import Cut
from cc.tasks.commit.split.hunks import FilePiece, Hunks
from cc.text.diffs.model import Line, one_line
from cc.text.diffs.secrets import redact_source
from cc.text.secrets.redactor import Redactor
from cc.text.tokens import estimate_tokens

# Lines of context, and changed lines of a hunk, from the most to the least. Every number is always shown.
_DETAIL = ((3, 400), (2, 80), (2, 30), (1, 12), (1, 6), (0, 4), (0, 2), (0, 0))
_LINE_CHARS = 200
_PREVIEW_CHARS = 50


def hunks_part(hunks: Hunks, redactor: Redactor) -> Part:
    def fit(tokens: int) -> Excerpt:
        total = sum(1 for _ in _rows(hunks, hunks.by_number, *_DETAIL[0]))
        for context, most in _DETAIL:
            rows = list(_rows(hunks, hunks.by_number, context, most))
            text = redactor.redact("\n".join(rows))
            if estimate_tokens(text) <= tokens:
                omitted = ((len(rows) + 1, total),) if len(rows) < total else ()
                return Excerpt(text, ((1, len(rows)),), omitted, total)
        count = len(hunks.by_number)
        raise Error(f"the budget has no room to name all {count:,} hunks. Raise --budget, or commit some files first.")

    return Part("The hunks", fit)


def shown_hunks(hunks: Hunks, numbers: Container[int]) -> str:
    return "\n".join(_rows(hunks, numbers, *_DETAIL[0]))


def describe(pieces: Sequence[FilePiece], redactor: Redactor) -> str:
    return redactor.redact("; ".join(_description(piece, redactor) for piece in pieces))


def _description(piece: FilePiece, redactor: Redactor) -> str:
    if not piece.cut:
        return f"{one_line(piece.path)} ({_what(piece)})"
    texts = [line.text.strip() for line in (*piece.cut.added, *piece.cut.removed) if line.text.strip()]
    preview = clip(one_line(redact_source(texts[0], redactor)), _PREVIEW_CHARS, "...") if texts else ""
    return f"{one_line(piece.path)}:{piece.cut.new_start + 1} ({_what(piece)}) {preview}".rstrip()


def _what(piece: FilePiece) -> str:
    (old, new), diff = piece.file.change, piece.file.diff
    if piece.kind == "rename" and old:
        return f"renamed from {one_line(old.path)}"
    if piece.kind == "mode" and new:
        return "made executable" if new.mode == "100755" else "no longer executable"
    added, removed = piece.size
    size = f"+{added} -{removed}" if added or removed else ""
    if piece.cut:
        return size
    status = "changed" if old and new else "new" if new else "deleted"
    kind = {"120000": "link", "160000": "submodule"}.get(new.mode if new else "", "binary" if diff.binary else "")
    return ", ".join(filter(None, (status, kind, size, "content withheld" if diff.withheld else diff.noise)))


def _rows(hunks: Hunks, numbers: Container[int], context: int, most: int) -> Iterator[str]:
    path, shown_to = None, 0
    for number, pieces in hunks.by_number.items():
        if number not in numbers:
            continue
        for piece in pieces:
            if piece.path != path:
                path, shown_to = piece.path, 0
                yield f"=== {one_line(path)}"
            if not piece.cut:
                yield f"[hunk {number}: {_what(piece)}]"
                if piece.kind == "file":
                    yield from _changed([line for line in piece.file.lines if line.mark != " "], most)
                continue
            before, after = _context(piece.file.lines, piece.cut, context)
            before = [line for line in before if line.number > shown_to]
            first = before[0].number if before else piece.cut.new_start + 1
            if context and (first > shown_to + 1 or not shown_to):
                yield f"@@ line {first}{_enclosing(piece.file.lines, first, piece.cut)}"
            yield from map(_row, before)
            yield f"[hunk {number}]"
            yield from _changed((*piece.cut.removed, *piece.cut.added), most)
            yield from map(_row, after)
            shown_to = after[-1].number if after else piece.cut.new.stop


def _context(lines: Sequence[Line], cut: Cut, count: int) -> tuple[list[Line], list[Line]]:
    """The unchanged lines on either side, up to the next change."""
    own = (*cut.removed, *cut.added)
    near = [line for line in lines if cut.new_start - count < line.number <= cut.new.stop + count + 1]
    places = [at for at, line in enumerate(near) if any(line is mine for mine in (own[0], own[-1]))]
    before, after = near[: places[0]], near[places[-1] + 1 :]
    start = max((at + 1 for at, line in enumerate(before) if line.mark != " "), default=0)
    end = min((at for at, line in enumerate(after) if line.mark != " "), default=count)
    return before[start:], after[: min(end, count)]


def _enclosing(lines: Sequence[Line], first: int, cut: Cut) -> str:
    """Like git, it names an earlier line, which is most often the function."""
    texts = [line.text for line in (*cut.added, *cut.removed) if line.text.strip()]
    margin = len(texts[0]) - len(texts[0].lstrip()) if texts else 0
    found: list[str] = []
    for line in reversed([line for line in lines if line.number <= cut.new_start and line.mark != "-"]):
        indentation = len(line.text) - len(line.text.lstrip())
        if indentation < margin and line.text.strip()[:1].isalpha():
            margin = indentation
            if line.number < first:
                found.insert(0, clip(line.text.strip(), _PREVIEW_CHARS, "..."))
    return f", in {' '.join(found[:2])}" if found else ""


def _changed(lines: Sequence[Line], most: int) -> Iterator[str]:
    if len(lines) <= most:
        yield from map(_row, lines)
    elif most:
        removed, added = ([line for line in lines if line.mark == mark and line.text.strip()] for mark in "-+")
        removed = removed[: max(most // 2, most - len(added))]
        kept = (*removed, *added[: most - len(removed)])
        yield from map(_row, kept)
        yield f"[{len(lines) - len(kept):,} lines of this hunk left out]"


def _row(line: Line) -> str:
    return line.mark + clip(line.text, _LINE_CHARS)
