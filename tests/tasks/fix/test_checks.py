"""Checks as people have them: none is blamed on the sandbox without cause."""

import json
import subprocess
import sys

import pytest

from tests.support.server import call
from tests.support.suites import PYTEST

FIX = (call("edit_file", path="value.txt", old="wrong", new="right"), "Done.")


@pytest.mark.parametrize("check", ["echo (", "echo 'a", "pytestt -x", "./missing"])
def test_a_check_that_the_shell_cannot_start_costs_no_request(cc, server, broken, check):
    result = cc("fix", "--", check)
    assert (result.code, server.requests) == (2, [])
    assert "cannot run the check" in result.err


def test_a_check_that_hangs_in_the_sandbox_too_goes_to_the_model(cc, server, broken):
    server.script("I cannot.")
    result = cc("fix", "--", "sleep 600", env={"CC_COMMAND_TIMEOUT": "1"})
    assert result.code == 1
    assert "time limit" in server.requests[0].text


def test_a_check_may_set_a_variable_and_use_tmpdir(cc, server, broken, tmp_path):
    server.script(*FIX)
    check = ("WANTED=a b", "sh", "-c", 'touch "$TMPDIR/$WANTED" && sh check.sh')
    assert cc("fix", "--", *check, env={"TMPDIR": str(tmp_path)}).code == 0


@pytest.mark.parametrize("python", [".venv/bin/python", '"$HOME/envs/app/bin/python"'])
def test_an_environment_outside_is_found_through_a_link_or_a_variable(cc, server, broken, home, python):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "envs/app"], check=True)
    if python.startswith(".venv"):
        (broken / ".venv").symlink_to(home / "envs/app")
    server.script(*FIX)
    assert cc("fix", "--", f"{python} -c pass && sh check.sh").code == 0


def test_a_file_in_the_place_of_a_folder_is_not_dropped_in_silence(cc, server, broken):
    (broken / "notes").mkdir()
    (broken / "notes/a.txt").write_text("a\n")
    server.script(call("bash", command="rm -r notes; echo a > notes"), "Done.")
    cc("do", "merge the notes", "--yes")
    assert "Not part of the patch: notes" in server.requests[1].tool_results[0]


def test_a_patch_that_git_apply_would_skip_from_here_says_so(cc, server, broken):
    (broken / "sub").mkdir()
    server.script(*FIX)
    assert f"apply the patch in {broken}" in cc("do", "fix the value", cwd=broken / "sub").err


def test_the_tests_of_the_proof_are_counted_and_listed(cc, server, broken):
    (broken / "test_value.py").write_text("def test_value():\n    assert 'right' in open('value.txt').read()\n")
    server.script(*FIX)
    result = cc("fix", "--json", "--", f"{PYTEST} -q")
    assert "it fails with status 1 (1 failed)" in result.err
    assert "proven: 1 test now passes" in result.err
    (test,) = json.loads(result.out)["check"]["record"]["tests"]
    assert (test["name"], test["outcome"]) == ("test_value", "passed")
