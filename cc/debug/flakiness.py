"""A check that fails only sometimes: how often, and what decides it."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from cc.checks.chance import Chance
from cc.checks.run import CheckRun
from cc.debug.experiments import Experiments
from cc.debug.factors import FACTORS, SEEDS, ZONES, in_zone, serial_forms
from cc.debug.findings import FailureKind
from cc.debug.selection import SHUFFLES, Selection, selection_for
from cc.debug.victim import Victim, afresh

CONFIRMATIONS = 5  # of either outcome: mere chance gets through once in a thousand
_STEADY_RUNS = 8  # A test that passes every other time fails so often in a row once in 250.
_MAX_COMMAND = 100_000


class Variation(NamedTuple):
    """The check under a condition that another machine, or another day, may bring."""

    decider: str
    command: str
    selection: Selection | None = None  # as it was changed for that


def seek_failure(
    experiments: Experiments, passed: CheckRun, runs: int, *, varied: bool
) -> tuple[CheckRun, Variation] | None:
    """Repeats a check that has passed once. If `varied`, up to a third of the runs have another order or time zone."""
    found, check = experiments.found, afresh(experiments, experiments.check)
    variations = list(islice(_variations(experiments, passed), runs // 3)) if varied else []
    for variation in (*[Variation("", check)] * (runs - 1 - len(variations)), *variations):
        run = experiments.run(variation.command, experiments.runner.probes)
        # A command that was made here may simply not work.
        if not run.passed and (run.record.failed or not variation.selection):
            return run, variation
        found.passes += run.passed
    return None


def count_failures(experiments: Experiments, victim: Victim, command: str, runs: int) -> None:
    """Goes on from the count in the findings. It stops early where the command always fails."""
    found = experiments.found
    assert found.chance
    while found.chance.runs < runs and not found.chance.failures == found.chance.runs >= _STEADY_RUNS:
        failed = victim.fails_in(command)
        found.chance = found.chance._replace(failures=found.chance.failures + bool(failed), runs=found.chance.runs + 1)


def find_decider(experiments: Experiments, victim: Victim, command: str) -> None:
    """`command` has both passed and failed."""
    for factor in FACTORS:
        if experiments.has_code(factor.family) and factor.hold(command, 1):
            with experiments.trying(f"trying whether the {factor.name} decides it"):
                if failing := _deciding_seed(victim, partial(factor.hold, command)):
                    take_decider(experiments, factor.name, failing)
                    return


def blame_workers(experiments: Experiments, victim: Victim, command: str) -> None:
    """With one worker it must pass so often that it would otherwise have failed."""
    chance = experiments.found.chance
    assert chance
    for serial in serial_forms(command, victim.failure.record.runners):
        with experiments.trying("trying whether parallel workers decide it"):
            if victim.always(False, serial, chance.runs_to_fail):
                experiments.found.decider = "parallel workers"
                experiments.found.facts.append(f"With one worker it passed {chance.runs_to_fail} times in a row.")


def blame_zone(experiments: Experiments, victim: Victim, command: str) -> None:
    """For a test that has failed every time here."""
    with experiments.trying("trying other time zones"):
        zones = ZONES[1:3] if time.tzname[0] == "UTC" else ZONES[:3]
        passing = next((zone for zone in zones if victim.fails_in(in_zone(command, zone)) is False), None)
        if passing and decides(victim, command, in_zone(command, passing)):
            experiments.found.facts.append(f"It fails in this time zone, and passes with TZ={passing}.")
            take_decider(experiments, "time zone", command)


def decides(victim: Victim, failing: str, passing: str) -> bool:
    return all(victim.always(True, failing, 1) and victim.always(False, passing, 1) for _ in range(CONFIRMATIONS))


def take_decider(experiments: Experiments, name: str, command: str) -> None:
    found = experiments.found
    found.kind, found.decider = FailureKind.FLAKY, name
    found.chance = (found.chance or Chance())._replace(command=command)
    experiments.show_command(command)


def _deciding_seed(victim: Victim, held: Callable[[int], str]) -> str:
    """A command that always fails, if another seed always passes. Each new outcome is tried again at once."""
    seeds: dict[bool, str] = {}
    for seed in range(1, SEEDS + 1):
        failed = victim.fails_in(held(seed))
        if failed is None or (failed not in seeds and not victim.always(failed, held(seed), 1)):
            return ""
        seeds.setdefault(failed, held(seed))
        if len(seeds) == 2:
            return seeds[True] if decides(victim, seeds[True], seeds[False]) else ""
    return ""


def _variations(experiments: Experiments, passed: CheckRun) -> Iterator[Variation]:
    check = afresh(experiments, experiments.check)
    zones = (Variation("time zone", in_zone(check, zone)) for zone in (*ZONES[1:], ZONES[0]))
    yield from islice(zones, 2)
    for seed in (1, 2):
        selection = selection_for(experiments.check, passed, experiments.project)
        if not selection or len(selection.tests) < 2:
            break
        if selection.keeps_order and seed == 1:
            selection.tests.reverse()
            if len(command := selection.command(selection.tests)) < _MAX_COMMAND:
                yield Variation("order", command, selection)
        elif selection.runner in SHUFFLES:
            selection.shuffle(seed)
            if len(command := selection.command(selection.tests)) < _MAX_COMMAND:
                yield Variation("order", command, selection)
    yield from zones
