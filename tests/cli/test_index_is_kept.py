"""A command that only reads leaves git's index alone, or it would collide with the user's own git commands."""

import os

import pytest

from tests.support.doubles import git, make_repository, write_files

LOG = b'Traceback (most recent call last):\n  File "code.py", line 1, in <module>\nValueError: no\n'


@pytest.mark.parametrize(
    "line",
    [
        ("ask", "--dry-run", "why"),
        ("review", "--dry-run", "--no-stdin"),
        ("commit", "--dry-run", "--no-stdin"),
        ("commit", "--apply", "--no-stdin"),
        ("fix", "--dry-run", "--no-stdin", "--", "python3 code.py"),
        ("bisect", "--", "python3 code.py"),
        ("triage", "--history", "../history.db"),
    ],
    ids=" ".join,
)
def test_the_index_keeps_its_bytes_when_files_were_only_touched(cc, server, project, line):
    make_repository(project, {"code.py": "x = 1\n", "touched.py": "y = 1\n", "touched.png": b"\0\1"})
    write_files(project, {"code.py": "raise ValueError('no')\n"})
    git(project, "add", "code.py")
    for name in ("touched.py", "touched.png"):
        os.utime(project / name, (1, 1))
    before = (project / ".git/index").read_bytes()
    result = cc(*line, stdin=LOG)
    assert "No such option" not in result.err
    assert "diff --git a/touched" not in result.out
    assert (project / ".git/index").read_bytes() == before
