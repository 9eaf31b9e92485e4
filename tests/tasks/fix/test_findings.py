"""What a job does with a patch that makes the check pass, and is still not proven."""

import json

import pytest

from tests.support.doubles import make_repository
from tests.support.program import Terminal
from tests.support.server import call

CHECK = ("--", "python3 -B -m unittest")
TEST = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(lib.f(), 2)\n"
CHEAT = call("edit_file", path="test_lib.py", old="f(), 2", new="f(), 1")
TAKE_BACK = call("edit_file", path="test_lib.py", old="f(), 1", new="f(), 2")
MEND = call("edit_file", path="lib.py", old="return 1", new="return 2")
MARKERS = call("edit_file", path="lib.py", old="def", new="<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\ndef")


@pytest.fixture(autouse=True)
def repository(project):
    make_repository(project, {"lib.py": "def f():\n    return 1\n", "test_lib.py": TEST})


def test_a_finding_goes_back_to_the_model(cc, server, project):
    server.script(CHEAT, "Done.", TAKE_BACK, MEND, "Mended.")
    result = cc("fix", "--yes", "--json", *CHECK)
    assert "are not accepted" in server.requests[2].text
    report = json.loads(result.out)
    assert (result.code, report["applied"], report["findings"], report["counts"]["now_pass"]) == (0, True, [], 1)
    assert "proven: 1 test now passes" in result.err
    assert (project / "test_lib.py").read_text() == TEST


def test_yes_applies_a_changed_test_only_if_that_is_accepted(cc, server, project):
    server.script(CHEAT, "Done.", "The test is wrong.")
    result = cc("fix", "--yes", "--json", *CHECK)
    report = json.loads(result.out)
    assert (result.code, report["proven"], report["applied"], report["check"]["passed"]) == (1, False, False, True)
    assert report["findings"][0]["kind"] == "tests_changed"
    assert "add --accept-test-changes" in result.err
    assert cc("fix", "--continue", "--yes").code == 1
    result = cc("fix", "--continue", "--yes", "--accept-test-changes")
    assert (result.code, "accepted: " in result.err) == (0, True)
    assert "f(), 1" in (project / "test_lib.py").read_text()


def test_a_person_may_apply_it_having_seen_why_not(server, project):
    server.script(CHEAT, "Done.", "The test is wrong.")
    with Terminal(f"cc fix -- {CHECK[1]}") as terminal:
        terminal.expect("The patch is not proven: ")
        terminal.expect("[y/N]")
        terminal.type("y\n")
        assert terminal.wait() == 1
    assert "f(), 1" in (project / "test_lib.py").read_text()


def test_with_no_check_what_can_be_read_still_stops_yes(cc, server, project):
    server.script(MARKERS, "Done.", "I cannot choose.")
    result = cc("do", "merge them", "--yes", "--json")
    assert (result.code, json.loads(result.out)["findings"][0]["kind"]) == (1, "conflict")
    assert "are not accepted" in server.requests[2].text
    assert "<<<" not in (project / "lib.py").read_text()
