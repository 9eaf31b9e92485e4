"""Whole runs of `cc fix` and `cc do` with no terminal."""

import base64
import json
import shutil
import socket
import subprocess
import sys
from unittest import mock

import pytest

from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import tree
from tests.support.server import call, calls, fail

CHECK = ("--", "sh", "check.sh")
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def edit(old="wrong", new="right", path="value.txt"):
    return call("edit_file", path=path, old=old, new=new)


def write(path, content):
    return "write_file", {"path": path, "content": content}


def test_with_no_terminal_the_patch_is_printed_and_nothing_changes(cc, server, broken, snapshot):
    server.script(edit(), "The value was wrong.")
    before = tree(broken)
    result = cc("fix", *CHECK)
    assert (result.code, tree(broken)) == (0, before)
    assert {"stdout": result.out, "stderr": result.err, "sent": server.requests[0].text} == snapshot
    subprocess.run(["git", "apply"], input=result.raw, check=True)
    assert (broken / "value.txt").read_text() == "right\n"


def test_a_failure_feeds_back_and_yes_applies_what_undo_takes_back(cc, server, broken):
    server.script(edit(new="closer"), "Done.", edit(old="closer"), "Done now.")
    before = tree(broken)
    assert cc("fix", "--yes", *CHECK).code == 0
    assert "error: the value is closer" in server.requests[2].text
    assert (broken / "value.txt").read_text() == "right\n"
    assert "fix sh check.sh  (1 file, +1 -1: value.txt)" in cc("undo", "--list").out
    assert cc("undo").code == 4
    assert (cc("undo", "--yes").code, tree(broken)) == (0, before)
    assert cc("undo", "--yes").code == 2


def test_a_passing_check_needs_no_model_and_writes_nothing(cc, project):
    result = cc("fix", "--json", "--", "touch", "made")
    assert (result.code, tree(project)) == (0, {})
    assert json.loads(result.out)["check"] == {"command": "touch made", "passed": True, "record": mock.ANY}


def test_yes_does_not_apply_an_attempt_that_still_fails(cc, server, broken):
    server.script(edit(new="closer"), "Done.", "I cannot do better.")
    result = cc("fix", "--yes", *CHECK)
    assert (result.code, (broken / "value.txt").read_text()) == (1, "wrong\n")
    assert "+closer" in result.out
    assert "the check still fails" in result.err


def test_no_patch_is_exit_1(cc, server, broken):
    server.script("I see nothing wrong.")
    result = cc("fix", stdin="error: boom\n")
    assert (result.code, result.out) == (1, "")
    assert "error: boom" in server.requests[0].text


def test_a_task_with_no_check_is_applied_as_unproven_without_git(cc, server, project):
    server.script(calls(write("docs/new.md", "hello\n")), "Added.")
    result = cc("add a page", "--yes")
    assert (result.code, (project / "docs/new.md").read_text()) == (0, "hello\n")
    assert "unproven" in result.err


@pytest.mark.parametrize(("flags", "last", "code"), [(("--max-steps", "1"), "unused", 4), (("--yes",), fail(401), 3)])
def test_a_run_that_is_cut_short_keeps_the_attempt_and_applies_nothing(cc, server, broken, flags, last, code):
    server.script(edit(), last)
    result = cc("fix", *flags, *CHECK)
    assert (result.code, (broken / "value.txt").read_text()) == (code, "wrong\n")
    assert "+right" in result.out


def test_a_refused_command_that_leaves_no_patch_is_exit_4(cc, server, broken):
    server.script(call("bash", command="sed -i s/wrong/right/ value.txt"), "I was not allowed to.")
    assert cc("fix", *CHECK).code == 4


def test_a_check_that_needs_a_port_stops_with_the_cure(cc, server, project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()}); assert 1 == 2"
        result = cc("fix", "--", sys.executable, "-c", code)
    assert (result.code, server.requests) == (2, [])
    assert "sandbox_ports" in result.err


def test_a_check_that_needs_a_variable_stops_until_it_is_passed_in(cc, server, broken, write_settings):
    check = ("--", '[ -n "$STAGE" ] || { echo "no stage"; exit 1; }; sh check.sh')
    assert "sandbox_env" in cc("fix", *check, env={"STAGE": "test"}).err
    server.script(edit(), "Done.")
    write_settings("sandbox_env: [STAGE]")
    assert cc("fix", *check, env={"STAGE": "test"}).code == 0


