"""Each failed test is reported by its whole identity, and a history knows it by that."""

import json
import lzma
import shutil

import pytest

from tests.support.doubles import write_files
from tests.support.paths import FORMATS
from tests.support.secrets import GITHUB_TOKEN


def junit(*tests):
    """A test is its class, its name and its message."""
    cases = (f'<testcase classname="{c}" name="{n}">\n<failure message="{said}"/></testcase>\n' for c, n, said in tests)
    return f"<testsuite>\n{''.join(cases)}</testsuite>\n"


USERS, ORDERS = (("shop.UserTest", "create", "AssertionError: no user"), ("shop.OrderTest", "create", "AssertionError"))
ROUTES = [("api", f"GET /{name}", "Error: HTTP 500") for name in ("users", "orders")]
LOG = (
    "FAILED tests/test_a.py::test_sum[1] - assert 1 == 2\nFAILED tests/test_a.py::test_sum[2] - assert 2 == 3\n"
    "FAILED tests/test_b.py::TestCart::test_add - KeyError: 'tea'\n3 failed in 0.1s\n"
)
MOCHA = "  0 passing (1ms)\n  1 failing\n\n  1) cart\n       adds:\n     TypeError: no price for tea\n"
# `failures-1-tests.db` is what 6fb9309 stored of these, each in a run of its own.
STORED = (junit(USERS), junit(*ROUTES), LOG, MOCHA)


@pytest.fixture
def triage(cc, project):
    def triage(log, *flags, code=0):
        write_files(project, {"report": log})
        result = cc("triage", "--no-model", "--json", "report", *flags)
        assert result.code == code, result.err
        return json.loads(result.out)["groups"]

    return triage


@pytest.mark.parametrize("form", ["log", "report"])
def test_every_failed_test_is_reported(triage, form):
    names = [f"test_a[{number}]" for number in range(25)]
    log = "".join(f"FAILED t.py::{name} - assert 0\n" for name in names)
    (group,) = triage(log if form == "log" else junit(*(("t", name, "assert 0") for name in names)))
    assert [test["name"] for test in group["tests"]] == names
    assert len(set(group["fingerprints"])) == 25
    assert group["title"].endswith("test_a[0] fails, and 24 more")


def test_failures_under_one_name_are_each_reported(triage):
    (group,) = triage(junit(("C", "a", "want 4"), ("C", "a", "want 5")))
    assert [test["message"] for test in group["tests"]] == ["want 4", "want 5"]


def test_a_failure_is_the_same_in_another_checkout(cc, project):
    def group_in(folder):
        report = junit(USERS).replace("<testcase", f'<testcase file="{project}/{folder}/pkg/a.js"')
        write_files(project, {f"{folder}/r.xml": report})
        return json.loads(cc("triage", "--no-model", "--json", "r.xml", cwd=project / folder).out)["groups"][0]

    assert group_in("build-1")["fingerprint"] == group_in("build-2")["fingerprint"]
    assert group_in("build-1")["tests"][0]["file"] == "pkg/a.js"


def test_a_namesake_of_a_known_failure_is_new(triage):
    gate = ("--history", "h.db", "--fail-on", "new")
    triage(junit(USERS, ROUTES[0]), *gate, code=1)
    triage(junit(USERS, ROUTES[0]), *gate)
    triage(junit(ORDERS), *gate, code=1)
    triage(junit(ROUTES[1]), *gate, code=1)


def test_a_history_of_the_last_release_still_knows_its_failures(cc, triage, project):
    shutil.copy(FORMATS / "failures-1-tests.db", project / "h.db")
    for seen in (2, 3):
        for log in STORED:
            assert {group["seen"] for group in triage(log, "--history", "h.db")} == {seen}
    top = json.loads(cc("triage", "--history", "h.db", "--top", "--json").out)["top"]
    assert [failure["seen"] for failure in top] == [3] * 7
    triage(junit(ORDERS), "--history", "h.db", "--fail-on", "new", code=1)


def test_the_test_that_an_old_entry_names_is_known_even_after_its_namesake(triage, project):
    shutil.copy(FORMATS / "failures-1-tests.db", project / "h.db")
    triage(junit(ORDERS), "--history", "h.db")
    assert triage(junit(USERS), "--history", "h.db")[0]["seen"] == 2


@pytest.mark.parametrize(("sample", "seen"), [("1-tests", 2), ("2", 3), ("3", 2)])
def test_each_sample_still_knows_its_failures_and_its_latest_run(triage, project, sample, seen):
    shutil.copy(FORMATS / f"failures-{sample}.db", project / "h.db")
    groups = [triage(log, "--history", "h.db")[0] for log in reversed(STORED)]
    assert [group["seen"] for group in groups] == [seen] * 4
    assert not groups[0]["new"]


def test_a_rerun_in_one_job_does_not_excuse_a_failure_in_another(triage, project):
    write_files(project, {"rerun.xml": junit(USERS).replace("<failure", "<flakyFailure")})
    groups = triage(junit(USERS), "rerun.xml")
    assert [(group["logs"], group["flaky"]) for group in groups] == [(["report"], False), (["rerun.xml"], True)]


def test_a_test_that_fails_in_the_baseline_too_is_no_cause(triage, project):
    write_files(project, {"green.xml": junit(USERS)})
    (group,) = triage(junit(USERS, ORDERS), "--baseline", "green.xml")
    assert group["title"] == "shop.OrderTest > create fails"


def test_a_rule_may_name_a_test_with_dots(triage, project):
    write_files(project, {".cc-failures.yaml": "- pattern: shop\\.UserTest\\.create\n  note: Known.\n"})
    assert triage(junit(USERS))[0]["cause"] == "Known."


def test_the_model_reads_a_reports_tests_and_not_its_markup(cc, server):
    server.script(json.dumps({"cause": "c", "evidence": [1], "category": "code", "next_step": "n", "retry": False}))
    result = cc("triage", "--json", stdin=junit(("shop.UserTest", f"create[{GITHUB_TOKEN}]", f"no {GITHUB_TOKEN}")))
    assert "FAILED shop.UserTest > create[[REDACTED" in server.requests[0].text
    assert "<testcase" not in server.requests[0].text + result.out
    assert GITHUB_TOKEN not in server.requests[0].text + result.out


def test_a_secret_that_only_its_surroundings_give_away_stays_hidden(triage):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA7bq9Zq7xkq3Yw1Lm0Pq8Rs5Tu2Vw9Xy6Za3Bc0De7Fg4\n"
    log = f"FAIL: test_a (m.T)\nValueError: bad\n{key}-----END RSA PRIVATE KEY-----\nFAILED (errors=1)\n"
    assert "Zq7" not in json.dumps(triage(log))


@pytest.mark.parametrize(
    "damaged", [junit(ORDERS)[:-20].encode(), lzma.compress(bytes(range(256)) * 99)[:-40], b"<testsuite \xff\0"]
)
def test_one_unreadable_file_ends_nothing(triage, project, damaged):
    write_files(project, {"damaged": damaged})
    assert "shop.UserTest > create fails" in [group["title"] for group in triage(junit(USERS), "damaged", code=2)]


def test_an_unreadable_baseline_costs_only_the_baseline(triage, project):
    write_files(project, {"green": bytes(600)})
    assert len(triage(junit(USERS), "--baseline", "green", code=2)) == 1
