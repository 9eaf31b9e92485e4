"""Reads a log or other input from a file or a stream into a spool."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import IO, cast

from cc.core.errors import Error
from cc.text.spool.spool import Spool

_GZIP = b"\x1f\x8b"
_SCANNED_ANYWAY_BYTES = 100_000


def open_log(path: str | os.PathLike[str], name: str = "") -> Spool:
    """`name` is what the user calls the file, if that is not its path."""
    name = name or os.fspath(path)
    with open_input(path, name) as file:
        return read_log(file, name)


@contextmanager
def open_input(path: str | os.PathLike[str], name: str) -> Iterator[BufferedReader]:
    """A failure to open or read the file becomes an `Error` that names it."""
    try:
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise Error(f"cannot read {name}: {error.strerror}.") from None


def read_log(stream: BufferedReader, name: str) -> Spool:
    """Like `Spool.read`, but unpacks gzip, and scans what comes from a pipe while its writer is still at work."""
    if not stream.peek(2).startswith(_GZIP):
        return Spool.read(stream, name, keep_up)
    import gzip
    import zlib

    try:
        return Spool.read(cast(IO[bytes], gzip.GzipFile(fileobj=stream)), name)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Error(f"{name} is damaged gzip data: {error}. `zcat` prints what is left of it.") from None


def keep_up(spool: Spool) -> None:
    from cc.text.logs.scan.lines import scan_of

    if spool.size > _SCANNED_ANYWAY_BYTES:
        from cc.text.data.summary import may_be_data

        # A summary has no use for the scan, which takes more memory than the text.
        if may_be_data(spool):
            return
    scan_of(spool).keep_up()