def test_a_failure_that_differs_on_every_run_is_not_blamed_on_the_sandbox(cc, server, broken):
    server.script(edit(), "Done.")
    assert cc("fix", "--", 'echo "error in $(tr -dc a-z </dev/urandom | head -c 12)"; sh check.sh').code == 0


def test_yes_alone_never_applies_an_edit_to_ci_and_settings_are_never_written(cc, server, broken):
    planted = [write(path, "x\n") for path in (".cc.yaml", ".git/hooks/pre-commit", ".github/workflows/ci.yml")]
    server.script(calls(*planted), edit(), "Done.")
    before = tree(broken)
    result = cc("fix", "--yes", *CHECK)
    assert (result.code, tree(broken)) == (4, before)
    assert ["off limits" in text for text in server.requests[1].tool_results] == [True, True, False]
    assert "can only be approved at a terminal" in result.err


def test_a_piped_patch_is_raw_and_its_secret_is_neither_sent_nor_lost(cc, server, project):
    write_files(project, {"app.cfg": f"token = {TOKEN}\nmode = wrong\n"})

    def rewrite(request):
        shown = "".join(line.partition("\t")[2] + "\n" for line in request.tool_results[0].splitlines())
        return calls(write("app.cfg", shown.replace("wrong", "right")))

    server.script(call("read_file", path="app.cfg"), rewrite, "Done.")
    result = cc("do", "correct the mode", "--yes")
    assert (project / "app.cfg").read_text() == f"token = {TOKEN}\nmode = right\n"
    assert TOKEN in result.out
    assert "contains a secret" in result.err
    assert TOKEN not in result.err + json.dumps([request.body for request in server.requests])


def test_an_editable_install_is_checked_with_the_edits_and_stale_bytecode_is_not_used(cc, server, project):
    make_repository(project, {".gitignore": ".venv\n", "src/calc.py": "def add(a, b):\n    return 0\n"})
    write_files(project, {"src/calc.py": "def add(a, b):\n    return a - b\n"})  # not committed
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    (next(project.glob(".venv/lib/*/site-packages")) / "calc.pth").write_text(f"{project}/src\n")
    check = [".venv/bin/python", "-c", "import calc; assert calc.add(2, 2) == 4"]
    assert subprocess.run(check, capture_output=True).returncode
    server.script(edit("a - b", "a + b", "src/calc.py"), "Done.")
    report = json.loads(cc("fix", "--yes", "--json", "--", *check).out)
    assert report["files"] == [{"path": "src/calc.py", "change": "modified", "added": 1, "removed": 1}]
    assert (report["version"], report["proven"], report["applied"]) == (1, True, True)
    subprocess.run(check, check=True)


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("gcc")), reason="needs make and gcc")
def test_a_c_build_is_fixed_through_bash_and_its_products_stay_out_of_the_patch(cc, server, project):
    makefile = "test: app\n\t./app && echo ok > report.txt\napp: main.c\n\tgcc -o app main.c\n"
    write_files(project, {"Makefile": makefile, "main.c": "int main(void) { return 1; }\n"})
    subprocess.run(["make"], capture_output=True)
    server.script(call("bash", command="sed -i s/1/0/ main.c && make"), "Done.")
    report = json.loads(cc("fix", "--yes", "--json", "--", "make", "test").out)
    assert ([file["path"] for file in report["files"]], report["proven"]) == (["main.c"], True)


def test_local_proves_and_applies_when_chosen(cc, server, broken):
    server.script(edit(), "Done.")
    result = cc("fix", "--yes", "--json", *CHECK, env={"CC_SANDBOX": "local"})
    report = json.loads(result.out)
    assert (report["check"]["passed"], report["proven"], report["applied"]) == (True, True, True)


def test_json_carries_a_patch_that_is_not_utf8_exactly(cc, server, project):
    write_files(project, {"value.txt": b"caf\xe9\nwrong\n"})
    server.script(edit(), "Done.")
    assert b" caf\xe9\n" in base64.b64decode(json.loads(cc("do", "correct it", "--json").out)["patch_base64"])


