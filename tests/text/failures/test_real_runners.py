"""Each reader on what the real program prints or writes."""

import os
import subprocess
import sys

import pytest

from cc.text.cleaning import clean
from cc.text.failures.identity import identity_of_failure
from cc.text.failures.record import in_project, read_record, record_of_lists, tally
from cc.text.failures.reports.read import read_report
from tests.support import suites
from tests.support.doubles import write_files
from tests.support.suites import PYTEST, TOOLS, outcomes, require, use_new_node


@pytest.fixture
def record_of(project):
    def record_of(files, command):
        write_files(project, files)
        run = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        print(run.stdout)
        return in_project(read_record(clean(run.stdout)), project)

    return record_of


def report_in(*paths):
    lists = []
    for path in paths:
        with path.open("rb") as file:
            lists.append(("report", read_report(file, path.name, str).listed))
    return record_of_lists(lists)


def failures(record):
    """Each with the first line of its message, and the line at which it failed."""
    return {str(test.id): (test.message.partition("\n")[0], test.place and test.place.line) for test in record.failed}


def identities(record):
    return sorted(map(identity_of_failure, record.failed))


@pytest.mark.parametrize("flags", ["", "-q", "-v", "-q --tb=short", "-q -rN", "-v -n 2", "-q --color=yes"])
def test_pytest(record_of, flags):
    record = record_of(suites.PYTEST_FILES, f"{PYTEST} {flags}")
    assert failures(record) == {
        "tests/test_orders.py > test_get": ("assert (1 + 1) == 3", 5),
        "tests/test_orders.py > TestRoutes > test_route[GET /a - b::c]": ("KeyError: 'no route'", 11),
    }
    assert tally(record) == "2 failed, 2 passed, 1 skipped, 1 expected to fail"
    assert record.tests_complete == ("-v" in flags)
    assert record.diagnostics == ()


def test_pytests_namesakes_keep_their_own_messages(record_of):
    files = {f"test_{name}.py": f"def test_get():\n    raise OSError('{name}')\n" for name in "ab"}
    files["test_c.py"] = "import nowhere\n"
    assert failures(record_of(files, f"{PYTEST} --continue-on-collection-errors")) == {
        "test_a.py > test_get": ("OSError: a", 2),
        "test_b.py > test_get": ("OSError: b", 2),
        "test_c.py": ("ModuleNotFoundError: No module named 'nowhere'", 1),
    }


@pytest.mark.parametrize("inner", ["", "-q"])
def test_what_a_test_prints_is_no_result(record_of, inner):
    printed = "not ok 1 - ghost\\n1..1\\nsrc/x.c:1:1: error: ghost"
    outer = (
        f"import os\ndef test_{{}}():\n    print('{printed}')\n    assert not os.system('{PYTEST} {inner} inner.py')\n"
    )
    files = {"test_a b.py": outer.format("a") + outer.format("b"), "inner.py": "def test_inner(): assert 0\n"}
    record = record_of(files, f"{PYTEST} -q")
    assert [(str(test.id), test.place[:2]) for test in record.tests] == [
        ("test_a b.py > test_a", ("test_a b.py", 4)),
        ("test_a b.py > test_b", ("test_a b.py", 8)),
    ]
    assert tally(record) == "2 failed"
    assert record.diagnostics == ()


def test_vitest_fails_outside_any_test(record_of, project, monkeypatch):
    use_new_node(project, monkeypatch)
    record = record_of(suites.VITEST_OUTSIDE_TESTS, "vitest run --no-cache")
    assert list(failures(record)) == ["a.test.js > cart", "unhandled error"]
    assert tally(record) == "2 failed, 1 passed, 1 skipped"


@pytest.mark.parametrize("family", ["xunit1", "xunit2"])
def test_pytests_report_and_output_agree(record_of, project, family):
    printed = record_of(suites.PYTEST_FILES, f"{PYTEST} --junitxml=r.xml -o junit_family={family}")
    assert identities(report_in(project / "r.xml")) == identities(printed)
    assert report_in(project / "r.xml").totals == printed.totals


@pytest.mark.parametrize("flags", ["", "-v"])
def test_unittest(record_of, flags):
    record = record_of(suites.UNITTEST_FILES, f"{sys.executable} -m unittest {flags}")
    assert failures(record) == {
        "test_orders.Api > test_get": ("AssertionError: 2 != 3", 5),
        "test_orders.Api > test_routes (route='b')": ("KeyError: 'b'", 10),
        "test_orders.Api > test_routes (route='c')": ("KeyError: 'c'", 10),
    }
    assert tally(record) == "3 failed, 1 passed, 1 skipped, 1 expected to fail"
    assert record.tests_complete == bool(flags)


JAVASCRIPT_FAILURES = {"test/orders.test.js > api > gets": 4, "test/orders.test.js > api > routes > GET /orders #1": 9}


def check_javascript(record, counts, is_complete):
    assert {name: line for name, (_, line) in failures(record).items()} == JAVASCRIPT_FAILURES
    assert "no route" in record.failed[1].message
    assert tally(record) == counts
    assert record.tests_complete == is_complete


