"""Checks that fail only sometimes. A counter outside the project often stands in for chance."""

import subprocess
import sys
from itertools import chain, repeat
from types import SimpleNamespace

import pytest

from cc.checks.chance import Chance
from cc.debug.factors import serial_forms
from cc.debug.flakiness import count_failures
from tests.support.doubles import make_repository
from tests.support.suites import require

UNITTEST = f"{sys.executable} -m unittest"


def one_test(body):
    return {
        "test_a.py": f"import os, random, time, unittest\nclass A(unittest.TestCase):\n    def test_a(self): {body}\n"
    }


def always_fails(command):
    return all(subprocess.run(["bash", "-c", command], capture_output=True).returncode for _ in range(3))


@pytest.mark.parametrize(
    ("body", "decider"),
    [("assert next(iter({'red', 'green'})) == 'red'", "hash seed"), ("assert random.random() < 0.5", "random seed")],
)
def test_the_seed_that_decides_it(debug, tmp_path, body, decider):
    # The first run is made to pass, so that the check is repeated.
    first = f"return open('{tmp_path}/ran', 'w').close() if not os.path.exists('{tmp_path}/ran') else self.check()"
    files = one_test(f"{first}\n    def check(self): {body}")
    found = debug(files, UNITTEST, "--runs", "30")
    assert found["kind"] == "flaky"
    assert found["decider"] == decider
    assert always_fails(found["command"])


def test_the_random_seed_of_node():
    from cc.debug.factors import FACTORS

    require("node")
    hold = next(factor.hold for factor in FACTORS if factor.family == "javascript")
    numbers = [subprocess.check_output(hold("node -p 'Math.random()'", seed), shell=True) for seed in (1, 1, 2)]
    assert numbers[0] == numbers[1] != numbers[2]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Auckland"], ids=["passes here", "fails here"])
def test_the_time_zone(debug, zone):
    found = debug(
        one_test("assert time.localtime(43200).tm_mday == 1"),
        UNITTEST,
        "--runs",
        "6",
        TZ=zone,
    )
    assert found["decider"] == "time zone"
    assert ("TZ=" in found["command"]) == (zone == "UTC")


def test_where_nothing_decides_it_the_rate_is_given_and_nothing_is_blamed(debug, tmp_path):
    check = f"echo >>{tmp_path}/runs; test $(($(wc -l <{tmp_path}/runs) % 3)) != 0"
    found = debug({"a": ""}, check, "--runs", "9")
    assert found["failures"] == {"failed": 3, "of": 9}
    assert found["decider"] is None
    assert always_fails(found["command"])


def test_counting_stops_early_only_while_every_run_fails():
    def counted(*outcomes):
        experiments = SimpleNamespace(found=SimpleNamespace(chance=Chance(1, 1)))
        results = chain(outcomes, repeat(True))
        count_failures(experiments, SimpleNamespace(fails_in=lambda command: next(results)), "check", runs=20)
        return experiments.found.chance

    assert counted() == Chance(8, 8)
    assert counted(*[True] * 6, False) == Chance(19, 20)


def test_a_check_that_never_fails_runs_as_often_as_was_asked(cc, project, tmp_path):
    make_repository(project, {"a": ""})
    result = cc("debug", "--runs", "5", "--", f"echo >>{tmp_path}/runs")
    assert result.code == 1
    assert result.out == "The check never failed in 5 runs.\n"
    assert (tmp_path / "runs").read_text() == "\n" * 5


def test_parallel_workers(debug, tmp_path):
    require("make")
    job = f"\t@mkdir {tmp_path}/lock && sleep 0.02 && rmdir {tmp_path}/lock\n"
    # The second run starts one job late, so that it passes.
    late = f"\t@echo >>{tmp_path}/runs; test $$(wc -l <{tmp_path}/runs) != 2 || sleep 0.5\n"
    found = debug(
        {"Makefile": f"all: a b\na:\n{job}b:\n{late}{job}".replace("sleep 0.02", "sleep 0.1")},
        "make -j2",
        "--runs",
        "5",
    )
    assert found["decider"] == "parallel workers"


@pytest.mark.parametrize(
    ("command", "runner", "serial"),
    [
        ("pytest -n auto tests", "pytest", "pytest -n0 tests"),
        ("npx jest src", "jest", "npx jest --runInBand src"),
        ("cargo test", "cargo", "RUST_TEST_THREADS=1 cargo test"),
    ],
)
def test_the_command_with_one_worker(command, runner, serial):
    assert list(serial_forms(command, (runner,))) == [serial]


def test_a_rare_failure_needs_more_passes():
    assert Chance(10, 20).runs_to_fail == 8
    assert Chance(1, 20).runs_to_fail == 99
