import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core import results
from cc.text.failures.readers.common import place_in
from cc.text.failures.record import failed_tests, read_record, tally
from cc.text.failures.runners import RUNNERS, with_few_results
from cc.text.failures.signs import may_show_failure
from tests.text.logs.corpus import CAUSES, failure


def names(text):
    return [str(test) for test in failed_tests(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FAILED a b/t.py::T::test_a[x - y] - boom", ["a b/t.py > T > test_a[x - y]"]),
        ("ERROR tests\\t.py::test_a", ["tests/t.py > test_a"]),
        (
            "SUBFAILED(i=1) t.py::test_a - boom\nFAILED t.py::test_a - contains 1 failed subtest",
            ["t.py > test_a (i=1)"],
        ),
        ("FAIL: test_b (m.T)", ["m.T > test_b"]),
        ("ERROR: setUpClass (m.T)", ["m.T"]),
        ("ERROR: m (unittest.loader._FailedTest.m)", ["m"]),
        ("--- FAIL: TestA (0s)\n    --- FAIL: TestA/b (0s)\nFAIL\tp\t1s", ["p > TestA/b"]),
        ("=== RUN   TestA\npanic: test timed out after 1s\nFAIL\tp\t1s", ["p > TestA"]),
        ("panic: in init\nFAIL\tp\t1s", ["p"]),
        ("FAIL\tp [build failed]", []),
        ("not ok 1 - same\nok 2 - same\nnot ok 3 - same", ["same", "same"]),
        ("not ok 1 - a\nok 2 - b\nnot ok 1 - a", ["a"]),
        ("not ok 1 - later # TODO", []),
        ("FAIL unit a.test.js\n  ● cart › is empty\n  ● Console", ["a.test.js > unit > cart > is empty"]),
        (
            " FAIL  a.test.ts > one\n FAIL  |web| a.test.ts > s > two\nError: x",
            ["a.test.ts > one", "a.test.ts > web > s > two"],
        ),
        ('  0 passing (1ms)\n  1 failing\n\n  1) cart\n       "before each" hook for "a":\n     Error: x', ["cart"]),
        ("Tests run: 1\n[ERROR] a.BTest.c(int)[1] -- Time elapsed: 1 s <<< FAILURE!", ["a.BTest > c(int)[1]"]),
        ("CartTest > Empty > adds() FAILED\n    java.lang.AssertionError", ["CartTest > Empty > adds()"]),
        ("[  FAILED  ] Cart.Adds (1 ms)\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Cart.Adds", ["Cart > Adds"]),
        ("test/a.c:12:test_adds:FAIL: Expected 1 Was 2", ["test/a.c > test_adds"]),
        ("rspec ./spec/a_spec.rb:4 # Cart adds", ["spec/a_spec.rb > Cart adds"]),
    ],
)
def test_the_forms_that_no_installed_runner_prints(text, expected):
    assert names(text) == expected


def test_packages_that_run_side_by_side_keep_their_tests_apart():
    lines = ["FAIL a.test.js", "  ● works", "Tests:       1 failed, 1 total", "Test Suites: 1 failed, 1 total"]
    text = "\n".join(f"{package}:test: {line}" for line in lines for package in ("@shop/web", "api"))
    assert names(text) == ["a.test.js > @shop/web > works", "a.test.js > api > works"]
    assert tally(read_record(text)) == "2 failed"


def test_a_test_that_two_runners_name_counts_once():
    text = "1/1 Test #1: Cart.Adds ....***Failed    0.1 sec\n[  FAILED  ] Cart.Adds (1 ms)\n0% tests passed"
    assert names(text) == ["Cart.Adds"]


@pytest.mark.parametrize(
    "text", ["test_get: failed", "✖ 3 things went wrong", "FAIL: disk is full", "12 passed, 0 failed"]
)
def test_the_tests_of_an_unknown_runner_are_not_guessed(text):
    record = read_record(text)
    assert record.runners == ()
    assert not record.tests_complete


