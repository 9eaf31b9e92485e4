import io
import json
import subprocess
import sys
import tarfile

import pytest

from tests.support.doubles import make_repository, write_files

STAMP = "2026-01-02T03:04:05.1234567Z"
PYTEST = "FAILED t.py::test_{} - assert 1 == 2\n"


@pytest.fixture
def triage(cc, project):
    def triage(*logs, flags=(), code=0):
        write_files(project, {f"{number}.log": text for number, text in enumerate(logs)})
        result = cc("triage", "--no-model", "--json", *(f"{number}.log" for number in range(len(logs))), *flags)
        assert result.code == code, result.err
        return json.loads(result.out)

    return triage


def members(report):
    return [group["logs"] for group in report["groups"]]


@pytest.mark.parametrize(
    "form",
    [
        "curl: (22) The requested URL returned error: {}\n",
        "Found errors in Test_{}():\nline 3: Expected 1 but got 2\nFAILED: 1 Tests\nmake: *** [report] Error 1\n",
        "web build: Error: HTTP {} from the registry\n ELIFECYCLE  Command failed with exit code 1.\n",
    ],
)
def test_failures_under_one_wrapper_stay_apart(triage, form):
    names = ("alpha", "beta") if "Test_" in form else (503, 403)
    assert len(triage(*map(form.format, names))["groups"]) == 2


@pytest.mark.parametrize(
    "closing", ["Error: the checker found {} failures!", "Error: see the messages above", "FATAL: no"]
)
def test_a_closing_line_is_told_apart_by_the_complaints_above_it(triage, closing):
    def log(*links):
        complaints = "".join(f"  * docs/{link}.html links to a page that does not exist\n" for link in links)
        return f"Checking the site\n{complaints}\n{closing.format(len(links))}\n"

    assert members(triage(log("ox", "pig"), log("pig", "ox"), log("rat", "yak"))) == [["0.log", "1.log"], ["2.log"]]


def test_errors_that_come_in_another_order_are_the_same_and_one_more_is_another(triage):
    first, second = "a.c:1:1: error: no type 'ox'\n", "b.c:1:1: error: no type 'pig'\n"
    report = triage(first + second, second + first, first + second + second.replace(":1:1", ":9:1"))
    assert members(report) == [["0.log", "1.log", "2.log"], ["2.log"]]


@pytest.mark.parametrize(
    "line", ["a.c:1:1: error: no type", "##[error]The job has exceeded the maximum execution time"]
)
def test_a_failed_test_hides_neither_an_error_nor_a_time_limit(triage, line):
    assert members(triage(PYTEST.format("a"), f"{PYTEST.format('a')}{line}\n")) == [["0.log", "1.log"], ["1.log"]]


def test_a_compilers_error_or_a_failed_formatter_is_not_made_good_by_a_passing_suite(triage):
    before = (
        "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
        "app/a.py:3: error: Incompatible types in assignment  [assignment]",
        "error[E0425]: cannot find value `x` in this scope\n --> src/a.rs:2:5",
        "/app/a.js\n  1:7  error  'x' is not defined  no-undef",
        "Would reformat: a.py\n1 file would be reformatted",
        "Checking formatting...\n[warn] a.js\n[warn] Code style issues found in the above file.",
        "Diff in /app/src/a.rs:1:\n-fn a(){}\n+fn a() {}",
        "ERROR: /app/a.py Imports are incorrectly sorted and/or formatted.",
    )
    logs = [f"{lines}\n{after}" for lines in before for after in ("", "12 passed in 1s\n")]
    fine = (
        "3 files already formatted\n",
        "All matched files use Prettier code style!\n",
        "0 files would be reformatted\n",
    )
    assert triage(*fine, *logs)["clean"] == ["0.log", "1.log", "2.log"]


def test_one_pytest_failure_is_one_group_however_it_is_printed(triage, project):
    write_files(project, {"test_a.py": "def test_ok(): pass\ndef test_sum():\n    assert [1] == [2]\n"})
    forms = ("-v", "-q", "--tb=short", "--tb=no", "--junitxml=r.xml")
    runs = [subprocess.run([sys.executable, "-m", "pytest", form], capture_output=True).stdout for form in forms]
    (group,) = triage(*runs, flags=["r.xml"])["groups"]
    assert (len(group["logs"]), group["title"], group["category"]) == (6, "test_a.py > test_sum fails", "code")
    assert not [line for line in group["evidence"] if "test_ok" in line["text"]]


def test_a_log_with_two_failures_is_listed_under_each(triage):
    first, second = map(PYTEST.format, "ab")
    assert members(triage(first, second, first + second)) == [["0.log", "2.log"], ["1.log", "2.log"]]


@pytest.mark.parametrize(
    "log",
    [
        "# example.com/a\na/e.go:3:2: undefined: low\nok  \texample.com/b\t0.1s\n",
        "'msbuild' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n",
        "a.c:8:3: Fehler: »ebbe« nicht deklariert\n",
        "a.c:8:3: 错误：‘ebbe’未声明\n",
    ],
)
def test_a_failure_is_not_called_clean(triage, log):
    assert not triage(log)["clean"]


