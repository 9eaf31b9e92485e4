"""A hang: the test that was running, the stacks of its threads, and whether it spins or waits."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from cc.checks.chance import Chance
from cc.checks.run import CheckRun
from cc.checks.stalls import StallWatch
from cc.debug import dumps, native
from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind, Stack
from cc.debug.stalls import StackTaking
from cc.workspace.kinds import is_test

_GO_ENDS_IT = r"panic: test timed out after|fatal error: all goroutines are asleep"
_SHORT_PATIENCE = 5
_UNWATCHED_PATIENCE = 15


def watched_run(experiments: Experiments) -> CheckRun:
    """The check with its tests listed and its stalls watched. If it hangs, the findings say how."""
    taking = StackTaking(experiments, experiments.settings.stall_timeout)
    with _last_look_on_interrupt(experiments, taking):
        run = experiments.run(probes=[*experiments.runner.probes, taking], stalls=taking)
    if taking.stopped:
        experiments.found.run = run
        _take(experiments, taking)
        if not taking.is_sure and "no progress" in taking.stopped:
            experiments.found.notes.append("If it is only slow, raise stall_timeout.")
        if taking.may_not_attach or native.lacks_lines(taking.stacks):
            _look_at_native_code(experiments, taking)
    else:
        experiments.pace(run)
    return run


def plain_run(experiments: Experiments) -> CheckRun:
    """The check with no probe. One that seems to stall is started again, with the hooks that can tell."""
    settings, found = experiments.settings, experiments.found
    if not settings.debug_timeout:
        return experiments.run()
    watch = StallWatch(min(settings.stall_timeout, _UNWATCHED_PATIENCE))
    first = experiments.run(stalls=watch)
    if not watch.stopped or ("time limit" in watch.stopped and first.seconds > settings.debug_timeout):
        experiments.pace(first)
        return first
    experiments.user.note("it has stalled; starting it again, to see whether it hangs or is only slow")
    run = watched_run(experiments)
    if not run.finished.stopped and run.seconds < first.seconds / 2:
        found.chance, run = Chance(1, 2), first
    if run.finished.stopped:
        experiments.runner.stall_seconds = settings.stall_timeout
    return run


def catch_hang(experiments: Experiments, chance: Chance) -> None:
    """Of a check that hangs only sometimes."""
    found = experiments.found
    with experiments.trying("repeating it until it hangs again"):
        for _ in range(chance.runs_to_fail):
            has_hung = bool(watched_run(experiments).finished.stopped)
            found.chance = chance = Chance(chance.failures + has_hung, chance.runs + 1)
            if has_hung:
                break


def take_go_timeout(experiments: Experiments, run: CheckRun) -> None:
    """Go has a time limit of its own, and prints the stacks."""
    if re.search(_GO_ENDS_IT, run.text):
        found = experiments.found
        found.kind, found.stacks = FailureKind.HANG, _telling(experiments.frames.stacks(dumps.go_stacks(run.text)))
        found.spins = any(re.search(r"\[runn", stack.title) and stack.own_frames for stack in found.stacks)
        found.running = _tests_in(found.stacks)


@contextmanager
def _last_look_on_interrupt(experiments: Experiments, taking: StackTaking) -> Iterator[None]:
    """Ctrl+C is how people end a hang, so the stacks are taken first. A second one does not wait."""

    def interrupt(number: int, frame: object) -> None:
        if taking.is_interrupted or not taking.has_started:
            raise KeyboardInterrupt
        taking.is_interrupted = True

    before = signal.getsignal(signal.SIGINT)
    if before is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if taking.is_interrupted and taking.stopped:
            _take(experiments, taking)
            experiments.found.facts.insert(0, "The check had not ended. This is where it stood.")
    if taking.is_interrupted:
        raise KeyboardInterrupt


def _look_at_native_code(experiments: Experiments, first: StackTaking) -> None:
    """This run need not wait so long, if it stalls in the same function."""
    with experiments.trying("running it again, with debug information"):
        taking = StackTaking(experiments, _SHORT_PATIENCE, for_native=True)
        prepare = native.touching(sorted(experiments.frames.paths))
        experiments.run(probes=[taking], stalls=taking, prepare=prepare)
        known = {frame.function for stack in first.stacks for frame in stack.own_frames[-2:-1] or stack.own_frames}
        functions = {frame.function for stack in taking.stacks for frame in stack.own_frames}
        if taking.stopped and functions and known <= functions:
            experiments.found.notes = [note for note in experiments.found.notes if note not in first.notes]
            _take(experiments, taking)
    if native.lacks_lines(experiments.found.stacks):
        experiments.found.notes.append(native.NO_LINES)


def _take(experiments: Experiments, taking: StackTaking) -> None:
    found = experiments.found
    found.kind, found.spins, found.stacks = FailureKind.HANG, taking.spins, _telling(taking.stacks)
    found.running = taking.running or _tests_in(found.stacks)
    found.facts = [f"Still running: {line}" for line in taking.waited_for[:2]]
    found.notes += taking.notes


def _telling(stacks: list[Stack]) -> list[Stack]:
    """Those in the project's code, and first those that are in more than a test. Threads that stand alike are one."""
    alike: dict[object, list[Stack]] = {}
    for stack in stacks:
        if stack.own_frames:
            alike.setdefault(tuple((frame.path, frame.line) for frame in stack.own_frames), []).append(stack)
    merged = [
        first._replace(title=f"{first.title}, and {len(others)} more like it") if others else first
        for first, *others in alike.values()
    ]
    merged.sort(key=lambda stack: (not re.search(r"\[runn", stack.title), is_test(stack.own_frames[0].path)))
    return merged or [stack for stack in stacks if stack.title.startswith("event loop")][:1] or stacks[:1]


def _tests_in(stacks: list[Stack]) -> list[str]:
    """Go, Java and C have no hook that names the test. The outermost function in a test's file is it."""
    names = []
    for stack in stacks:
        functions = [frame.function for frame in stack.own_frames if is_test(frame.path)]
        names += [name for name in functions if not re.search(r"(?:^|\.)main$|<|\$|\.func\d", name)][-1:]
    return list(dict.fromkeys(names))
