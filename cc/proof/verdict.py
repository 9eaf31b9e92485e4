"""What the experiments on a patch have shown. All its text is redacted."""

from enum import StrEnum
from typing import NamedTuple

from cc.checks.run import CheckRun
from cc.core.results import Place, TestId, TestResult
from cc.core.wording import clip, counted

_REASON_CHARS = 160


class Kind(StrEnum):
    # These refuse a patch.
    CHECK_FAILS = "check_fails"
    NOT_RUN = "not_run"
    TEST_LOST = "test_lost"
    TESTS_CHANGED = "tests_changed"
    BROKE = "broke"
    CHANCE = "chance"
    SUPPRESSED = "suppressed"
    CONFLICT = "conflict"
    LEFT_TO_USER = "left_to_user"  # a conflict that no model is to resolve
    PLACEHOLDER = "placeholder"
    # These only warn.
    SPECIAL_CASE = "special_case"
    WEAK_TEST = "weak_test"
    UNTESTED = "untested"
    REMOVED = "removed"


class Remark(NamedTuple):
    kind: Kind
    message: str  # one line that stands alone: it names the test or the place
    test: TestId | None = None
    place: Place | None = None  # Its line is 0 where the whole file is meant.


def about_test(kind: Kind, test: TestResult, what: str, *, why: bool = False) -> Remark:
    """With `why`, it ends with the first line of the test's message."""
    reason = clip(test.message.partition("\n")[0], _REASON_CHARS) if why else ""
    place = test.place or (Place(test.id.file, 0) if test.id.file else None)
    return Remark(kind, f"{test.id} {what}{f': {reason}' if reason else ''}", test.id, place)


class Counts(NamedTuple):
    """Of tests. The first two are None where the runner does not tell."""

    now_pass: int | None = None
    still_pass: int | None = None
    more_run: int = 0  # outside the check
    errors_before: int = 0  # of compilers and linters, like the next
    errors_after: int = 0


class Proof(NamedTuple):
    run: CheckRun | None  # the check on the patch, or None if it was not run
    findings: tuple[Remark, ...] = ()
    warnings: tuple[Remark, ...] = ()
    unchecked: tuple[str, ...] = ()  # each completes "not checked: "
    test_changes: tuple[str, ...] = ()  # what was let through because test changes are accepted
    counts: Counts = Counts()
    before: CheckRun | None = None  # the check without the patch
    failed_before: bool = False
    runs: int = 0
    wider_seconds: float = 0  # spent on the tests outside the check

    @property
    def proven(self) -> bool:
        return bool(self.run and self.run.passed and not self.findings)

    @property
    def for_model(self) -> tuple[Remark, ...]:
        """The findings that another edit could mend."""
        return tuple(finding for finding in self.findings if finding.kind != Kind.LEFT_TO_USER)

    @property
    def shown(self) -> str:
        """For a proven patch, in one line."""
        now, still, more, errors, _ = self.counts
        parts = []
        if now:
            parts.append(f"{counted(now, 'test')} now {'passes' if now == 1 else 'pass'}")
        elif self.failed_before and errors:
            parts.append(f"{counted(errors, 'error')} {'is' if errors == 1 else 'are'} gone")
        else:
            parts.append("the check now passes" if self.failed_before else "the check still passes")
        if still:
            parts.append(
                f"{f'{still:,}' if now else counted(still, 'test')} still {'passes' if still == 1 else 'pass'}"
            )
        if more:
            parts.append(f"{more:,} more {'was' if more == 1 else 'were'} run")
        return ", ".join(parts)
