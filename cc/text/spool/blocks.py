"""Keeps input of any size as blocks of whole lines: in memory while it is small, then in a file without a name."""

import io
import os
from typing import IO, Any, NamedTuple

from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.text.cleaning import clean

BLOCK_BYTES = 32 << 10  # the least, except before a giant line and at the end
GIANT_LINE_BYTES = 1 << 20
MEMORY_BYTES = 2 << 20
MAX_BYTES = 1 << 30


class Block(NamedTuple):
    start: int
    end: int
    first_line: int
    lines: int

    @property
    def giant(self) -> bool:
        """One line, too long to be read at once."""
        return self.end - self.start > GIANT_LINE_BYTES + BLOCK_BYTES


class BlockStore:
    def __init__(self, name: str, or_in_memory: bool = False) -> None:
        """`or_in_memory` is for input that cannot be had again: if the file cannot be written, memory holds it all."""
        self.name = name
        self.size = 0
        self.line_count = 0
        self.blocks: list[Block] = []
        self._or_in_memory = or_in_memory
        self._memory_bytes = MEMORY_BYTES
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self._open_start = 0  # where the unfinished block starts
        self._open_lines = 0
        self._line_start = 0

    def append(self, data: bytes) -> None:
        """`data` is shorter than a giant line."""
        offset, at = self.size, 0
        self._write(data)
        while (found := data.find(b"\n", max(at, self._open_start + BLOCK_BYTES - offset))) >= 0:
            self._count(data, offset, at, found)
            at = found + 1
            self._end_block(offset + at)
        self._count(data, offset, at, len(data))

    def finish(self) -> None:
        if self.size > self._line_start:
            self._end_block(self.size)
        elif self._open_lines:
            self._add_block(self.size)

    def read(self, start: int, end: int) -> bytes:
        """Safe on any thread."""
        return os.pread(self._file.fileno(), end - start, start) if self._file else bytes(self._memory[start:end])

    def text(self, start: int, end: int) -> str:
        """Cleaned, but not redacted."""
        return clean(decode_text(self.read(start, end)))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _count(self, data: bytes, offset: int, start: int, end: int) -> None:
        if lines := data.count(b"\n", start, end):
            self._open_lines += lines
            self._line_start = offset + data.rfind(b"\n", start, end) + 1

    def _end_block(self, end: int) -> None:
        """A line ends here, and the block with it. A giant line gets a block of its own."""
        if end - self._line_start > GIANT_LINE_BYTES and self._open_lines:
            self._add_block(self._line_start)
        self._open_lines += 1
        self._add_block(end)
        self._line_start = end

    def _add_block(self, end: int) -> None:
        self.blocks.append(Block(self._open_start, end, self.line_count + 1, self._open_lines))
        self.line_count += self._open_lines
        self._open_start, self._open_lines = end, 0

    def _write(self, data: bytes) -> None:
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise Error(
                f"{self.name} is larger than the limit of {MAX_BYTES >> 30} GiB. Pass a part, as with tail -c 500M."
            )
        if self.size <= self._memory_bytes:
            self._memory += data
            return None
        try:
            if self._file is None:
                import tempfile

                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                data, self._memory = bytes(self._memory) + data, bytearray()
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            if self._or_in_memory:
                return self._return_to_memory(data)
            raise Error(
                f"cannot keep {self.name} in a temporary file: {error.strerror}. Free some space, or set TMPDIR."
            ) from None

    def _return_to_memory(self, unwritten: bytes) -> None:
        self._memory = bytearray(self.read(0, self.size - len(unwritten))) + unwritten
        self.close()
        self._file, self._memory_bytes = None, MAX_BYTES


class BlockReader(io.RawIOBase):
    """A store as a stream, with a position of its own."""

    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._store.read(self._position, self._position + len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
