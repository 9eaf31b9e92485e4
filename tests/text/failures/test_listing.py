import random

import pytest

from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens

NAMES = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple"]
CODES = ["arg-type"] * 5 + ["no-untyped-def"] * 2 + ["index"]
MYPY = "".join(
    f'app/part_{file}.py:{line + 1}: error: "{name}" is wrong here  [{code}]\n'
    for file in range(91)
    for line, (name, code) in enumerate(zip(NAMES, CODES, strict=True))
)


def pytest_log(message="assert '{}' == 'oak'"):
    body = "\n".join(f"    step_{number} = prepare()" for number in range(25))
    traces = (
        f"____ test_{name} ____\n\n{body}\nE   {message.format(name)}\n\ntests/test_a.py:{at}9: AssertionError\n"
        for at, name in enumerate(NAMES, 1)
    )
    summary = (f"FAILED tests/test_a.py::test_{name} - assert...\n" for name in NAMES)
    return "".join(("=== FAILURES ===\n", *traces, *summary, "8 failed, 40 passed in 1.0s\n"))


def shortened(text, limit=Limit(2400), brief=True, **options):  # noqa: B008
    with Spool.of_text(text, "the log") as spool:
        return shorten(spool, Redactor(), limit, brief=brief, lines_only=True, status=1, **options)


@pytest.mark.parametrize("brief", [True, False])
def test_a_few_failures_each_get_a_row_under_the_totals_and_then_the_detail(brief):
    excerpt = shortened(pytest_log(), Limit(1400), brief=brief)
    rows = [f"tests/test_a.py:{at}9: test_{name}: assert '{name}' == 'oak'" for at, name in enumerate(NAMES, 1)]
    assert excerpt.text.split("\n")[:9] == ["8 failed, 40 passed:", *rows]
    assert "FAILED tests/test_a.py::test_birch" not in excerpt.text
    source = pytest_log().split("\n")
    assert all(line == source[number - 1] for number, line in excerpt.numbered_lines() if number)


def test_many_are_counted_by_code_and_by_file(snapshot):
    assert shortened(f"{MYPY}Found 728 errors in 91 files\n", Limit(1000)).text == snapshot


def test_with_room_each_file_has_its_lines():
    assert "8 in app/part_90.py, at 1 2 3 4 5 6 7 8\n" in shortened(MYPY, Limit(tokens=9000), brief=False).text


def test_the_model_gets_the_tally(cc, server):
    server.script("ok")
    cc("ask", "--budget", "3000", "why", stdin=MYPY)
    assert "455 like app/part_0.py:1: arg-type" in server.requests[0].text


def test_there_is_no_list_where_the_lines_show_every_failure():
    assert not shortened("Compiling a\n" * 99 + "a.c:1:2: error: no\nb.c:1:2: error: nor this\n").listed


def test_an_error_that_a_passing_run_printed_too_is_not_listed():
    with Spool.of_text(MYPY, "the baseline") as baseline:
        assert shortened(MYPY + pytest_log(), baseline=baseline).text.startswith("8 failed, 40 passed:\n")


@pytest.mark.parametrize("message", ["assert 'password=ab{}' == ''", "bad key:\nE   password: ab{}"])
def test_a_row_holds_no_secret(message):
    text = shortened(pytest_log(message)).text
    assert "tests/test_a.py:89: test_maple" in text
    assert "abmaple" not in text


def test_of_a_difference_a_row_has_the_lines_that_differ():
    same = "".join(f'        "field{number}": 1,\n' for number in range(12))
    changed = '    -   "sum": 9,\n    +   "sum": 0,'
    body = f"expect(a).toEqual(b)\n\n    - Expected  - 1\n    + Received  + 1\n\n{same}{changed}"
    failures = "".join(f"  ● cart › {name}\n\n    {body}\n\n      at f (a.test.js:4:1)\n\n" for name in NAMES)
    text = shortened(f"FAIL ./a.test.js\n{failures}Test Suites: 1 failed, 1 total\n").text
    assert 'a.test.js:4:1: cart › alder: expect(a).toEqual(b) | - "sum": 9, | + "sum": 0,\n' in text


def test_a_go_panic_is_placed_in_the_project_wherever_go_is_installed():
    files = ["/opt/g/src/testing/testing.go", "/opt/g/src/encoding/hex/hex.go", "/home/me/src/tide/tide.go"]
    frames = "".join(f"a.f(0x1)\n\t{file}:7 +0x2\n" for file in (*files, *files[:2] * 30))
    text = f"--- FAIL: TestTide (0.01s)\npanic: index out of range\n\ngoroutine 4 [running]:\n{frames}FAIL\ttide\t1s\n"
    assert "/home/me/src/tide/tide.go:7" in shortened(text).text


def test_no_limit_is_passed():
    chance = random.Random(1)
    for _ in range(40):
        limit = Limit(chance.choice([None, chance.randint(50, 4000)]), chance.randint(20, 1500))
        text = shortened(chance.choice([MYPY, pytest_log("\u6728{}" * 1)]), limit, brief=chance.random() < 0.5).text
        assert len(text) <= (limit.chars or len(text))
        assert estimate_tokens(text) <= limit.tokens
