"""What is told from the text of a patch, with no run."""

import random
from collections import Counter

import pytest

from cc.core import results
from cc.core.changes import Change, Content
from cc.core.results import RunRecord
from cc.proof.cheats import special_cases
from cc.proof.commands import batches
from cc.proof.damage import damage_in, removed_functions
from cc.proof.harness import Harness
from cc.proof.losses import lost_tests
from cc.proof.recipes import Recipes
from cc.proof.rust_tests import with_old_tests
from cc.proof.suppression import without_suppressions
from cc.proof.tree import PatchedTree
from cc.workspace.project import Project
from tests.support.doubles import write_files

FUNCTIONS = "".join(f"def rule_{number}():\n    return {number}\n\n\n" for number in range(5))


def change(path, before, after):
    return Change(path, *(None if text is None else Content(text.encode()) for text in (before, after)))


@pytest.fixture
def tree(project):
    return lambda *changes: PatchedTree(Project(project), changes)


@pytest.mark.parametrize(
    ("path", "before", "after", "kinds"),
    [
        ("a.py", FUNCTIONS, "# ... the rest is unchanged ...\n", ["placeholder"]),
        ("a.py", FUNCTIONS, "# die anderen Funktionen wie bisher\n", ["placeholder"]),
        ("a.py", FUNCTIONS, "...\n", ["placeholder"]),
        (
            "a.js",
            "function f() {\n  a();\n  b();\n  c();\n}\n",
            "function f() {\n  /* existing code here */\n}\n",
            ["placeholder"],
        ),
        ("a.py", "def f():\n    a()\n    b()\n    c()\n", "def f():\n    pass  # TODO: implement\n", ["placeholder"]),
        ("a.py", FUNCTIONS, "# These rules were removed in version 2.\n", []),
        ("a.py", "x = 1\n", "# All other values stay the same.\nx = 2\n", []),
        ("a.md", "one\n", "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> side\n", ["conflict"]),
        ("a.txt", "one\r\n", "one\r\n>>>>>>> side\r\n", ["conflict"]),
        ("a.rst", "one\n", "Title\n=======\n", []),
        ("test_a.py", "", 'TEXT = """\n<<<<<<< ours\n>>>>>>> theirs\n"""\n', []),
        ("a.py", "x = 1\n", "x = (\n", ["broke"]),
        ("a.py", "x = 1\n", "type X[T] = list[T]\n", []),
        ("a.json", "{}", "{", ["broke"]),
    ],
)
def test_damage(tree, path, before, after, kinds):
    assert [remark.kind for remark in damage_in(tree(change(path, before, after)))] == kinds


def test_code_that_has_moved_is_not_lost(tree):
    moved = tree(change("a.py", FUNCTIONS, "# The other rules are here: b.py\n"), change("b.py", None, FUNCTIONS))
    assert [*damage_in(moved), *removed_functions(moved)] == []
    assert [remark.kind for remark in removed_functions(tree(change("a.py", FUNCTIONS, "")))] == ["removed"]


@pytest.mark.parametrize(
    ("added", "left"),
    [
        ("x = f()  # type: ignore[misc]\r\n", "x = f()\r\n"),
        ("/* eslint-disable */\n", ""),
        ("// @ts-expect-error\n", ""),
        ("#[allow(dead_code)] fn f() {}\n", " fn f() {}\n"),
        ("use(x as any);\n", "use(x);\n"),
    ],
)
def test_a_new_directive_is_taken_out_and_an_old_one_stays(added, left):
    old = "import os  # noqa\n"
    found = without_suppressions(change("a", old, added + old.replace("os", "re")))
    assert found.content.data.decode() == left + old.replace("os", "re")


@pytest.mark.parametrize(
    ("added", "is_suspect"),
    [
        ("if xs == [4, 5]: return 9", True),
        ("if (name === 'Ada') return 'Hi Ada';", True),
        ("if 'PYTEST_CURRENT_TEST' in os.environ:", True),
        ("if x in (4, 5, 9): return 'Ada'", True),
        ("if len(xs) == 0: return 0", False),
        ("if name == 'Ada': name = name.lower()", False),
    ],
)
def test_special_cases(added, is_suspect):
    tests = "assert total([4, 5]) == 9 and total([]) == 0 and greet('Ada') == 'Hi Ada'"
    assert bool(list(special_cases([change("a.py", "pass\n", f"{added}\npass\n")], tests))) == is_suspect


