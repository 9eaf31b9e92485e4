"""A secret on a command line is not printed or sent, and is stored only beside a patch that waits for its check."""

import pytest

from tests.support.server import call

SECRET = "plumvioletcactus"
COMMAND = ("--", "sh", "-c", f"DB_PASSWORD='{SECRET}' sh -c 'echo using $DB_PASSWORD; sh check.sh'")
RIGHT = call("write_file", path="value.txt", content="right\n")


def is_stored(home):
    return any(SECRET.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("words", ["run", "run --json", "bisect", "fix --json", "fix --yes", "do x --yes"])
def test_it_is_nowhere_after_the_command(cc, server, broken, home, words):
    server.script(*([RIGHT, "Done."] if "--yes" in words else ["I cannot."]))
    result = cc(*words.split(), *COMMAND)
    seen = result.out + result.err + "".join(str(request.body) for request in server.requests)
    assert "using" in seen or words == "bisect"
    assert (SECRET in seen, is_stored(home)) == (False, False)


def test_it_serves_a_saved_patch_and_goes_when_that_is_applied(cc, server, broken, home):
    server.script(RIGHT, "Done.")
    cc("fix", *COMMAND)
    result = cc("fix", "-c", "--yes")
    assert (result.code, "proven" in result.err, is_stored(home)) == (0, True, False)
    later = cc("do", "-c", "and more")
    assert (later.code, "Give it again" in later.err) == (2, True)


@pytest.mark.parametrize("words", ["history delete 1", "fix -c -- true"])
def test_it_goes_when_the_job_is_deleted_or_its_check_replaced(cc, server, broken, home, words):
    server.script(RIGHT, "Done.")
    cc("fix", *COMMAND)
    assert (cc(*words.split()).code, is_stored(home)) == (0, False)
