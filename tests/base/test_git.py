import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from cc.base import git as ours
from cc.base.settings.trust import trust
from tests.support.doubles import git, make_repository, write_files

SIGNED = (
    "tree {}\nparent {}\nauthor t <t@e> 1 +0000\ncommitter t <t@e> 1 +0000\n"
    "gpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n -----END PGP SIGNATURE-----\n\nSigned\n"
)
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "marker"


@pytest.fixture
def program(tmp_path, marker):
    path = tmp_path / "program"
    path.write_text(f"#!/bin/sh\ntouch {marker}\n")
    path.chmod(0o755)
    return str(path)


def start(folder, attributes="* filter=f diff=d\n"):
    """A repository with one commit, and a change that git finds only by reading the file."""
    write_files(folder, {"a.txt": "one\n", ".gitattributes": attributes})
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    write_files(folder, {"a.txt": "two\n"})
    os.utime(folder / "a.txt", (1, 1))


def runs_only_in_plain_git(folder, marker, *arguments):
    printed = b""
    with suppress(ours.GitError):
        printed = ours.git(folder, *arguments)
    with suppress(ours.GitError), ours.stream_git(folder, *arguments) as stream:
        stream.read()
    assert not marker.exists()
    subprocess.run(["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert marker.exists()
    return printed


@pytest.mark.parametrize(
    ("key", "command", "shown"),
    [
        ("filter.f.clean", "diff", b"+two"),
        ("filter.f.clean", "-c diff.relative=false diff --name-only", b"a.txt"),
        ("filter.f.clean", "--literal-pathspecs ls-files -m", b"a.txt"),
        ("filter.f.process", "status -s", b"a.txt"),
        ("filter.f.smudge", "cat-file --filters HEAD:a.txt", b"one"),
        ("diff.d.textconv", "log -p", b"+one"),
        ("diff.d.textconv", "blame a.txt", b"two"),
        ("diff.d.command", "diff", b"+two"),
        ("diff.external", "diff", b"+two"),
        ("core.fsmonitor", "status -s", b"a.txt"),
        ("tar.own.command", "archive --format=own HEAD", b""),
    ],
)
def test_a_setting_of_the_repository_starts_no_program(project, program, marker, key, command, shown):
    start(project)
    git(project, "config", key, program)
    if key.startswith("filter"):
        git(project, "config", "filter.f.required", "true")
    assert shown in runs_only_in_plain_git(project, marker, *command.split())


@pytest.mark.parametrize("name", ["a=b", "A.b", "é"])
def test_a_filter_may_have_any_name(project, program, marker, name):
    start(project, f"* filter={name}\n")
    git(project, "config", f"filter.{name}.clean", program)
    assert b"+two" in runs_only_in_plain_git(project, marker, "diff")


@pytest.mark.parametrize("key", ["include.path", "includeIf.gitdir:/.path", "extensions.worktreeConfig"])
def test_a_setting_may_stand_in_another_file(project, program, marker, key, monkeypatch):
    start(project)
    write_files(project, {".git/config.worktree": f'[FILTER "f"]\nCLEAN = {program}\n'})
    git(project, "config", key, "config.worktree" if key.endswith("path") else "true")
    monkeypatch.setenv("GIT_CONFIG", os.devnull)
    assert b"+two" in runs_only_in_plain_git(project, marker, "diff")


@pytest.mark.parametrize(("key", "value"), [("log.showSignature", "true"), ("format.pretty", "%G? %s")])
def test_no_signature_program_runs(project, program, marker, key, value):
    start(project)
    commit = SIGNED.format(*ours.git(project, "rev-parse", "HEAD^{tree}", "HEAD").decode().split())
    name = ours.git(project, "hash-object", "-t", "commit", "-w", "--stdin", stdin=commit.encode()).decode().strip()
    git(project, "config", "gpg.program", program)
    git(project, "config", key, value)
    assert b"Signed" in runs_only_in_plain_git(project, marker, "log", name)


def test_no_hook_runs_but_the_hooks_are_still_found(project, program, marker):
    start(project)
    git(project, "config", "core.hooksPath", ".git/mine")
    (project / ".git/mine").mkdir()
    shutil.copy(program, project / ".git/mine/post-index-change")
    runs_only_in_plain_git(project, marker, "read-tree", "HEAD")
    assert ours.git_path(project, "hooks") == project / ".git/mine"


@pytest.mark.parametrize("command", ["status", "diff", "diff-index -p HEAD"])
def test_the_settings_of_a_submodule_start_no_program(project, program, marker, command):
    start(project / "lib")
    write_files(project, {".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = none\n'})
    start(project)
    git(project, "config", "diff.submodule", "diff")
    git(project / "lib", "config", "filter.f.clean", program)
    assert b"a.txt" in runs_only_in_plain_git(project, marker, *command.split())


@pytest.fixture
def partial_clone(project, tmp_path):
    start(tmp_path / "origin")
    git(tmp_path / "origin", "config", "uploadpack.allowFilter", "true")
    git(project, "clone", "--no-checkout", "--filter=blob:none", f"file://{tmp_path}/origin", ".")


@pytest.mark.parametrize(
    "settings",
    [
        {"remote.origin.uploadpack": "{}"},
        {"remote.origin.url": "ssh://127.0.0.1/x", "core.sshCommand": "{}"},
        {"remote.origin.url": "git://127.0.0.1/x", "core.gitProxy": "{}"},
        {"remote.origin.url": "ext::{}", "protocol.ext.allow": "always"},
    ],
)
def test_a_missing_object_is_not_fetched_with_a_program(project, partial_clone, program, marker, settings):
    for key, value in settings.items():
        git(project, "config", key, value.format(program))
    with pytest.raises(ours.GitError, match="cc config trust"):
        ours.git(project, "show")
    runs_only_in_plain_git(project, marker, "show")


def test_an_ordinary_partial_clone_still_fetches(project, partial_clone):
    git(project, "config", "http.https://example.com/.extraheader", "a: b")
    assert b"+one" in ours.git(project, "show")


def test_the_users_own_filter_runs_even_if_the_repository_replaces_it(project, program, marker):
    start(project)
    git(project, "config", "--global", "filter.f.clean", "sed s/two/mine/")
    git(project, "config", "filter.f.clean", program)
    assert b"+mine" in runs_only_in_plain_git(project, marker, "diff")


def test_a_trusted_project_has_its_filters_but_a_folder_that_poses_as_a_repository_does_not(project, program, marker):
    start(project)
    git(project, "config", "filter.f.clean", "sed s/two/mine/")
    trust(project, b"")
    assert b"+mine" in ours.git(project, "diff")
    shutil.copytree(project / ".git", project / "posing")
    git(project / "posing", "config", "core.worktree", "..")
    git(project / "posing", "config", "filter.f.clean", program)
    runs_only_in_plain_git(project / "posing", marker, "diff")


@needs_lfs
@pytest.mark.parametrize("scope", [(), ("--local",)])
def test_git_lfs_works(project, scope):
    git(project, "init")
    git(project, "lfs", "install", *scope)
    start(project, "a.txt filter=lfs\n")
    assert b"+oid sha256:" in ours.git(project, "diff")
    assert sorted(os.listdir(project)) == [".git", ".gitattributes", "a.txt"]


@needs_lfs
def test_git_lfs_runs_no_extension_of_the_repository(project, program, marker):
    git(project, "lfs", "install", "--skip-repo")
    start(project, "a.txt filter=lfs\n")
    git(project, "config", "lfs.extension.x.clean", program)
    runs_only_in_plain_git(project, marker, "diff")


def test_paths_are_listed_as_the_file_system_names_them(project):
    names = ["*.txt", "a.txt", os.fsdecode(b"caf\xe9\n.txt")]
    make_repository(project, dict.fromkeys(names, ""))
    assert ours.git_paths(project) == names
    assert ours.git_paths(project, "--", "*.txt") == names
    assert ours.git_paths(project, "--", "*.txt", literal=True) == ["*.txt"]


def test_a_diff_takes_its_form_from_the_caller_and_not_from_the_user(project, monkeypatch):
    make_repository(project, {"a.txt": "one\ntwo\n", "b.txt": "moved\n"})
    write_files(project, {"a.txt": "one\nthree\n"})
    git(project, "mv", "b.txt", "c.txt")
    git(project, "config", "diff.noprefix", "true")
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    with ours.git_diff(project, "--unified=0", "--no-renames", "HEAD") as stream:
        text = stream.read().decode()
    assert "+++ b/a.txt\n@@ -2 +2 @@" in text
    assert "rename" not in text
