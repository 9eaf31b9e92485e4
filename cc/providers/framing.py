"""Splits a reply's bytes into JSON documents. It works on bytes, because text splits on U+2028 too."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

Document = dict[str, Any]

DONE: Document = {"type": "[DONE]"}
KEEP_ALIVE: Document = {}
MAX_LINE_BYTES = 32 << 20


def read_documents(chunks: Iterable[bytes]) -> Iterator[Document]:
    """Server-sent events, JSON lines or one JSON body. The content decides, since servers mislabel it.

    Raises `ValueError` for anything else. What was cut in the middle is dropped, which leaves the reply without an end.
    """
    lines = _lines(chunks)
    for line in lines:
        if first := line.removeprefix(b"\xef\xbb\xbf").strip():
            if first.startswith(b"<"):
                raise ValueError("it is a web page")
            read = _json_lines if first.startswith((b"{", b"[")) else _events
            yield from read(chain((first,), lines))
            return
        yield KEEP_ALIVE


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        *whole, rest = chunk.split(b"\n")
        if whole and pending:
            whole[0] = bytes(pending) + whole[0]
            pending.clear()
        yield from whole
        if rest:
            pending += rest
            if len(pending) > MAX_LINE_BYTES:
                raise ValueError(f"one line is over {MAX_LINE_BYTES >> 20} MB")
    yield bytes(pending)


def _events(lines: Iterator[bytes]) -> Iterator[Document]:
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif not line.strip():
            yield from _parse(b"\n".join(data))
            data = []
        elif line.startswith(b"error:"):  # llama.cpp
            yield {"error": line[6:].decode(errors="replace")}
        elif line.startswith(b":"):
            yield KEEP_ALIVE
    yield from _parse_if_whole(b"\n".join(data))


def _json_lines(lines: Iterator[bytes]) -> Iterator[Document]:
    for line in lines:
        try:
            documents = _parse(line)
        except ValueError:
            # One indented document, or a last line that was cut.
            yield from _parse_if_whole(b"\n".join((line, *lines)))
            return
        yield from documents


def _parse(data: bytes) -> list[Document]:
    text = data.decode(errors="replace").strip()
    if not text:
        return [KEEP_ALIVE]
    if text == "[DONE]":
        return [DONE]
    value = json.loads(text)
    return value if isinstance(value, list) else [value]


def _parse_if_whole(data: bytes) -> list[Document]:
    try:
        return _parse(data)
    except ValueError:
        return []
