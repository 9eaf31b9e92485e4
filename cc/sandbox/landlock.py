"""Confines commands with Landlock and seccomp, which need no privilege and no namespace."""

import json
import os
import sys
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

from cc.sandbox import confine
from cc.sandbox.rule_sandbox import Rules, RuleSandbox

LEAST_VERSION = 3  # the first that keeps a file from being truncated
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm")


class Landlock(RuleSandbox):
    name = "landlock"

    def problem(self) -> str:
        """Why it cannot be used here, or nothing."""
        if sys.platform != "linux" or os.uname().machine not in confine.MACHINES:
            return f"Landlock needs Linux on {' or '.join(confine.MACHINES)}"
        return "" if confine.landlock_version() >= LEAST_VERSION else "Landlock is off, or Linux is older than 6.2"

    def wrapper(self, rules: Rules, scratch: Path) -> list[str]:
        hidden = {path.parent.resolve() / path.name for path in rules.hidden if os.path.lexists(path)}
        above = {folder for path in hidden for folder in path.parents}
        readable = (*rules.readable, Path("/proc"), *[Path("/etc/resolv.conf")] * rules.network)
        grants = [grant for path in readable for grant in _all_but(Path(os.path.realpath(path)), hidden, above)]
        grants += ((str(path), "write") for path in (*rules.writable, *_DEVICES))
        contents = {"grants": grants, "network": rules.network, "version": confine.landlock_version()}
        (file := scratch / "rules.json").write_text(json.dumps(contents))
        return [sys.executable, "-I", "-S", confine.__file__, str(file)]


def _all_but(path: Path, hidden: Set[Path], above: Set[Path]) -> Iterator[tuple[str, str]]:
    """Landlock can only allow, so a folder that holds a hidden file is allowed entry by entry."""
    if path in above:
        yield str(path), "list"
        with suppress(OSError):
            for entry in path.iterdir():
                yield from () if entry.is_symlink() else _all_but(entry, hidden, above)
    elif path not in hidden:
        yield str(path), "read"
