import json
import re
import subprocess

import pytest

from cc.tasks.commit.claims import speaks_of_testing, without_test_claims
from tests.support.doubles import git, write_files
from tests.support.paths import ROOT

TEMPLATE = "## What\n<!-- Say why. -->\n\n---\n\n- [ ] All tests pass\n- [ ] Docs are changed\n\n/label ~review\n"


@pytest.fixture
def branch(repository):
    """Two commits since origin/trunk, which has moved on."""
    git(repository, "remote", "add", "origin", "../nowhere")
    later = git(repository, "commit-tree", "-p", "HEAD", "-m", "Of somebody else", "HEAD^{tree}").strip()
    git(repository, "update-ref", "refs/remotes/origin/develop", later)
    git(repository, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    git(repository, "switch", "-qc", "retry")
    git(repository, "commit", "-qm", "Charge once\n\nA retry charged twice.")
    write_files(repository, {"notes.txt": "one\ntwo\n"})
    git(repository, "commit", "-qam", "Note it")
    return repository


def test_the_request_and_the_result(cc, server, branch, snapshot):
    write_files(
        branch, {".github/PULL_REQUEST_TEMPLATE.md": "\ufeff" + TEMPLATE.replace("\n", "\r\n"), "pay.py": "draft\n"}
    )
    body = "## What\nIt charges once. I tested it locally.\n\n---\n\n"
    body += "- [x] All tests pass\n- [x] Docs are changed\n\n/label ~review\n/merge"
    server.script(f"```markdown\nTitle: charge an order once.\n\n{body}\n```")
    result = cc("commit", "--pr")
    assert server.requests[0].text == snapshot
    assert result.out == (
        "Charge an order once\n\n## What\nIt charges once.\n\n---\n\n- [ ] All tests pass\n- [x] Docs are changed\n\n"
        "/label ~review\n\\/merge\n"
    )
    assert "2 commits since origin/develop" in result.err
    assert "uncommitted changes are no part" in result.err


def test_testing_that_the_author_tells_of_stays(cc, server, branch):
    server.script("Charge once\n\nAll tests pass.")
    report = json.loads(cc("commit", "--pr", "--json", "--base", "HEAD~", "I ran pytest").out)
    assert report["body"] == "All tests pass."
    assert report["base"] == "HEAD~"
    assert "A retry charged twice" not in server.requests[0].text


@pytest.mark.parametrize(
    "path", ["pull_request_template.md", "docs/pull_request_template.txt", ".gitlab/merge_request_templates/Default.md"]
)
def test_where_templates_are_found(cc, server, branch, path):
    write_files(branch, {path: "the-template\n", ".gitlab/merge_request_templates/Bug.md": "another\n"})
    assert "the-template" in cc("commit", "--pr", "--dry-run").out


def test_a_base_that_is_missing_or_has_it_all(cc, server, branch):
    assert "no committed change" in cc("commit", "--pr", "--base", "HEAD").err
    assert "knows no commit" in cc("commit", "--pr", "--base", "nope").err
    git(branch, "remote", "remove", "origin")
    assert "since main" in cc("commit", "--pr", "--dry-run").err
    git(branch, "branch", "-D", "main")
    assert "--base REF" in cc("commit", "--pr").err
    assert server.requests == []


def test_the_recipes_hand_over_the_title_and_the_body(server, branch):
    recipes = re.search(r"```sh\n(cc commit --pr >.*?)```", (ROOT / "docs/commit.md").read_text(), re.S)[1]
    server.script("Charge `once`\n\nOne $HOME.\n\nTwo.")
    show = 'gh() { printf "%s|" "$@"; }; glab() { gh "$@"; }'
    printed = subprocess.run(
        ["bash", "-ec", f"{show}\n{recipes}"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    ).stdout
    assert printed.count("--title|Charge `once`|") == 2
    assert printed.count("|One $HOME.\n\nTwo.|") == 2


@pytest.mark.parametrize(
    "sentence",
    [
        "All 12 tests pass.",
        "- Tested on Linux",
        "Ran `make test`.",
        "CI is green.",
        "This was verified by hand.",
        "It passes the test suite.",
    ],
)
def test_a_claim(sentence):
    assert without_test_claims(sentence, "") == ("", [sentence])


@pytest.mark.parametrize(
    "sentence",
    [
        "Adds tests for retries.",
        "Not tested.",
        "Previously the tests passed with a wrong value.",
        "## How was this tested?",
        "The new test passes a list to `pay`.",
        "Tests should pass now.",
        "The build ran out of memory.",
    ],
)
def test_no_claim(sentence):
    assert without_test_claims(sentence, "") == (sentence, [])


def test_who_has_told_of_testing():
    assert speaks_of_testing("", ["Fix it\n\nTested on Linux."])
    assert not speaks_of_testing("not tested yet", ["Make the tests pass"])
