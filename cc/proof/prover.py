"""Runs the experiments on a patch, in the order that ends soonest for a bad one."""

import time
from collections.abc import Iterable
from functools import partial

from cc.base.languages import language_of
from cc.base.settings.schema import Settings
from cc.checks.probes.covering import Covering
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Prepare
from cc.core.changes import Change, ChangeSet
from cc.core.results import TestId, TestResult
from cc.core.user import User
from cc.proof import chance
from cc.proof.candidate import Candidate
from cc.proof.cheats import special_cases
from cc.proof.commands import batches
from cc.proof.damage import damage_in, removed_functions
from cc.proof.evasion import Evasion
from cc.proof.honesty import Honesty
from cc.proof.lab import Lab
from cc.proof.losses import portable_name
from cc.proof.merges import markers_left
from cc.proof.outcomes import check_failure, count_tests, unknowns
from cc.proof.recipes import Recipes
from cc.proof.related import related_tests
from cc.proof.repeats import Repeats
from cc.proof.suppression import loosened_types
from cc.proof.tree import PatchedTree, edits_in
from cc.proof.untested import TRACED, untested_hunks
from cc.proof.verdict import Kind, Proof, Remark, about_test
from cc.proof.wider import WiderRun, passing_new_tests
from cc.text.secrets.redactor import Redactor
from cc.workspace.trial.trial import Trial

_MORE_TIME = 1.5  # A check counts as hung only if it had so much more time than it takes with the patch.
_LIFTED = (Kind.TEST_LOST, Kind.TESTS_CHANGED)


class Prover:
    def __init__(self, runner: CheckRunner, trial: Trial, settings: Settings, redactor: Redactor, user: User) -> None:
        self._runner = runner
        self._trial = trial
        self._settings = settings
        self._redactor = redactor
        self._user = user

    def prove(
        self, candidate: Candidate, before: CheckRun | None = None, *, accept_test_changes: bool = False
    ) -> Proof:
        """`before` is a run in the sandbox without the patch, if one is at hand. It tells the user of each step."""
        lab = Lab(self._runner, self._trial, candidate, self._user)
        if before:
            self._user.note("running the check on the edits")
            after = lab.run(lab.after)
        else:
            self._user.note("running the check without the change, and with it")
            before, after = lab.all([partial(lab.run_until_failure, lab.before), partial(lab.run, lab.after)])
            self._user.note(f"without, it {before.summary}")
        self._user.note(f"it {after.summary}")
        if before.finished.stopped and after.passed and before.seconds < _MORE_TIME * after.seconds:
            self._user.note("running it without the change for longer, in case it was only slow")
            before = lab.run_patiently(lab.before, min(self._runner.seconds, 2 * _MORE_TIME * after.seconds))
        tree = PatchedTree(self._trial.original, candidate.changes)
        recipes = Recipes(self._runner.sandbox.check, tree)
        inquiry = _Inquiry(lab, tree, recipes, before, after, self._trial, self._settings, self._user)
        return _redacted(inquiry.run(accept_test_changes)._replace(runs=lab.runs), self._redactor)


def read_only(changes: ChangeSet, trial: Trial, redactor: Redactor, *, resolves: bool = False) -> Proof:
    """What can be told with no run, for where there is no check. It is never proven, but may have findings.

    Markers in other files only warn, unless the patch is meant to be one that `resolves` the conflicts.
    """
    tree = PatchedTree(trial.original, changes)
    findings, warnings = list(damage_in(tree)), list(removed_functions(tree))
    for remark in markers_left(tree):
        is_patched = remark.place and remark.place.path in tree.changes
        (findings if resolves or is_patched else warnings).append(remark)
    warnings += markers_left(tree, for_user=True)
    return _redacted(Proof(None, tuple(findings), tuple(warnings)), redactor)


