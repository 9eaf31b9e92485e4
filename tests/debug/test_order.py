"""Tests that pass alone, with the real runners."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.debug.order import fewest
from tests.support.suites import PYTEST, require, use_new_node


def names(found):
    return [polluter["name"] for polluter in found["polluters"]]


def suite(**bodies):
    tests = "".join(f"    def test_{name}(self): {body}\n" for name, body in bodies.items())
    return f"import os, unittest\nclass Shop(unittest.TestCase):\n{tests}"


def test_pytest_behind_make_and_its_command_fails(debug):
    files = {
        "Makefile": f"test:\n\t{PYTEST} -q tests\n",
        "tests/test_a.py": suite(a="pass", b="os.environ['MODE'] = 'short'"),
        "tests/test_b.py": suite(report="assert 'MODE' not in os.environ"),
    }
    found = debug(files, "make test")
    assert found["kind"] == "order"
    assert found["command"] == f"{PYTEST} -q tests/test_a.py::Shop::test_b tests/test_b.py::Shop::test_report"
    assert subprocess.run(found["command"], shell=True, capture_output=True).returncode == 1


def test_a_file_that_does_its_harm_when_it_is_imported_has_no_guilty_test(debug):
    files = {
        "tests/test_a.py": suite(report="assert 'MODE' not in os.environ"),
        "tests/test_b.py": suite(innocent="pass") + "os.environ['MODE'] = 'short'\n",
    }
    found = debug(files, f"{sys.executable} -m unittest discover -s tests")
    assert found["polluters"] == [{"file": "tests/test_b.py", "suites": [], "name": None}]


def test_a_check_that_passes_is_also_tried_in_another_order(debug):
    files = {"test_a.py": suite(a="assert 'MODE' not in os.environ", b="os.environ['MODE'] = 'short'")}
    found = debug(files, f"{sys.executable} -m unittest", "--runs", "9")
    assert names(found) == ["test_b"]
    assert "As it is given, the check passed" in found["report"]


@pytest.mark.parametrize(("check", "start"), [("jest", ""), ("vitest run", "import { it } from 'vitest';")])
def test_javascript(debug, project, monkeypatch, check, start):
    use_new_node(project, monkeypatch)
    tests = (
        "let rate = 1; it('sets (all)', () => { rate = 2; }); it('reads', () => { if (rate > 1) throw Error('no'); });"
    )
    found = debug({"package.json": "{}", "a.test.js": start + tests}, check)
    assert names(found) == ["sets (all)"]
    assert found["command"] == f"node_modules/.bin/{check} -t 'sets \\(all\\)$|reads$' a.test.js"


def test_go(debug, go_cache):
    require("go")
    tests = """package shop
import "testing"
var rate = 1
func TestSets(t *testing.T) { rate = 2 }
func TestOther(t *testing.T) {}
func TestReads(t *testing.T) { t.Run("one", func(t *testing.T) { if rate > 1 { t.Fail() } }) }
"""
    found = debug({"go.mod": "module example.com/shop\n\ngo 1.20\n", "shop_test.go": tests}, "go test -vet=off ./...")
    assert found["command"] == "go test -vet=off -count=1 -run '^(TestSets|TestReads)$' example.com/shop"


@given(
    st.integers(1, 200).flatmap(
        lambda size: st.tuples(st.just(size), st.sets(st.integers(0, size - 1), min_size=1, max_size=3))
    )
)
def test_halving_finds_just_the_tests_that_are_needed_together(case):
    size, guilty = case
    assert fewest(range(size), lambda tests: guilty <= set(tests), len) == sorted(guilty)
