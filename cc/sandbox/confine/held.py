"""A call that seccomp holds. The caller can change its memory meanwhile, so what is judged is a copy.

An answer that must be safe therefore makes the call itself, with that copy.
"""

import ctypes
import errno
import fcntl
import os
import struct
from contextlib import ExitStack, suppress

from cc.sandbox.confine.kernel import AT_CURRENT_FOLDER, NUMBERS, call, failure
from cc.sandbox.confine.paths import PathArguments

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTICE = struct.Struct("QIIiIQ6Q")
_GO_ON = 1
_NO_FOLLOW, _EMPTY_PATH = 0x100, 0x1000
_PAGE_BYTES = _PATH_BYTES = 4096
_NAMES = {number: name for name, number in NUMBERS.items()}


class HeldCall(ExitStack):
    """Closing it closes the descriptors that it has opened."""

    def __init__(self, listener: int) -> None:
        """Waits for the next one."""
        super().__init__()
        notice = bytearray(_NOTICE.size)
        fcntl.ioctl(listener, _RECEIVE, notice)
        self._id, self.thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
        self.arguments: list[int] = arguments
        self.name = _NAMES[number]
        self._listener = listener
        self._memory = -1

    def answer(self, result: int | None, error: int = 0) -> None:
        """With None, the kernel makes the call as if it had not been held."""
        reply = struct.pack("QqiI", self._id, result or 0, -error, _GO_ON if result is None else 0)
        with suppress(OSError):  # The caller has been killed.
            fcntl.ioctl(self._listener, _SEND, reply)

    def integer(self, place: int) -> int:
        return ctypes.c_int(self.arguments[place]).value

    def read(self, address: int, size: int) -> bytes:
        try:
            data = os.pread(self._opened_memory(), size, address)
        except OverflowError:
            raise failure(errno.EFAULT) from None
        if len(data) < size:
            raise failure(errno.EFAULT)
        return data

    def write(self, address: int, data: bytes) -> None:
        os.pwrite(self._opened_memory(), data, address)

    def text(self, address: int) -> bytes:
        data = b""
        while b"\0" not in data:
            if len(data) >= _PATH_BYTES:
                raise failure(errno.ENAMETOOLONG)
            start = address + len(data)
            data += self.read(start, _PAGE_BYTES - start % _PAGE_BYTES)  # The next page may not exist.
        return data.partition(b"\0")[0]

    def path(self, named: PathArguments) -> tuple[str, bool]:
        """A path that leads us to the file which the caller means, and whether to follow a link at its end."""
        flags = 0 if named.flags is None else self.arguments[named.flags]
        descriptor = AT_CURRENT_FOLDER if named.descriptor is None else self.integer(named.descriptor)
        address = 0 if named.path is None else self.arguments[named.path]
        if not address:
            return f"/proc/{self.thread}/fd/{descriptor}", True
        path = self.text(address)
        if not (path or flags & _EMPTY_PATH):
            raise failure(errno.ENOENT)
        return self.reach(path, descriptor), not path or (named.follows and not flags & _NO_FOLLOW)

    def reach(self, path: bytes, descriptor: int = AT_CURRENT_FOLDER) -> str:
        """The caller's path, as we must spell it."""
        name, own = os.fsdecode(path), f"/proc/{self.thread}"
        for start, meant in (("/proc/self/", f"{own}/"), ("/proc/thread-self/", f"{own}/"), ("/dev/fd/", f"{own}/fd/")):
            if name.startswith(start):
                return meant + name.removeprefix(start)
        folder = f"{own}/cwd" if descriptor == AT_CURRENT_FOLDER else f"{own}/fd/{descriptor}"
        return os.path.join(folder, name) if name else folder

    def pin(self, path: str, follows: bool = True) -> str:
        """A path that goes on naming this very file, whatever is renamed. It is a link to where that really is."""
        return f"/proc/self/fd/{self.keep(os.open(path, os.O_PATH | (0 if follows else os.O_NOFOLLOW)))}"

    def borrow(self, descriptor: int) -> int:
        """One of the caller's descriptors, as one of ours."""
        process = self.keep(call("pidfd_open", status_number(self.thread, b"Tgid"), 0))
        return self.keep(call("pidfd_getfd", process, descriptor, 0))

    def give(self, descriptor: int, flags: int) -> int:
        """One of our descriptors, as one of the caller's."""
        request = bytearray(struct.pack("QIIII", self._id, 0, descriptor, 0, flags & os.O_CLOEXEC))
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request))

    def keep(self, descriptor: int) -> int:
        self.callback(os.close, descriptor)
        return descriptor

    def _opened_memory(self) -> int:
        if self._memory < 0:
            self._memory = self.keep(os.open(f"/proc/{self.thread}/mem", os.O_RDWR))
        return self._memory


def status_number(process: int, field: bytes) -> int:
    with open(f"/proc/{process}/status", "rb") as file:
        return int(file.read().partition(b"\n" + field + b":")[2].split(None, 1)[0])


def can_borrow() -> bool:
    """Docker's own filter forbids it."""
    try:
        process = call("pidfd_open", os.getpid(), 0)
        os.close(call("pidfd_getfd", process, process, 0))
        os.close(process)
    except OSError:
        return False
    return True
