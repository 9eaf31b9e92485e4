"""A native crash: the frames of the program that has died, wherever in the check it was started."""

import re
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cc.checks.probes.probe import Site, Written, export_root
from cc.checks.run import CheckRun
from cc.debug import dumps, native
from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind, Stack
from cc.debug.frames import RawStack
from cc.debug.inside import Inside, text_of

MAX_CRASHES = 4
VALGRIND_SECONDS = 30
_PAGE = 4096
_FATAL = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT, signal.SIGTRAP)
# As shells, make, CTest, Cargo, Python and the sanitizers tell of one.
_SIGNS = re.compile(
    r"Segmentation fault|Bus error|Floating point exception|Illegal instruction|\bAborted\b|core dumped"
    r"|\bSIG(?:SEGV|BUS|FPE|ILL|ABRT)\b|\*\*\*Exception: |Subprocess aborted|\] Error 13[24569]\b"
    r"|Fatal Python error|ERROR: \w+Sanitizer|crashed while running"
)
_RUNTIMES = re.compile(r"python[\d.]*|node(?:js)?|java|ruby|perl")
# The program runs again where it was, with its own environment. It reads nothing, since its input is used up.
_VALGRIND = """bash -c 'cd /proc/{pid}/cwd && mapfile -d "" words </proc/{pid}/cmdline &&
mapfile -d "" variables < <(grep -zv ^LD_PRELOAD= /proc/{pid}/environ) && exec timeout -s KILL {seconds} env -i \
"${{variables[@]}}" "$1" --xml=yes --xml-file="$2" --leak-check=no --show-leak-kinds=none --track-origins=yes \
"$(readlink /proc/{pid}/exe)" "${{words[@]:1}}"' sh {valgrind} {report} >/dev/null 2>&1"""


class Crash(NamedTuple):
    program: str
    signal: str
    address: int  # -1 if it is not known
    stacks: list[RawStack]
    memory_errors: list[RawStack]


class CrashProbe:
    """`hooks/crash.c` holds a dying program until its file is removed here."""

    def __init__(self, experiments: Experiments, flags: str) -> None:
        self.crashes: list[Crash] = []
        self.notes: list[str] = []
        self._experiments = experiments
        self._flags = flags

    def start(self, site: Site) -> str:
        self._folder, self._inside = site.folder, Inside(site.folder)
        self._experiments.frames.take_site(site)
        starts = (export_root(site), self._inside.start, native.preload(site), native.debug_build(site, self._flags))
        return "; ".join((*starts, "export PYTHONFAULTHANDLER=1"))

    def is_over(self) -> bool:
        for file in self._folder.glob("*.crash"):
            try:
                self.crashes.append(self._examine(int(file.stem), text_of(file)))
            except (OSError, ValueError) as error:
                self.notes.append(f"The crash could not be examined: {error}.")
            file.unlink()
        return len(self.crashes) >= MAX_CRASHES

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        return run

    def _examine(self, pid: int, text: str) -> Crash:
        heading, *addresses = text.splitlines()
        number, thread, address = map(int, heading.split())
        program = Path(self._inside.run(f"readlink /proc/{pid}/exe", native.GDB_SECONDS).strip()).name
        self._experiments.user.note(f"{self._experiments.redactor.redact(program)} has crashed; reading its stack")
        stacks = []
        if not shutil.which("gdb"):
            self.notes.append(native.NO_DEBUGGER)
        else:
            try:
                stacks = native.gdb_stacks(self._inside, pid, thread)
            except OSError as error:
                self.notes.append(f"The frames have no variables: {error}.")
        stacks = stacks or self._by_addresses(pid, addresses)
        crash = Crash(program, signal.Signals(number).name, address, stacks, [])
        if not self.crashes and _may_be_memory_error(crash):
            return crash._replace(memory_errors=self._by_valgrind(pid))
        return crash

    def _by_addresses(self, pid: int, lines: list[str]) -> list[RawStack]:
        """The first two are the handler's. Each after the third is a return address, just behind its call."""
        frames: list[object] = []
        for at, line in enumerate(lines[2:22]):
            if not (found := re.match(r"(.*?)\((\w*)(?:\+(\w+))?\) ?\[(\w+)\]", line)):
                continue
            binary, symbol, offset, address = found.groups()
            where = f"{symbol}+{offset}" if symbol else hex(int(offset or address, 16) - bool(at))
            script = f'cd /proc/{pid}/cwd; b=$(realpath {shlex.quote(binary)}); echo "$b"; addr2line -fCie "$b" {where}'
            binary, _, output = self._inside.run(script, native.GDB_SECONDS).partition("\n")
            frames += dumps.addr2line_frames(output, binary)
        return [{"title": "", "frames": frames}]

    def _by_valgrind(self, pid: int) -> list[RawStack]:
        if not (valgrind := shutil.which("valgrind")):
            self.notes.append("This may be a memory error. To see where it begins, install the package valgrind.")
            return []
        self._experiments.user.note("running it under valgrind")
        report = self._folder / "valgrind.xml"
        seconds = int(min(VALGRIND_SECONDS, self._experiments.seconds_left / 2)) or 1
        paths = {"valgrind": shlex.quote(valgrind), "report": shlex.quote(str(report))}
        with suppress(TimeoutError):
            self._inside.run(_VALGRIND.format(pid=pid, seconds=seconds, **paths), seconds + 5)
        return dumps.valgrind_stacks(text_of(report))


