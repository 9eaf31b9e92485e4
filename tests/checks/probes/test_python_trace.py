"""The Python hooks at work in real runners, with `sys.settrace` and with `sys.monitoring`."""

import os
import subprocess
import sys

import pytest

from cc.checks.probes.coverage import read_coverage
from cc.checks.probes.probe import HOOKS
from cc.checks.spectrum import score_lines
from tests.support.doubles import write_files
from tests.support.suites import TOOLS, require

NAMES = ("first", "second", "third", "make", "grow")
CODE = "".join(f"def {name}(*values):\n    return [*values]\n" for name in NAMES)
HEAD = "import unittest\nfrom code_ import *\nclass T(unittest.TestCase):\n  def test_it(self):\n"


@pytest.fixture(params=["settrace", "monitoring"])
def trace(request, project, tmp_path_factory):
    python = sys.executable
    if request.param == "monitoring":
        require(python := f"{TOOLS}/python/bin/python")

    def run(tests, runner="unittest", only=""):
        folder = tmp_path_factory.mktemp("trace")
        write_files(project, {"code_.py": CODE, "test_it.py": tests})
        (folder / "runs").mkdir()
        (folder / "only").write_text(only)
        variables = {"PYTHONPATH": str(HOOKS), "CC_TRACE": str(folder), "CC_ROOT": str(project.resolve())}
        variables |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        subprocess.run([python, "-m", runner], env=os.environ | variables, capture_output=True, timeout=120)
        runs = read_coverage(sorted((folder / "runs").iterdir()), {})
        return [[run for run in runs if run.outcome == outcome] for outcome in ("failed", "passed")]

    return run


def body(*lines):
    return HEAD + "".join(f"    {line}\n" for line in lines)


def ran(run):
    return {NAMES[line // 2 - 1] for line in run.lines.get("code_.py", ())}


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_each_assertion_is_a_run_and_the_failing_one_takes_what_leads_to_it(trace, runner):
    tests = body(
        "made = make()",
        "unused = third()",
        "made.append(grow())",
        "assert first(1) == [1]",
        "self.assertEqual(",
        "  first(2), [2])",
        "self.assertEqual(second(made),",
        "  0)",
    )
    failing, passing = trace(tests, runner)
    assert [ran(run) for run in failing] == [{"make", "grow", "second"}]
    assert [ran(run) for run in passing] == [{"third", "first"}, {"first"}]
    scores = score_lines(failing, passing)["code_.py"]
    assert scores[4] == 1
    assert 0 < scores[2] < 0.2


def test_each_subtest_that_fails_is_a_failing_run(trace):
    loop = "for function, wanted in ((first, []), (second, 0), (make, []), (third, 0)):"
    failing, passing = trace(body(loop, "  with self.subTest():", "    got = function()", "    assert got == wanted"))
    assert [ran(run) for run in failing] == [{"second"}, {"third"}]
    assert [ran(run) for run in passing] == [{"first"}, {"make"}]


@pytest.mark.parametrize(
    ("runner", "line"), [("unittest", "self.assertIsNone(Box())"), ("pytest", "assert Box() == 0")]
)
def test_printing_the_values_of_a_failure_is_not_part_of_it(trace, runner, line):
    failing, _ = trace(body("class Box: __repr__ = lambda self: str(third())", "second()", line), runner)
    assert ran(failing[0]) == {"second"}


def test_tracing_goes_on_after_a_recursion_error(trace):
    lines = ("def down(): return down()", "try: down()", "except RecursionError: pass", "assert second() == 0")
    failing, _ = trace(body(*lines))
    assert ran(failing[0]) == {"second"}


def test_past_its_budget_only_the_listed_tests_are_traced(trace):
    many = "for n in range(2100):\n  setattr(T, f'test_{n}', lambda self: first() and None)\n"
    failing, passing = trace(body("assert second()") + many, only="test_it\n")
    assert [ran(run) for run in failing] == [{"second"}]
    assert 1900 < len(passing) <= 2000
