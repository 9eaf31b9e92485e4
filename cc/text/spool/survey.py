"""One pass over a whole input, for what a part of it needs to be redacted: far-off secrets and headings."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.secrets.finder import block_secrets, find_secrets
from cc.text.secrets.patterns import Span
from cc.text.secrets.sides import sides
from cc.text.secrets.sql import SqlReader
from cc.text.secrets.sql_tables import HEAD_CHARS, SqlTable, declarations, secret_tables
from cc.text.secrets.structures import SECRET_KIND
from cc.text.secrets.tables import TableReader
from cc.text.spool.blocks import BLOCK_BYTES, GIANT_LINE_BYTES, Block, BlockStore
from cc.text.spool.signs import ANY_DIGIT, has_headings, may_declare_secrets, may_insert_secrets

_HINTS = (b"pass", b"pwd", b"credential", b"secret", b"token", b"key", b"authoriz", b"bearer")
# After a hint: the rest of a name, then a value with a digit in it.
_ASSIGNED = rb"""(?!ed|ing)[a-z_]{0,16}+\\?["']?+[ \t]{0,8}+[:= ][^\n]{0,12}?(?=[^\s]{7})[^\s\d]{0,40}+\d\S{0,8000}+"""
_URL = rb"://[^\s/:@]{0,100}+:[^\s/@]{7,400}+@"
_HEADING_WORD = r"(?i)(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private).?key).*"
_CONTEXT_BYTES = 300
_NOT_ASCII = bytes(range(128, 256))
_MAX_JUDGED = 100_000  # Forgetting them only costs time.
_OVERLAP_BYTES = 16 << 10
_STRETCH_BYTES = 3 << 19  # more than the largest Secret that Kubernetes takes, and than any key


class Survey:
    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._lock = threading.Lock()  # Tools read side by side, and none may get a survey that is half done.
        self._done = 0
        self._secrets: dict[str, str] = {}
        self._judged: set[bytes] = set()
        self._innocent: set[bytes] = set()  # Lines that differ from these only in their digits hold no secret either.
        self._stretches: set[int] = set()  # that hold the mark of a Kubernetes Secret
        self._keys: list[tuple[int, int]] = []  # where a text with the mark of a private key starts and ends
        self._tables: dict[int, str] = {}  # for each block with a table in it, the headings that it inherits
        self._headings = ""
        self._statement = ""  # the head of the SQL statement whose rows go on
        self._declared: dict[SqlTable, None] = {}
        self._declaring_until = 0  # how far a CREATE TABLE may still reach

    def catch_up(self) -> None:
        with self._lock:
            while self._done < len(self._store.blocks):
                self._look_at(self._store.blocks[self._done])
                self._done += 1

    def secrets(self) -> dict[str, str]:
        """Those that one place gives away, each with its kind. They may stand bare in another."""
        self.catch_up()
        with self._lock:
            while self._stretches:
                middle = self._stretches.pop() * _STRETCH_BYTES
                text = self._ascii(middle - _STRETCH_BYTES, middle + 2 * _STRETCH_BYTES)
                self._keep(text, block_secrets(text))
            while self._keys:
                self._find_keys(*self._keys.pop())
        return self._secrets

    def headings_above(self, block: Block) -> str | None:
        """The lines that head a table which goes on into the block. None if no table with secrets touches it."""
        self.catch_up()
        return self._tables.get(block.start)

    def declarations(self) -> str:
        """Of the SQL tables with a secret column. Their rows may stand anywhere."""
        self.catch_up()
        return declarations(self._declared)

    def _ascii(self, start: int, end: int) -> str:
        """One wide character would quadruple the text's size."""
        return clean(self._store.read(max(0, start), end).translate(None, _NOT_ASCII).decode())

    def _find_keys(self, start: int, end: int) -> None:
        """Few keys are long, so it looks further only if one comes near to an end of what was read."""
        for reach in (BLOCK_BYTES, _STRETCH_BYTES):
            text = self._ascii(start - reach, end + reach)
            spans = list(block_secrets(text))
            self._keep(text, spans)
            if all(_OVERLAP_BYTES < span.start < len(text) - _OVERLAP_BYTES for span in spans):
                return

    def _look_at(self, block: Block) -> None:
        may_have_table = may_have_sql = False
        for start in range(block.start, block.end, GIANT_LINE_BYTES):
            data = self._store.read(start, min(block.end, start + GIANT_LINE_BYTES + _OVERLAP_BYTES))
            lowered = data.lower()
            hints = [hint for hint in _HINTS if hint in lowered]
            self._collect(data, lowered, hints)
            may_have_table = may_have_table or has_headings(data, lowered, hints)
            if may_declare_secrets(lowered):
                self._declaring_until = block.end + HEAD_CHARS
            if start < self._declaring_until and not block.giant:
                self._follow_declarations(block)
            may_have_sql = may_have_sql or may_insert_secrets(lowered, self._declared)
            if b"key" in hints and re.search(rb"PRIVATE KEY(?: BLOCK)? ?-", data):
                self._keys.append((start, start + len(data)))
            if b"secret" in hints and re.search(SECRET_KIND.encode(), data):
                self._stretches.add(start // _STRETCH_BYTES)
        if self._headings or may_have_table:
            self._follow_tables(block)
        if self._statement or may_have_sql:
            self._follow_statements(block)

    def _collect(self, data: bytes, lowered: bytes, hints: list[bytes]) -> None:
        patterns = [hint + _ASSIGNED for hint in hints]
        shapes: dict[bytes, bytes] = {}  # of the lines to be judged
        for pattern in (*patterns, _URL) if b"@" in data else patterns:
            for match in re.finditer(pattern, lowered):
                start, end = match.span()
                before = data[max(0, start - 60) : start].rpartition(b"\n")[2]
                shape = (before + data[start:end]).translate(ANY_DIGIT)
                gist = before.translate(ANY_DIGIT) + data[start:end]  # Time stamps make no difference.
                if shape not in self._innocent and gist not in self._judged:
                    self._judged.add(gist)
                    shapes[before + data[start : end + _CONTEXT_BYTES].partition(b"\n")[0]] = shape
        if not shapes:
            return
        text = clean(decode_text(b"\n".join(shapes)))
        spans = list(find_secrets(text))
        self._keep(text, spans)
        if len(self._judged) > _MAX_JUDGED:
            self._judged.clear()
            self._innocent.clear()
        ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
        with_secret = {bisect_right(ends, span.start) for span in spans}
        guilty = {shape for row, shape in enumerate(shapes.values()) if row in with_secret}
        self._innocent |= set(shapes.values()) - guilty

    def _keep(self, text: str, spans: Iterable[Span]) -> None:
        for start, end, kind in spans:
            self._secrets.setdefault(text[start:end], kind)

    def _follow_tables(self, block: Block) -> None:
        inherited, has_cells = self._headings, False
        if not block.giant:
            text = inherited + self._store.text(block.start, block.end)
            starts = (text.rfind("\n", 0, word.start()) + 1 for word in re.finditer(_HEADING_WORD, text))
            reader = TableReader(text, starts)
            has_cells = sum(1 for _ in reader.cells()) > 0
            self._headings = reader.still_open()
        if inherited or has_cells or self._headings:
            self._tables[block.start] = inherited

    def _follow_declarations(self, block: Block) -> None:
        for side in sides(self._store.text(max(0, block.start - HEAD_CHARS), block.end)):
            self._declared |= dict.fromkeys(secret_tables(side))

    def _follow_statements(self, block: Block) -> None:
        inherited = self._statement
        text = self._store.text(block.start, min(block.end, block.start + 2 * GIANT_LINE_BYTES))
        reader = SqlReader(inherited + text, self._declared)
        has_secrets = sum(1 for _ in reader.secrets()) > 0
        if not block.giant:
            self._statement = reader.still_open()
        if inherited or has_secrets or self._statement:
            self._tables[block.start] = self._tables.get(block.start, "") + inherited
