"""Under a quiet runner, every test is learnt all the same, and the check ends as it would have."""

import os
import subprocess
import sys

import pytest

from cc.checks.probes.probe import HOOKS
from cc.sandbox.landlock import Landlock
from tests.support import suites
from tests.support.secrets import GITHUB_TOKEN
from tests.support.suites import PYTEST, TOOLS, outcomes, require, use_new_node

PYTEST_TESTS = {
    "tests/test_orders.py > test_get": "failed",
    "tests/test_orders.py > TestRoutes > test_route[GET /users]": "passed",
    "tests/test_orders.py > TestRoutes > test_route[GET /a - b::c]": "failed",
    "tests/test_users.py > test_get": "passed",
    "tests/test_users.py > test_later": "skipped",
    "tests/test_users.py > test_known": "expected_failure",
}
MOCHA_TESTS = {
    "test/orders.test.js > api > gets": "failed",
    "test/orders.test.js > api > routes > GET /users": "passed",
    "test/orders.test.js > api > routes > GET /orders #1": "failed",
    "test/users.test.js > api > gets": "passed",
    "test/users.test.js > api > later": "skipped",
}
JAVASCRIPT_TESTS = MOCHA_TESTS | {"test/users.test.js > api > known": "expected_failure"}


def probed(runner):
    """Its record, once it is known that the probe has changed nothing."""
    plain, run = runner.run(probes=()), runner.run()
    assert run.ending == plain.ending, run.output
    assert run.new_failures(plain) == []
    assert run.record.tests_complete, run.output
    return run.record


def failure_of(record, name):
    return next(test for test in record.failed if test.id.name == name)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock", "local"])
def test_pytest(open_runner, sandbox):
    if sandbox == "landlock" and (problem := Landlock(None).problem()):
        pytest.skip(problem)
    record = probed(open_runner(suites.PYTEST_FILES, f"{PYTEST} -qq --tb=no -rN", sandbox))
    assert outcomes(record) == PYTEST_TESTS
    assert failure_of(record, "test_get").message == "assert (1 + 1) == 3"
    assert failure_of(record, "test_get").place[:2] == ("tests/test_orders.py", 5)


@pytest.mark.parametrize(
    ("check", "files"),
    [
        ("make -s test", {"Makefile": "test:\n\tPYTHONPATH=src pytest -q >/dev/null\n"}),
        ("sh ci.sh", {"ci.sh": "cd tests && PYTHONPATH=. python3 -m pytest -q -n 2"}),
        (f"PYTHONPATH=src {PYTEST} -q", {}),
    ],
    ids=["make", "script with workers", "own path"],
)
def test_pytest_behind_another_program(open_runner, check, files):
    assert outcomes(probed(open_runner(suites.PYTEST_FILES | files, check))) == PYTEST_TESTS


def test_pytest_behind_tox(open_runner):
    require("tox")
    settings = f"[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\ncommands = {PYTEST} -q\n"
    runner = open_runner(suites.PYTEST_FILES | {"tox.ini": settings}, "tox -q -e py", "local")
    assert outcomes(probed(runner)) == PYTEST_TESTS


def test_a_file_that_cannot_be_collected_fails_as_a_whole(open_runner):
    (test,) = probed(open_runner({"test_a.py": "import nowhere\n"}, f"{PYTEST} -q")).tests
    assert str(test.id) == "test_a.py"
    assert test.message == "ModuleNotFoundError: No module named 'nowhere'"


def test_a_runner_that_a_test_starts_is_not_the_checks(open_runner):
    starts = f"import os\ndef test_outer():\n    os.system('{PYTEST} inner.py')\n"
    record = probed(open_runner({"test_a.py": starts, "inner.py": "def test_inner(): assert 0\n"}, f"{PYTEST} -q"))
    assert outcomes(record) == {"test_a.py > test_outer": "passed"}


@pytest.mark.parametrize("ending", ["pass", "assert 0"])
def test_a_line_that_a_test_prints_is_no_test(open_runner, ending):
    record = probed(
        open_runner({"test_a.py": f"def test_a():\n    print('not ok 1 - b')\n    {ending}\n"}, f"{PYTEST} -qs")
    )
    assert list(outcomes(record)) == ["test_a.py > test_a"]