def has_crashed(run: CheckRun) -> bool:
    """A test's own message may quote such words, so this is only cause to look."""
    return run.finished.status - 128 in _FATAL or bool(_SIGNS.search(run.text))


def examine_crash(experiments: Experiments, failure: CheckRun) -> None:
    """If no program crashes, the findings stay as they are."""
    found = experiments.found
    _take_python_stack(experiments, failure)
    if sys.platform != "linux" or not native.compiler():
        if has_crashed(failure):
            found.notes.append("Native frames can be taken only on Linux, with the package gcc or clang.")
        return
    with experiments.trying("running it again, to catch a crash"):
        probe = CrashProbe(experiments, "-g")
        again = experiments.run(probes=[probe])
        if not probe.crashes:
            if has_crashed(failure) and (again.passed or failure.finished.status - 128 in _FATAL):
                found.notes.append("No crash was caught on a second run. A static program's cannot be.")
            return
        _take(experiments, probe, again)
        if found.kind == FailureKind.CRASH and not any(stack.own_frames for stack in found.stacks):
            found.notes.append("No frame was found in the project's code. If the program is yours, build it with -g.")
        if native.lacks_lines(found.stacks):
            experiments.user.note("building it again, with debug information")
            probe = CrashProbe(experiments, "-g")
            again = experiments.run(probes=[probe], prepare=native.touching(sorted(experiments.frames.paths)))
            if probe.crashes:
                _take(experiments, probe, again)
            if native.lacks_lines(found.stacks):
                found.notes.append(native.NO_LINES)


def _take(experiments: Experiments, probe: CrashProbe, run: CheckRun) -> None:
    """A parent may pass its child's signal on, so the first crash in the project's code counts."""
    found, reader = experiments.found, experiments.frames
    read = [(crash, reader.stacks(crash.stacks)) for crash in probe.crashes]
    crash, stacks = next((one for one in read if any(stack.own_frames for stack in one[1])), read[0])
    if run.passed:  # A test has crashed on purpose.
        return
    found.kind, found.signal = FailureKind.CRASH, crash.signal
    place = (
        f" at the address {crash.address:#x}" if crash.address >= 0 and crash.signal in ("SIGSEGV", "SIGBUS") else ""
    )
    found.facts = [f"{reader.values.redact(crash.program)} crashed with {crash.signal}{place}."]
    if len(probe.crashes) > 1 and sum(bool(stacks and stacks[0].own_frames) for _, stacks in read) > 1:
        found.facts.append("Other programs of the check crashed after it.")
    found.stacks = [stack._replace(title="") for stack in stacks[:1]]
    found.stacks += (*reader.stacks(crash.memory_errors), *_python_stack(experiments, run))
    found.notes += (note for note in dict.fromkeys(probe.notes) if note not in found.notes)


def _take_python_stack(experiments: Experiments, run: CheckRun) -> None:
    if "Fatal Python error" in run.text and (stacks := _python_stack(experiments, run)):
        experiments.found.kind, experiments.found.stacks = FailureKind.CRASH, stacks


def _python_stack(experiments: Experiments, run: CheckRun) -> list[Stack]:
    return experiments.frames.stacks(dumps.python_stacks(run.text)[:1])


def _may_be_memory_error(crash: Crash) -> bool:
    """A null pointer, a failed assertion, a stack overflow and a sanitizer's report need no more explaining."""
    functions = [frame["function"] for stack in crash.stacks for frame in stack["frames"]]
    is_explained = len(functions) > 100 or any(
        re.search(r"assert|panic|terminate|__[a-z]*san", name) for name in functions
    )
    if is_explained or _RUNTIMES.fullmatch(crash.program):
        return False
    return crash.signal == "SIGABRT" or (crash.signal in ("SIGSEGV", "SIGBUS") and not 0 <= crash.address < _PAGE)