@pytest.mark.parametrize("is_new", [False, True], ids=["system", "newest"])
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(record_of, project, monkeypatch, reporter, is_new):
    require("node")
    if is_new:
        use_new_node(project, monkeypatch)
    junit = "--test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=r.xml"
    record = record_of(suites.NODE_FILES, f"node --test --test-reporter={reporter} {junit}")
    check_javascript(record, "2 failed, 2 passed, 1 skipped, 1 expected to fail", True)
    report = report_in(project / "r.xml")
    assert report.totals == record.totals
    assert not any(test.flaky for test in report.tests)


@pytest.mark.parametrize(
    ("files", "command", "counts", "is_complete"),
    [
        (suites.JEST_FILES, "jest", "2 failed, 3 passed, 1 skipped", False),
        (suites.JEST_FILES, "jest --verbose --colors", "2 failed, 3 passed, 1 skipped", True),
        (suites.VITEST_FILES, "vitest run --no-cache", "2 failed, 2 passed, 1 skipped, 1 expected to fail", False),
        (suites.MOCHA_FILES, "mocha", "2 failed, 2 passed, 1 skipped", True),
        (suites.MOCHA_FILES, "mocha -R dot", "2 failed, 2 passed, 1 skipped", False),
    ],
    ids=["jest", "jest verbose", "vitest", "mocha", "mocha dot"],
)
def test_javascript(record_of, project, monkeypatch, files, command, counts, is_complete):
    use_new_node(project, monkeypatch)
    check_javascript(record_of(files, command), counts, is_complete)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (suites.JEST_FILES, "jest --reporters=jest-junit"),
        (suites.VITEST_FILES, "vitest run --no-cache --reporter=junit --outputFile=junit.xml"),
        (suites.MOCHA_FILES, "mocha -R xunit -O output=junit.xml"),
    ],
    ids=["jest", "vitest", "mocha"],
)
def test_javascripts_reports(record_of, project, monkeypatch, files, command):
    use_new_node(project, monkeypatch)
    record_of(files, command)
    report = report_in(project / "junit.xml")
    assert [test.id.name.rpartition("GET ")[2][-4:] for test in report.failed] == ["gets", "s #1"]
    assert not any(test.flaky for test in report.tests)


def test_tape(record_of, project, monkeypatch):
    use_new_node(project, monkeypatch)
    record = record_of(suites.TAPE_FILES, "node test.js")
    assert outcomes(record) == {
        "users > gets": "passed",
        "users > later": "skipped",
        "users > known": "expected_failure",
        "test.js > orders > gets": "failed",
    }
    assert record.failed[0].message == "operator: equal\nexpected: 3\nactual:   2"
    assert record.tests_complete


def test_perl(record_of):
    require("prove")
    verbose, quiet = (record_of(suites.PERL_FILES, command) for command in ("prove -v", "prove"))
    assert list(failures(verbose)) == ["t/orders.t > gets", "t/orders.t > routes > GET /orders"]
    assert tally(verbose) == "2 failed, 2 passed, 1 skipped, 1 expected to fail"
    assert failures(quiet)["t/orders.t > gets"] == ("got: '2'", 2)
    assert not quiet.tests_complete


def test_go(record_of, go_cache):
    require("go")
    for flag in ("", "-v", "-json"):
        record = record_of(suites.GO_FILES, f"go test -vet=off {flag} ./...")
        assert failures(record) == {
            "example.com/shop/orders > TestGet": ("orders_test.go:6: got 2, want 3", 6),
            "example.com/shop/orders > TestRoutes/orders": ("orders_test.go:13: no route", 13),
        }
        assert tally(record) == ("2 failed, 2 passed, 1 skipped" if flag else "")
    panics = {"users/users_test.go": 'package users\nimport "testing"\nfunc TestGet(t *testing.T) { panic("boom") }\n'}
    (test,) = record_of(panics, "go test -vet=off ./users").failed
    assert test.message.startswith("panic: boom")
    assert test.place.line == 3
    for flag in ("-v", "-json"):
        broken = record_of({"users/a.go": "package users\n\nvar a = count\n"}, f"go test -vet=off {flag} ./...")
        assert [(*error.place, error.message) for error in broken.errors] == [("users/a.go", 3, 9, "undefined: count")]
        assert not broken.tests_complete


def test_cargo(record_of):
    require("cargo")
    record = record_of(suites.CARGO_FILES, "cargo test --offline --no-fail-fast")
    assert failures(record) == {"tests/orders.rs > orders > tests > get": ("assertion `left == right` failed", 4)}
    assert outcomes(record)["src/lib.rs > shop > tests > get"] == "passed"
    assert outcomes(record)["src/lib.rs > shop > one (doc test)"] == "passed"
    assert record.tests_complete
    assert list(failures(record_of({}, "cargo test --offline -q"))) == ["tests > get"]


