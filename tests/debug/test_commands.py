"""The experiments as `cc debug`, `cc fix` and `cc ask` give them."""

import json
import sys

import pytest

from tests.debug.test_crashes import FILES as CRASHING
from tests.support.doubles import make_repository
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import call, say
from tests.support.suites import require

UNITTEST = f"{sys.executable} -m unittest"
TESTS = "import unittest, shop\nclass Shop(unittest.TestCase):\n"


def fix(cc, server, path, old, new, check, **variables):
    require_bubblewrap()
    server.script(call("edit_file", path=path, old=old, new=new), say("Mended."), say("I cannot."))
    return json.loads(cc("fix", "--json", "--", check, env=variables).out)


def test_a_check_that_cannot_run_exits_2(cc):
    result = cc("debug", "--", "no-such-program")
    assert result.code == 2
    assert "cannot run the check" in result.err


@pytest.mark.parametrize("chars", [200, 600])
def test_the_screen_keeps_to_its_size_and_holds_no_escape(cc, project, chars):
    make_repository(
        project, {"a.py": "def f(text, many):\n    raise KeyError(1)\nf('\\x1b[2J\\n::error::x', [[0] * 99] * 99)\n"}
    )
    result = cc("debug", "--chars", str(chars), "--", f"{sys.executable} a.py")
    assert len(result.out) <= chars
    assert "in f at a.py:2" in result.out
    assert "\x1b" not in result.out
    assert "\n::error" not in result.out


def test_an_experiment_that_runs_out_of_time_is_dropped_with_a_note(debug, tmp_path):
    found = debug({"a": ""}, f"mkdir {tmp_path}/ran || sleep 500; echo broken; exit 3", CC_DEBUG_TIMEOUT="0.3")
    assert "broken" in found["report"]
    assert found["notes"] == ["There was no time to finish running it again. Raise debug_timeout."]


def test_ask_explains_a_crash_from_its_frames(cc, project, server):
    require("gcc", "gdb", "make")
    make_repository(project, CRASHING)
    server.script(say("The pointer is null."))
    result = cc("ask", "why", "--", "make test")
    assert result.out == "The pointer is null.\n"
    assert "cell = NULL" in server.requests[0].text
    assert "it is on the stack of the crash" in server.requests[0].text
    assert "edit_file" not in server.requests[0].tool_names


def test_with_no_question_before_it_what_follows_the_dashes_is_not_run(cc, server, tmp_path):
    server.script(say("It makes a file."))
    assert cc("ask", "--no-tools", "--", f"touch {tmp_path}/ran").code == 0
    assert "touch" in server.requests[0].text
    assert not (tmp_path / "ran").exists()


def test_fix_suspects_the_polluter_and_the_proof_runs_the_pair(cc, project, server):
    shop = "SEEN = []\ndef report(line):\n    SEEN.append(line)\n    return len(SEEN)\n"
    tests = "    def test_long(self): shop.report('a')\n    def test_short(self): assert shop.report('b') == 1\n"
    make_repository(project, {"shop.py": shop, "test_shop.py": TESTS + tests})
    result = fix(cc, server, "shop.py", "    SEEN.append(line)", "    SEEN[:] = [line]", UNITTEST)
    assert "fails after test_shop.py > test_shop.Shop > test_long" in server.requests[0].text
    assert any("fails after this" in str(suspect["reasons"]) for suspect in result["suspects"])
    assert result["proven"] is True


@pytest.mark.parametrize(("new", "is_proven"), [("sorted(set(names))", True), ("tuple(set(names))", False)])
def test_fix_proves_the_mending_of_a_flaky_test_and_no_lucky_pass(cc, project, server, new, is_proven):
    shop = "def first(names):\n    return list(set(names))[0]\n"
    tests = "    def test_first(self): assert shop.first(['b', 'a']) == 'a'\n"
    make_repository(project, {"shop.py": shop, "test_shop.py": TESTS + tests})
    result = fix(cc, server, "shop.py", "list(set(names))", new, UNITTEST)
    assert result["proven"] is is_proven


def test_fix_sends_the_stack_of_a_hang(cc, project, server):
    shop = "def count(left):\n    while left != 0:\n        left -= 2\n"
    make_repository(project, {"shop.py": shop, "test_shop.py": TESTS + "    def test_count(self): shop.count(3)\n"})
    result = fix(cc, server, "shop.py", "left != 0", "left > 0", UNITTEST, CC_STALL_TIMEOUT="1")
    assert "it is on the stack of the hang" in server.requests[0].text
    assert result["proven"] is True


def test_a_call_that_the_report_lists_is_not_a_line_that_the_output_names(cc, project, server):
    shop = "def tax(net):\n    return net // 5\n\ndef price(net):\n    return net - tax(net)\n"
    tests = "    def test_price(self): self.assertEqual(shop.price(10), 12)\n"
    make_repository(project, {"shop.py": shop, "test_shop.py": TESTS + tests})
    result = fix(cc, server, "shop.py", "net - tax", "net + tax", UNITTEST)
    assert "tax(net=10) -> 2" in server.requests[0].text
    assert result["suspects"]
    assert "the output names this line" not in str(result["suspects"])
