"""Confines commands with Landlock and seccomp, which need no privilege and no namespace."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path

from cc.sandbox.confine import files, held, kernel
from cc.sandbox.rule_sandbox import Rules, RuleSandbox

LEAST_VERSION = 3  # the first that keeps a file from being truncated
SOUGHT = "sought"  # the file in which the guard lists what it has kept a command from reading
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm", "/dev/ptmx", "/dev/tty")
_START = "import sys; sys.path.append(sys.argv.pop(1)); from cc.sandbox.confine.main import main; main()"


class Landlock(RuleSandbox):
    name = "landlock"

    def problem(self) -> str:
        """Why it cannot be used here, or nothing."""
        if sys.platform != "linux" or os.uname().machine not in kernel.MACHINES:
            return f"Landlock needs Linux on {' or '.join(kernel.MACHINES)}"
        return "" if files.landlock_version() >= LEAST_VERSION else "Landlock is off, or Linux is older than 6.2"

    def wrapper(self, rules: Rules, scratch: Path) -> list[str]:
        hidden = {path.parent.resolve() / path.name for path in rules.hidden if os.path.lexists(path)}
        above = {folder for path in hidden for folder in path.parents}
        readable = (*rules.readable, Path("/proc"), *[Path("/etc/resolv.conf")] * rules.network)
        grants = [grant for path in readable for grant in _all_but(Path(os.path.realpath(path)), hidden, above)]
        grants += ((str(path), "write") for path in (*rules.writable, *_DEVICES))
        contents = {
            "grants": grants,
            "version": files.landlock_version(),
            "own": [str(path.parent.resolve() / path.name) for path in rules.writable],
            "network": rules.network,
            "sockets": held.can_borrow(),
            "ports": rules.ports,
            "services": list(map(str, rules.sockets)),
        }
        return _program(contents, scratch)


def guard_on_linux(root: Path, readable: list[Path] | None, scratch: Path) -> list[str]:
    """Landlock can only allow, so it could not leave the folders above the project free. seccomp does it alone."""
    if os.uname().machine not in kernel.MACHINES:
        return []
    parts = None if readable is None else list(map(str, readable))
    return _program({"protected": os.path.realpath(root), "readable": parts, "log": str(scratch / SOUGHT)}, scratch)


def _program(rules: Mapping[str, object], scratch: Path) -> list[str]:
    (file := scratch / "rules.json").write_text(json.dumps(rules))
    return [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parents[2]), str(file)]


def _all_but(path: Path, hidden: Set[Path], above: Set[Path]) -> Iterator[tuple[str, str]]:
    """Landlock can only allow, so a folder that holds a hidden file is allowed entry by entry."""
    if path in above:
        yield str(path), "list"
        with suppress(OSError):
            for entry in path.iterdir():
                yield from () if entry.is_symlink() else _all_but(entry, hidden, above)
    elif path not in hidden:
        yield str(path), "read"