def test_ctest(record_of, project):
    require("ctest")
    record = record_of(suites.CTEST_FILES, "cmake -B b && cd b && ctest --output-on-failure --output-junit r.xml")
    assert outcomes(record) == outcomes(report_in(project / "b/r.xml")) == suites.CTEST_TESTS
    assert failures(record)["orders.get"] == ("orders.c:4: got 2, want 3", 4)
    assert record.tests_complete


def test_surefire(record_of, project):
    suites.require_maven()
    record = record_of(suites.MAVEN_FILES, f"{suites.MAVEN} test")
    assert failures(record) == {
        "shop.OrderTest > get": ("java.lang.AssertionError: expected:<3> but was:<2>", 4),
        "shop.OrderTest > route": ("java.lang.IllegalStateException: no route", 5),
    }
    report = report_in(*project.glob("target/surefire-reports/*.xml"))
    assert outcomes(report) == suites.MAVEN_TESTS
    assert report.totals == record.totals
    assert identities(report) == identities(record)


def test_trx(record_of, project, monkeypatch):
    """No test framework comes with .NET, so an adapter of our own hands the results to its real runner and logger."""
    home = TOOLS / "dotnet/lib/dotnet"
    require(f"{home}/dotnet")
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{TOOLS}/dotnet/lib")
    for name in ("CLI_TELEMETRY_OPTOUT", "NOLOGO", "SYSTEM_GLOBALIZATION_INVARIANT"):
        monkeypatch.setenv(f"DOTNET_{name}", "1")
    (sdk,) = home.glob("sdk/*")
    libraries = [*home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll"), *sdk.glob("*.ObjectModel.dll")]
    references = " ".join(f"-r:{library}" for library in libraries)
    build = f"dotnet {sdk}/Roslyn/bincore/csc.dll -t:library -out:Shop.TestAdapter.dll {references} Shop.cs"
    framework = f"net{sdk.name.rpartition('.')[0]}"
    run = f"dotnet {sdk}/vstest.console.dll Shop.TestAdapter.dll --Framework:{framework} --logger:trx"
    printed = record_of(suites.DOTNET_FILES, f"{build} && {run}")
    report = report_in(*project.glob("TestResults/*.trx"))
    assert outcomes(report) == {
        "Shop.UserTests > Get": "passed",
        "Shop.UserTests > Later": "skipped",
        "Shop.OrderTests > Get": "failed",
    }
    assert failures(report) == {"Shop.OrderTests > Get": ("Expected: 3", 7)}
    assert identities(report) == identities(printed)


C = {"a.c": "int main(void) {\n  int unused;\n  return count;\n}\n"}
RUST = {"a.rs": 'fn main() {\n    let _a: i32 = "x";\n}\n'}
PYTHON = {"a.py": 'import os\n\na: int = "x"\n'}
TYPESCRIPT = {"a.ts": 'const a: number = "x";\n'}
ESLINT = {"a.js": "\nb();\n", "eslint.config.js": 'module.exports = [{ rules: { "no-undef": "error" } }];'}


@pytest.mark.parametrize(
    ("files", "command", "place", "code", "words", "is_counted"),
    [
        (C, "gcc -Wall -c a.c", ("a.c", 3, 10), "", "undeclared", False),
        ({"a.c": "static int a;\n"}, "gcc -Wall -Werror -c a.c", ("a.c", 1, 12), "unused-variable", "not used", False),
        (C, "clang -Wall -c a.c", ("a.c", 3, 10), "", "undeclared identifier", True),
        (RUST, "rustc a.rs", ("a.rs", 2, 19), "E0308", "mismatched types", True),
        (RUST, "rustc --error-format short a.rs", ("a.rs", 2, 19), "E0308", "mismatched types", True),
        ({"A.java": "class A {\n  int a = count;\n}\n"}, "javac A.java", ("A.java", 2, 0), "", "variable count", True),
        (TYPESCRIPT, "tsc --noEmit a.ts", ("a.ts", 1, 7), "TS2322", "not assignable", False),
        (TYPESCRIPT, "tsc --noEmit --pretty a.ts", ("a.ts", 1, 7), "TS2322", "not assignable", True),
        (PYTHON, "mypy a.py", ("a.py", 3, 0), "assignment", "Incompatible types", True),
        (PYTHON, "ruff check --select F a.py", ("a.py", 1, 8), "F401", "unused", True),
        (PYTHON, "ruff check --select F --output-format concise a.py", ("a.py", 1, 8), "F401", "unused", True),
        (ESLINT, "eslint a.js", ("a.js", 2, 1), "no-undef", "'b' is not defined", True),
    ],
    ids=lambda value: value if isinstance(value, str) and " a." in value.lower() else "",
)
def test_diagnostics(record_of, project, monkeypatch, files, command, place, code, words, is_counted):
    if command.startswith(("tsc", "eslint")):
        use_new_node(project, monkeypatch)
    require(command.split()[0])
    record = record_of(files, command)
    (error,) = record.errors
    assert error.place == place
    assert error.code == code
    assert words in error.message
    assert record.diagnostics_complete == is_counted
    assert record.runners == ()
