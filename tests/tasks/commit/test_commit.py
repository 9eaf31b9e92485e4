import io
import json
import shutil
import subprocess

import pytest

from cc.core.errors import Error
from cc.core.provider import ModelInfo
from cc.tasks.commit import staged
from cc.tasks.commit.compose import compose
from cc.tasks.commit.secrets import warn_of_secrets
from cc.workspace.diffs import piped_change
from cc.workspace.project import Project
from tests.support.doubles import git, write_files
from tests.support.program import Terminal
from tests.support.server import say

TOKEN = "ghp_" + "a1B2" * 9


def write(runtime, hint="", *, amend=False):
    commit = staged.next_commit(runtime.project, hint, amend=amend)
    warn_of_secrets(runtime, commit.diff)
    return compose(runtime, commit)


def test_a_piped_diff_gives_only_the_message_even_outside_a_repository(cc, server):
    server.script("Here is the message:\n```\nRename x\n```")
    result = cc("commit", stdin="--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n")
    assert (result.code, result.out, result.err) == (0, "Rename x\n", "")


def test_with_no_pipe_what_is_staged_is_described(cc, server, repository):
    write_files(repository, {"notes.txt": "unstaged\n"})
    server.script("Charge once\n\nWhy.")
    report = json.loads(cc("commit", "--json").out)
    assert (report["version"], report["subject"], report["body"]) == (1, "Charge once", "Why.")
    assert "order.paid" in server.requests[0].text
    assert "unstaged" not in server.requests[0].text


@pytest.mark.parametrize(("piped", "complaint"), [("", "empty"), ("hello\n", "not a unified diff")])
def test_input_without_a_change_makes_no_request(cc, server, repository, piped, complaint):
    result = cc("commit", stdin=piped)
    assert (result.code, result.out, server.requests) == (2, "", [])
    assert complaint in result.err


def test_a_cut_reply_prints_and_commits_nothing(cc, server, messages):
    server.script(say("Charge on", finish="length"))
    result = cc("commit", "--apply", "--yes")
    assert (result.code, result.out, messages()) == (3, "", ["Start"])


def test_what_is_sent(open_runtime, server, repository, snapshot):
    for subject in ("PAY-1 feat(till): add coins", "PAY-2 fix(till): round up", "PAY-3 docs: explain fees"):
        git(repository, "commit", "--allow-empty", "--only", "-m", subject)
    git(repository, "checkout", "-b", "pay-9-twice")
    write_files(repository, {".gitmessage": "\ufeff# Say why\r\nRisk:\r\n"})
    git(repository, "config", "commit.template", ".gitmessage")
    server.script("fix(till): Charge once.\n\n# Say why\nRisk: low")
    message = write(open_runtime("commit", commit_style="No jargon."), "a retry charged twice")
    assert message == "PAY-9 fix(till): charge once\n\nRisk: low\n"
    assert server.requests[0].text == snapshot


def test_a_subject_copied_from_the_log_is_asked_for_again(open_runtime, server, repository):
    git(repository, "commit", "--allow-empty", "--only", "-m", "Round up")
    server.script("pay: round up.", "Charge once")
    assert write(open_runtime("commit")) == "Charge once\n"
    assert ["Round up" in request.text for request in server.requests] == [True, False]


def test_a_small_model_gets_one_short_turn(open_runtime, server, repository):
    write_files(repository, {"big.py": "".join(f"x{n} = {n}\n" for n in range(5000))})
    git(repository, "add", "big.py")
    runtime = open_runtime("commit")
    runtime.info = ModelInfo("small", 2048, small=True)
    server.script("Charge once\n\n+ if not order.paid:")
    assert write(runtime, "Retries charged twice.") == "Charge once\n\nRetries charged twice.\n"
    assert [message["role"] for message in server.requests[0].body["messages"]] == ["user"]
    assert "order.paid" in server.requests[0].text
    assert len(server.requests[0].text) < 2500


def test_a_file_too_large_to_search_is_named_and_hides_no_secret_beside_it(
    open_runtime, server, repository, user, monkeypatch
):
    monkeypatch.setattr("cc.tasks.commit.secrets.MAX_SCANNED_BYTES", 1000)
    write_files(repository, {"big.csv": "1,2\n" * 1000, "client.py": f"key = '{TOKEN}'\n"})
    git(repository, "add", "-A")
    server.script("Add data")
    write(open_runtime("commit"))
    assert user.told[0].startswith("not searched for added secrets")
    assert user.told[0].endswith(": big.csv")
    assert "client.py:1" in user.told[1]


