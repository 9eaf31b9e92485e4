"""The whole of one input, of any size, to be read by line number. What it gives out is cleaned and redacted."""

import io
from collections.abc import Iterator
from typing import IO, Self

from cc.context.blocks import BlockStore
from cc.context.cleaning import decode
from cc.context.redaction import Redactor
from cc.core.errors import Error

MAX_LINE_CHARS = 4000
_READ_BYTES = 256 << 10


class Spool:
    def __init__(self, name: str) -> None:
        self.name = name
        self.store = BlockStore(name)
        self.is_blank = True

    @classmethod
    def read(cls, stream: IO[bytes], name: str) -> Self:
        spool = cls(name)
        try:
            while data := stream.read1(_READ_BYTES):  # type: ignore[attr-defined]
                if not spool.size and (data[:2] in (b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff") or data[:4096].count(0) > 40):
                    raise Error(f"{name} is not UTF-8 text. Unpack or convert it first.")
                spool.is_blank = spool.is_blank and data.isspace()
                spool.store.append(data)
        except BaseException:
            spool.store.close()
            raise
        spool.store.finish()
        return spool

    @classmethod
    def of_text(cls, text: str, name: str) -> Self:
        return cls.read(io.BytesIO(text.replace("\0", "").encode(errors="replace")), name)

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

    def lines(self, first: int, last: int, redactor: Redactor) -> Iterator[tuple[int, str]]:
        for block in self.store.blocks:
            if block.first_line <= last and block.first_line + block.lines > first:
                before = decode(self.store.read(max(0, block.start - 24000), block.start))
                text = redactor.redact(before + decode(self.store.read(block.start, block.end)))
                for number, line in enumerate(text.split("\n")[before.count("\n") :][: block.lines], block.first_line):
                    if first <= number <= last:
                        yield number, line[:MAX_LINE_CHARS]

    def search(self, regex: str, redactor: Redactor) -> Iterator[tuple[int, str]]:
        import regex as engine

        try:
            pattern = engine.compile(regex)
            yield from (row for row in self.lines(1, self.line_count, redactor) if pattern.search(row[1], timeout=2))
        except (engine.error, TimeoutError) as error:
            raise Error(f"bad regular expression: {error}.") from None
