"""Sees what kind of failure a check has, and runs the experiments that fit it."""

import time
from collections.abc import Callable
from functools import cache

from cc.checks.chance import Chance
from cc.checks.probes.tracing import Tracing
from cc.checks.run import CheckRun
from cc.core.results import LineScores
from cc.debug import flakiness
from cc.debug.calls import examine_values
from cc.debug.crashes import examine_crash, has_crashed
from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind
from cc.debug.flakiness import Variation
from cc.debug.hangs import catch_hang, take_go_timeout, watched_run
from cc.debug.order import find_polluters
from cc.debug.suspicion import Suspicion, suspicion_of
from cc.debug.victim import Victim, afresh
from cc.text.command_line import redact_command

RUNS = 20
MOST_REPEATS = 9  # A test that fails every other time is missed once in a thousand.
_PLAIN_RUNS = 3.3  # Until so much time has passed, a failure is repeated even where nothing hints at chance.
_SUSPECT_SECONDS = 5  # and so long where something does
_LIKELY_SECONDS = 20  # of repeats, where chance is likely


class Investigation:
    def __init__(self, experiments: Experiments, runs: int = RUNS, traced: LineScores | None = None) -> None:
        """`traced` holds the scores of a trace, if one has been made or is not wanted."""
        self.found = experiments.found
        self._experiments = experiments
        self._runs = runs
        self._traced = traced
        self._check = afresh(experiments, experiments.check)
        self._began = time.monotonic()

    def seek_failure(self, passed: CheckRun, seconds: float | None = None) -> None:
        """For a check that has passed once. If it never fails, the findings have no run."""
        experiments, found = self._experiments, self.found
        found.passes, failure = found.passes or 1, None
        if not (seconds or experiments.settings.debug_timeout):
            return
        with experiments.trying(f"repeating it, up to {self._runs} runs in all", seconds):
            failure = flakiness.seek_failure(experiments, passed, self._runs, varied=True)
        if not failure:
            return
        run, variation = failure
        found.run = run
        if not (variation.decider and self._explain_variation(run, variation)):
            self._check = variation.command
            self.explain(run, Chance(1, 1 if variation.decider else found.passes + 1))

    def fail_by_chance(self, passed: CheckRun, seconds: float) -> CheckRun:
        """Repeats the check as it is, for as many runs as fit. Returns one that has failed, or else `passed`."""
        experiments, found = self._experiments, self.found
        runs = min(self._runs, 1 + int(min(seconds, experiments.settings.debug_timeout) / (passed.seconds + 0.1)))
        found.passes = 1
        if runs > 1:
            with experiments.trying("repeating it, in case it passes only by chance"):
                if failure := flakiness.seek_failure(experiments, passed, runs, varied=False):
                    found.chance = Chance(1, found.passes + 1)
                    return failure[0]
        return passed

    def explain(self, run: CheckRun, chance: Chance | None = None, *, is_plain: bool = True) -> None:
        """For a run that has failed. `chance` counts the runs so far, if some have passed.

        A run that had probes is not `is_plain`. If they were its only fault, the findings have no run.
        """
        experiments, found = self._experiments, self.found
        self._began -= run.seconds
        found.run, found.chance = run, chance
        found.test = next(iter(run.record.failed), None)
        if chance:
            found.kind = FailureKind.FLAKY
        if not experiments.settings.debug_timeout:
            return
        take_go_timeout(experiments, run)
        if run.finished.stopped and chance and not found.stacks:
            catch_hang(experiments, chance)
        if found.kind == FailureKind.HANG or run.finished.stopped:
            return
        if has_crashed(run) or self._may_hide_a_crash(run):
            examine_crash(experiments, run)
            if found.kind == FailureKind.CRASH and not chance:
                return
        victim = Victim(experiments, run)
        if chance:
            self._explain_chance(victim)
        elif victim.test or not (is_plain and run.record.errors):  # A compiler or a linter has said it all.
            self._explain_steady(victim, is_plain)

    @property
    def _has_hooks(self) -> bool:
        return self._experiments.has_code("python", "javascript")

    def _may_hide_a_crash(self, run: CheckRun) -> bool:
        """A script may keep the news of a crash to itself."""
        is_explained = run.record.errors or any(test.message for test in run.record.failed) or "Traceback" in run.text
        return self._experiments.has_code("c", "rust") and not is_explained

    def _explain_steady(self, victim: Victim, is_plain: bool) -> None:
        """It has failed on the only run so far."""
        experiments, found = self._experiments, self.found
        failed = None
        if victim.alone and is_plain and victim.ran_alone:
            failed = True
        elif victim.alone:
            with experiments.trying("running the test alone"):
                failed = victim.fails_in(victim.alone)
            if failed and victim.failed_elsewhere:
                found.facts.append("Alone, it fails at another line.")
                failed = None
        if failed is None:
            victim.alone, failed = "", is_plain or None
        if failed is None:
            with experiments.trying("running it again"):
                failed = victim.fails_in(self._check)
        command = victim.alone or self._check
        if failed is False:
            self._explain_pass(victim, is_plain)
            return
        if failed is None:
            if not found.notes:
                found.notes.append("On a second run, it failed in another way.")
            return
        has_passed = self._examine_values(victim, "" if victim.alone else command)
        suspicion = Suspicion.LIKELY_CHANCE if has_passed else suspicion_of(experiments, victim)
        if (failures := self._failures_until_a_pass(victim, command, suspicion)) is not None:
            found.kind, found.chance = FailureKind.FLAKY, Chance(failures + 2, failures + 3)
            self._measure(victim, command)
        elif Suspicion.TIME_ZONE in suspicion:
            flakiness.blame_zone(experiments, victim, command)

    def _failures_until_a_pass(self, victim: Victim, command: str, suspicion: Suspicion) -> int | None:
        """None if it does not pass."""
        seconds = _PLAIN_RUNS * victim.failure.seconds if self._traced is None else 0
        if Suspicion.CHANCE in suspicion:
            seconds = max(seconds, _SUSPECT_SECONDS)
        deadline = self._began + seconds - victim.last_seconds
        if Suspicion.LIKELY_CHANCE in suspicion:
            deadline = max(deadline, time.monotonic() + _LIKELY_SECONDS)
        if time.monotonic() < deadline:
            with self._experiments.trying("repeating it, to see whether it always fails"):
                for count in range(min(MOST_REPEATS, self._runs - 2)):
                    if victim.fails_in(command) is False:
                        return count
                    if time.monotonic() > deadline:
                        break
        return None

    def _explain_pass(self, victim: Victim, is_plain: bool) -> None:
        """It has failed in the check, and then passed: alone, or in the check."""
        experiments, found = self._experiments, self.found
        if victim.alone:
            self._find_polluters(victim)
            if found.polluters:
                return
        found.kind, found.chance = FailureKind.FLAKY, Chance(1, 1 if victim.alone else 2)
        self._explain_chance(victim, has_searched=True)
        if not is_plain and found.chance.failures == 1 and found.chance.runs > 2 and not found.chance.command:
            self._rule_out_probes(victim)
        elif victim.alone and found.chance.failures == found.chance.runs and not found.decider:
            found.kind, found.chance, found.command = FailureKind.OTHER, None, ""
            found.facts.append(
                f"It fails in the check, but not in: {redact_command(victim.alone, experiments.redactor)}"
            )

    def _rule_out_probes(self, victim: Victim) -> None:
        experiments, found = self._experiments, self.found
        with experiments.trying("making sure that the probes are not to blame"):
            if all(victim.failed_in(watched_run(experiments)) for _ in range(2)):
                assert found.chance
                found.passes, found.run, found.test, found.chance = found.chance.runs - 1, None, None, None
                found.kind, found.command, found.stacks, found.calls = FailureKind.OTHER, "", [], []
                found.notes.append("It fails only while cc watches it, which does not count.")

    def _explain_chance(self, victim: Victim, has_searched: bool = False) -> None:
        """The findings count the runs of the whole check so far. Repeats of the test alone are quicker."""
        experiments, found = self._experiments, self.found
        assert found.chance
        outcomes: set[bool | None] = set()
        if victim.alone:
            with experiments.trying("repeating the test alone"):
                for _ in range(min(self._runs, found.chance.runs_to_fail)):
                    outcomes.add(victim.fails_in(victim.alone))
                    if outcomes != {False}:
                        break
        if outcomes == {False} and not has_searched:
            self._find_polluters(victim)
        if found.polluters:
            return
        is_flaky_alone = True in outcomes
        self._measure(victim, victim.alone if is_flaky_alone else self._check)
        if not (found.stacks or found.calls) and found.chance.command:
            self._examine_values(victim, found.chance.command)

    def _measure(self, victim: Victim, command: str) -> None:
        """How often the command fails, and why."""
        experiments, found = self._experiments, self.found
        with experiments.trying(f"counting its failures in {self._runs} runs"):
            flakiness.count_failures(experiments, victim, command, self._runs)
        assert found.chance
        experiments.show_command(f"(for i in $(seq {found.chance.runs_to_fail}); do {command} || exit; done)")
        if found.chance.failures < found.chance.runs:
            flakiness.find_decider(experiments, victim, command)
        if not found.decider and (command != victim.alone or victim.failure.record.runners == ("go",)):
            flakiness.blame_workers(experiments, victim, command)
        found.has_sought_cause = True

    def _explain_variation(self, run: CheckRun, variation: Variation) -> bool:
        """False if the variation was not the cause."""
        experiments, found = self._experiments, self.found
        victim = Victim(experiments, run, variation.selection)
        found.test = next(iter(run.record.failed), None)
        if variation.selection and victim.alone:
            self._find_polluters(victim)
        if not found.polluters:
            failing = victim.alone if variation.selection and victim.alone else variation.command
            with experiments.trying(f"trying whether the {variation.decider} decides it"):
                if flakiness.decides(victim, failing, self._check):
                    flakiness.take_decider(experiments, variation.decider, failing)
                    if variation.selection:
                        found.facts.append("It fails alone, so it needs what an earlier test leaves behind.")
            if found.decider:
                self._examine_values(victim, failing)
        if found.decider:
            found.facts.insert(0, f"As it is given, the check passed each time, but not with another {found.decider}.")
        return bool(found.decider)

    def _find_polluters(self, victim: Victim) -> None:
        find_polluters(self._experiments, victim)
        if self.found.polluters and self.found.chance:
            self._examine_values(victim, self.found.chance.command)

    def _examine_values(self, victim: Victim, command: str) -> bool:
        if not self._has_hooks or {"go", "cargo", "ctest", "surefire"} & set(victim.failure.record.runners):
            return False
        return examine_values(self._experiments, victim, command, self._tracer(victim.failure))

    def _tracer(self, failure: CheckRun) -> Callable[[], LineScores]:
        @cache
        def trace() -> LineScores:
            experiments = self._experiments
            if self._traced is not None or not experiments.settings.trace_timeout:
                return self._traced or {}
            tracing = Tracing(experiments.project, experiments.settings.trace_timeout)
            tracing.pace(failure.seconds, failure.record.failed)
            with experiments.trying("tracing the tests, to choose among the calls"):
                try:
                    traced = experiments.run((self.found.chance and self.found.chance.command) or "", [tracing]).trace
                finally:
                    tracing.close()
                return traced.line_scores if traced else {}
            return {}

        return trace
