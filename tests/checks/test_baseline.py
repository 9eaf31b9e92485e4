"""No check is blamed on the sandbox, or on a probe, without cause."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from cc.checks.baseline import baseline
from cc.checks.run import CheckRun
from cc.core.errors import Error
from cc.core.sandbox import Finished
from cc.text.secrets.redactor import Redactor

PASS = Finished(0, "")
SUMMARY, TOTALS = "=== short test summary info ===\n", "=== 1 failed in 0.01s ===\n"


def failure(output, status=1):
    return Finished(status, output)


@pytest.fixture
def compare(user):
    """Plays back runs outside and inside the sandbox. The last of each repeats."""

    def compare(outside, inside):
        def run(prepare=None, *, confined=True, **options):
            runs = inside if confined else outside
            return CheckRun.read(runs.pop(0) if len(runs) > 1 else runs[0], 0, Path("/p"), Redactor())

        nothing = SimpleNamespace(named_in=lambda *texts: [], variables_and_ports=list, paths=list)
        runner = SimpleNamespace(
            run=run,
            sandbox=SimpleNamespace(name="box", sandbox=SimpleNamespace(moves_project=False)),
            withheld=lambda: nothing,
        )
        return baseline(runner, run(confined=False), run(), user)

    return compare


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        (["error: login failed for alice"], ["error: login failed for"]),
        (["checked by alice"], ["checked by"]),
        (["error: cache is corrupt\nFAILED a"], ["FAILED a"]),
        (["FAILED a"], ["Unable to load ~/.toolrc\nFAILED a"]),
        (["error: alpha"], ["error: beta", "error: alpha"]),
        (
            [f"{SUMMARY}FAILED t.py::test_a - Error: on laptop\n{TOTALS}"],
            [f"{SUMMARY}FAILED t.py::test_a - Error: on box\n{TOTALS}"],
        ),
        (["error: alpha", "error: alpha", "error: beta"], ["error: beta"]),
    ],
)
def test_a_harmless_difference_is_not_blamed_on_the_sandbox(compare, outside, inside):
    assert compare(list(map(failure, outside)), list(map(failure, inside))).output == inside[-1]


@pytest.mark.parametrize(
    ("outside", "inside", "words"),
    [
        ([failure("FAILED a")], [failure("FAILED a\nFAILED b - KeyError")], "other errors.*KeyError"),
        ([failure("FAILED a/t.py::test_a")], [failure("FAILED b/t.py::test_a")], "other errors.*b/t.py > test_a fails"),
        ([failure("")], [failure("", 2)], r"status 1, but in the sandbox \(box\) it fails with status 2"),
        ([failure("FAILED a")], [PASS], "it passes"),
        ([failure("FAILED a"), PASS], [PASS], "passes on some runs"),
        ([failure("FAILED a")], [PASS, failure("FAILED a")], "passes on some runs"),
    ],
)
def test_a_check_that_could_prove_nothing_is_stopped_for_the_right_reason(compare, outside, inside, words):
    with pytest.raises(Error, match=words):
        compare(outside, inside)
