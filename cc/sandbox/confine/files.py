"""Has Landlock confine what this process reads and writes."""

import os
import struct

from cc.sandbox.confine.kernel import call

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES, _TRUNCATE, _IOCTL, _UNIX_SOCKETS = 1 << 6 | 1 << 11, 1 << 14, 1 << 15, 1 << 16
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL | _UNIX_SOCKETS
_GRANTS = {"list": _READ_DIR, "read": _EXECUTE | _READ_FILE | _READ_DIR, "write": ~_MAKE_DEVICES}
_SIGNALS_AND_ABSTRACT_SOCKETS = 3


def landlock_version() -> int:
    try:
        return call("landlock_create_ruleset", 0, 0, 1)
    except OSError:
        return 0


def restrict_files(grants: list[tuple[str, str]], version: int) -> None:
    handled = _IOCTL - 1
    if version >= 5:
        handled |= _IOCTL
    if version >= 9:
        handled |= _UNIX_SOCKETS
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    attributes = struct.pack("QQQ", handled, 0, scopes)
    ruleset = call("landlock_create_ruleset", attributes, len(attributes), 0)
    for path, grant in grants:
        try:
            # A command may have left a link where its home folder was.
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        rights = _GRANTS[grant] & handled
        if not os.path.isdir(path):
            rights &= _OF_FILES
        if rights and not os.path.islink(path):
            call("landlock_add_rule", ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)
