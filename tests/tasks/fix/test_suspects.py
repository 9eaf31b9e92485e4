import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import require_bubblewrap
from tests.support.secrets import GITHUB_TOKEN
from tests.support.suites import TOOLS, require, use_new_node

# The test reaches both functions through a table, so only a trace can tell them apart.
PYTHON = {
    "shop/__init__.py": "from shop.rules import price\n",
    "shop/rules.py": "def first(n):\n    return n\n\n\ndef second(n):\n    return n + 1\n\n\n"
    "def price(kind, n):\n    return [first, second][kind](n)\n",
    "test_shop.py": "import unittest\nfrom shop import price\n\n\nclass T(unittest.TestCase):\n"
    "    def test_a(self):\n        assert price(0, 1) == 1\n\n"
    "    def test_b(self):\n        assert price(1, 1) == 1\n",
}
NODE = {
    "rules.js": "function first(n) {\n  return n;\n}\nfunction second(n) {\n  return n + 1;\n}\n"
    "module.exports = (kind, n) => [first, second][kind](n);\n",
    "shop.test.js": "const test = require('node:test'), assert = require('assert'), price = require('./rules');\n"
    "test('a', () => assert.equal(price(0, 1), 1));\ntest('b', () => assert.equal(price(1, 1), 1));\n",
}
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.20\n",
    "rules.go": "package shop\n\nfunc first(n int) int {\n\treturn n\n}\n\n"
    "func second(n int) int {\n\treturn n + 1\n}\n\n"
    "func Price(kind, n int) int {\n\treturn []func(int) int{first, second}[kind](n)\n}\n",
    "rules_test.go": 'package shop\n\nimport "testing"\n'
    + "".join(
        f"\nfunc Test{k}(t *testing.T) {{\n\tif Price({k}, 1) != 1 {{\n\t\tt.Fatal()\n\t}}\n}}\n" for k in (0, 1)
    ),
}
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
FAILURE = "FAILED test_shop.py::T::test_b - AssertionError\n"


@pytest.fixture(autouse=True)
def plain_context(home, server):
    """Unlike the other tests here, these want the project's context."""
    require_bubblewrap()


def preview(cc, *arguments, **options):
    result = cc(arguments[0], "--dry-run", "--json", *arguments[1:], **options)
    assert result.code == 0, result.err
    request = json.loads(result.out)
    reasons = {suspect["name"]: suspect["reasons"] for suspect in request["suspects"] if "test" not in suspect["path"]}
    return request["messages"][-1]["text"], reasons, result.err


@pytest.mark.parametrize("sandbox", ["auto", "local"])
@pytest.mark.parametrize(
    ("files", "check"),
    [(PYTHON, PYTEST), (PYTHON, "python3 -m unittest"), (NODE, "node --test")],
    ids=["pytest", "unittest", "node"],
)
def test_the_trace_finds_what_only_the_failing_test_runs(cc, project, files, check, sandbox):
    if not shutil.which(check.split()[0]):
        pytest.skip(f"{check} cannot run here")
    make_repository(project, files)
    text, reasons, _ = preview(cc, "fix", "--", check, env={"CC_SANDBOX": sandbox})
    assert "failing tests run it" in reasons["second"]
    assert next(name for name in reasons if name in ("first", "second")) == "second"
    assert "return n + 1" in text
    assert not git(project, "status", "--porcelain")


TESTS = "it('a', () => assert.equal(price(0, 1), 1));\nit('b', () => assert.equal(price(1, 1), 1));\n"
REQUIRES = "const assert = require('assert'), price = require('./rules');\n"
TAPE = "const it = (name, body) => require('tape')(name, (t) => { assert = t; body(); t.end(); });\n"


@pytest.mark.parametrize(
    ("tests", "check"),
    [
        (REQUIRES + TESTS, "jest"),
        (REQUIRES + TESTS, "mocha shop.test.js"),
        (REQUIRES.replace("const", "let") + TAPE + TESTS, "node shop.test.js"),
        (f"{REQUIRES}const {{ it }} = require('node:test');\n{TESTS}", "node --test"),
        ("import { assert, it } from 'vitest';\nimport price from './rules.js';\n" + TESTS, "vitest run --no-cache"),
    ],
    ids=["jest", "mocha", "tape", "node", "vitest"],
)
def test_each_javascript_runner_is_traced(cc, project, monkeypatch, tests, check):
    use_new_node(project, monkeypatch)
    rules = NODE["rules.js"].replace("module.exports =", "export default") if "vitest" in check else NODE["rules.js"]
    make_repository(project, {"rules.js": rules, "shop.test.js": tests, "package.json": "{}"})
    _, reasons, notes = preview(cc, "fix", "--", check)
    assert "traced 1 failing and 1 passing run" in notes
    assert "failing tests run it" in reasons["second"]


def test_a_new_python_is_traced_through_its_monitoring(cc, project):
    require(python := f"{TOOLS}/python/bin/python")
    make_repository(project, PYTHON)
    check = f"{python} -m pytest -q -p no:cacheprovider"
    _, reasons, notes = preview(cc, "fix", "--", check, env={"PATH": f"{TOOLS}/python/bin:{os.environ['PATH']}"})
    assert "traced 1 failing and 1 passing run" in notes
    assert "failing tests run it" in reasons["second"]


