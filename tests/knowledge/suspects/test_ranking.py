"""What is ranked and sent for a failure, given its output and the scores of a trace."""

import pytest

from cc.core.results import Place
from cc.core.results import TestId as Id
from cc.knowledge.references import find_references
from cc.knowledge.suspects.clues import Observed, Witnessed
from cc.knowledge.suspects.parts import suspect_parts
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.project import Project
from tests.support.doubles import write_files


@pytest.fixture
def rank(project):
    def run(files, text, failed, traced=None, **more):
        write_files(project, files)
        named = {}
        for reference in find_references("", text):
            named.setdefault(reference.path, []).append(reference)
        guard = Guard(Project(project), Redactor())
        part = suspect_parts(
            guard, sorted(files), text, named, Observed("", traced or {}, failed=(failed,), **more), set()
        )[0]
        return [f"{suspect.path} {suspect.name}" for suspect in part.suspects], part.fit(9000).text

    return run


def function(name, line="return value"):
    return f"def {name}(value):\n    {line}\n"


def test_the_file_named_like_the_test_outranks_the_harness_on_the_stack(rank):
    files = {f"app/{name}.py": function("run") for name in ("testutils", "money", "parser")}
    files["tests/test_parser.py"] = "def test_it():\n    go()\n"
    text = "tests/test_parser.py:2: in test_it\napp/testutils.py:2: AssertionError\n"
    names, _ = rank(files, text, Id("tests/test_parser.py", (), "test_it"), {path: {2: 1} for path in files})
    assert names == ["app/parser.py run", "app/money.py run", "app/testutils.py run"]


def test_a_string_of_the_failure_counts_only_on_a_line_that_ran(rank):
    line = "return f'overdue by {value} days'"
    code = function("a", "return 'something else'") + function("b", f"value()\n    {line}") + function("c", line)
    files = {"app.py": code, "test_it.py": "def test_it():\n    go()\n"}
    failed = Id("test_it.py", (), "test_it")
    names, _ = rank(files, "E assert 'overdue by 3 days' == ''", failed, {"app.py": {2: 1, 4: 1, 7: 1}})
    assert names[0] == "app.py c"


def test_of_a_long_test_the_failing_assertion_is_sent_with_what_leads_to_it(rank):
    held = "".join(f"    assert go({n}) == {n}\n" for n in range(100))
    test = f"def test_it():\n    table = [\n        1,\n    ]\n    other = 2\n{held}"
    test += f"    assert go(\n        table\n    )\n{held}"
    _, text = rank({"test_it.py": test}, "failed", Id("test_it.py", (), "test_it"), places=[Place("test_it.py", 106)])
    assert [int(row.partition("\t")[0]) for row in text.splitlines() if "\t" in row] == [1, 2, 3, 4, 106, 107, 108]


def test_the_failing_row_of_a_table_and_the_helper_that_checks_it_are_sent(rank):
    rows = "".join(f'\t\t{{"case {n}.", {n}}},\n' for n in range(80))
    files = {
        "a_test.go": f"package a\n\nfunc TestAll(t *testing.T) {{\n\tlist{{\n{rows}\t}}.validate(t)\n}}\n",
        "common_test.go": "package a\n\nfunc (l list) validate(t *testing.T) {\n\tt.Errorf(l.name)\n}\n",
    }
    _, text = rank(files, "--- FAIL: TestAll\n    common_test.go:4: On case 50., got 1\n", Id("", (), "TestAll"))
    assert '"case 50."' in text
    assert '"case 30."' not in text
    assert "t.Errorf(l.name)" in text


@pytest.mark.parametrize("warning", ["app.py:2:1: warning: unused", "  app.py:2: DeprecationWarning: old"])
def test_a_warning_is_no_clue_to_a_failed_test(rank, warning):
    files = {"app.py": function("old") + function("new"), "test_it.py": "def test_it():\n    go()\n"}
    names, _ = rank(files, f"{warning}\n", Id("test_it.py", (), "test_it"), {"app.py": {2: 0.9, 4: 1}})
    assert names[0] == "app.py new"


def test_the_best_function_is_sent_whole_and_unlikely_ones_are_only_named(rank):
    steps = "".join(f"    value += {n}\n" for n in range(100))
    code = f"def total(value):\n{steps}" + "".join(f"def other{n}(value):\n{steps}" for n in range(3))
    files = {"app.py": code, "test_it.py": "def test_total():\n    total(1)\n"}
    traced = {"app.py": {2: 1, 103: 0.1, 204: 0.1, 305: 0.1}}
    _, text = rank(files, "failed", Id("test_it.py", (), "test_total"), traced)
    assert "101\t    value += 99" in text
    assert "app.py:304-404 other2\n" in text
    assert "def other2" not in text


def test_where_no_suspect_stands_out_more_code_is_sent(rank):
    steps = "".join(f"    value += {n}\n" for n in range(20))
    files = {
        "app.py": "".join(f"def step{n}(value):\n{steps}" for n in range(140)),
        "test_it.py": "def test_it(): ...\n",
    }
    traced = {"app.py": {21 * n + 2: 1 for n in range(140)}}
    assert rank(files, "failed", Id("test_it.py", (), "test_it"), traced)[1].count("def step") > 10


def test_the_place_of_a_crash_comes_first_and_does_not_crowd_out_the_rest(rank):
    steps = "".join(f"    value += {n}\n" for n in range(20))
    files = {"app.py": "".join(f"def step{n}(value):\n{steps}" for n in range(8)), "test_it.py": "def test_it(): ...\n"}
    traced, crash = {"app.py": {21 * n + 2: 1 for n in range(8)}}, Witnessed("app.py", 160, 1, "it crashed")
    names, text = rank(files, "failed", Id("test_it.py", (), "test_it"), traced, witnessed=[crash])
    assert names[0] == "app.py step7"
    assert text.count("def step") == 8


def test_one_table_of_a_long_class_is_a_suspect_by_itself(rank):
    tables = "".join(f"    TABLE_{name} = {{\n        1: 2,\n    }}\n" for name in "ABCDEFGH")
    files = {"app.py": f"class App:\n{tables}    def go(self):\n        return self.TABLE_C[1]\n"}
    files["test_it.py"] = "def test_it():\n    run()\n"
    names, _ = rank(files, "failed", Id("test_it.py", (), "test_it"), {"app.py": {27: 1}})
    assert names[:2] == ["app.py App.go", "app.py App.TABLE_C"]


def test_rusts_inline_tests_are_no_suspects(rank):
    tests = "".join(f"    #[test]\n    fn case_{n}() {{\n        assert_eq!(scale(2), 4);\n    }}\n" for n in range(12))
    files = {"src/lib.rs": f"pub fn scale(a: i32) -> i32 {{\n    a * 3\n}}\n#[cfg(test)]\nmod tests {{\n{tests}}}\n"}
    names, text = rank(files, "panicked at src/lib.rs:8:9:", Id("", ("tests",), "case_0"))
    assert names == ["src/lib.rs scale"]
    assert "fn case_0" in text


def test_a_rust_integration_test_leads_into_its_crate(rank):
    files = {
        "src/lib.rs": "mod sizes;\npub use sizes::scale;\n",
        "src/sizes.rs": "pub fn scale(a: i32) -> i32 {\n    a * 3\n}\n",
        "tests/api.rs": "use shop::scale;\n#[test]\nfn doubles() {\n    assert_eq!(scale(2), 4);\n}\n",
    }
    names, _ = rank(files, "panicked at tests/api.rs:4:5:", Id("", (), "doubles"))
    assert names[0] == "src/sizes.rs scale"
