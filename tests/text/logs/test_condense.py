import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.logs.condense import condense
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.text.tokens import count_tokens
from tests.text.logs.corpus import condense_text, failure, github, noise

LINES = st.sampled_from(
    [
        *(
            "",
            " ",
            "ok",
            "a.c:1:2: error: x",
            "\tat a.B.c(B.java:1)",
            "1 failed",
            "编译失败：找不到文件",
            "word " * 200,
        ),
        *("##[group]Run make", "##[error]Process completed with exit code 1.", "Post job cleanup.", "[Pipeline] sh"),
        *('The command "x" exited with 0.', "[Pipeline] End of Pipeline", "Finished: FAILURE", "{", "1,2,3"),
    ]
)


@given(st.lists(LINES, min_size=1, max_size=120), st.integers(0, 2500), st.sampled_from(["", "word", "编译"]))
def test_an_excerpt_is_the_inputs_own_lines_in_order_and_within_its_budget(lines, chars, question):
    text = "".join(f"{line}\n" for line in lines)
    excerpt = condense_text(text, Redactor(), chars=chars, question=question)
    ranges = sorted(excerpt.kept + excerpt.omitted)
    assert len(excerpt.text) <= chars
    assert [number for first, last in ranges for number in range(first, last + 1)] == list(range(1, len(lines) + 1))
    assert excerpt.whole or len(text) > chars
    if not excerpt.kept:
        return
    shown = iter(excerpt.text.split("\n"))
    for first, last in ranges:
        if (first, last) in excerpt.omitted:
            assert re.fullmatch(rf"\[\.\.\. lines? ({first}-)?{last} \.\.\.]", next(shown))
            continue
        for number, line in zip(range(first, last + 1), shown, strict=False):
            assert " [...] " in line if number in excerpt.shortened else line.rstrip() == lines[number - 1].rstrip()


@pytest.mark.parametrize("tokens", [60, 500, 4000])
@pytest.mark.parametrize("text", [noise(2000), "编译第 1 个文件时出现了问题\n" * 3000], ids=["log", "Chinese"])
def test_a_token_budget_is_kept_and_used(text, tokens):
    assert tokens * 0.5 < count_tokens(condense_text(text, Redactor(), tokens=tokens).text) <= tokens


def test_input_that_fits_passes_whole_even_if_only_cleaning_makes_it_fit():
    excerpt = condense_text("".join(f"{n}%\r" for n in range(50_000)) + "done\n\n  last ", Redactor(), chars=14)
    assert excerpt.text == "done\n\n  last \n"
    assert excerpt.whole


DOCUMENTS = {
    "prose": [f"Chapter {n} tells how the error of their ways was a failure that nobody saw." for n in range(900)],
    "table": ["id,name,state", *(f"{n},item {n},{'failed' if n % 9 else 'ok'}" for n in range(900))],
    "json": json.dumps([{"id": n, "error": "timeout"} for n in range(300)], indent=2).split("\n"),
    "source": [line for n in range(300) for line in (f"def f{n}(x):", f"    raise ValueError({n})", "")] + ["f0(1)"],
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_what_is_no_log_keeps_its_beginning_and_its_end(kind):
    lines = DOCUMENTS[kind]
    excerpt = condense_text("\n".join(lines), Redactor(), chars=2000)
    assert excerpt.text.startswith("\n".join(lines[:10]))
    assert excerpt.text.endswith(f"{lines[-1]}\n")


def test_a_question_reaches_into_the_middle_of_a_source_file():
    spool = Spool.of_text("\n".join(DOCUMENTS["source"]), "big.py")
    assert "def f177(x):\n    raise ValueError(177)\n" in condense(spool, Redactor(), chars=900, question="f177?").text


def test_the_command_prints_the_excerpt_and_says_what_it_left_out(cc, snapshot):
    result = cc("condense", "--chars", 700, stdin=failure("cmake-link"))
    assert (result.code, result.out, result.err) == snapshot


def test_json_gives_the_ranges(cc, project):
    (project / "bad.log").write_text(noise(300) + "error: PASSWORD=hunter2hunter2\n")
    (project / "good.log").write_text(noise(300))
    result = cc("condense", "bad.log", "--baseline", "good.log", "--budget", 100, "--json", "-q")
    report = json.loads(result.out)
    assert report["version"] == 1
    assert report["source"] == "bad.log"
    assert report["redactions"] == 1
    assert result.err == ""
    assert report["kept"][-1][1] == report["total_lines"]
    assert report["omitted"]


def test_the_limit_holds_after_workflow_commands_are_defused(cc):
    log = github("".join(f"##[error]{'xyz'[n % 3] * n}\n" for n in range(60)))
    result = cc("condense", "--chars", 900, stdin=log, env={"GITHUB_ACTIONS": "true"})
    assert "##[" not in result.out
    assert 600 < len(result.out) <= 900


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ([], None, "Name a file"),
        ([], "\n", "2>&1"),
        (["gone.log"], None, "cannot read gone.log"),
        (["--chars", "5"], "a long line\n" * 9, "Raise --chars"),
        (["--baseline", "-"], "x", "cannot both"),
    ],
)
def test_nothing_to_work_on_is_exit_2(cc, arguments, stdin, message):
    result = cc("condense", *arguments, stdin=stdin)
    assert result.code == 2
    assert result.out == ""
    assert message in result.err


@pytest.mark.parametrize("chars", [600, 1500, 4000])
def test_a_frame_is_never_shown_without_the_exception_above_it(chars):
    def survived(name):
        frames = (f"\tat org.{name}.Step{letter}.run{name}(Step.java:7)" for letter in "GHIJKLMNOPQRSTUVWXYZ")
        return ["10:00:01 WARN retrying", "java.io.IOException: Broken pipe", *frames, "Tests run: 3, Failures: 0"]

    traces = [line for name in ("shop", "pool", "sync", "import", "upkeep", "notify") for line in survived(name)]
    log = [*traces, "Failed tests:", "  OrderTest.refund:88 expected:<3> but was:<2>", "[INFO] BUILD FAILURE"]
    text = condense_text("\n".join(log), Redactor(), chars=chars).text
    assert "expected:<3>" in text
    assert "...]\n\tat " not in text