def test_pytest_names_a_subtest_that_fails(open_runner):
    own = "def test_a(subtests):\n    for n in (1, 2):\n        with subtests.test(n=n):\n            assert n == 1\n"
    record = probed(open_runner(suites.UNITTEST_FILES | {"test_own.py": own}, f"{PYTEST} -q"))
    names = [test.id.name for test in record.failed]
    assert names == ["test_get", "test_routes (route='b')", "test_routes (route='c')", "test_a (n=2)"]


def test_vitest_fails_outside_any_test(open_runner, project, monkeypatch):
    use_new_node(project, monkeypatch)
    record = probed(open_runner(suites.VITEST_OUTSIDE_TESTS, "vitest run --no-cache"))
    assert [str(test.id) for test in record.failed] == ["a.test.js > cart", "unhandled error"]


def test_a_run_that_dies_is_not_complete(open_runner):
    tests = "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): assert 0\n"
    run = open_runner({"test_a.py": tests}, f"{PYTEST} -q").run()
    assert run.passed
    assert outcomes(run.record) == {"test_a.py > test_a": "passed"}
    assert not run.record.tests_complete


def test_a_run_out_of_the_hooks_reach_keeps_its_failures_and_is_not_complete(open_runner):
    check = f"{PYTEST} -q tests/test_users.py; env -i {PYTEST} -q tests/test_orders.py"
    record = open_runner(suites.PYTEST_FILES, check).run().record
    assert [test.id.name for test in record.failed] == ["test_get", "test_route[GET /a - b::c]"]
    assert not record.tests_complete


def test_what_a_report_holds_is_redacted(open_runner):
    tests = f"import pytest\n@pytest.mark.parametrize('key', ['{GITHUB_TOKEN}'])\ndef test_a(key): raise OSError(key)\n"
    record = probed(open_runner({"test_a.py": tests}, f"{PYTEST} -qq --tb=no -rN"))
    assert "REDACTED" in record.failed[0].message
    assert GITHUB_TOKEN not in repr(record)


@pytest.mark.parametrize("python", [sys.executable, f"{TOOLS}/python/bin/python"], ids=["ours", "newest"])
def test_unittest(open_runner, python):
    require(python)
    record = probed(open_runner(suites.UNITTEST_FILES, f"{python} -m unittest -q"))
    assert outcomes(record) == {
        "test_orders.py > test_orders.Api > test_get": "failed",
        "test_orders.py > test_orders.Api > test_routes (route='b')": "failed",
        "test_orders.py > test_orders.Api > test_routes (route='c')": "failed",
        "test_users.py > test_users.Api > test_get": "passed",
        "test_users.py > test_users.Api > test_known": "expected_failure",
        "test_users.py > test_users.Api > test_later": "skipped",
    }
    assert failure_of(record, "test_get").message == "AssertionError: 2 != 3"
    assert failure_of(record, "test_get").place[:2] == ("test_orders.py", 5)


def test_the_systems_node(open_runner):
    require("node")
    record = probed(open_runner(suites.NODE_FILES, "node --test --test-reporter=dot"))
    assert outcomes(record) == JAVASCRIPT_TESTS


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        (suites.NODE_FILES, "node --test --test-reporter=dot", JAVASCRIPT_TESTS),
        (suites.JEST_FILES, "NODE_OPTIONS=--no-warnings jest --silent", JAVASCRIPT_TESTS),
        (suites.VITEST_FILES, "vitest run --reporter=dot --no-cache", JAVASCRIPT_TESTS),
        (suites.MOCHA_FILES, "mocha --reporter dot", MOCHA_TESTS),
        (suites.MOCHA_FILES, "mocha --parallel --reporter min", MOCHA_TESTS),
    ],
    ids=["node", "jest", "vitest", "mocha", "mocha with workers"],
)
def test_javascript_behind_npm(open_runner, project, monkeypatch, files, command, expected):
    use_new_node(project, monkeypatch)
    kind = "module" if "vitest" in command else "commonjs"
    package = {"package.json": f'{{"type": "{kind}", "scripts": {{"test": "{command}"}}}}'}
    record = probed(open_runner(files | package, "npm test"))
    assert outcomes(record) == expected
    assert "no route" in failure_of(record, "GET /orders #1").message
    assert failure_of(record, "gets").place[:2] == ("test/orders.test.js", 4)


@pytest.mark.parametrize("command", ["node --test", "jest", "vitest run --no-cache"])
def test_a_javascript_file_that_cannot_be_loaded_fails_as_a_whole(open_runner, project, monkeypatch, command):
    use_new_node(project, monkeypatch)
    (test,) = probed(open_runner({"a.test.js": "throw new Error('broken');\n", "package.json": "{}"}, command)).tests
    assert str(test.id) == "a.test.js"
    assert "broken" in test.message


