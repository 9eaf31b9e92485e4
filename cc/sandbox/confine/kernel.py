"""System calls by name. Python has no function for most of those that are needed here."""

import ctypes
import os
import struct

# seccomp's name for each machine.
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call with its number on those machines. The second lacks the older calls.
_TABLE = """
    open 2 -  ioctl 16 29  socket 41 198  connect 42 203  sendto 44 206  sendmsg 46 211  bind 49 200  listen 50 201
    socketpair 53 199  truncate 76 45  rename 82 -  mkdir 83 -  rmdir 84 -  creat 85 -  link 86 -  unlink 87 -
    symlink 88 -  chmod 90 -  fchmod 91 52  chown 92 -  fchown 93 55  lchown 94 -  capset 126 91  utime 132 -
    mknod 133 -  prctl 157 167  setxattr 188 5  lsetxattr 189 6  fsetxattr 190 7  removexattr 197 14
    lremovexattr 198 15  fremovexattr 199 16  utimes 235 -  add_key 248 217  request_key 249 218  keyctl 250 219
    openat 257 56  mkdirat 258 34  mknodat 259 33  fchownat 260 54  futimesat 261 -  unlinkat 263 35  renameat 264 38
    linkat 265 37  symlinkat 266 36  fchmodat 268 53  utimensat 280 88  sendmmsg 307 269  renameat2 316 276
    seccomp 317 277  io_uring_setup 425 425  pidfd_open 434 434  openat2 437 437  pidfd_getfd 438 438
    landlock_create_ruleset 444 444  landlock_add_rule 445 445  landlock_restrict_self 446 446  fchmodat2 452 452
    setxattrat 463 463  execve 59 221  stat 4 -  lstat 6 -  newfstatat 262 79  statx 332 291
"""
AT_CURRENT_FOLDER = -100
_CAPABILITIES_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def numbers_on(machine: str) -> dict[str, int]:
    words = _TABLE.split()
    column = words[1::3] if machine == "x86_64" else words[2::3]
    return {name: int(number) for name, number in zip(words[::3], column, strict=True) if number != "-"}


NUMBERS = numbers_on(os.uname().machine)


def call(name: str, *arguments: "int | bytes | ctypes.Array[ctypes.c_char]") -> int:
    """Raises `OSError`."""
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in (NUMBERS[name], *arguments))
    result = int(_libc.syscall(*words))
    if result < 0:
        raise failure(ctypes.get_errno())
    return result


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def drop_capabilities() -> None:
    """Even root's: with no new privileges, starting a program does not bring them back."""
    call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