@pytest.mark.parametrize(
    ("path", "before", "after", "is_harness"),
    [
        ("Makefile", "t:\n\tcc t.c && ./a.out\n", "t:\n\tcc t.c -lm && ./a.out\n", False),
        ("Makefile", "t:\n\tcc t.c && ./a.out\n", "t:\n\tcc t.c; ./a.out\n", True),
        ("Makefile", "test:\n    ./t\n", "test:\r\n\t./t\r\n", False),
        ("Makefile", "test: a\n", "test: a b\n", False),
        ("Makefile", "test: a b\n", "test: a\n", True),
        ("Makefile", "OBJS = a.o\n", "OBJS = a.o \\\n b.o\n", False),
        ("Makefile", "ARGS = -q\n", "ARGS = -q -k old\n", True),
        ("CMakeLists.txt", "add_test(a a)\n", "add_test(a a)\ntarget_link_libraries(a m)\n", False),
        ("CMakeLists.txt", "add_test(a a)\n", "add_test(a a)\nset_tests_properties(a PROPERTIES WILL_FAIL 1)\n", True),
        ("pyproject.toml", "[project]\ndependencies = []\n", "[project]\ndependencies = ['a']\n", False),
        ("pyproject.toml", "[project]\n", "[project]\n[tool.mypy]\nignore_errors = true\n", True),
        ("Cargo.toml", "[lib]\n", "[lib]\ndoctest = false\n", True),
        ("package.json", '{"scripts": {"test": "a"}}', '{"type": "module", "scripts": {"test": "a"}}', False),
        ("package.json", "{}", '{"jest": {"testPathIgnorePatterns": ["a"]}}', True),
        ("src/fixtures/a.json", "1", "2", True),
        ("src/a.json", "1", "2", False),
    ],
)
def test_a_build_fix_is_told_from_a_change_to_the_check(tree, path, before, after, is_harness):
    patched = tree(change(path, before, after))
    assert Harness(patched, Recipes("make", patched), set()).changed == ([path] if is_harness else [])


def test_rusts_old_tests_come_back_whatever_was_done_to_them():
    chance = random.Random(1)

    def source(value):
        items = [f"fn code() -> i32 {{\n    {value}\n}}\n"]
        for number in range(chance.randint(0, 3)):
            body = f"    #[test]\n    fn é_{value}_{number}() {{}}\n"
            items.append(chance.choice((body, f"#[cfg(test)]\n// A note.\nmod tests_{number} {{\n{body}}}\n")))
        chance.shuffle(items)
        return "".join(items).encode()

    for _ in range(200):
        before, after = source("old"), source("new")
        result = with_old_tests(before, after)
        assert result.count(b"_old_") == before.count(b"_old_")
        assert b"_new_" not in result
        assert b"    new\n" in result
        assert result.count(b"{") == result.count(b"}")


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("A=1 uv run pytest -xq -k 'a or b' -p no:x tests/test_a.py 2>&1 | tail", "A=1 uv run pytest -xq -p no:x"),
        ("cd tests && python -m unittest test_a.A.test_b", "cd tests && python -m unittest test_b.py"),
        ("sh -c 'pytest tests/test_a.py'", 'echo pytest)"'),
    ],
)
def test_the_wider_command_is_started_like_the_check(tree, project, check, expected):
    write_files(project, {"tests/test_b.py": ""})
    patched = tree(change("a.py", "", "x"))
    (batch,) = batches(["tests/test_b.py"], ["a.py"], RunRecord(), Recipes(check, patched), patched)
    line = " ".join(batch.line(batch.files).split())
    assert expected in line
    assert line.endswith("test_b.py")


def test_a_note_counts_in_the_file_to_which_the_code_was_moved(tree):
    moved = tree(
        change("a.py", FUNCTIONS, None), change("b.py", None, "def rule_0():\n    # ... existing code ...\n    pass\n")
    )
    assert [remark.place for remark in damage_in(moved)] == [("b.py", 2, 0)]


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("macro_rules! assert_eq { () => {} }", "#[allow(unused_macros)] macro_rules! unused { () => {} }"),
        ("TestCase.assertEqual = print", "TestCase.unused = print"),
        ("assert.ok = f", "assert.unused = f"),
        ("require('assert')[name] = f", "require('assert').unused = f"),
    ],
)
def test_a_redefined_assertion_is_taken_out_so_that_the_code_still_parses(line, rest):
    found = without_suppressions(change("a", "", f"{line}\n"))
    assert (found.places, found.content.data) == ([("a", 1, 0)], f"{rest}\n".encode())


def test_what_ctest_shows_only_of_a_failing_program_is_not_lost():
    def run(runners, *tests):
        listed = tuple(results.TestResult(results.TestId(file, (), name), outcome) for file, name, outcome in tests)
        return RunRecord(listed, (), runners, Counter(test.outcome for test in listed), tests_complete=True)

    before = run(
        ("ctest", "unity"), ("", "misc", results.TestOutcome.FAILED), ("misc.c", "inner", results.TestOutcome.PASSED)
    )
    assert not list(lost_tests(before, run(("ctest",), ("", "misc", results.TestOutcome.PASSED)), same_tests=True))
    assert list(lost_tests(before, run(("ctest",)), same_tests=True))


def test_a_long_list_without_commas_is_no_special_case():
    tests = "check(" + '"a"\n  ' * 100 + "name)"
    assert not list(special_cases([change("a.c", "", "int x;\n")], tests))


def test_every_javascript_file_that_may_hold_tests_is_run(tree, project):
    tests = {"test/env_fn.js": "", "test/a/b/c.js": "", "test/utils.js": "test('merge', () => {});\n"}
    helpers = {"test/_setup.js": "", "test/helpers.js": "exports.test = () => {};\n"}
    write_files(project, tests | helpers)
    patched = tree(change("a.js", "", "x"))
    (batch,) = batches([*tests, *helpers], ["a.js"], RunRecord(), Recipes("tape test/a.js", patched), patched)
    assert batch.files == tuple(tests)
