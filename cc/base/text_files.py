"""The one place where files become text: a byte order mark decides the encoding, else it is UTF-8."""

import codecs
from collections.abc import Callable
from pathlib import Path

import webencodings

from cc.core.errors import Error


class ReadError(Error):
    """The file is missing, unreadable, too large or binary."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"cannot read {path}: {reason}.")
        self.reason = reason


def read_text(path: Path, *, max_bytes: int | None = None, keep_cr: bool = False) -> str:
    """CRLF becomes LF. So does a lone CR, unless `keep_cr` asks for the line numbers that git would give."""
    try:
        with path.open("rb") as file:
            data = file.read(-1 if max_bytes is None else max_bytes + 1)
    except OSError as error:
        raise ReadError(path, error.strerror or str(error)) from None
    if max_bytes is not None and len(data) > max_bytes:
        raise ReadError(path, f"it is larger than the limit of {max_bytes:,} bytes")
    text = decode_text(data).replace("\r\n", "\n")
    if "\0" in text:
        raise ReadError(path, "it is binary, or UTF-16 with no byte order mark")
    return text if keep_cr else text.replace("\r", "\n")


def decode_text(data: bytes, declared: str = "") -> str:
    """`declared` is an encoding that the file names for itself. Bytes that it does not allow become U+FFFD."""
    return str(webencodings.decode(data, webencodings.lookup(declared) or webencodings.UTF8)[0])


def stream_decoder() -> Callable[[bytes, bool], str]:
    """Like `decode_text`, for one input that comes in pieces. Give it each piece, and whether that is the last."""
    decode: Callable[[bytes, bool], str] = webencodings.IncrementalDecoder(webencodings.UTF8).decode
    return decode


def without_mark(data: bytes) -> bytes:
    """Drops the byte order mark of UTF-8 from bytes that have to stay bytes, such as a patch."""
    return data.removeprefix(codecs.BOM_UTF8)
