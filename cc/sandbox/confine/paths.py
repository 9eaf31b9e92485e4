"""The calls that change files, and which of their arguments name those files."""

import os
from typing import NamedTuple

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class PathArguments(NamedTuple):
    """Each number is a place among the call's arguments."""

    descriptor: int | None  # of the folder from which the path starts, or with no path, of the file itself
    path: int | None
    follows: bool = True  # whether a link at its end is followed
    flags: int | None = None  # where AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH may be given


_FILE, _LINK, _OPEN_FILE = PathArguments(None, 0), PathArguments(None, 0, False), PathArguments(0, None)
_FILE_AT, _LINK_AT = PathArguments(0, 1), PathArguments(0, 1, False)
_SECOND_LINK, _SECOND_LINK_AT = PathArguments(None, 1, False), PathArguments(2, 3, False)

# Landlock does not cover these. Each has the plainest call that does the same to a path.
CHANGES = {
    "chmod": (_FILE, "fchmodat"),
    "fchmod": (_OPEN_FILE, "fchmodat"),
    "fchmodat": (_FILE_AT, "fchmodat"),
    "fchmodat2": (_FILE_AT._replace(flags=3), "fchmodat"),
    "chown": (_FILE, "fchownat"),
    "lchown": (_LINK, "fchownat"),
    "fchown": (_OPEN_FILE, "fchownat"),
    "fchownat": (_FILE_AT._replace(flags=4), "fchownat"),
    "utime": (_FILE, "utime"),
    "utimes": (_FILE, "utimes"),
    "futimesat": (_FILE_AT, "utimes"),
    "utimensat": (_FILE_AT._replace(flags=3), "utimensat"),
    "setxattr": (_FILE, "setxattr"),
    "lsetxattr": (_LINK, "setxattr"),
    "fsetxattr": (_OPEN_FILE, "setxattr"),
    "removexattr": (_FILE, "removexattr"),
    "lremovexattr": (_LINK, "removexattr"),
    "fremovexattr": (_OPEN_FILE, "removexattr"),
}
WRITES = {
    "creat": (_FILE,),
    "truncate": (_FILE,),
    **dict.fromkeys(("mkdir", "mknod", "rmdir", "unlink"), (_LINK,)),
    **dict.fromkeys(("mkdirat", "mknodat", "unlinkat"), (_LINK_AT,)),
    **dict.fromkeys(("rename", "link"), (_LINK, _SECOND_LINK)),
    **dict.fromkeys(("renameat", "renameat2", "linkat"), (_LINK_AT, _SECOND_LINK_AT)),
    "symlink": (_SECOND_LINK,),
    "symlinkat": (PathArguments(1, 2, False),),
}
LOOKS = {
    "execve": _FILE,
    "stat": _FILE,
    "lstat": _LINK,
    "newfstatat": _FILE_AT._replace(flags=3),
    "statx": _FILE_AT._replace(flags=2),
}
# Each with the place of its flags.
OPENS = {"open": (_FILE, 1), "openat": (_FILE_AT, 2)}


def is_inside(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
