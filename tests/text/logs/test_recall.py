import pytest

from cc.text.failures.causes import likely_causes
from cc.text.logs.condense import condense
from cc.text.logs.rank.features import LEVELS, features
from cc.text.logs.rank.scoring import fitted_weights
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import scan_of
from cc.text.logs.scan.steps import find_steps
from cc.text.logs.scan.template import template
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from tests.text.logs.corpus import CAUSES, SETTINGS, condense_text, failure, github, jenkins_pipeline, noise


def cause_lines(log):
    lines = log.split("\n")
    return [lines[number - 1] for number in likely_causes(Spool.of_text(log, "in"))]


@pytest.mark.parametrize("setting", SETTINGS)
def test_every_real_failure_is_found_amid_noise(setting):
    for name, causes in CAUSES.items():
        spool = Spool.of_text(setting(failure(name)), "in")
        small, usual = (condense(spool, Redactor(), chars=chars).text for chars in (1500, 4000))
        assert causes[0] in small, name
        assert [cause for cause in causes if cause not in usual] == [], name


def test_the_failed_step_is_named_and_time_stamps_go():
    text = condense_text(github(failure("tsc")), Redactor(), chars=1500).text
    assert "\n##[group]Run ./check\n" in text
    assert "\n##[error]Process completed with exit code 1.\n" in text
    assert "2026-03-01" not in text


def test_an_error_of_the_jenkins_pipeline_itself_is_found():
    cause = "groovy.lang.MissingPropertyException: No such property: tag"
    log = jenkins_pipeline("").replace("ERROR: script returned exit code 1", cause + "\n\tat a.B.c(B.java:1)" * 60)
    assert cause in condense_text(log, Redactor(), chars=1500).text


def test_the_first_of_many_errors_is_kept():
    fallout = "".join(f"b.c:{n}:1: error: unknown type name 't{'xyz'[n % 3] * (n % 17)}'\n" for n in range(900))
    log = noise(300) + "a.h:3:1: error: expected ';' after struct\n" + fallout
    assert "expected ';' after struct" in condense_text(log, Redactor(), chars=1500).text


