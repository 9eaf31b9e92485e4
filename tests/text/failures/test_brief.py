import pytest

from cc.text.logs.scan import kinds
from cc.text.logs.scan.prefixes import without_prefixes
from cc.text.secrets.redactor import Redactor
from tests.support.program import Terminal
from tests.text.logs.corpus import condense_text

WORDS = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "spruce", "yew"]
NOISE = [f"Compiling {a}_{b} v1.{len(a)}" for a in WORDS for b in WORDS]
ERROR = "src/a.c:3:1: error: expected ';' before '}' token"


def excerpt(lines, chars=1000):
    return condense_text("\n".join(lines), Redactor(), chars=chars).text


@pytest.mark.parametrize(
    "prefix",
    [
        "[task 2026-01-02T10:00:01.123Z] 10:00:01     INFO -  ",
        "DEBUG util.py:446:  ",
        "Jan  2 10:00:01 box runner[12]: ",
        'Step #1 - "build": remote: ',
        "api-1  | [worker] ",
        "12: ",
    ],
)
def test_a_logs_own_prefix_is_learnt(prefix):
    lines = [*NOISE, "not ok 3 - parses dates", *NOISE]
    assert [body.lstrip() for body in without_prefixes([prefix + line for line in lines])] == lines
    assert "not ok 3" in excerpt([prefix + line for line in lines])


@pytest.mark.parametrize("line", ["error: no {n}", "a.py:{n}:1: E305 blank lines", "[  FAILED  ] A.b{n}", "+ make {n}"])
def test_what_says_how_a_line_went_is_no_prefix(line):
    lines = [line.format(n=n) for n in range(50)]
    assert without_prefixes(lines) == lines


@pytest.mark.parametrize(
    ("line", "is_bad"),
    [
        ("TEST-UNEXPECTED-FAIL | a.js | timed", True),
        ("adb: INSTALL_FAILED_NO_MATCHING_ABIS", True),
        ("TEST-KNOWN-FAIL | a.js", False),
        ("export FAIL_ON_WARNINGS=1", False),
        ("make: [Makefile:3: clean] Error 1 (ignored)", False),
    ],
)
def test_verdict_words_in_compounds(line, is_bad):
    assert bool(kinds.classify(line) & kinds.BAD) == is_bad


def test_an_ignored_failure_does_not_beat_the_real_one(cc):
    ignored = ["probe.c:1:1: error: no such header", "make: [Makefile:3: probe] Error 1 (ignored)"]
    text = cc("condense", "--brief", stdin="\n".join([*ignored, *NOISE, ERROR, *NOISE, "make: *** [all] Error 1"])).out
    assert ERROR in text
    assert "probe.c" not in text


def test_the_exception_outlasts_its_frames():
    frames = [line for word in WORDS for line in (f'  File "{word}.py", line 3, in {word}', f"    return {word}()")]
    last = "RuntimeError: " + "the lock file and the manifest differ; " * 6
    assert last.strip() in excerpt([*NOISE, "Traceback (most recent call last):", *frames, last, *NOISE[:9]], 900)


def test_the_first_compiler_error_outlasts_later_ones():
    later = [f"src/{a}.c:9:1: error: unknown type name '{b}_t'" for a in WORDS for b in WORDS]
    assert ERROR in excerpt([*NOISE, ERROR, *NOISE, *later, "make: *** [all] Error 1"])


def test_the_reason_for_the_first_failure_outlasts_a_list_of_failures():
    listed = [f"test_{a}.py::test_{b} FAILED" for a in WORDS for b in WORDS]
    detail = ["=== FAILURES ===", "___ test_alder ___", "", "    def test_alder():", ">       connect()"]
    assert "refused" in excerpt([*listed, *detail, "E   ConnectionError: refused", *NOISE, "=== 169 failed in 2s ==="])


def test_brief_is_the_default_on_a_terminal_only(cc, project):
    (project / "a.log").write_text("\n".join([*NOISE * 9, ERROR, *NOISE, "make: *** [all] Error 1"]))
    assert len(cc("condense", "a.log").out.splitlines()) > 100
    with Terminal("cc condense a.log") as terminal:
        terminal.wait()
    assert f"\x1b[1;31m{ERROR}" in terminal.screen
    assert terminal.screen.count("\n") < 20
