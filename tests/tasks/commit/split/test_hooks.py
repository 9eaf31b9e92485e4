"""Hooks, signing, and a split that is cut short."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from cc.tasks.commit.split import kept
from tests.support.doubles import git, write_files
from tests.support.paths import ROOT
from tests.support.program import start, wait_until

APPLY = ("commit", "--split", "--apply", "--yes")
THREE = (("Rate", [1]), ("Mean", [3, 5]), ("Limit", [2, 4]))
AT_SECOND = "git diff --cached --name-only | grep -q report.py || exit 0\n"


@pytest.fixture
def hook(messy):
    def hook(script, name="pre-commit"):
        write_files(messy, {f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (messy / ".git/hooks" / name).chmod(0o755)

    return hook


def subjects(root):
    return git(root, "log", "--reverse", "--format=%s").splitlines()[1:]


def test_each_commit_meets_the_hooks_and_is_signed(cc, server, messy, plan, hook, home):
    hook(f"git diff --cached --name-only | xargs >> {home}/seen")
    hook('echo "Change-Id: I1" >> "$1"', "commit-msg")
    write_files(home, {"sign": '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature\n'})
    (home / "sign").chmod(0o755)
    git(messy, "config", "gpg.program", str(home / "sign"))
    git(messy, "config", "commit.gpgSign", "true")
    git(messy, "add", "-A")
    server.script(plan(*THREE))
    assert cc(*APPLY).code == 0
    assert (home / "seen").read_text() == "calc.py\ncalc.py report.py\ncalc.py notes.md\n"
    for name in ("HEAD", "HEAD~", "HEAD~2"):
        assert re.search(r"(?s)gpgsig signature.*Change-Id", git(messy, "cat-file", "commit", name))


def test_after_a_failing_hook_the_same_command_goes_on(cc, server, messy, plan, hook, files):
    before = files()
    hook(f"{AT_SECOND}exit 1")
    server.script(plan(*THREE))
    result = cc(*APPLY)
    assert result.code == 1
    assert "To go on: cc commit --split --apply\n" in result.err
    assert subjects(messy) == ["Rate"]
    assert git(messy, "status", "--porcelain") == " M calc.py\n M notes.md\n?? report.py\n"
    assert files() == before
    hook("true")
    again = cc(*APPLY)
    assert subjects(messy) == ["Rate", "Mean", "Limit"]
    assert len(server.requests) == 1
    assert again.err.endswith(result.err.rpartition("To go back")[2])


def test_what_the_user_mends_meanwhile_is_placed_by_the_model(cc, server, messy, plan, hook):
    hook(f"{AT_SECOND}grep -q noqa report.py")
    server.script(plan(*THREE), plan(("Mean", "mean"), ("Limit", "LIMIT = 20|two")))
    cc(*APPLY)
    write_files(messy, {"report.py": "from calc import mean  # noqa\n"})
    cc(*APPLY)
    assert "with the hunks [2]:\nMean" in server.requests[1].text


@pytest.mark.parametrize("name", ["pre-commit", "post-commit"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_kill_loses_nothing(cc, server, messy, plan, hook, files, home, name, number):
    before = files()
    # One process does both, since a shell may miss a signal that comes between two commands.
    wait = f"import time; open('{home}/reached', 'w'); time.sleep(100)"
    hook(f'git ls-files | grep -q report.py || exit 0\nexec {sys.executable} -c "{wait}"', name)
    server.script(plan(*THREE))
    with start(*APPLY) as process:
        wait_until((home / "reached").exists)
        os.killpg(process.pid, number)
        assert b"git reset" in process.communicate(timeout=60)[1]
    assert files() == before
    hook("true", name)
    assert "an earlier split stopped after" in cc(*APPLY).err
    assert subjects(messy) == ["Rate", "Mean", "Limit"]
    assert git(messy, "status", "--porcelain") == ""


def test_a_hook_that_stages_a_whole_file_is_not_reverted(cc, server, messy, plan, hook):
    hook("git add calc.py")
    server.script(plan(*THREE))
    result = cc(*APPLY)
    assert result.code == 1
    assert "a hook has changed calc.py" in result.err
    assert git(messy, "status", "--porcelain") == " M notes.md\n?? report.py\n"
    subprocess.run(result.err.rpartition("To go back: ")[2], shell=True, check=True, capture_output=True)
    assert subjects(messy) == []


def test_a_commit_that_a_hook_has_broken_is_not_said_to_pass(cc, server, messy, plan, hook):
    hook("echo 'import nothing' >> report.py; git add report.py")
    server.script(plan(("All", "")))
    result = cc(*APPLY, "--json", "--", "sh", "check.sh")
    assert result.code == 1
    assert '"passed": false' in result.out


def test_a_leftover_that_a_hook_has_committed_is_not_said_to_be_left(cc, server, messy, plan, hook):
    hook("git add calc.py")
    server.script(plan(("Most", [1, 3, 4, 5]), left_over=[2]))
    result = cc(*APPLY)
    assert result.code == 1
    assert "what was to be left over may be committed" in result.err


def test_a_commit_made_during_the_request_stops_the_split(cc, server, messy, plan):
    def reply(request):
        git(messy, "commit", "-qam", "Mine")
        return plan(*THREE)(request)

    server.script(reply)
    assert "HEAD has moved" in cc(*APPLY).err
    assert subjects(messy) == ["Mine"]


def test_format_1_opens(cc, server, messy):
    shutil.copy(ROOT / "tests/formats/split-1.json", messy / ".git" / kept.FILE_NAME)
    assert cc(*APPLY).code == 0
    assert subjects(messy) == ["Rate", "Mean"]
    assert git(messy, "status", "--porcelain") == " M notes.md\n"