@pytest.mark.parametrize("lines", [3000, 120_000], ids=["ordinary", "huge"])
@pytest.mark.parametrize("cause", ["db.c:7:1: error: no such column", "the licence for this host ran out on Monday"])
def test_a_cause_in_the_middle_is_found_even_if_it_never_says_error(cause, lines):
    half = "".join(f"worker {n % 7} stored batch {n} in {n % 90} ms\n" for n in range(lines // 2))
    assert cause in condense_text(f"{half}{cause}\n{half}", Redactor(), chars=1500).text


@pytest.mark.parametrize("lines", [2000, 40_000], ids=["ordinary", "huge"])
def test_the_question_and_the_baseline_each_single_out_a_quiet_line(lines):
    first, second = noise(lines // 2, 1), noise(lines // 2, 2)
    quiet = "Linking against zlib-ng instead"
    with Spool.of_text(f"{first}{quiet}\n{second}", "in") as spool, Spool.of_text(first + second, "good") as good:
        assert quiet not in condense(spool, Redactor(), chars=1500).text
        assert quiet in condense(spool, Redactor(), chars=1500, question="Why is it using ZLIB-NG?").text
        assert quiet in condense(spool, Redactor(), chars=1500, baseline=good).text


def test_an_error_amid_a_huge_noisy_log_is_found():
    log = noise(20_000, 1) + failure("gcc-make") + noise(20_000, 2)
    assert CAUSES["gcc-make"][0] in condense_text(log, Redactor(), chars=4000).text


@pytest.mark.parametrize("repeats", [20_000, 600_000], ids=["long", "giant"])
def test_an_error_inside_one_line_is_found(repeats):
    excerpt = condense_text(f"{'abc ' * repeats}fatal: disk quota{' xyz' * repeats}", Redactor(), chars=500)
    assert "fatal: disk quota" in excerpt.text
    assert excerpt.shortened == (1,)


@pytest.mark.parametrize(
    "line",
    [
        "Tests run: 12, Failures: 0, Errors: 0, Skipped: 0",
        "gcc -Werror -c src/error.c -o error.o",
        "test parser::reports_error ... ok",
        "  ✓ fails on a missing file",
        "Found 0 errors.",
    ],
)
def test_a_harmless_mention_of_errors_is_no_complaint(line):
    assert not kinds.classify(line) & kinds.BAD


def test_one_failure_has_the_same_causes_in_any_noise_and_two_failures_do_not():
    fingerprints = set()
    names = ["cargo-test", "gcc-make", "maven-compile", "maven-test", "npm-jest", "pytest", "python-traceback"]
    for name in names:
        logs = (setting(failure(name), seed) for seed, setting in enumerate(SETTINGS))
        [causes] = {frozenset(map(template, cause_lines(log))) for log in logs}
        fingerprints.add(causes)
    assert len(fingerprints) == len(names)


@pytest.mark.parametrize(
    "log",
    [
        "",
        "Compiling a\nwarning: unused variable\nLinking a\n",
        "ValueError: raised on purpose\n===== 12 passed in 0.3s =====\n",
        "##[group]Run make\n##[endgroup]\nerror: probe for libfoo\nPost job cleanup.\n",
    ],
)
def test_a_passing_log_has_no_cause(log):
    assert cause_lines(log) == []


def test_a_silent_failure_has_its_last_words_as_cause():
    log = "##[group]Run ./check\n##[endgroup]\ncoverage is 71%\n##[error]Process completed with exit code 1.\n"
    assert cause_lines(log) == ["coverage is 71%"]


def test_a_template_ignores_times_ports_paths_and_ids_but_not_names():
    line = "{} /{}/src/db.py:{}: error E1101: {} refused at 127.0.0.1:{} after {} (request {})"
    one = line.format("2026-01-02 10:11:12,345", "home/a", 7, "redis", 6379, "1.5s", "9f86d081a")
    same = line.format("2026-03-04 01:02:03,004", "builds/x/y", 19, "redis", 40112, "250ms", "c3ab8ff13")
    assert template(one) == template(same)
    assert template(one) not in (template(one.replace("redis", "mysql")), template(one.replace("E1101", "E0602")))


def test_the_weights_were_fitted_for_todays_features():
    lines = scan_of(Spool.of_text("error: x\n", "in")).lines()
    sizes = {"kinds": len(kinds.KIND_NAMES), **dict.fromkeys(features(lines, find_steps(lines)), LEVELS)}
    assert {name: len(table) for name, table in fitted_weights().items()} == sizes


def test_a_long_reactor_summary_does_not_push_out_the_cause():
    cause = "[WARNING] src/A.java:[3,8] (imports) UnusedImports: Unused import - java.util.List."
    modules = "".join(f"[INFO] {word} {'.' * 30} SKIPPED\n" for word in noise(40).split())
    log = f"{noise(900)}{cause}\n[INFO] Reactor Summary:\n{modules}[INFO] BUILD FAILURE\n"
    assert cause in condense_text(jenkins_pipeline(log), Redactor(), chars=4000).text


@pytest.mark.parametrize("ending", ["Error: Process completed with exit code 137.", "The operation was canceled."])
def test_a_log_copied_from_githubs_web_page_still_shows_its_failure(ending):
    assert cause_lines(f"npm test\nwaiting for db\n{ending}\n") == ["waiting for db"]


def test_the_echo_of_a_steps_script_is_no_cause():
    script = 'test -f a || echo "error: no a"'
    log = f"##[group]Run ./check\n{script}\n##[endgroup]\nb is stale\n##[error]Process completed with exit code 1.\n"
    assert cause_lines(log) == ["b is stale"]
