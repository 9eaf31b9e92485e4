"""Confines commands with macOS's sandbox-exec. It has never been run on a Mac, so only the probe vouches for it."""

import os
import shutil
from pathlib import Path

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
        ]
        lines = (f'({action} (subpath (param "P{at}")))\n' for at, (action, _) in enumerate(actions))
        parameters = (word for at, (_, path) in enumerate(actions) for word in ("-D", f"P{at}={path}"))
        profile = _ALWAYS + _sysctl_rule() + "".join(lines) + _NETWORK * rules.network
        return [shutil.which("sandbox-exec") or "sandbox-exec", "-p", profile, *parameters, "--"]


def _sysctl_rule() -> str:
    names = [f'(sysctl-name "{name}")' for name in _SYSCTLS.split()]
    families = [f'(sysctl-name-prefix "{prefix}")' for prefix in _SYSCTL_FAMILIES.split()]
    return f"(allow sysctl-read {' '.join(names + families)})\n"
