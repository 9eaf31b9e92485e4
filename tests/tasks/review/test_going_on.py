"""From a review to a question or a patch, and a review with a check."""

import json
import subprocess
import sys
import time

import pytest

from tests.support.doubles import git, make_repository, write_files
from tests.support.program import PATIENCE
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import fail

CHECK = ("--", sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")
CODE = 'def half(x):\n    """Half."""\n    return x / 2\n'
GUARDED = CODE.replace(
    "    return", "    if x is None:\n        raise ValueError(\n            'none'\n        )\n    return"
)


@pytest.mark.parametrize("command", ["ask", "do"])
def test_continue_goes_on_from_the_findings(cc, server, repository, reply, command):
    server.script(
        "An older answer.", reply({"fix": "Drop the - 1."}, {"quote": "invented()", "explanation": "Made up."}), "Yes."
    )
    cc("ask", "what is a monad")
    cc("review")
    cc(command, "-c", "and the first?")
    sent = server.requests[2].text
    assert "1. src/stats.py:19: error: Divides by zero" in sent
    assert "Drop the - 1." in sent
    assert "check(values, 11)" in sent
    assert "Made up" not in sent
    assert "monad" not in sent


def test_a_slow_review_in_a_script_reaches_do(server, repository, reply):
    require_bubblewrap()
    server.script(lambda request: time.sleep(7) or reply({}), "No.")
    subprocess.run("cc review | cc do 'fix these' -- true", shell=True, stdin=subprocess.DEVNULL, timeout=PATIENCE)
    assert "Divides by zero" in server.requests[1].text


@pytest.fixture
def tested(project):
    require_bubblewrap()
    make_repository(
        project,
        {"half.py": CODE, "test_half.py": "from half import half\n\n\ndef test_half():\n    assert half(4) == 2\n"},
    )
    return project


@pytest.mark.parametrize("is_piped", [False, True])
def test_the_reviewer_hears_which_lines_no_test_runs(cc, server, tested, reply, is_piped):
    write_files(tested, {"half.py": GUARDED})
    server.script(reply())
    report = json.loads(cc("review", "--json", *CHECK, stdin=git(tested, "diff") if is_piped else None).out)
    assert "half.py: 4-6\n" in server.requests[0].text
    assert report["check"]["proven"]
    assert report["check"]["untested_lines"] == {"half.py": [4, 5, 6]}


@pytest.mark.parametrize(("answers", "code"), [(True, 1), (False, 3)])
def test_the_findings_of_the_check_join_the_review(cc, server, tested, reply, answers, code):
    write_files(tested, {"half.py": CODE.replace("2", "3")})
    server.script(reply() if answers else fail(400))
    result = cc("review", "--fail-on", "error", *CHECK)
    assert result.code == code
    assert "test_half.py:5: error: cc verify: test_half.py > test_half fails" in result.out


def test_paths_after_two_dashes_are_still_paths(cc, server, repository, reply):
    (repository / "src/report.py").chmod(0o755)
    server.script(reply())
    assert json.loads(cc("review", "--json", "--", "src/report.py").out)["reviewed"] == ["src/report.py"]
    assert "leave out --staged" in cc("review", "--staged", "--", "./src/report.py").err