@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
def test_go_is_traced(cc, project, go_cache):
    make_repository(project, GO)
    subprocess.run(["go", "test", "-vet=off", "-cover", "."], capture_output=True)  # Building Go's library takes long.
    _, reasons, notes = preview(cc, "fix", "--", "go test -vet=off .")
    assert "failing tests run it" in reasons["second"], notes
    assert "failing tests run it" not in reasons.get("first", ())


def test_a_check_that_passes_when_traced_keeps_its_verdict(cc, project):
    make_repository(project, PYTHON)
    _, _, notes = preview(cc, "fix", "--", "python3 -c 'import os; assert \"CC_TRACE\" in os.environ'")
    assert "the trace was dropped: the check passes when it is traced" in notes


def test_ask_follows_the_test_through_a_re_export_and_counts_repeated_lines(cc, project):
    make_repository(
        project, PYTHON | {"shop/rules.py": f"# Copyright\n\nKEY = '{GITHUB_TOKEN}'\n{PYTHON['shop/rules.py']}"}
    )
    text, reasons, _ = preview(cc, "ask", "why", stdin=FAILURE * 139)
    assert "T.test_b uses it" in reasons["price"]
    assert (text.count("FAILED test_shop"), '[131 more "FAILED" lines]' in text) == (8, True)
    assert "Copyright" not in text
    assert GITHUB_TOKEN not in text


@pytest.mark.parametrize("committed", [False, True])
def test_a_recent_change_is_shown_with_what_it_replaced(cc, project, committed):
    make_repository(project, PYTHON)
    write_files(project, {"shop/rules.py": PYTHON["shop/rules.py"].replace("n + 1", "n + 2")})
    if committed:
        git(project, "commit", "-am", "Raise")
    text, reasons, _ = preview(cc, "ask", "why", stdin=FAILURE)
    assert ("changed in the last commit" if committed else "changed, and not committed") in reasons["second"]
    assert "-    return n + 1\n+    return n + 2" in text


def test_an_ignored_file_is_no_suspect(cc, project):
    make_repository(project, PYTHON | {".ccignore": "rules.py\n"})
    write_files(project, {"shop/rules.py": PYTHON["shop/rules.py"].replace("n + 1", "n + 2")})
    assert "return n" not in preview(cc, "fix", "--", "python3 -m unittest")[0]


@pytest.mark.parametrize(
    ("log", "sent"),
    [
        ("main.c:(.text+0x9): undefined reference to `tide_height'\ncollect2: error", ["return 42", "OBJECTS ="]),
        ("ModuleNotFoundError: No module named 'yaml'", ["dependencies = []"]),
    ],
)
def test_a_named_symbol_brings_its_definition_and_the_build_file(cc, project, log, sent):
    files = {"tide.c": "int tide_height(void) {\n  return 42;\n}\n", "Makefile": "OBJECTS = main.o\n"}
    make_repository(project, files | {"pyproject.toml": "dependencies = []\n"})
    text = preview(cc, "ask", "why", stdin=log)[0]
    assert [piece for piece in sent if piece not in text] == []


def test_a_quick_check_has_its_hunks_searched(cc, project):
    make_repository(project, {"a.sh": "f() {\n  true\n}\ng() {\n  true\n}\nf\n"})
    write_files(project, {"a.sh": "f() {\n  false\n}\ng() {\n  false\n}\nf\n"})
    reasons = preview(cc, "fix", "--", "sh a.sh")[1]
    assert ["the check passes without" in reasons[name][0] for name in "fg"] == [True, False]


def test_with_no_model_the_suspects_are_printed(cc, project, monkeypatch):
    make_repository(project, PYTHON)
    monkeypatch.delenv("CC_MODEL")
    monkeypatch.delenv("CC_BASE_URL")
    result = cc("fix", "--", "python3 -m unittest")
    assert result.code in (2, 3)  # There is no embedded model, or it cannot be downloaded.
    assert "shop/rules.py:5-6 second: failing tests run it" in result.err
    assert "cc bisect -- python3 -m unittest" in result.err


def test_a_check_of_one_test_borrows_those_beside_it(cc, project):
    both = PYTHON["test_shop.py"].replace("price(1, 1) ==", "price(0, 0) + price(1, 1) ==")
    make_repository(project, PYTHON | {"test_shop.py": both})
    _, reasons, notes = preview(cc, "fix", "--", f"{PYTEST} -x test_shop.py::T::test_b")
    assert "tracing 1 test beside it" in notes
    assert "running the test alone" not in notes
    assert next(name for name in reasons if name in ("first", "second")) == "second"


def test_every_failing_node_test_is_traced(cc, project):
    slow = "test('N', async () => { await new Promise((go) => setTimeout(go, 400)); assert.equal(price(1, 1), 1); });\n"
    tests = NODE["shop.test.js"] + "".join(slow.replace("N", str(number)) for number in range(4))
    make_repository(project, NODE | {"shop.test.js": tests})
    assert "traced 5 failing" in preview(cc, "fix", "--", "node --test", env={"CC_DEBUG_TIMEOUT": "0"})[2]


def test_a_task_brings_the_definition_and_uses_of_what_it_names(cc, project):
    make_repository(project, PYTHON)
    text, _, _ = preview(cc, "do", "give `price` a docstring, and leave `absent` alone")
    assert "9\tdef price(kind, n):" in text
    assert "shop/__init__.py:1: from shop.rules import price" in text
    assert "def first" not in text
