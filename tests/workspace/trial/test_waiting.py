"""A runner that has finished is not waited for, and one that runs is seen to."""

import json
import os
from pathlib import Path

import pytest

from cc.core.sandbox import Finished
from cc.workspace.trial.waiting import WAITED, as_if_ended, says_it_waits
from tests.support.doubles import make_repository
from tests.support.program import Terminal
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import call

RUNNERS = Path(os.environ.get("CC_TEST_RUNNERS", "/absent"))
VITEST_PASSED = " Test Files  1 passed (1)\n      Tests  2 passed (2)\n\n PASS  Waiting for file changes...\n"
JEST_ENDED = (
    "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 total\nTime:        0.3 s\nRan all test suites.\n"
)


@pytest.mark.parametrize(
    ("command", "output", "waits"),
    [
        ("pnpm test", VITEST_PASSED, True),
        ("mocha -w", "  1 passing (3ms)\n\n[mocha] waiting for changes...\n", True),
        ("tsc -w", "10:00:00 AM - Found 1 error. Watching for file changes.\n", True),
        ("npm test", f"> jest --watchAll\n{JEST_ENDED}", True),
        ("npm test", f"> jest --watchAll=false && slow-linter\n{JEST_ENDED}", False),
        ("npm test", f"> jest && slow-linter\n{JEST_ENDED}", False),
        ("pytest -s", "test_reload.py Watching for file changes with StatReloader\n", False),
        ("pnpm test", f"{VITEST_PASSED}one\ntwo\nthree\n", False),
    ],
)
def test_only_a_runner_that_has_finished_counts_as_waiting(command, output, waits):
    assert says_it_waits(command, output, output) == waits


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("vitest --watch", VITEST_PASSED, 0),
        ("pnpm test", f"> shop@1 test\n> tsc && vitest --watch\n{VITEST_PASSED}", 0),
        ("export CC_AFRESH=1; npm test", f"> vitest --watch\n{VITEST_PASSED}", 0),
        ("make", JEST_ENDED, 1),
        ("vitest --watch", f"     Errors  1 error\n{VITEST_PASSED}", 1),
        ("pnpm test", f"> shop@1 test\n> vitest --watch && eslint\n{VITEST_PASSED}", None),
        ("pnpm test && eslint", f"> shop@1 test\n> vitest --watch\n{VITEST_PASSED}", None),
        ("sh check.sh", VITEST_PASSED, None),
        ("tsc -w", "Found 0 errors. Watching for file changes.\n", None),
    ],
)
def test_it_passes_only_on_a_count_of_tests_with_no_step_left(command, output, status):
    ended = as_if_ended(Finished(137, output, "it was cancelled"), command)
    assert ended == ((137, output, WAITED) if status is None else (status, output, ""))


def test_a_runner_that_watches_unless_in_ci_is_run_so(cc, server, project):
    require_bubblewrap()
    script = "grep -q 2 value && exit\necho ' FAIL  value'\n[ -n \"$CI\" ] && exit 5\n"
    make_repository(project, {"value": "1\n", "check.sh": f"{script}echo 'Watching for file changes...'; sleep 600"})
    server.script(call("edit_file", path="value", old="1", new="2"), "Done.")
    result = cc("fix", "--json", "--", "sh", "check.sh")
    assert json.loads(result.out)["proven"], result.err
    assert result.err.count("it runs with CI=1") == 1
    assert "fails with status 5" in result.err


@pytest.mark.skipif(not (RUNNERS / "js").exists(), reason="Vitest is not installed")
def test_a_real_vitest_that_always_watches_is_ended(cc, server, project, monkeypatch):
    require_bubblewrap()
    monkeypatch.setenv("PATH", f"{RUNNERS}/node/bin:{RUNNERS}/js/node_modules/.bin:{os.environ['PATH']}")
    scripts = '{"scripts": {"test": "vitest --watch --globals"}}'
    test = "import { value } from './shop.mjs';\ntest('value', () => expect(value).toBe(2));\n"
    make_repository(project, {"shop.mjs": "export const value = 1;\n", "shop.test.mjs": test, "package.json": scripts})
    server.script(call("edit_file", path="shop.mjs", old="1", new="2"), "Done.")
    result = cc("fix", "--json", "--", "npm", "test", env={"CC_TRACE_TIMEOUT": "0"})
    assert json.loads(result.out)["proven"], result.err


def test_a_terminal_shows_the_last_line_and_the_time(server, project, tmp_path):
    require_bubblewrap()
    script = f"echo compiling; echo 'linking the shop'; until [ -e {tmp_path}/seen ]; do sleep 0.1; done"
    make_repository(project, {"check.sh": script})
    with Terminal("cc fix -- sh check.sh") as terminal:
        terminal.expect("running the check: 0:01, 2 lines")
        terminal.expect("linking the shop")
        (tmp_path / "seen").touch()
        assert terminal.wait() == 0
