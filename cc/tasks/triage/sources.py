"""Finds the logs behind the paths that were given: files, folders, archives, and a run's jobs as `gh` prints them."""

import glob
import gzip
import io
import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple, cast

from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.core.user import User
from cc.text.failures.reports.read import HEAD_BYTES, is_report
from cc.text.spool.spool import Spool

MAX_LOGS = 10_000
MAX_UNPACKED_BYTES = 20_000_000_000
_GZIP = b"\x1f\x8b"
_GH_LINE = re.compile(rb"([^\t\n]{1,200})\t[^\t\n]{1,200}\t(?=(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT)")
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    RuntimeError,
    ValueError,
)


class LogFile(NamedTuple):
    """It can be read again, and by another process."""

    name: str
    path: str
    job: str
    problem: str = ""  # why it cannot be read
    ending: str = ""  # "failed" or "cancelled", if the CI system has said so

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """Raises `Error` if the log cannot be read."""
        try:
            if self.problem:
                raise OSError(self.problem)
            with open(self.path, "rb") as file:
                packed = file.peek(2).startswith(_GZIP)
                yield cast(io.BufferedReader, gzip.GzipFile(fileobj=file)) if packed else file
        except _DAMAGE as error:
            raise Error(f"cannot read {self.name}: {getattr(error, 'strerror', None) or error}.") from None

    def is_report(self) -> bool:
        with self.open() as stream:
            return is_report(stream.read(HEAD_BYTES))

    def read(self) -> Spool:
        with self.open() as stream:
            return Spool.read(stream, self.name)


