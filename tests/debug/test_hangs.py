"""With the real runtimes. The patience is short, so that the tests are."""

import json
import os
import signal
import sys

import pytest

from tests.support.doubles import make_repository
from tests.support.program import start
from tests.support.suites import PYTEST, require, use_new_node

SHOP = """import asyncio, threading, time
def spin(left):
    while left != 0:
        left -= 2
def deadlock():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire()
async def never():
    await asyncio.Event().wait()
"""
UNITTEST = f"{sys.executable} -m unittest"


def case(*bodies):
    tests = "".join(f"    def test_{number}(self): {body}\n" for number, body in enumerate(bodies))
    return {
        "shop.py": SHOP,
        "test_shop.py": f"import asyncio, time, unittest, shop\nclass Shop(unittest.TestCase):\n{tests}",
    }


def test_a_loop_in_python_with_its_variables(debug):
    found = debug(case("pass", "shop.spin(3)"), f"{PYTEST} -q", CC_STALL_TIMEOUT="1")
    assert found["kind"] == "hang"
    assert found["running"] == ["test_shop.py::Shop::test_1"]
    assert found["spins"] is True
    assert int(found["stacks"][0]["frames"][0]["variables"]["left"]) < 0


def test_a_deadlock_is_known_without_waiting_for_the_patience(debug):
    found = debug(case("shop.deadlock()"), UNITTEST, CC_STALL_TIMEOUT="500")
    assert found["spins"] is False
    assert "each of its threads was waiting" in found["report"]
    assert "in deadlock at shop.py:8" in found["report"]


def test_the_stacks_of_tasks_are_taken_before_the_time_limit(debug):
    found = debug(case("asyncio.run(shop.never())"), UNITTEST, CC_COMMAND_TIMEOUT="1")
    assert "the time limit of 1 s was reached" in found["report"]
    assert "in never at shop.py:10" in found["report"]


@pytest.mark.parametrize(
    "files",
    [case("time.sleep(3)"), case(*["any(time.time() > end for end in [time.time() + 0.5] for _ in iter(int, 1))"] * 6)],
    ids=["one long sleep", "many silent tests"],
)
def test_a_check_that_is_only_slow_is_not_ended(cc, project, files):
    make_repository(project, files)
    result = cc("debug", "--runs", "1", "--", f"{UNITTEST} -q", env={"CC_STALL_TIMEOUT": "1"})
    assert result.out == "The check never failed in 1 run.\n"
    assert result.code == 1


def test_a_loop_in_node(debug, project, monkeypatch):
    use_new_node(project, monkeypatch)
    files = {
        "shop.js": "exports.spin = function spin(left) {\n  while (left !== 0) left -= 2;\n};\n",
        "shop.test.js": "require('node:test')('counts down', () => require('./shop').spin(3));\n",
    }
    found = debug(files, "node --test", CC_STALL_TIMEOUT="1")
    assert found["running"] == ["counts down"]
    assert "in spin at shop.js:2" in found["report"]


def test_a_poll_in_node_waits_and_answering_a_look_is_no_progress(debug):
    require("node")
    code = "async function poll(turns) {\n  for (;;) await new Promise((go) => setTimeout(go, 50));\n}\npoll(0);\n"
    found = debug({"shop.js": code}, "node shop.js", CC_STALL_TIMEOUT="5")
    assert found["spins"] is False
    assert "in poll at shop.js:2" in found["report"]


def test_a_wait_in_go(debug, go_cache):
    require("go")
    files = {
        "go.mod": "module example.com/shop\n\ngo 1.20\n",
        "shop.go": "package shop\n\nfunc Take() {\n\t<-make(chan int)\n}\n",
        "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestTake(t *testing.T) { Take() }\n',
    }
    found = debug(files, "go test -vet=off", CC_STALL_TIMEOUT="1")
    assert found["running"] == ["TestTake"]
    assert found["spins"] is False
    assert "in Take at shop.go:4" in found["report"]


def test_a_wait_in_java(debug):
    require("javac", "jstack")
    code = """package shop;
public class ShopTest {
  static void testTake() throws Exception { new java.util.concurrent.CountDownLatch(1).await(); }
  public static void main(String[] words) throws Exception { testTake(); }
}
"""
    check = "javac -d out src/shop/*.java && java -cp out shop.ShopTest"
    found = debug({"src/shop/ShopTest.java": code}, check, CC_STALL_TIMEOUT="1")
    assert found["running"] == ["ShopTest.testTake"]
    assert "at src/shop/ShopTest.java:3" in found["report"]


def test_a_loop_in_c(debug):
    require("gcc", "gdb")
    code = "void spin(unsigned left) {\n  while (left) left += 2;\n}\nint main(void) { spin(1); }\n"
    found = debug({"t.c": code}, "gcc -g -o t t.c && ./t", CC_STALL_TIMEOUT="1")
    assert found["spins"] is True
    assert "in spin at t.c:2" in found["report"]


def test_ctrl_c_prints_the_best_so_far(project, tmp_path):
    make_repository(project, case(f"open('{tmp_path}/ran', 'x'); self.fail('the first time')"))
    check = f"test -e {tmp_path}/ran && sleep 500; {UNITTEST}"
    with start("debug", "--json", "--", check) as process:
        next(line for line in process.stderr if b"running the test alone" in line)
        process.send_signal(signal.SIGINT)
        found = json.loads(process.stdout.read())
    assert "the first time" in found["report"]
    assert found["notes"] == ["It was interrupted, so this is the best so far."]
    assert process.returncode in (130, -signal.SIGINT)


def test_ctrl_c_takes_the_stack_of_a_check_that_keeps_printing(project, tmp_path):
    os.mkfifo(tmp_path / "ready")
    code = f"import time\nopen('{tmp_path}/ready', 'w').close()\nwhile True: print(flush=True); time.sleep(0.1)\n"
    make_repository(project, {"main.py": code})
    with start("debug", "--", f"{sys.executable} main.py") as process:
        (tmp_path / "ready").read_text()
        process.send_signal(signal.SIGINT)
        assert b"in <module> at main.py:3" in process.stdout.read()
    assert process.returncode in (130, -signal.SIGINT)
