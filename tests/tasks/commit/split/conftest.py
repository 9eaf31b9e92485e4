import json
import os
import re

import pytest

from tests.support.doubles import make_repository, write_files

CALC = "RATE = 1\nLIMIT = 10\n\n\ndef total(items):\n    return sum(items)\n"


@pytest.fixture
def messy(project):
    """Hunk 1 changes RATE, 2 changes LIMIT, 3 adds mean(), 4 is a note and 5 a new file that uses mean()."""
    make_repository(
        project, {"calc.py": CALC, "notes.md": "one\n", "check.sh": "for f in *.py; do python3 -B $f || exit; done\n"}
    )
    calc = (
        CALC.replace("1\nLIMIT = 10", "2\nLIMIT = 20") + "\n\ndef mean(items):\n    return total(items) / len(items)\n"
    )
    write_files(project, {"calc.py": calc, "notes.md": "one\ntwo\n", "report.py": "from calc import mean\n"})
    return project


@pytest.fixture
def plan():
    """A reply: `plan(("Subject", [1, 2]), left_over=[3])`. A pattern takes the hunks that match it."""

    def plan(*commits, left_over=()):
        def reply(request):
            hunks = re.findall(
                r"\[hunk (\d+)(.*?)(?=\[hunk |\n===|\n```)", request.text.partition("The hunks:")[2], re.S
            )

            def numbers(wanted):
                return [int(n) for n, text in hunks if re.search(wanted, text)] if isinstance(wanted, str) else wanted

            listed = [{"subject": subject, "body": "", "hunks": numbers(wanted)} for subject, wanted in commits]
            return json.dumps({"commits": listed, "left_over": numbers(left_over)})

        return reply

    return plan


@pytest.fixture
def files(project):
    """All that a split must leave alone: each file's content, mode and time."""

    def files():
        paths = (
            path for path in project.rglob("*") if ".git" not in path.parts and (path.is_symlink() or path.is_file())
        )
        return {
            str(path): (
                os.readlink(path) if path.is_symlink() else path.read_bytes(),
                path.lstat().st_mode,
                path.lstat().st_mtime_ns,
            )
            for path in paths
        }

    return files
