"""Collects the lines of an input that give a secret away, so that it is known where it stands bare."""

import re

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.spool.blocks import BlockStore

SEARCHED_BYTES = 25_000_000  # searching all of a huge log would take longer than condensing it
_BYTES_PER_BLOCK = 100_000  # only a very long line makes a block larger
_MAX_BYTES = 200_000
_HINTS = (b"passw", b"_pass", b"pwd", b"credential", b"secret", b"token", b"key", b"authoriz", b"bearer", b"@")
# A name, then a value with a digit in it. For "@", the password of a URL stands before it.
_ASSIGNED = rb"""[a-z_]{0,12}+\\?["']?+[ \t]{0,8}+[:= ][^\n]{0,12}?(?=[^\s]{8})[^\s\d]{0,40}+\d"""
_REACH = 300


class SecretLines:
    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._done = 0
        self._found: dict[bytes, None] = {}
        self._size = 0

    def catch_up(self) -> None:
        for block in self._store.blocks[self._done :]:
            self._done += 1
            if block.start < SEARCHED_BYTES and self._size < _MAX_BYTES and not block.giant:
                self._collect(self._store.read(block.start, min(block.end, block.start + _BYTES_PER_BLOCK)))

    def text(self) -> str:
        self.catch_up()
        return clean(decode_text(b"\n".join(self._found)))

    def _collect(self, data: bytes) -> None:
        lowered = data.lower()
        for hint in _HINTS:
            if hint not in lowered:
                continue
            pattern = rb"://[^\s/:@]{0,100}+:[^\s/@]{8,200}+@" if hint == b"@" else hint + _ASSIGNED
            for match in re.finditer(pattern, lowered):
                before = data[max(0, match.start() - 60) : match.start()].rpartition(b"\n")[2]
                line = before + data[match.start() : match.start() + _REACH].partition(b"\n")[0]
                if line not in self._found and self._size < _MAX_BYTES:
                    self._found[line] = None
                    self._size += len(line)