@pytest.mark.parametrize(
    "text",
    ["ok 1 - a\nnot ok 2 - b\n1..3", "running 2 tests\ntest a ... FAILED", "=== RUN   TestA\n--- PASS: TestA (0s)"],
)
def test_a_list_that_breaks_off_is_not_complete(text):
    record = read_record(text)
    assert record.tests
    assert not record.tests_complete
    assert record.totals is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("src/my file.c:3:1: fatal error: no", ("src/my file.c", 3, 1, "", "error")),
        ("C:\\p\\a.cs(4,2): error CS1002: ; expected", ("C:\\p\\a.cs", 4, 2, "CS1002", "error")),
        ("[ERROR] /p/A.java:[7,3] cannot find symbol", ("/p/A.java", 7, 3, "", "error")),
        ("app/[id]/page.tsx(1,2): warning TS6133: unused", ("app/[id]/page.tsx", 1, 2, "TS6133", "warning")),
        ("docs/a.md:12: line too long", ("docs/a.md", 12, 0, "", "")),
        ("Makefile:2: *** missing separator.  Stop.", ("Makefile", 2, 0, "", "")),
        ("a.c:3:1: note: declared here", None),
        ("12:30:45: started", None),
        ("listening on 127.0.0.1:8080: ready", None),
    ],
)
def test_a_line_with_a_place(line, expected):
    found = [(*one.place, one.code, one.severity) for one in read_record(line).diagnostics]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("trace", "path"),
    [
        ("at f (/my shop/a.test.js:4:2)", "/my shop/a.test.js"),
        ("at file:///my%20shop/a.mjs:4:2", "/my shop/a.mjs"),
        ("at A.B() in C:\\my src\\A.cs:line 4", "C:\\my src\\A.cs"),
        ("GET /users failed\nsrc/a.c:4: boom", "src/a.c"),
    ],
)
def test_a_path_may_hold_spaces(trace, path):
    assert place_in(trace, results.TestId("", (), "a"))[:2] == (path, 4)


@pytest.mark.parametrize(("text", "may"), [("12 passed, 0 failed", False), ("Errors: 0", False), ("10 failed", True)])
def test_a_count_of_none_is_no_failure(text, may):
    assert may_show_failure(text) == may


REAL_LINES = sorted({line for name in CAUSES for line in failure(name)[-80:]})
MARKS = [mark.strip("\n") for runner in RUNNERS for mark in runner.marks]
SHAPES = [
    "  1) a",
    "  1 failing",
    "  1 passing (1ms)",
    "not ok 1",
    "  ---",
    "  ...",
    "# Subtest: a",
    "▶ a",
    "test at a:1:1",
]


@given(st.lists(st.sampled_from(REAL_LINES) | st.sampled_from(MARKS + SHAPES) | st.text(max_size=20), max_size=60))
def test_any_mixture_is_read_and_cites_only_its_own_lines(lines):
    text = "\n".join(lines)
    record = read_record(text)
    cited = [*(line for test in record.tests for line in test.lines), *(one.line for one in record.diagnostics)]
    assert all(1 <= line <= text.count("\n") + 1 for line in cited)
    assert record.runners or not record.tests_complete


NAMES = st.lists(st.text("ab /#\\:.>", min_size=1, max_size=8).map("t{}t".format), unique=True, max_size=8)


@given(NAMES, st.data())
def test_tap_gives_back_each_name_and_outcome(titles, data):
    passes = [data.draw(st.booleans()) for _ in titles]
    escaped = (title.replace("\\", "\\\\").replace("#", "\\#") for title in titles)
    points = (
        f"{'' if ok else 'not '}ok {n} - {name}" for n, (name, ok) in enumerate(zip(escaped, passes, strict=True), 1)
    )
    record = read_record("\n".join(("TAP version 14", *points, f"1..{len(titles)}")))
    assert [(test.id.name, test.outcome == "passed") for test in record.tests] == list(zip(titles, passes, strict=True))
    assert record.tests_complete


@given(st.lists(st.sampled_from(["FAILED a::b", "ok 1 x", "E  boom", "text"]), max_size=40))
def test_only_results_are_left_out_and_each_is_counted(lines):
    kept = with_few_results("\n".join(lines)).split("\n")
    counted = sum(int(line[1:].split()[0]) for line in kept if line.startswith("["))
    assert kept.count("E  boom") == lines.count("E  boom")
    assert sum(line in lines for line in kept) + counted == len(lines)


def test_tape_keeps_the_names_of_its_tests_after_a_crash():
    record = read_record("TAP version 13\n# users\nok 1 gets\n# orders\nRangeError: too deep\n")
    assert [str(test.id) for test in record.tests] == ["users > gets"]
