"""A check that cannot run is exit code 2, and says nothing against the change."""

import os
import sys
import time

import pytest

from cc.core.errors import Stopped
from cc.tasks.verify.run import _time_limit
from tests.support.doubles import git, write_files


@pytest.mark.parametrize(
    "check",
    [
        "pytset -q",
        "echo start; sh chekc.sh",
        "./missing.sh",
        "if then",
        f"{sys.executable} -m pytest --no-such-flag",
        f"{sys.executable} -m pytest -q test_nothing.py",
        f"{sys.executable} -m pytset",
    ],
)
def test_a_check_that_is_called_wrongly(cc, broken, check):
    write_files(broken, {"src/value.txt": "right\n"})
    result = cc("verify", "--", check)
    assert (result.code, result.out) == (2, "")
    assert "cannot run the check" in result.err


def test_a_change_that_removes_the_check_is_not_proven(verify, broken):
    os.remove(broken / "check.sh")
    assert not verify()["proven"]


def test_a_check_that_fails_only_in_the_sandbox_gets_advice(cc, broken, home):
    write_files(home, {"needed/data": "x\n"})
    write_files(broken, {"src/value.txt": "right\n"})
    result = cc("verify", "--", "cd && cat needed/data")
    assert (result.code, result.out) == (2, "")
    assert "sandbox_paths" in result.err


@pytest.mark.parametrize("piped", [False, True])
def test_only_the_base_ever_runs_outside_the_sandbox(cc, broken, home, piped):
    write_files(broken, {".gitignore": "target\n"})
    git(broken, "add", "-A")
    git(broken, "commit", "-qm", "Ignore the build")
    write_files(broken, {"src/value.txt": "changed\n", "src/new": "changed\n", "target/CACHEDIR.TAG": "changed\n"})
    # It fails in another way outside, so it is tried there several times.
    check = "cat src/* target/* | (cd; cat >> seen); cd; [ -e outside ] && exit 3; exit 4"
    write_files(home, {"outside": ""})
    cc("verify", *["-"] * piped, "--", check, stdin=git(broken, "diff"))
    assert set((home / "seen").read_text().split()) == {"wrong"}


@pytest.mark.timeout(method="thread")  # The usual method needs the same alarm.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_time_limit_that_falls_in_a_finalizer_still_holds():
    class Slow:
        def __del__(self):
            time.sleep(30)

    def check():
        Slow()
        time.sleep(30)

    with pytest.raises(Stopped, match="no verdict"), _time_limit(0.1):
        check()


def test_the_time_limit_gives_no_verdict(cc, broken):
    write_files(broken, {"src/value.txt": "right\n"})
    result = cc("verify", "--timeout", "0.2", "--", "sleep 600")
    assert (result.code, result.out) == (4, "")
