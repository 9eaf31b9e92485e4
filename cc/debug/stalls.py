"""Takes the stacks of a check that has stalled: those of Python, Node, Java, Go and native code."""

import json
import os
import re
import shlex
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from cc.checks.activity import Activity
from cc.checks.probes.probe import Site, Written, export_root, without_hooks
from cc.checks.run import CheckRun
from cc.checks.stalls import StallWatch
from cc.debug import dumps, native
from cc.debug.experiments import Experiments
from cc.debug.findings import Stack
from cc.debug.frames import DAMAGED, RawStack
from cc.debug.inside import Inside, inner_pid, text_of
from cc.text.command_line import redact_command

NOTICE_SECONDS = 8
MAX_PROCESSES = 6
_ANSWER_SECONDS = 3
_BUSY = 0.15  # of one core
# These only start other programs.
_LAUNCHERS = re.compile(r"(?:ba|da|z)?sh|bwrap|g?make|ctest|cargo|go|ninja|timeout|env|uv|tee|tail|head|grep|sleep")


class StackTaking(StallWatch):
    """It is also the run's probe. A new test, or a new place near the bottom of a stack, is progress too."""

    def __init__(self, experiments: Experiments, patience: float, *, for_native: bool = False) -> None:
        """`for_native` builds with debug information, and lets gdb attach where only a parent may."""
        super().__init__(patience)
        self.stacks: list[Stack] = []
        self.running: list[str] = []
        self.waited_for: list[str] = []  # the command lines of programs that are not the project's
        self.spins = False
        self.notes: dict[str, None] = {}
        self.may_not_attach = False
        self._experiments = experiments
        self._for_native = for_native
        self._tests: dict[str, int] = {}
        self._seen: set[frozenset[tuple[str, ...]]] = set()
        self._has_looked = False  # since the last progress
        self._quitting: list[psutil.Process] = []
        self._quit_at = 0.0

    @property
    def has_own_frames(self) -> bool:
        return any(stack.own_frames for stack in self.stacks)

    def start(self, site: Site) -> str:
        self._folder, self._inside = site.folder, Inside(site.folder)
        (site.folder / "requests").mkdir()
        self._experiments.frames.take_site(site)
        starts = [export_root(site), self._inside.start, f"export CC_STACKS={shlex.quote(str(site.folder))}"]
        starts.append("export CTEST_OUTPUT_ON_FAILURE=1")
        if self._for_native:
            starts += native.preload(site), native.debug_build(site, "-g")
        return "; ".join(starts)

    def is_over(self) -> bool:
        for file in self._folder.glob("*.crash") if self._for_native else ():
            file.unlink()
        return False

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        if self._quitting:
            self.stacks += self._read(dumps.go_stacks(run.text))
        return without_hooks(site, run)

    def is_done(self) -> bool:
        """Go prints its stacks as it dies, and `go test` passes them on."""
        return bool(self.stopped) and (not self._quitting or time.monotonic() > self._quit_at + 2)

    def own_pids(self) -> list[int]:
        return [pid for pid in self.processes if not self._inside.is_helper(pid)]

    def has_moved(self) -> bool:
        tests = {file.name: file.lstat().st_mtime_ns for file in self._folder.glob("*.test")}
        has_moved, self._tests = tests != self._tests, tests
        if has_moved or self.quiet_seconds < min(NOTICE_SECONDS, self._patience / 3):
            self._has_looked = False
        elif not self._has_looked:
            self._has_looked = True
            self._look()
            self._is_somewhere_new()
            self._tell()
        return has_moved

    def may_be_hung(self) -> bool:
        """A busy program that is not in the project's code is a compiler, a linter or the like."""
        if not super().may_be_hung():
            return False
        self._look()
        is_in_project = self.running or self.has_own_frames or self._go_programs()
        return not self._is_somewhere_new() and bool(is_in_project or not self.spins or self.notes)

    def before_kill(self) -> None:
        self._look()
        self._quitting, self._quit_at = self._go_programs(), time.monotonic()
        for process in self._quitting:
            # A goroutine that is running shows its stack only if its own thread gets the signal.
            with suppress(psutil.Error, OSError):
                os.kill(max(process.threads(), key=lambda thread: _is_running(thread.id)).id, signal.SIGQUIT)

    def _is_somewhere_new(self) -> bool:
        """Where no hook names the test, the outermost frames of the project do."""
        place = frozenset(tuple(frame.function for frame in stack.own_frames[-2:]) for stack in self.stacks)
        is_new = bool(self._seen) and place not in self._seen and not self.running
        self._seen.add(place)
        return is_new

    def _tell(self) -> None:
        frames = [frame for stack in self.stacks for frame in stack.own_frames[:1]]
        if frames or self.running:
            where = f"{frames[0].function} at {frames[0].path}:{frames[0].line}" if frames else self.running[0]
            verb = "is busy" if self.spins else "waits"
            self._experiments.user.note(f"no progress for {self.quiet_seconds:.0f} s; it {verb} in {where}")

    def _look(self) -> None:
        if self.was_just_looked_at:  # The work of answering would pass for a spin.
            return
        earlier, started = self.processes, time.monotonic()
        time.sleep(0.25)
        self.sample()
        used = {pid: one.cpu_seconds - earlier.get(pid, one).cpu_seconds for pid, one in self.processes.items()}
        self.spins = max(used.values(), default=0) > _BUSY * (time.monotonic() - started)
        pids = set(self.own_pids())
        parents = {self.processes[pid].parent for pid in pids}
        # The busy come first, and then those that wait for no child.
        ranked = sorted(pids, key=lambda pid: (-round(used[pid], 1), pid in parents, -pid))
        programs = [self.processes[pid] for pid in ranked if not _LAUNCHERS.fullmatch(self.processes[pid].name)]
        titles = (text_of(self._folder / f"{inner_pid(process.pid)}.test") for process in programs)
        self.running = [self._experiments.redactor.redact(title) for title in dict.fromkeys(titles) if title]
        self.stacks, self.waited_for = [], []
        for process in programs[:MAX_PROCESSES]:
            if process.pid in parents and self.has_own_frames and self.running and self.spins:
                continue  # It only waits for the one that is busy.
            with suppress(psutil.Error, *DAMAGED):
                self.stacks += self._stacks_of(process, is_leaf=process.pid not in parents)
        for pid in pids - parents:
            if _LAUNCHERS.fullmatch(self.processes[pid].name) or not (
                self.running or self.has_own_frames or _is_go(pid)
            ):
                with suppress(psutil.Error):
                    self._take_command_line(psutil.Process(pid).cmdline())
        self.end_look()

    def _take_command_line(self, words: list[str]) -> None:
        if words and not any("CC_HOOKS" in word for word in words):
            line = shlex.join((os.path.basename(words[0]), *filter(None, words[1:])))
            self.waited_for.append(redact_command(line, self._experiments.redactor)[:120])

    def _stacks_of(self, process: Activity, is_leaf: bool) -> list[Stack]:
        pid, program = inner_pid(process.pid), Path(psutil.Process(process.pid).exe())
        stacks: list[Stack] = []
        try:
            if program.name == "java":
                jstack = program.with_name("jstack")
                command = shlex.quote(str(jstack)) if jstack.exists() else "jstack"
                return self._read(dumps.java_stacks(self._inside.run(f"{command} {pid}", native.GDB_SECONDS)))
            if (self._folder / f"{pid}.dump").exists() or program.name in ("node", "nodejs"):
                answered, stacks = self._ask_hook(process.pid, pid)
                if answered or not is_leaf:
                    return stacks
            if _is_go(process.pid) or not self._experiments.has_code("c", "rust"):
                return stacks
            if not shutil.which("gdb"):
                self.notes["No debugger is installed, so there are no native frames. Install the package gdb."] = None
                return stacks
            return [*self._read(native.gdb_stacks(self._inside, pid)), *stacks]
        except OSError as error:
            self.may_not_attach |= isinstance(error, PermissionError)
            self.notes[f"The stack of {process.name} could not be taken: {error}."] = None
        return stacks

    def _ask_hook(self, outer_pid: int, pid: int) -> tuple[bool, list[Stack]]:
        """Whether it has answered. One that has not is stuck in native code."""
        answer, dump = self._folder / f"{pid}.stacks", self._folder / f"{pid}.dump"
        answer.unlink(missing_ok=True)
        known = len(text_of(dump))
        if dump.exists():
            os.kill(outer_pid, signal.SIGURG)
        else:
            (self._folder / "requests" / f"{pid}-{time.monotonic_ns()}").touch()
        deadline = time.monotonic() + _ANSWER_SECONDS
        while time.monotonic() < deadline:
            if (text := text_of(answer)).endswith("\n"):
                if '"title":"event loop' not in text or '"path"' in text:
                    break
                deadline = min(deadline, time.monotonic() + 1)  # A timer may yet show what it waits for.
            time.sleep(0.05)
        if text.endswith("\n"):
            return True, self._read(json.loads(text))
        return False, self._read(dumps.python_stacks(text_of(dump)[known:]))

    def _read(self, stacks: list[RawStack]) -> list[Stack]:
        return self._experiments.frames.stacks(stacks)

    def _go_programs(self) -> list[psutil.Process]:
        found = []
        for pid, process in self.processes.items():
            with suppress(psutil.Error):
                if not _LAUNCHERS.fullmatch(process.name) and self._experiments.has_code("go") and _is_go(pid):
                    found.append(psutil.Process(pid))
        return found


def _is_go(pid: int) -> bool:
    """Go's linker puts a note near the start of each program."""
    with suppress(OSError), open(f"/proc/{pid}/exe", "rb") as program:
        return b"\x04\0\0\0Go\0\0" in program.read(8192)
    return False


def _is_running(thread: int) -> bool:
    return psutil.Process(thread).status() == psutil.STATUS_RUNNING