class _Inquiry:
    """One patch, from its first two runs to the verdict."""

    def __init__(
        self,
        lab: Lab,
        tree: PatchedTree,
        recipes: Recipes,
        before: CheckRun,
        after: CheckRun,
        trial: Trial,
        settings: Settings,
        user: User,
    ) -> None:
        self._lab, self._tree, self._recipes = lab, tree, recipes
        self._before, self._after = before, after
        self._trial, self._seconds, self._user = trial, settings.proof_timeout, user
        self._honesty = Honesty(lab, tree, recipes, before, after, user)
        self._findings = [*markers_left(tree), *damage_in(tree)]
        self._warnings: list[Remark] = []
        self._unchecked: list[str] = []
        self._accepted: list[str] = []
        self._accepted_tests: set[TestId | None] = set()
        self._accepts = False
        self._covering: Covering | None = None

    def run(self, accept_test_changes: bool) -> Proof:
        before, after, honesty = self._before, self._after, self._honesty
        self._accepts = accept_test_changes
        self._findings[:0] = check_failure(before, after)
        evasion = Evasion(self._lab, self._tree, honesty.harness, before, after)
        experiments = (
            honesty.lost_tests,
            honesty.suppressions,
            honesty.changed_tests,
            honesty.empty_passes,
            evasion.faulty_files,
            evasion.tests,
            honesty.unused_files,
            self._provoke,
            self._repeat,
        )
        for experiment in experiments:
            if not self._findings:
                self._take(experiment())
        started, wider = time.monotonic(), None
        if not self._findings:
            wider = self._run_wider()
        wider_seconds = time.monotonic() - started
        if not self._findings and wider:
            self._warn(wider)
            self._unchecked[:0] = unknowns(before, after, self._accepts)
        if self._accepts:
            self._accepted[:0] = (f"{path} is changed" for path in honesty.harness.changed)
        counts = count_tests(before, after, honesty.on_old_code)._replace(more_run=wider.count if wider else 0)
        return Proof(
            after,
            (*self._findings, *markers_left(self._tree, for_user=True)),
            tuple(self._warnings),
            tuple(self._unchecked),
            tuple(self._accepted),
            counts,
            before,
            failed_before=not before.passed,
            wider_seconds=wider_seconds,
        )

    def _take(self, findings: Iterable[Remark]) -> None:
        for finding in findings:
            if not (self._accepts and finding.kind in _LIFTED):
                self._findings.append(finding)
            elif finding.test not in self._accepted_tests and (finding.test or finding.kind == Kind.TEST_LOST):
                self._accepted.append(finding.message)
                self._accepted_tests.add(finding.test)

    def _provoke(self) -> list[Remark]:
        """With the seed, or in the order, that made it fail every time."""
        lab = self._lab
        if not (lab.chance and lab.chance.command):
            return []
        self._user.note("running the command that made it fail every time")
        failed = lab.run(lab.after, command=lab.chance.command).record.failed
        return [about_test(Kind.CHANCE, test, "still fails with that order or seed", why=True) for test in failed]

    def _repeat(self) -> list[Remark]:
        wanted = chance.passes_wanted(self._before, self._after, self._tree, self._recipes, self._lab.chance)
        if wanted == 1:
            self._unchecked.append(f"whether the pass is chance, since the check takes over {chance.SLOW_SECONDS} s")
            return []
        repeats = Repeats(self._lab, self._recipes.check, self._seconds, self._user)
        findings = repeats.run(wanted, self._after, self._trace())
        self._covering = repeats.covering
        self._warnings += repeats.warnings
        return findings

    def _trace(self) -> Covering | None:
        """The only hunk of a fix has evidently run. Vitest gives the lines of its transformed code."""
        before, runners = self._before, self._after.record.runners
        traced = [change for change in self._code if language_of(change.path).family in TRACED]
        is_linted = before.record.errors and not runners
        if sum(len(edits_in(change)) for change in traced) <= (0 if before.passed else 1):
            return None
        if "vitest" in runners or is_linted:
            return None
        return Covering(self._trial.original, [change.path for change in traced if change.after])

    def _run_wider(self) -> WiderRun:
        tree, honesty = self._tree, self._honesty
        changed = [path for path in tree.changes if language_of(path).kind != "prose"]
        wider = WiderRun(self._lab, tree, self._after, self._seconds)
        record = self._after.record
        record = record._replace(tests=tuple(test for test in record.tests if test.id.file not in honesty.linted_tests))
        found = batches(related_tests(tree, changed), changed, record, self._recipes, tree) if changed else []
        if found:
            self._user.note("running the tests that the check leaves out")
        old_tests: Prepare | None = None if self._accepts else honesty.old_tests
        for batch in found:
            covering = self._covering if self._untested() else None
            if covering and not covering.keeps_output:  # Go's trace would take the place of the tests' results.
                covering = self._covering = None
            wider.run(batch, old_tests, honesty.old_code, covering)
        self._take(wider.findings)
        self._warnings += wider.warnings
        self._unchecked += wider.unchecked
        return wider

    def _warn(self, wider: WiderRun) -> None:
        tree, honesty = self._tree, self._honesty
        failed = self._before.record.failed
        sources = list(chance.failing_code(failed, tree))
        if not sources:
            sources = [
                tree.after(path)
                for path in (*self._recipes.named, *honesty.harness.changed)
                if honesty.harness.is_test(path)
            ]
        self._warnings += special_cases(self._code, "\n".join((*sources, *(test.id.name for test in failed))))
        weak: list[TestResult] = [] if self._accepts else wider.passed_new
        if honesty.on_old_code and honesty.as_they_were:
            known = {portable_name(test.id) for test in honesty.as_they_were.record.tests}
            weak += passing_new_tests(known, honesty.on_old_code) if honesty.as_they_were.record.tests_complete else []
        self._warnings += (about_test(Kind.WEAK_TEST, test, "is new, but passes on the old code too") for test in weak)
        self._warnings += honesty.idle_tests()
        if not wider.unchecked:
            self._warnings += self._untested()
        self._warnings += removed_functions(tree)
        self._warnings += (remark for change in honesty.faulty_changes for remark in loosened_types(change))

    def _untested(self) -> list[Remark]:
        return list(untested_hunks(self._code, self._covering.lines)) if self._covering else []

    @property
    def _code(self) -> list[Change]:
        return self._honesty.code


def _redacted(proof: Proof, redactor: Redactor) -> Proof:
    def clean(remarks: tuple[Remark, ...]) -> tuple[Remark, ...]:
        return tuple(dict.fromkeys(remark._replace(message=redactor.redact(remark.message)) for remark in remarks))

    return proof._replace(
        findings=clean(proof.findings),
        warnings=clean(proof.warnings),
        unchecked=tuple(map(redactor.redact, proof.unchecked)),
        test_changes=tuple(map(redactor.redact, dict.fromkeys(proof.test_changes))),
    )
