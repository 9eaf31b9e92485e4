"""The whole of one input, of any size, to be read by line number. What it gives out is cleaned and redacted."""

import io
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, groupby
from typing import IO, TYPE_CHECKING, Any, Self, TypeVar, cast

from cc.base.text_files import decode_text, stream_decoder
from cc.text.cleaning import clean
from cc.text.secrets.finder import needs_context
from cc.text.secrets.redactor import Redactor
from cc.text.spool.binary_check import HEAD_BYTES, check_text, ends_lines_with_cr
from cc.text.spool.blocks import BLOCK_BYTES, MEMORY_BYTES, Block, BlockReader, BlockStore
from cc.text.spool.long_lines import abridged, cut_middle

if TYPE_CHECKING:
    from cc.text.spool.survey import Survey

T = TypeVar("T")

MAX_LINE_CHARS = 4000
_READ_BYTES = 256 << 10
_UNREADABLE_ROW = "[a row that is too long to be searched for secrets]"


class Spool:
    def __init__(self, name: str, or_in_memory: bool = False) -> None:
        self.name = name
        self.store = BlockStore(name, or_in_memory)
        self.is_blank = True
        self._taught: list[Redactor] = []
        self._derived: dict[Hashable, Any] = {}

    @classmethod
    def read(
        cls,
        stream: IO[bytes],
        name: str,
        on_data: "Callable[[Spool], None] | None" = None,
        *,
        check: Callable[[bytes, str], None] = check_text,
        or_in_memory: bool = False,
    ) -> Self:
        """Reads a buffered stream to its end. `on_data` may work on what a pipe has brought so far."""
        spool = cls(name, or_in_memory)
        try:
            spool._fill(stream, on_data, check)
        except BaseException:
            spool.store.close()
            raise
        if spool.line_count == 1 and spool.size <= MEMORY_BYTES:
            data = spool.store.read(0, spool.size)
            if ends_lines_with_cr(data):
                return cls.of_text(data.decode().replace("\r", "\n"), name)
        return spool

    @classmethod
    def of_text(cls, text: str, name: str) -> Self:
        spool = cls(name)
        data = text.encode(errors="replace")
        for start in range(0, len(data), _READ_BYTES):
            spool._append(data[start : start + _READ_BYTES])
        spool.store.finish()
        return spool

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.store.close()

    @property
    def size(self) -> int:
        return self.store.size

    @property
    def line_count(self) -> int:
        return self.store.line_count

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that is worked out from this text: made once, and kept as long as the text is."""
        if key not in self._derived:
            self._derived[key] = make()
        return cast(T, self._derived[key])

    def raw(self) -> IO[bytes]:
        """The text in UTF-8, neither cleaned nor redacted."""
        return io.BufferedReader(BlockReader(self.store))

    def text(self, redactor: Redactor) -> str:
        """All of it, with every line at its full length. For input that is known to be small."""
        text = redactor.redact(self.store.text(0, self.size))
        return text + "\n" * (self.line_count - text.count("\n"))

    def redacted_pieces(
        self,
        redactor: Redactor,
        is_wanted: Callable[[int, int, int], bool] = lambda *place: True,
        *,
        blocks_per_piece: int = 32,
    ) -> Iterator[str]:
        """All of it, at any size, in pieces of whole lines.

        `is_wanted` gets a piece's offset, first line and last line. A piece that is not becomes blank lines.
        """
        self.teach(redactor)
        blocks = self.store.blocks
        for at in range(0, len(blocks), blocks_per_piece):
            own = blocks[at : at + blocks_per_piece]
            count = sum(block.lines for block in own)
            if not is_wanted(own[0].start, own[0].first_line, own[0].first_line + count - 1):
                yield f"[{count:,} lines were not saved]" + "\n" * count
                continue
            yield "\n".join((*self._in_context(at, at + len(own) - 1, redactor), ""))

    def lines(self, first: int, last: int, redactor: Redactor) -> Iterator[tuple[int, str]]:
        """Each line with its number. A very long one is shortened."""
        for number, line in self.full_lines(range(max(first, 1), min(last, self.line_count) + 1), redactor):
            yield number, cut_middle(line, MAX_LINE_CHARS)

    def full_lines(self, numbers: Iterable[int], redactor: Redactor) -> Iterator[tuple[int, str]]:
        """The lines of these rising numbers. Only a giant line is abridged."""
        for after, group in groupby(numbers, partial(bisect_right, self._first_lines)):
            yield from self._redacted(after - 1, list(group), redactor)

    def teach(self, redactor: Redactor) -> None:
        """Show the redactor the secrets that are given away in one block, and may stand bare in another."""
        if len(self.store.blocks) > 1 and redactor.enabled and redactor not in self._taught:
            for secret, kind in self._survey.secrets().items():
                redactor.remember(secret, kind)
            self._taught.append(redactor)

    def is_unreadable_row(self, block: Block, redactor: Redactor) -> bool:
        """A giant line is read in pieces, which do not tell the columns of a table apart."""
        return block.giant and self._headings_above(block, redactor) is not None

    @cached_property
    def _survey(self) -> "Survey":
        from cc.text.spool.survey import Survey

        return Survey(self.store)

    @cached_property
    def _first_lines(self) -> list[int]:
        return [block.first_line for block in self.store.blocks]

    def _headings_above(self, block: Block, redactor: Redactor) -> str | None:
        return self._survey.headings_above(block) if len(self.store.blocks) > 1 and redactor.enabled else None

    def _in_context(self, first: int, last: int, redactor: Redactor) -> list[str]:
        """The lines of these blocks. A secret may span lines, so the redactor sees what stands around them."""
        blocks = self.store.blocks
        lead = blocks[first - 1] if first and not blocks[first - 1].giant else blocks[first]
        headings = self._headings_above(lead, redactor) or ""
        text = headings + self.store.text(lead.start, min(self.size, blocks[last].end + BLOCK_BYTES))
        if len(blocks) > 1 and redactor.enabled:
            text += f"\n{self._survey.declarations()}"
        skipped = headings.count("\n") + blocks[first].first_line - lead.first_line
        count = blocks[last].first_line + blocks[last].lines - blocks[first].first_line
        return redactor.redact(text).split("\n")[skipped : skipped + count]

    def _redacted(self, at: int, numbers: list[int], redactor: Redactor) -> list[tuple[int, str]]:
        self.teach(redactor)
        block = self.store.blocks[at]
        if self.is_unreadable_row(block, redactor):
            return [(block.first_line, _UNREADABLE_ROW)]
        if block.giant:
            return [(block.first_line, abridged(self.store, block, redactor.redact))]
        if (
            len(self.store.blocks) == 1
            or redactor.has_patterns
            or self._headings_above(block, redactor) is not None
            or needs_context(self.store.read(max(0, block.start - BLOCK_BYTES), block.end + BLOCK_BYTES))
        ):
            lines = self._in_context(at, at, redactor)
            return [(number, lines[number - block.first_line]) for number in numbers]
        lines = self.store.text(block.start, block.end).split("\n")
        text = redactor.redact("\n".join(lines[number - block.first_line] for number in numbers))
        return list(zip(numbers, text.split("\n"), strict=True))

    def _fill(
        self, stream: IO[bytes], on_data: "Callable[[Spool], None] | None", check: Callable[[bytes, str], None]
    ) -> None:
        is_live = not stream.seekable()
        head = stream.read(HEAD_BYTES)
        check(head, self.name)
        rest = iter(partial(stream.read1, _READ_BYTES), b"")  # type: ignore[attr-defined]
        decode = stream_decoder()
        for data in chain([head], rest):
            self._append(decode(data, False).encode())
            if is_live and self.size >= HEAD_BYTES:
                if self.store.blocks:
                    self._survey.catch_up()
                if on_data:
                    on_data(self)
        self._append(decode(b"", True).encode())
        self.store.finish()

    def _append(self, data: bytes) -> None:
        # The scanners search these bytes for errors and secrets, so a NUL must not split a word.
        data = data.replace(b"\0", b"")
        self.is_blank = self.is_blank and not clean(decode_text(data)).strip()
        self.store.append(data)