class LogFinder:
    """What is not a plain file is unpacked into `scratch`."""

    def __init__(self, scratch: Path, user: User) -> None:
        self._scratch = scratch
        self._user = user
        self._room = MAX_UNPACKED_BYTES

    def find(self, path: str) -> Iterator[LogFile]:
        if not os.path.lexists(path) and re.search(r"[*?[]", path):
            yield from self._matching(path)
        elif os.path.isdir(path):
            yield from self._in_folder(path)
        elif os.path.exists(path) and not os.path.isfile(path):  # A pipe can be read only once.
            yield from self._unpacking(path, partial(self._of_pipe, path))
        else:
            yield from self._in_file(LogFile(path, path, job_of(path)))

    def of_stream(self, stream: IO[bytes], name: str, job: str = "") -> Iterator[LogFile]:
        return self._in_file(self._saved(stream, name)._replace(job=job or job_of(name)))

    def _matching(self, pattern: str) -> Iterator[LogFile]:
        paths = sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)))
        if not paths:
            yield LogFile(pattern, "", "", "no file matches")
        for path in paths:
            yield from self.find(path)

    def _of_pipe(self, path: str) -> Iterator[LogFile]:
        with open(path, "rb") as pipe:
            yield from self.of_stream(pipe, path)

    def _in_folder(self, path: str) -> Iterator[LogFile]:
        """What cannot be listed or looked at is given as a log, and so is reported when it cannot be opened."""
        unlisted: list[OSError] = []
        for folder, folders, files in os.walk(path, onerror=unlisted.append):
            folders[:] = sorted(name for name in folders if not _is_hidden(name))
            for link in filter(os.path.islink, (os.path.join(folder, name) for name in folders)):
                self._user.warn(f"skipped {link}, which is a link to a folder. Name it to have it read.")
            for file in (os.path.join(folder, name) for name in sorted(files) if not _is_hidden(name)):
                if os.path.isfile(file) or not os.path.exists(file):  # A pipe or a device might never end.
                    yield from self.find(file)
        yield from (LogFile(error.filename, error.filename, "", error.strerror or "") for error in unlisted)

    def _in_file(self, log: LogFile) -> Iterator[LogFile]:
        try:
            with log.open() as stream:
                head = stream.read(512)
        except Error:
            head = b""  # It is reported when it is read.
        if head.startswith(b"PK\x03\x04"):
            yield from self._unpacking(log.name, partial(self._in_zip, log))
        elif head[257:262] == b"ustar" or (head.startswith((b"\xfd7zXZ", b"BZh")) and _is_tar(log.path)):
            yield from self._unpacking(log.name, partial(self._in_tar, log))
        elif _GH_LINE.match(head):
            yield from self._unpacking(log.name, partial(self._by_job, log))
        else:
            yield log

    def _unpacking(self, name: str, unpack: "partial[Iterator[LogFile]]") -> Iterator[LogFile]:
        """What comes before any damage is still read."""
        try:
            yield from unpack()
        except (*_DAMAGE, Error) as error:
            yield LogFile(name, "", "", str(getattr(error, "strerror", None) or error).rstrip("."))

    def _in_zip(self, log: LogFile) -> Iterator[LogFile]:
        with zipfile.ZipFile(log.path) as archive:
            # As in a folder, hidden files are no logs. macOS adds one for each file that it packs.
            members = [one for one in archive.infolist() if not one.is_dir() and not _is_hidden(one.filename)]
            # GitHub has each job's log twice: whole, as 0_build.txt, and step by step, in the folder build/.
            jobs = {job_of(one.filename) for one in members if re.fullmatch(r"-?\d+_[^/]*", one.filename)}
            wanted = [member for member in members if member.filename.rpartition("/")[0] not in jobs]
            if skipped := len(members) - len(wanted):
                self._user.note(f"{log.name}: skipped {skipped} step logs that the job logs contain")
            for member in wanted:
                name = f"{log.name}:{member.filename}"
                yield from self._unpacking(name, partial(self._zip_member, archive, member, name))

    def _zip_member(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Iterator[LogFile]:
        with archive.open(member) as stream:
            yield self._saved(stream, name)._replace(job=job_of(member.filename))

    def _in_tar(self, log: LogFile) -> Iterator[LogFile]:
        with tarfile.open(log.path) as archive:
            for member in archive:
                if member.isfile() and not _is_hidden(member.name) and (stream := archive.extractfile(member)):
                    yield self._saved(stream, f"{log.name}:{member.name}")._replace(job=job_of(member.name))
            # tarfile takes a damaged header for the end. Only reading on checks the sum of a packed file.
            packed = cast(IO[bytes], archive.fileobj)
            packed.seek(archive.offset)
            if packed.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("the archive is cut off or damaged")
            deque(iter(partial(packed.read, 1 << 20), b""), maxlen=0)

    def _by_job(self, log: LogFile) -> Iterator[LogFile]:
        """Each line begins with its job and step. The jobs follow one another."""
        paths: dict[bytes, str] = {}
        with log.open() as lines, ExitStack() as current:
            job, file = b"", None
            for line in lines:
                start = _GH_LINE.match(line)
                if file is None or (start and start[1] != job):
                    current.close()
                    job = start[1] if start else job
                    file = current.enter_context(open(paths.setdefault(job, f"{self._new_path()}"), "ab"))
                self._write(file, line)
        for job, path in paths.items():
            name = decode_text(job)
            yield LogFile(f"{log.name}:{name}" if len(paths) > 1 else log.name, path, name)

    def _saved(self, stream: IO[bytes], name: str) -> LogFile:
        with open(path := self._new_path(), "wb") as file:
            for data in iter(partial(stream.read, 1 << 20), b""):
                self._write(file, data)
        return LogFile(name, path, "")

    def _write(self, file: IO[bytes], data: bytes) -> None:
        self._room -= file.write(data)
        if self._room < 0:
            raise Error(f"the logs unpack to more than {MAX_UNPACKED_BYTES // 10**9} GB, which is the limit.")

    def _new_path(self) -> str:
        descriptor, path = tempfile.mkstemp(dir=self._scratch)
        os.close(descriptor)
        return path


def job_of(path: str) -> str:
    """`3_test (windows).txt` is the job `test (windows)`."""
    return re.sub(r"^-?\d+_|(?:\.(?:txt|log|xml))?(?:\.gz)?$", "", PurePath(path).name)


def _is_tar(path: str) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except _DAMAGE:  # It is reported when it is read.
        return False


def _is_hidden(name: str) -> bool:
    return name.rpartition("/")[2].startswith(".")
