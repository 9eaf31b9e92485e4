import subprocess

import pytest

from cc.tasks.commit.hook import install_hook
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files
from tests.support.program import BIN


@pytest.fixture(autouse=True)
def _editor_that_accepts(home, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "true")


@pytest.mark.parametrize("by_hook", [True, False])
@pytest.mark.parametrize(
    ("key", "value", "subject"),
    [
        ("commit.cleanup", "strip", "#12 Charge once"),
        ("core.commentChar", ";", "; is no longer doubled"),
        ("core.commentChar", "auto", "#12 Charge once"),
        ("i18n.commitEncoding", "ISO-8859-1", "Prüfe die Größe"),
    ],
)
def test_the_subject_arrives_whole(cc, server, repository, by_hook, key, value, subject):
    git(repository, "config", key, value)
    server.script(subject)
    if by_hook:
        install_hook(Project(repository), BIN)
        git(repository, "commit", "--quiet")
    else:
        git(repository, "config", "i18n.logOutputEncoding", "UTF-8")
        assert cc("commit", "--apply", "--yes").code == 0
    assert git(repository, "log", "-1", "--encoding=UTF-8", "--format=%B").strip() == subject


def test_with_husky_the_hook_goes_where_an_install_leaves_it(cc, server, repository, messages):
    runner = 's=$(dirname "$(dirname "$0")")/$(basename "$0")\n[ -f "$s" ] || exit 0\nsh -e "$s" "$@"\n'
    stub = '#!/usr/bin/env sh\n. "$(dirname "$0")/h"\n'
    write_files(repository, {".husky/_/h": f'PATH="$PATH:{BIN}"\n{runner}', ".husky/_/prepare-commit-msg": stub})
    (repository / ".husky/_/prepare-commit-msg").chmod(0o755)
    git(repository, "config", "core.hooksPath", ".husky/_")
    assert cc("commit", "--install-hook").code == 0
    server.script("Charge once")
    git(repository, "commit")
    assert messages()[0] == "Charge once"
    assert (repository / ".husky/_/prepare-commit-msg").read_text() == stub


def test_a_merge_keeps_its_subject(cc, server, repository, messages):
    git(repository, "switch", "-c", "side")
    git(repository, "commit", "-m", "On the side")
    git(repository, "switch", "-")
    git(repository, "merge", "--no-ff", "--no-commit", "side")
    server.script("Charge once")
    assert cc("commit", "--apply", "--yes").code == 0
    assert git(repository, "log", "-1", "--format=%B").strip() == "Merge branch 'side'\n\nCharge once"


@pytest.mark.parametrize("form", ["log", "diff"])
def test_a_piped_diff_of_a_submodule_is_what_is_staged(cc, server, repository, tmp_path, form):
    (tmp_path / "library").mkdir()
    make_repository(tmp_path / "library", {"a": "a\n"})
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "library"))
    server.script("Add the library")
    result = cc("commit", "--apply", "--yes", stdin=git(repository, "diff", "--staged", f"--submodule={form}"))
    assert result.code == 0, result


def test_a_piped_diff_of_a_file_in_latin_1_is_what_is_staged(cc, server, repository):
    (repository / "menu.txt").write_bytes(b"caf\xe9\n")
    git(repository, "add", "menu.txt")
    server.script("Add the menu")
    diff = subprocess.run(["git", "diff", "--staged"], cwd=repository, capture_output=True, check=True).stdout
    result = cc("commit", "--apply", "--yes", stdin=diff)
    assert result.code == 0, result


def test_a_diff_with_cr_line_ends_is_read(cc, server, repository):
    server.script("Charge once")
    diff = git(repository, "diff", "--staged")
    assert cc("commit", stdin=diff.replace("\n", "\r")).code == 0
    assert diff.splitlines()[-1] in server.requests[0].text
