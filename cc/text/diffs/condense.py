"""Fits a diff into a number of tokens. Every file is named, and small changes are served before large ones."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cc.core.excerpt import Excerpt, LineRange
from cc.core.wording import clip
from cc.text.diffs.listing import list_files, list_names
from cc.text.diffs.model import Diff, FileDiff, Hunk
from cc.text.secrets.redactor import Redactor
from cc.text.tokens import cut_to_tokens, estimate_tokens

_LEAST_SHARE = 200  # Below this, a few changes that can be read beat many that cannot.
_LEAST_PIECE = 30
_GAP_TOKENS = 14
_LINE_CHARS = 240
_MOST_BYTES_IN_A_TOKEN = 10


class _Piece(NamedTuple):
    text: str
    kept: tuple[int, ...]  # positions in the input
    shortened: tuple[int, ...] = ()


def condense_diff(diff: Diff, redactor: Redactor, tokens: int, safe: Callable[[FileDiff], FileDiff | None]) -> Excerpt:
    """The excerpt's line numbers are those of the input.

    `safe` gives a file with its hunks redacted, or None if they may not be shown. It is asked for the smallest first.
    """
    preamble = cut_to_tokens(redactor.redact(diff.preamble), tokens // 10)
    room = int(tokens * 0.98) - estimate_tokens(preamble)
    headings = [f"=== {file.describe()}" for file in diff.files]
    listing = ""
    if (cost := estimate_tokens("\n".join(headings))) > room * 0.6:
        all_fit = estimate_tokens(list_names(diff.files)) <= room * 0.9
        listing = list_files(diff.files, int(room * (0.9 if all_fit else 0.5)))
        cost = estimate_tokens(listing)

    def fit(index: int, share: int) -> _Piece | None:
        heading = f"{headings[index]}\n" if listing else ""
        file = safe(diff.files[index])
        piece = _fit_file(file, share - estimate_tokens(heading)) if file else None
        return piece and piece._replace(text=heading + piece.text)

    sizes = {
        index: file.size for index, file in enumerate(diff.files) if file.hunks and not (file.withheld or file.noise)
    }
    pieces = _share(sizes, room - cost, fit)
    blocks = [preamble, listing]
    for index, heading in enumerate(headings):
        blocks += "" if listing else heading, pieces[index].text if index in pieces else ""
    text = cut_to_tokens(redactor.redact("\n".join(filter(None, blocks))), tokens)
    omitted = tuple(
        gap for index, file in enumerate(diff.files) if file.hunks for gap in _omitted(file, pieces.get(index))
    )
    kept = tuple(_gaps(1, diff.total_lines, omitted))
    shortened = tuple(sorted(position for piece in pieces.values() for position in piece.shortened))
    return Excerpt(text, kept, omitted, diff.total_lines, shortened)


def _share(sizes: dict[int, int], tokens: int, fit: Callable[[int, int], _Piece | None]) -> dict[int, _Piece]:
    """Equal shares, smallest first, so that what one does not need goes to the larger ones."""
    pieces = {}
    for done, index in enumerate(sorted(sizes, key=sizes.__getitem__)):
        if tokens < _LEAST_PIECE:
            break
        if piece := fit(index, min(tokens, max(_LEAST_SHARE, tokens // (len(sizes) - done)))):
            pieces[index] = piece
            tokens -= estimate_tokens(piece.text) + 1
        else:
            tokens -= 1  # so that a huge change cannot be tried for ever
    return pieces


def _fit_file(file: FileDiff, tokens: int) -> _Piece | None:
    # A file that fits needs no room for a note on its gaps.
    if file.size <= tokens * _MOST_BYTES_IN_A_TOKEN:
        whole = _joined([_whole(hunk) for hunk in file.hunks])
        if estimate_tokens(whole.text) <= tokens:
            return whole
    sizes = {index: len(hunk.body) for index, hunk in enumerate(file.hunks)}
    pieces = _share(sizes, tokens - _GAP_TOKENS, lambda index, share: _fit_hunk(file.hunks[index], share))
    if not pieces:
        return None
    missing = len(file.hunks) - len(pieces)
    gap = [_Piece(f"[{missing:,} of {len(file.hunks):,} hunks left out]", ())] if missing else []
    return _joined([*(pieces[index] for index in sorted(pieces)), *gap])


def _fit_hunk(hunk: Hunk, tokens: int) -> _Piece | None:
    if len(hunk.body) <= tokens * _MOST_BYTES_IN_A_TOKEN:
        whole = _whole(hunk)
        if estimate_tokens(whole.text) <= tokens:
            return whole
    rows = _rows(hunk)
    header = rows.pop(hunk.position)[:_LINE_CHARS]
    room = tokens - estimate_tokens(header) - _GAP_TOKENS
    chosen: dict[int, str] = {}
    for position in _changes_in_turn(rows):
        row = clip(rows[position], _LINE_CHARS)
        room -= estimate_tokens(row) + 1
        if room < 0:
            break
        chosen[position] = row
    if not chosen:
        return None
    kept = sorted(chosen)
    missing = hunk.last_position - hunk.position - len(kept)
    gap = [f"[{missing:,} lines of this hunk left out]"] if missing else []
    shortened = tuple(position for position in kept if chosen[position] != rows[position])
    return _Piece("\n".join((header, *map(chosen.__getitem__, kept), *gap)), (hunk.position, *kept), shortened)


def _whole(hunk: Hunk) -> _Piece:
    rows = _rows(hunk)
    return _Piece("\n".join(rows.values()), tuple(rows))


def _rows(hunk: Hunk) -> dict[int, str]:
    """By their position."""
    lines = (line.decode(errors="replace").rstrip("\r\n") for line in io.BytesIO(hunk.body))
    return dict(enumerate((hunk.header, *lines), hunk.position))


def _changes_in_turn(rows: dict[int, str]) -> list[int]:
    """Two added lines for each removed one, so that a rewrite shows both of its sides."""
    turns = [
        (rank * step, position)
        for mark, step in (("+", 1), ("-", 2))
        for rank, position in enumerate(position for position, row in rows.items() if row.startswith(mark))
    ]
    return [position for _, position in sorted(turns)]


def _joined(pieces: Sequence[_Piece]) -> _Piece:
    return _Piece(
        "\n".join(piece.text for piece in pieces),
        tuple(position for piece in pieces for position in piece.kept),
        tuple(position for piece in pieces for position in piece.shortened),
    )


def _omitted(file: FileDiff, piece: _Piece | None) -> Iterator[LineRange]:
    kept = [(position, position) for position in piece.kept] if piece else []
    return _gaps(file.hunks[0].position, file.hunks[-1].last_position, kept)


def _gaps(first: int, last: int, ranges: Sequence[LineRange]) -> Iterator[LineRange]:
    """What the sorted ranges leave uncovered."""
    for start, end in (*ranges, (last + 1, last + 1)):
        if start > first:
            yield first, start - 1
        first = end + 1