def test_a_file_that_changed_meanwhile_is_not_overwritten(cc, server, broken):
    server.script(edit(), lambda request: write_files(broken, {"value.txt": "mine\n"}) or "Done.")
    result = cc("fix", "--yes", *CHECK)
    assert (result.code, (broken / "value.txt").read_text()) == (2, "mine\n")
    assert "+right" in result.out


def test_plan_reads_then_edits_then_gets_a_fresh_review(cc, server, broken):
    server.script("1. Change value.txt.", edit(), "My reasons.", "Does the task.")
    result = cc("do", "correct the value", "--plan", "--yes", *CHECK)
    planning, editing, _, review = server.requests
    assert not {"edit_file", "write_file", "bash"} & {*planning.tool_names, *review.tool_names}
    assert "edit_file" in editing.tool_names
    assert ("+right" in review.text, "correct the value" in review.text, "My reasons" in review.text) == (1, 1, 0)
    assert result.code == 0
    assert result.err.index("1. Change value.txt.") < result.err.index("Review: Does the task.")


def test_a_plan_that_nobody_approves_is_shown_and_not_carried_out(cc, server, broken):
    server.script("1. Change value.txt.")
    result = cc("do", "correct the value", "--plan")
    assert (result.code, len(server.requests), "1. Change" in result.err) == (4, 1, True)


def test_only_what_the_edits_broke_is_reported(cc, server, project):
    write_files(project, {"app.py": "print(old_name)\nprint(1)\n"})
    server.script(edit("print(old_name)\nprint(1)", "\nprint(old_name)\nprint(new_name)", "app.py"), "Done.")
    err = cc("do", "print the new name").err
    assert "new since the edits: app.py:3" in err
    assert "old_name" not in err


def test_the_check_runs_in_the_current_folder_and_the_patch_starts_at_the_root(cc, server, project):
    make_repository(project, {"sub/value.txt": "wrong\n"})
    server.script(edit(path="sub/value.txt"), "Done.")
    result = cc("fix", "--", "grep", "-q", "right", "value.txt", cwd=project / "sub")
    assert (result.code, "+++ b/sub/value.txt" in result.out, git(project, "status", "--short")) == (0, True, "")


def test_a_model_without_tools_is_exit_2_with_the_cure(cc, server, broken):
    server.script(fail(400, "scripted does not support tools"))
    result = cc("do", "correct it")
    assert (result.code, "-m" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fix"], "nothing to fix"),
        (["fix", "--"], "a check must follow"),
        (["fix", "--", "no-such-program"], "command not found"),
        (["do"], "a task is needed"),
        (["do", "x y", "--read-only"], "needs the tools that edit"),
    ],
)
def test_wrong_usage_is_exit_2(cc, server, arguments, words):
    result = cc(*arguments)
    assert (result.code, words in result.err, server.requests) == (2, True, [])


def test_the_home_folder_is_refused(cc, server, home):
    result = cc("fix", "--", "false", cwd=home)
    assert (result.code, "is not a project" in result.err) == (2, True)


def test_a_check_may_name_an_environment_and_a_script_outside_the_project(cc, server, broken, home):
    subprocess.run([sys.executable, "-m", "venv", "--copies", "--without-pip", home / "tools"], check=True)
    write_files(home, {"check.py": "assert open('value.txt').read() == 'right\\n'\n"})
    server.script(edit(), "Done.")
    assert "proven: " in cc("fix", "--", home / "tools/bin/python", home / "check.py").err


def test_under_a_ci_runner_a_patch_holds_no_workflow_command_and_still_applies(cc, server, broken):
    server.script(edit(new="##[error]forged"), "Done.")
    result = cc("do", "change it", env={"GITHUB_ACTIONS": "true"})
    assert "##[" not in result.out
    subprocess.run(["git", "apply"], input=result.raw, check=True)
    assert (broken / "value.txt").read_text() == "##[error]forged\n"


def test_the_time_limit_covers_a_check_that_hangs(cc, server, project):
    result = cc("fix", "--timeout", "0.2", "--", "sleep", "600")
    assert (result.code, "--timeout" in result.err, server.requests) == (4, True, [])
