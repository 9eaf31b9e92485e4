"""Splits a reply's bytes into JSON documents. It works on bytes, because text splits on U+2028 too."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from cc.base.text_files import without_mark

Document = dict[str, Any]

DONE: Document = {"type": "[DONE]"}
KEEP_ALIVE: Document = {}
MAX_LINE_BYTES = 32 << 20
MAX_ERROR_LINES = 20


def read_documents(chunks: Iterable[bytes]) -> Iterator[Document]:
    """Server-sent events, JSON lines or one JSON body. The content decides, since servers mislabel it.

    Raises `ValueError` for anything else, and for a damaged line. A last line that was cut is dropped, which leaves the
    reply without an end.
    """
    lines = _lines(chunks)
    for line in lines:
        if first := without_mark(line).strip():
            if first.startswith(b"<"):
                raise ValueError("it is a web page")
            read = _json_lines if first.startswith((b"{", b"[")) else _events
            yield from read(chain((first,), lines))
            return
        yield KEEP_ALIVE


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A line ends in LF, CRLF or CR."""
    pending = bytearray()
    after_cr = False
    for chunk in chunks:
        data = chunk.removeprefix(b"\n") if after_cr else chunk
        after_cr = chunk.endswith(b"\r")
        *whole, rest = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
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
    name = b""
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            if len(data) == 1 and _parse_if_whole(data[0]):  # The server left out the blank line.
                yield from _event(name, data.pop(), _parse)
            data.append(line[5:])
        elif not line.strip():
            yield from _event(name, b"\n".join(data), _parse)
            name, data = b"", []
        elif line.startswith(b"event:"):
            name = line[6:].strip()
        elif line.startswith(b":") and line.count(b"}") <= line.count(b"{"):  # else the tail of a document
            yield KEEP_ALIVE
        elif line.startswith(b"error:"):  # llama.cpp
            yield _error(line[6:])
        elif line.startswith(b"{"):  # A gateway's error, in no frame.
            yield from _parse_if_whole(line) or [_error(b"\n".join((line, *islice(lines, MAX_ERROR_LINES))))]
        elif not line.startswith((b"id:", b"retry:")) and next(lines, None) is not None:
            raise ValueError("a line of it is damaged")
    yield from _event(name, b"\n".join(data), _parse_if_whole)


def _event(name: bytes, data: bytes, parse: Callable[[bytes], list[Document]]) -> list[Document]:
    if name == b"error":
        return [_error(data)]
    if name.endswith(b"delta") and not data.strip() and parse is _parse:
        raise ValueError("an event has lost its data")
    return [KEEP_ALIVE] if name == b"ping" else parse(data)


def _error(data: bytes) -> Document:
    said = next(filter(None, _parse_if_whole(data)), data.decode(errors="replace").strip() or "no reason was given")
    return said if isinstance(said, dict) and said.get("error") else {"error": said}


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
    text = data.decode(errors="surrogateescape").strip()  # The rest of a character may be in the next frame.
    if text in ("", "null"):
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
