"""What the experiments on native code share: the preloaded handler, a build with debug information, and gdb."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress

from cc.base.languages import suffixes_of
from cc.checks.probes.probe import Site
from cc.checks.runner import Prepare
from cc.debug.findings import Stack
from cc.debug.frames import RawStack
from cc.debug.inside import Inside
from cc.workspace.trial.layers import Layer

NATIVE_SUFFIXES = suffixes_of("c", "rust")
NO_DEBUGGER = "No debugger is installed, so native frames have no variables. Install the package gdb."
NO_LINES = "The program has no debug information, and the check does not rebuild it. Build it with -g."
GDB_SECONDS = 60
# Without the system's debug files it starts far sooner. It fetches none, and runs no script of the project's.
_GDB = (
    "CC_THREAD={thread} DEBUGINFOD_URLS= {gdb} -nx -batch -iex 'set debug-file-directory /nonexistent' "
    "-iex 'set may-call-functions off' -iex 'set print address off' -p {pid} -x \"$CC_HOOKS/gdb_stacks.py\""
)
_PRELOAD = (
    '{compiler} -shared -fPIC -w -o "$CC_HOOKS/crash.so" "$CC_HOOKS/crash.c" -ldl >/dev/null 2>&1 && '
    'export LD_PRELOAD="${{LD_PRELOAD:+$LD_PRELOAD:}}$CC_HOOKS/crash.so" CC_CRASHES={folder} '
    'ASAN_OPTIONS="${{ASAN_OPTIONS-}}:verify_asan_link_order=0:abort_on_error=1"'
)


def compiler() -> str:
    """Not `cc`, which may be this program."""
    return shutil.which("gcc") or shutil.which("clang") or ""


def preload(site: Site) -> str:
    """Shell commands. They follow those that start the helper."""
    return _PRELOAD.format(compiler=shlex.quote(compiler() or "false"), folder=shlex.quote(str(site.folder)))


def debug_build(site: Site, flags: str) -> str:
    """Shell commands by which GCC, Clang and Cargo add `flags`, whichever build system starts them."""
    passes = site.folder / "passes"
    passes.mkdir()
    for name in ("cc1", "cc1plus"):
        (passes / name).symlink_to("../../hooks/compiler.sh")
    clang = "#" + " ".join(f"+{flag}" for flag in flags.split())
    return (
        f'export COMPILER_PATH={shlex.quote(str(passes))}:"${{COMPILER_PATH-}}" CC_DEBUG_FLAGS={shlex.quote(flags)} '
        f"CCC_OVERRIDE_OPTIONS={shlex.quote(clang)} CCACHE_DISABLE=1 CARGO_PROFILE_RELEASE_DEBUG=true"
    )


def touching(paths: Sequence[str]) -> Prepare:
    """Makes the native sources look new, so that they are built again."""

    def prepare(layer: Layer) -> None:
        for path in paths:
            if path.endswith(NATIVE_SUFFIXES) and (content := layer.read(path)):
                layer.write(path, content)

    return prepare


def lacks_lines(stacks: Sequence[Stack]) -> bool:
    return any(not frame.line for stack in stacks for frame in stack.own_frames[:1])


def gdb_stacks(inside: Inside, pid: int, thread: int = 0) -> list[RawStack]:
    """Of every thread, or of the one that has crashed. The ids are the check's own. Raises `OSError`."""
    gdb = "gdb"
    # It loads the printers of Rust's collections.
    if shutil.which("rust-gdb") and "/deps/" in _program(inside, pid):
        gdb = "rust-gdb"
    output = inside.run(_GDB.format(gdb=gdb, pid=pid, thread=thread), GDB_SECONDS)
    if "ptrace: " in output:
        raise PermissionError("this machine does not let gdb attach to a process")
    if found := re.search(r"(?m)^cc stacks: (.*)", output):
        with suppress(ValueError):
            return list(json.loads(found[1]))
    raise OSError(f"gdb said: {output.strip().rpartition(os.linesep)[2][:200] or 'nothing'}")


def _program(inside: Inside, pid: int) -> str:
    return inside.run(f"readlink /proc/{pid}/exe", GDB_SECONDS).strip()