@pytest.mark.parametrize(
    ("line", "category", "retry"),
    [
        ("OSError: [Errno 28] No space left on device", "infrastructure", True),
        ("FATAL ERROR: Reached heap limit - JavaScript heap out of memory", "infrastructure", True),
        ("##[error]The runner has received a shutdown signal.", "infrastructure", True),
        ("fatal: unable to access 'x': Could not resolve host: example.com", "infrastructure", True),
        ("npm error 429 Too Many Requests - GET x", "infrastructure", True),
        ("curl: (22) The requested URL returned error: 403", "infrastructure", False),
        ("curl: (22) The requested URL returned error: 404", "dependency", False),
        ("ERROR: No matching distribution found for nope", "dependency", False),
        ("ModuleNotFoundError: No module named 'nope'", "dependency", False),
        ("a.c:503:1: error: expected ';'", "code", False),
        ("error: the moon is wrong", None, None),
    ],
)
def test_rules_give_a_verdict_where_the_evidence_is_plain(triage, line, category, retry):
    (group,) = triage(f"{line}\n")["groups"]
    assert (group["category"], group["retry"], group["verdict_by"]) == (category, retry, category and "rule")


def test_a_known_failure_of_the_project_needs_no_request(cc, server, project):
    rules = "\ufeff- Pattern: moon is\r\n\r\n  note: Known.\r\n  link: https://example.com/1\r\n  Retry: Yes\r\n"
    write_files(project, {".cc-failures.yaml": rules})
    (group,) = json.loads(cc("triage", "--json", stdin="error: the moon is wrong\n").out)["groups"]
    assert (group["cause"], group["link"], group["retry"], server.requests) == (
        "Known.",
        "https://example.com/1",
        True,
        [],
    )
    write_files(project, {".cc-failures.yaml": "- pattern: (\n  note: x\n"})
    assert ".cc-failures.yaml:1: the pattern is not" in cc("triage", stdin="error: x\n").err


def test_the_output_of_gh_is_split_by_job_and_cancelled_jobs_are_set_apart(triage):
    jobs = dict.fromkeys(("test (windows, a)", "test (windows, b)"), "a.c:1:1: error: no io.h")
    jobs |= {
        "test (linux, a)": "1 passed",
        "test (linux, b)": "1 passed",
        "docs": "##[error]The operation was canceled.",
    }
    report = triage("".join(f"{job}\tRun\t{STAMP} {line}\n" for job, line in jobs.items()))
    (group,) = report["groups"]
    assert (group["shared"], group["evidence"][0]["text"]) == ("only on windows", "a.c:1:1: error: no io.h")
    assert (report["cancelled"], len(report["clean"])) == (["0.log:docs"], 2)


@pytest.mark.parametrize("packing", ["", "gz", "xz"])
def test_every_member_of_a_tar_archive_is_read(triage, project, packing):
    with tarfile.open(project / "logs.tar", f"w:{packing}") as archive:
        for name in "ab":
            (member := tarfile.TarInfo(f"../{name}.log")).size = len(data := PYTEST.format(name).encode())
            archive.addfile(member, io.BytesIO(data))
    assert members(triage(flags=["logs.tar"])) == [["logs.tar:../a.log"], ["logs.tar:../b.log"]]


@pytest.mark.parametrize(("packing", "kept"), [("", 1024), ("", 1200), ("gz", -4)])
def test_an_archive_that_is_cut_off_is_never_clean(triage, project, packing, kept):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=f"w:{packing}", format=tarfile.USTAR_FORMAT) as archive:
        for name in "ab":
            (member := tarfile.TarInfo(name)).size = 5
            archive.addfile(member, io.BytesIO(b"fine\n"))
    write_files(project, {"logs.tar": packed.getvalue()[:kept]})
    assert [entry["log"] for entry in triage(flags=["logs.tar"], code=2)["unreadable"]] == ["logs.tar"]


def test_junit_reruns_are_flaky_and_entities_are_refused(triage):
    cases = (
        '<testcase classname="a.T" name="surefire"><flakyFailure message="late" type="AssertionError"/></testcase>',
        '<testcase classname="p" name="TestGo"><failure message="Failed">a_test.go:5: late</failure></testcase>',
        '<testcase classname="p" name="TestGo"/>',
        '<testcase classname="" name="jest adds"><failure>Error: expected 2</failure></testcase>',
    )
    hostile = '<!DOCTYPE testsuite [<!ENTITY a SYSTEM "file:///nowhere">]><testsuite>&a;</testsuite>'
    report = triage(f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>", hostile, code=2)
    summary = [(group["title"], group["flaky"]) for group in report["groups"]]
    assert summary == [("jest adds fails", False), ("a.T > surefire fails, and 1 more", True)]
    assert "entities" in report["unreadable"][0]["error"]


def test_an_error_that_the_baseline_has_too_is_no_cause(triage, project):
    noise = "error: telemetry is not available for this account\n"
    write_files(project, {"green/0.txt": f"{noise}done\n", "green/other.txt": "done\n"})
    (group,) = triage(f"{noise}error: the schema is stale\n", flags=["--baseline", "green"])["groups"]
    assert [line["text"] for line in group["evidence"]] == ["error: the schema is stale"]


def test_annotations_have_a_place_and_keep_to_ten(cc, project):
    make_repository(project, {"src/a.c": "int a;\n"})
    logs = {f"logs/{name}.log": f"/home/runner/work/p/src/a.c:1:5: error: no {name}\n" for name in "abcdefghijkl"}
    write_files(project, logs)
    lines = cc("triage", "--no-model", "--format", "github", "logs").out.splitlines()
    assert [line.startswith("::error file=src/a.c,line=1,") for line in lines] == [True] * 10 + [False]
    assert "2 more failures" in lines[-1]


def test_many_logs_give_the_same_groups_on_several_cores(triage):
    filler = "".join(f"compiled unit {number}\n" for number in range(30_000))
    assert members(triage(*(filler + PYTEST.format(name) for name in "abab"))) == [
        ["0.log", "2.log"],
        ["1.log", "3.log"],
    ]