def test_an_added_secret_is_warned_of_and_neither_sent_nor_printed(open_runtime, server, repository, user):
    write_files(repository, {"client.py": f"x = 1\nkey = '{TOKEN}'\n", ".env": "COLOUR=mauve\n"})
    git(repository, "add", "-A")
    server.script(f"Add {TOKEN}")
    said = write(open_runtime("commit")) + server.requests[0].text + str(user.told)
    assert TOKEN not in said
    assert "mauve" not in said
    assert user.told[:3] == [
        "this change adds to files that usually hold secrets: .env",
        "this change seems to add a secret: client.py:2 (github-token)",
        "only named, because they are secret or ignored: .env",
    ]


def test_apply_commits_exactly_what_is_staged(cc, server, repository, messages):
    write_files(repository, {"notes.txt": "unstaged\n", "sub/new.txt": "untracked\n"})
    server.script("Charge once")
    result = cc("commit", "--apply", "-y", stdin=git(repository, "diff", "--staged"), cwd=repository / "sub")
    assert (result.code, result.out, messages()) == (0, "Charge once\n", ["Charge once", "Start"])
    assert git(repository, "status", "--short") == " M notes.txt\n?? sub/\n"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_apply_signs(cc, server, repository, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", tmp_path / "key"), ("commit.gpgSign", "true")):
        git(repository, "config", *setting)
    server.script("Charge once")
    assert cc("commit", "--apply", "-y").code == 0
    assert "gpgsig" in git(repository, "cat-file", "commit", "HEAD")


def test_apply_with_no_terminal_names_the_flag(cc, server, messages):
    server.script("Charge once")
    result = cc("commit", "--apply")
    assert (result.code, messages()) == (4, ["Start"])
    assert "--yes" in result.err


@pytest.mark.parametrize(("keys", "code", "latest"), [("y", 0, "Charge once"), ("e", 0, "Bill once"), ("", 4, "Start")])
def test_the_user_accepts_edits_or_declines(server, messages, keys, code, latest):
    server.script("Charge once")
    editor = {"GIT_EDITOR": "test -t 0 && printf 'Bill once' >"}
    with Terminal("git diff --staged | cc commit --apply >/dev/null", env=editor) as terminal:
        terminal.expect("Charge once")
        terminal.expect("[y/N]")
        terminal.type(f"{keys}\n")
        assert (terminal.wait(), messages()[0]) == (code, latest)


def test_the_message_is_kept_when_a_hook_fails(cc, server, write_hook, messages):
    write_hook("pre-commit", "#!/bin/sh\necho lint failed; exit 1\n")
    server.script("Charge once")
    result = cc("commit", "--apply", "-y")
    assert (result.code, result.out, messages()) == (1, "Charge once\n", ["Start"])
    assert "lint failed" in result.err
    write_hook("pre-commit", "#!/bin/sh\n")
    subprocess.run(result.err.partition("The message is kept: ")[2], shell=True, check=True)
    assert messages()[0] == "Charge once"


def test_apply_refuses_what_was_staged_while_the_model_wrote(cc, server, repository, messages):
    write_files(repository, {"late.txt": "late\n"})
    server.script(lambda request: git(repository, "add", "late.txt") + "Charge once")
    result = cc("commit", "--apply", "-y")
    assert (result.code, messages()) == (2, ["Start"])
    assert "were modified after" in result.err


def test_apply_refuses_a_piped_diff_that_is_not_staged(cc, server, repository):
    write_files(repository, {"notes.txt": "unstaged\n"})
    result = cc("commit", "--apply", "-y", stdin=git(repository, "diff"))
    assert (result.code, server.requests) == (2, [])
    assert "not what is staged" in result.err


def test_the_staged_change_is_recognised_in_any_form_and_no_other_is(repository):
    git(repository, "mv", "notes.txt", "moved.txt")
    project = Project(repository)
    commit = staged.next_commit(project, "", amend=False)

    def require(text):
        staged.require_staged(project, piped_change(project, io.BytesIO(text.encode()), "stdin"), commit, amend=False)

    for form in ("--color", "--no-renames", "--no-prefix -U0 --patience"):
        require(git(repository, "diff", "--staged", *form.split()))
    whole = git(repository, "diff", "--staged")
    write_files(repository, {"pay.py": "def pay(order):\n        charge(order)\n    if not order.paid:\n"})
    for other in (
        whole.replace("not order", "order"),
        whole.partition("diff --git a/pay")[0],
        git(repository, "diff", "HEAD"),
    ):
        with pytest.raises(Error, match="not what is staged"):
            require(other)


def test_amend_covers_the_whole_commit_and_keeps_its_trailers(cc, server, repository, messages):
    git(repository, "commit", "-m", "wip\n\nChange-Id: I123")
    write_files(repository, {"notes.txt": "two\n"})
    git(repository, "add", "notes.txt")
    server.script("Charge once\n\nChange-Id: I123")
    assert cc("commit", "--amend", "--apply", "-y", stdin=git(repository, "diff", "--staged")).code == 0
    assert messages() == ["Charge once\n\nChange-Id: I123", "Start"]
    assert all(text in server.requests[0].text for text in ("+    if not order.paid", "+two", "wip"))


def test_a_first_commit_can_be_amended(repository):
    files = staged.next_commit(Project(repository), "", amend=True).diff.files
    assert [file.describe() for file in files] == ["notes.txt (added, +1 -0)", "pay.py (added, +3 -0)"]


def test_nothing_staged_is_an_error(repository):
    git(repository, "reset")
    with pytest.raises(Error, match="nothing is staged"):
        staged.next_commit(Project(repository), "", amend=False)


@pytest.mark.parametrize("files", [{"client.py": f"key = '{TOKEN}'\n"}, {".env": "COLOUR=mauve\n"}])
def test_yes_does_not_commit_a_secret(cc, server, repository, messages, files):
    write_files(repository, files)
    git(repository, "add", "-A")
    server.script("Add a client")
    result = cc("commit", "--apply", "--yes", "--quiet")
    assert (result.code != 0, messages()) == (True, ["Start"])
    assert (repository / ".git" / staged.MESSAGE_FILE).read_text() == "Add a client\n"


@pytest.mark.parametrize(("key", "latest"), [("y", "Add a client"), ("n", "Start")])
def test_a_person_is_asked_about_a_secret_in_spite_of_yes(server, repository, messages, key, latest):
    write_files(repository, {"client.py": f"key = '{TOKEN}'\n"})
    git(repository, "add", "-A")
    server.script("Add a client")
    with Terminal("cc commit --apply --yes") as terminal:
        terminal.expect("may be a secret? [y/N]")
        terminal.type(f"{key}\n")
        assert (terminal.wait() == 0, messages()[0]) == (key == "y", latest)


def test_before_a_commit_no_limit_and_no_far_heading_hides_a_secret(open_runtime, repository, monkeypatch):
    monkeypatch.setattr("cc.tasks.commit.secrets.MAX_SCANNED_BYTES", 1)
    table = "login,password\n" + "kim,none\n" * 20
    write_files(repository, {"users.csv": table})
    git(repository, "add", "-A")
    git(repository, "commit", "-qm", "Add users")
    write_files(repository, {"users.csv": table + "lee,Zk81vq22\n"})
    git(repository, "add", "-A")
    runtime = open_runtime("commit")
    (warning,) = warn_of_secrets(runtime, staged.next_commit(runtime.project, "", amend=False).diff, committing=True)
    assert "users.csv:22" in warning


@pytest.mark.parametrize(("name", "encoding"), [("app.cfg", "utf-8"), ("setup.ps1", "utf-16")])
def test_a_secret_is_noticed_in_text_that_git_takes_for_binary(cc, server, repository, messages, name, encoding):
    write_files(repository, {".gitattributes": "*.cfg -diff\n", name: f"key = '{TOKEN}'\n".encode(encoding)})
    git(repository, "add", "-A")
    server.script("Add a client")
    result = cc("commit", "--apply", "--yes")
    assert f"seems to add a secret: {name}:1" in result.err
    assert messages() == ["Start"]
