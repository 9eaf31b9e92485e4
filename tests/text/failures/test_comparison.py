import pytest

from cc.core import results
from cc.text.failures.comparison import compare, is_same_failure
from cc.text.failures.identity import key_of
from cc.text.failures.record import read_record


@pytest.mark.parametrize(
    ("text", "original", "same"),
    [
        ("FAILED t.py::test_a - 1 != 2\nFAILED t.py::test_b", "FAILED t.py::test_a - 3 != 2", True),
        ("FAILED t.py::test_b", "FAILED t.py::test_a", False),
        ("FAILED users.py::test_get", "FAILED orders.py::test_get", False),
        ("FAILED t.py::test_a[1]", "FAILED t.py::test_a[2]", False),
        ("--- FAIL: TestA (0s)\n --- FAIL: TestA/b (0s)", "--- FAIL: TestA (0s)\n --- FAIL: TestA/c (0s)", False),
        ("--- FAIL: TestA (0s)\nFAIL\tusers\t1s", "--- FAIL: TestA (0s)\nFAIL\torders\t1s", False),
        ("a.c:3:1: error: no ;\nmake: *** [all] Error 1", "wrong sum\nmake: *** [all] Error 1", False),
        ("a.c:9:1: error: unknown type x", "a.c:3:1: error: unknown type x", True),
        ("b/a.c:3:1: error: unknown type x", "a.c:3:1: error: unknown type x", False),
        ("a.c:3:1: error: 'b' undeclared (first use here)", "a.c:3:1: error: 'c' undeclared (first use here)", False),
        ("x/t.sh:3: check failed", "y/t.sh:3: check failed", False),
        ("KeyError: 'name'", "AssertionError: too large", False),
        ("", "", True),
    ],
)
def test_which_failures_are_the_same(text, original, same):
    assert is_same_failure(read_record(original), original, read_record(text), text) == same


def compared(before, after):
    comparison = compare(read_record(before), read_record(after))
    return [[str(test.id) for test in tests] for tests in comparison[:3]]


def test_a_test_is_fixed_only_if_it_was_seen_to_pass():
    before = "".join(f"FAILED t.py::test_{name}\n" for name in "abcd")
    after = "t.py::test_a FAILED\nt.py::test_b PASSED\nt.py::test_c SKIPPED\nu.py::test_d PASSED\nt.py::test_e FAILED"
    assert compared(before, after) == [["t.py > test_a"], ["t.py > test_e"], ["t.py > test_b"]]


def test_a_file_that_failed_as_a_whole_is_fixed_when_its_tests_pass():
    assert compared("ERROR t.py\nERROR u.py\n1 passed in 1s", "t.py::test_a PASSED\nu.py::test_a FAILED")[2] == ["t.py"]


def tap(*reasons):
    """Assertions that share a name. One with no reason passes."""
    lines = (f"not ok {n} - same\n# {why}" if why else f"ok {n} - same" for n, why in enumerate(reasons, 1))
    return "\n".join((*lines, f"1..{len(reasons)}"))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (tap("bad", ""), tap("worse", ""), [1, 0, 0]),
        (tap("bad", ""), tap("", "bad"), [0, 1, 1]),
        (tap("bad", ""), tap("", "bad", ""), [1, 0, 0]),
        (tap("bad", ""), tap("", "other", ""), [0, 1, 0]),
    ],
)
def test_namesakes_in_one_suite_are_known_by_their_order_or_their_message(before, after, expected):
    assert list(map(len, compared(before, after))) == expected


def test_a_subtest_is_fixed_when_its_test_passes():
    assert compared("FAIL: test_a (m.T) (k=1)", "test_a (m.T) ... ok")[2] == ["m.T > test_a (k=1)"]
    assert compared("FAIL: test_a (m.T) (k=1)", "FAIL: test_a (m.T) (k=2)") == [[], ["m.T > test_a (k=2)"], []]


def test_one_more_of_an_error_is_new():
    before, after = (read_record("a.py:1: error: bad\n" + more) for more in ("", "a.py:9: error: bad\n"))
    assert [len(errors) for errors in compare(before, after)[3:]] == [1, 1]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (("/home/runner/work/shop/shop/test/a.js", "x"), ("test/a.js", "x"), True),
        (("/ci/job@2/shop/test/a.js", "x"), ("/ci/job@3/shop/test/a.js", "x"), True),
        (("/ci/build-1/a.js", "x"), ("/ci/build-2/a.js", "x"), True),
        (("/ci/test/v1/a.js", "x"), ("/ci/test/v2/a.js", "x"), False),
        (("t.py", "a[<C object at 0x7f6de0f00550>]"), ("t.py", "a[<C object at 0x7f0000f00000>]"), True),
        (("t.py", "a[x/y]"), ("t.py", "a[x.y]"), False),
    ],
)
def test_a_key_holds_across_machines(first, second, same):
    keys = [key_of(results.TestId(file, (), name)) for file, name in (first, second)]
    assert (keys[0] == keys[1]) == same
