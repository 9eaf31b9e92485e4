import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.failures.comparison import is_same_failure
from cc.text.failures.failed_tests import failed_tests, with_few_results


@pytest.mark.parametrize(
    ("text", "original", "same"),
    [
        ("FAILED t.py::test_a - 1 != 2\nFAILED t.py::test_b", "FAILED t.py::test_a - 3 != 2", True),
        ("FAILED t.py::test_b", "FAILED t.py::test_a", False),
        ("a.c:3:1: error: no ;\nmake: *** [all] Error 1", "wrong sum\nmake: *** [all] Error 1", False),
        ("a.c:9:1: error: unknown type x", "a.c:3:1: error: unknown type x", True),
        ("KeyError: 'name'", "AssertionError: too large", False),
        ("", "", True),
    ],
)
def test_which_failures_are_the_same(text, original, same):
    assert is_same_failure(text, original) == same


def test_the_names_of_failed_tests():
    log = "--- FAIL: TestA/sub (0s)\nFAIL: test_b (m.T)\nnot ok 3 - adds up\n  ● cart › is empty\ntest a::c ... FAILED"
    assert failed_tests(log) == ["TestA", "test_b", "adds up", "is empty", "c"]


@given(st.lists(st.sampled_from(["FAILED a::b", "ok 1 x", "E  boom", "text"]), max_size=40))
def test_only_results_are_left_out_and_each_is_counted(lines):
    kept = with_few_results("\n".join(lines)).split("\n")
    counted = sum(int(line[1:].split()[0]) for line in kept if line.startswith("["))
    assert kept.count("E  boom") == lines.count("E  boom")
    assert sum(line in lines for line in kept) + counted == len(lines)