def test_go_behind_make(open_runner, go_cache):
    require("go")
    runner = open_runner(suites.GO_FILES | {"Makefile": "test:\n\tgo test -vet=off ./...\n"}, "make test", "local")
    run = runner.run()
    assert outcomes(probed(runner)) == {
        "example.com/shop/orders > TestGet": "failed",
        "example.com/shop/orders > TestRoutes/users": "passed",
        "example.com/shop/orders > TestRoutes/orders": "failed",
        "example.com/shop/users > TestGet": "passed",
        "example.com/shop/users > TestLater": "skipped",
    }
    assert "--- FAIL: TestGet (0.00s)\n    orders_test.go:6: got 2, want 3\n" in run.output
    assert "TestLater" not in run.output


def test_cargo(open_runner):
    require("cargo")
    runner = open_runner(suites.CARGO_FILES, "cargo test -q --offline --no-fail-fast --tests")
    assert outcomes(probed(runner)) == {
        "src/lib.rs > shop > tests > get": "passed",
        "src/lib.rs > shop > tests > later": "skipped",
        "src/lib.rs > shop > tests > panics": "passed",
        "tests/orders.rs > orders > tests > get": "failed",
        "tests/orders.rs > orders > tests > put": "passed",
    }


def test_a_runner_says_no_more_where_a_script_reads_it(open_runner):
    require("cargo")
    run = open_runner(suites.CARGO_FILES, "! cargo test -q --offline --lib 2>&1 | grep later").run()
    assert run.passed


def test_ctest(open_runner):
    require("ctest")
    record = probed(open_runner(suites.CTEST_FILES, "cmake -B build >/dev/null && ctest -Q --test-dir build"))
    assert outcomes(record) == suites.CTEST_TESTS


def test_surefire_without_the_reports_of_an_earlier_run(open_runner):
    suites.require_maven()
    stale = {"target/surefire-reports/TEST-Old.xml": '<testsuite><testcase name="old"><error/></testcase></testsuite>'}
    record = probed(open_runner(suites.MAVEN_FILES | stale, f"{suites.MAVEN} -q test"))
    assert outcomes(record) == suites.MAVEN_TESTS


def test_with_an_unknown_runner_the_tests_are_unknown(open_runner):
    run = open_runner({}, "echo 'test_get: good'; echo '2 tests, 1 bad'; false").run()
    assert run.record.runners == ()
    assert run.record.tests == ()
    assert not run.record.tests_complete


def test_no_file_of_a_probe_is_in_the_project(open_runner):
    assert open_runner({"a.txt": ""}, "ls -A").run().output.split() == [".git", "a.txt"]


@pytest.mark.parametrize("damage", ["echo '{' > $CC_REPORTS/a.jsonl", "rm -r $CC_REPORTS; ln -s /etc $CC_REPORTS"])
def test_a_damaged_report_leaves_the_run_standing(open_runner, damage):
    run = open_runner({}, f"{damage}; echo 'FAILED t.py::test_a'; exit 3").run()
    assert run.finished.status == 3
    assert outcomes(run.record) == {"t.py > test_a": "failed"}


def test_a_probe_that_changes_the_verdict_is_given_up(open_runner):
    runner = open_runner({}, 'test -z "$CC_REPORTS"')
    assert runner.repeat(runner.run(probes=())).passed
    assert runner.run().passed


@pytest.mark.parametrize("check", ["echo PYTHONPATH=a", "echo 'a; PYTHONPATH=a' | cut -c 4-"])
def test_a_check_that_only_mentions_pythonpath_is_left_as_it_is(open_runner, check):
    assert open_runner({}, check).run().output == "PYTHONPATH=a\n"


def test_the_projects_own_sitecustomize_still_runs(open_runner):
    runner = open_runner({"site/sitecustomize.py": "print('ours')\n"}, "PYTHONPATH=site python3 -c pass")
    assert runner.run().output == "ours\n"


def test_the_shell_hooks_pass_shellcheck():
    require("shellcheck")
    scripts = [os.fspath(script) for script in HOOKS.glob("*.sh")]
    checked = subprocess.run(["shellcheck", "-s", "sh", "-S", "warning", *scripts], capture_output=True, text=True)
    assert checked.stdout == ""
