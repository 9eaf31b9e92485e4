"""Confines commands with macOS's sandbox-exec. It has never been run on a Mac, so only the probe vouches for it."""

import os
import shutil
from pathlib import Path

from cc.sandbox.ports import listening_ports
from cc.sandbox.rule_sandbox import Rules, RuleSandbox

_SYSTEM = ("/System", "/Library", "/Applications", "/private/etc", "/private/var/db", "/private/var/select")
_SECRETS = ("/Library/Keychains", "/System/Volumes/Data", "/private/var/db/dslocal")
# What runtimes ask about the machine. Nothing under kern.proc is here: it gives away other processes' variables.
_SYSCTL_FAMILIES = "hw. machdep.cpu. sysctl."
_SYSCTLS = """
    kern.argmax kern.boottime kern.clockrate kern.hostname kern.maxfiles kern.maxfilesperproc kern.maxproc
    kern.maxprocperuid kern.ngroups kern.osproductversion kern.osrelease kern.ostype kern.osvariant_status
    kern.osversion kern.secure_kernel kern.usrstack64 kern.version vm.loadavg
"""
# Either sysctl-read or process-info opens the way to those variables, so the second is denied by name too.
_ALWAYS = """(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata ipc-posix-sem ipc-posix-shm)
(deny process-info*)
(allow process-info* (target self))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow pseudo-tty)
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx") (literal "/dev/tty"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
"""
_NETWORK = """(allow system-socket)
(allow sysctl-read (sysctl-name-prefix "net.routetable.") (sysctl-name "kern.ipc.somaxconn"))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"""


class Seatbelt(RuleSandbox):
    name = "seatbelt"

    def problem(self) -> str:
        """Why it cannot be used here, or nothing."""
        return "" if shutil.which("sandbox-exec") else "Seatbelt needs macOS's sandbox-exec"

    def wrapper(self, rules: Rules, scratch: Path) -> list[str]:
        """Paths go as parameters, so that none can change the profile. A later rule beats an earlier one."""
        readable = [os.path.realpath(path) for path in (*map(Path, _SYSTEM), *rules.readable) if os.path.exists(path)]
        # Never the last step of these: a command may have left a link there.
        writable, hidden = ([path.parent.resolve() / path.name for path in paths] for paths in rules[1:3])
        actions: list[tuple[str, object]] = [
            *(("allow file-read* file-map-executable", path) for path in dict.fromkeys(readable)),
            *(("deny file-read-data", path) for path in (*_SECRETS, *hidden)),
            *(("allow file-read* file-map-executable file-write*", path) for path in writable),
            # These are Unix sockets.
            *(("allow network-bind network-inbound network-outbound", path) for path in writable),
            *(("allow network-outbound", path) for path in rules.sockets),
        ]
        network = _NETWORK if rules.network else _loopback_rules(rules.ports)
        return _command(_ALWAYS + _sysctl_rule() + network, actions)


def guard_on_macos(root: Path, readable: list[Path] | None) -> list[str]:
    if not shutil.which("sandbox-exec"):
        return []
    actions: list[tuple[str, object]] = [("deny file-write*", os.path.realpath(root))]
    if readable is not None:
        actions.append(("deny file-read-data process-exec", os.path.realpath(root)))
        actions += (("allow file-read-data process-exec", path) for path in readable)
    return _command("(version 1)\n(allow default)\n", actions)


def _command(start: str, actions: list[tuple[str, object]]) -> list[str]:
    lines = (f'({action} (subpath (param "P{at}")))\n' for at, (action, _) in enumerate(actions))
    parameters = (word for at, (_, path) in enumerate(actions) for word in ("-D", f"P{at}={path}"))
    return [shutil.which("sandbox-exec") or "sandbox-exec", "-p", start + "".join(lines), *parameters, "--"]


def _loopback_rules(allowed: tuple[int, ...]) -> str:
    """Seatbelt cannot tell whose a port is. So those that are in use as the command starts are shut."""
    lines = []
    for protocol in ("tcp", "udp"):
        if (taken := listening_ports(protocol)) is not None:
            lines.append(f'(allow network-bind network-inbound (local {protocol} "localhost:*"))')
            lines.append(f'(allow network-outbound (remote {protocol} "localhost:*"))')
            lines += (f'(deny network-outbound (remote {protocol} "localhost:{port}"))' for port in sorted(taken))
    lines += (f'(allow network-outbound (remote tcp "localhost:{port}"))' for port in allowed)
    return "".join(f"{line}\n" for line in lines)


def _sysctl_rule() -> str:
    names = [f'(sysctl-name "{name}")' for name in _SYSCTLS.split()]
    families = [f'(sysctl-name-prefix "{prefix}")' for prefix in _SYSCTL_FAMILIES.split()]
    return f"(allow sysctl-read {' '.join(names + families)})\n"
