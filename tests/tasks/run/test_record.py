import json

from tests.support import suites
from tests.support.doubles import write_files
from tests.support.secrets import GITHUB_TOKEN

PYTEST = (*suites.PYTEST.split(), "-q")


def test_the_last_line_counts_the_tests_and_those_that_fail_anew(cc, project):
    def footer():
        result = cc("run", *PYTEST)
        return (result.out + result.err).splitlines()[-1].split("; ")[1]

    write_files(project, {"test_a.py": "def test_get(): assert 0\n", "test_b.py": "def test_get(): pass\n"})
    assert footer() == "1 failed, 1 passed"
    assert footer() == "1 failed, 1 passed, none new since the last run"
    write_files(project, {"test_a.py": "def test_get(): assert True\n", "test_b.py": "def test_get(): assert False\n"})
    assert footer() == "1 failed, 1 passed, 1 new since the last run"


def test_json_has_every_test_of_a_quiet_runner(cc, project):
    write_files(project, suites.PYTEST_FILES | {"Makefile": f"test:\n\t{' '.join(PYTEST)}\n"})
    record = json.loads(cc("run", "--json", "make").out)["record"]
    assert record["totals"] == {"failed": 2, "passed": 2, "skipped": 1, "expected_failure": 1}
    assert record["tests_complete"]
    assert record["tests"][0] == {
        "file": "tests/test_orders.py",
        "suites": [],
        "name": "test_get",
        "outcome": "failed",
        "flaky": False,
        "message": "assert (1 + 1) == 3",
        "place": {"path": "tests/test_orders.py", "line": 5, "column": None},
    }


def test_json_has_the_diagnostics_and_does_not_guess_at_tests(cc):
    record = json.loads(cc("run", "--json", "sh", "-c", f"echo 'a.c:1:2: error: {GITHUB_TOKEN}'; false").out)["record"]
    assert record["tests"] is None
    assert record["diagnostics"][0]["place"] == {"path": "a.c", "line": 1, "column": 2}
    assert record["diagnostics"][0]["message"].startswith("[REDACTED")


def test_without_json_the_command_gets_no_variable_of_ours(cc):
    assert cc("run", "sh", "-c", 'echo "[$CC_REPORTS$PYTHONPATH$NODE_OPTIONS]"').out == "[]\n"
