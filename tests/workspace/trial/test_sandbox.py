"""Commands against a trial, on each way of making one."""

import os
import shutil
from contextlib import closing

import pytest

from cc.base.settings.schema import Settings
from cc.core.changes import Content
from cc.core.errors import Stopped
from cc.core.sandbox import Job
from cc.sandbox.bubblewrap import Bubblewrap
from cc.sandbox.choose import unconfined
from cc.sandbox.local import Local
from cc.tools.builtin.edit import vet_edit
from cc.workspace.hidden import hidden_files
from cc.workspace.project import Project
from cc.workspace.trial import copying
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial
from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import require_bubblewrap, tree, use_bubblewrap_without_overlay

FILES = {".gitignore": "ignored/\n", "a.txt": "a\n", "src/b.txt": "b\n", "src/c.txt": "c\n", "ignored/dep": "dep\n"}


class Rig:
    def __init__(self, trial, bench):
        self.trial, self.bench = trial, bench

    def run(self, command):
        root = self.trial.root
        return self.bench.run(Job(command, root, root, 60, hidden_files(self.trial, command))).output

    @property
    def changes(self):
        return {change.path: change.after and change.after.data.decode() for change in self.trial.changes}


@pytest.fixture(params=["overlay", "overlay around old bubblewrap", "copy", "local"])
def rig(request, project, open_trial, user, tmp_path, monkeypatch):
    if request.param != "local":
        require_bubblewrap()
    if "old" in request.param:
        use_bubblewrap_without_overlay(tmp_path, monkeypatch)
    if request.param == "copy":
        monkeypatch.setattr(Bubblewrap, "can_overlay", lambda *arguments: False)
    make_repository(project, FILES)
    sandbox = Local(os.environ) if request.param == "local" else Bubblewrap(Settings())
    trial = open_trial()
    rig = Rig(trial, TrialSandbox(trial, user, lambda: sandbox, vet_edit))
    if "overlay" in request.param and not rig.bench._overlays:
        pytest.skip("no overlay can be mounted here")
    return rig


def test_edits_by_commands_count_and_the_project_is_untouched(rig, project):
    os.link(project / "a.txt", project / "ignored/twin")
    before = tree(project)
    rig.trial.write("made/by_tool", Content(b"tool\n"))
    rig.run("cat made/by_tool >> a.txt; git mv src/b.txt moved.txt; chmod +x src/c.txt; echo x > ignored/dep")
    assert rig.changes == {
        "a.txt": "a\ntool\n",
        "made/by_tool": "tool\n",
        "moved.txt": "b\n",
        "src/b.txt": None,
        "src/c.txt": "c\n",
    }
    assert tree(project) == before


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm -r src", {"src/b.txt": None, "src/c.txt": None}),
        ("rm -r src; mkdir src; echo new > src/b.txt", {"src/b.txt": "new\n", "src/c.txt": None}),
    ],
)
def test_removing_a_folder_deletes_its_files_also_for_the_check(rig, command, expected):
    rig.run(command)
    assert rig.changes == expected
    rig.bench.check = "test ! -e src/c.txt"
    assert rig.bench.run_check(60).passed
    rig.trial.write("src/d.txt", Content(b"d\n"))
    assert "c.txt" not in rig.run("ls src")


def test_products_last_between_commands_but_never_reach_the_patch_or_the_check(rig):
    rig.run(r"mkdir build cm; echo x | tee build/out ignored/flag cm/CMakeCache.txt cm/x.c; printf '\0' > app")
    assert (rig.changes, rig.run("cat ignored/flag")) == ({}, "x\n")
    rig.bench.check = "test -e ignored/flag"
    assert not rig.bench.run_check(60).passed


def test_what_the_check_writes_leaves_the_patch(rig):
    rig.run("echo r > report.txt; echo new > new.txt")
    rig.bench.check = "echo r > report.txt; echo x > other.txt"
    assert rig.bench.run_check(60).passed
    assert rig.changes == {"new.txt": "new\n"}


def test_a_link_made_by_a_command_is_never_followed(rig, tmp_path):
    write_files(tmp_path, {"outside/b.txt": "private\n"})
    output = rig.run(f"rm -r src; ln -s {tmp_path}/outside src; ln -sf {tmp_path}/outside/b.txt a.txt")
    assert "private" not in str(rig.changes)
    assert "Not part of the patch" in output
    rig.trial.write("src/b.txt", Content(b"edited\n"))
    assert rig.run("cat src/b.txt") == "edited\n"
    assert (tmp_path / "outside/b.txt").read_text() == "private\n"


def test_a_command_cannot_write_settings_or_a_placeholder_into_the_patch(rig):
    rig.run("echo 'allow: [x]' > .cc.yaml; echo x > .git/hooks/pre-commit; echo '[REDACTED:secret#1]' > a.txt")
    assert rig.changes == {}


def test_an_edit_that_is_taken_back_is_gone_for_the_next_command(rig):
    rig.run("echo changed > a.txt")
    rig.trial.write("a.txt", Content(b"a\n"))
    assert (rig.run("cat a.txt"), rig.changes) == ("a\n", {})


def test_a_command_never_reverts_what_the_user_saved_meanwhile(rig, project):
    rig.run("sleep 0.02")
    write_files(project, {"a.txt": "mine\n"})
    rig.run("echo more >> a.txt")
    assert rig.changes in ({}, {"a.txt": "mine\nmore\n"})


def test_secret_files_are_hidden_from_commands_but_not_from_the_check(rig, project, monkeypatch):
    monkeypatch.setattr(copying, "LARGE_FILES", 0)
    if not rig.bench.isolated:
        pytest.skip("nothing can be hidden without a sandbox")
    write_files(project, {".env": "DB=hunter2\n", "ignored/tls.key": "hunter2\n"})
    assert "hunter2" not in rig.run("cat .env ignored/tls.key")
    rig.bench.check = "grep -q hunter2 .env"
    assert (rig.bench.run_check(60).passed, rig.changes) == (True, {})


def test_a_large_ignored_folder_is_there_without_being_copied(rig, monkeypatch):
    monkeypatch.setattr(copying, "LARGE_FILES", 0)
    assert rig.run("cat ignored/dep; git status --short -uno") == "dep\n"
    assert not [path for path in rig.trial.scratch.rglob("dep") if not path.parent.is_symlink()]


def test_each_run_of_the_check_starts_from_the_project_as_it_then_is(rig, project):
    rig.bench.check = "cp -p a.txt t; echo x > a.txt; touch -r t a.txt; rm -r ignored; ln -s src ignored; mkdir -m 0 d"
    assert rig.bench.run_check(60).passed
    write_files(project, {"src/b.txt": "saved\n"})
    rig.bench.check = "cat a.txt src/b.txt ignored/dep; ls"
    assert rig.bench.run_check(60).output.split() == ["a", "saved", "dep", "a.txt", "ignored", "src"]


def check_in(rig, root, user, command):
    """How the check ends in another project: with the user's rights, and in the sandbox."""
    with closing(Trial(Project(root))) as trial:
        sandbox = TrialSandbox(trial, user, lambda: rig.bench.sandbox, vet_edit, command)
        return [sandbox.run_check(60, run) for run in (unconfined(Settings(), sandbox.sandbox).run, None)]


def test_a_folder_can_be_renamed(rig):
    rig.run("git mv src lib")
    assert rig.changes == {"lib/b.txt": "b\n", "lib/c.txt": "c\n", "src/b.txt": None, "src/c.txt": None}


@pytest.mark.parametrize("making", [("worktree", "add"), ("clone", "--shared", ".")])
def test_git_works_in_a_linked_repository_and_never_changes_it(rig, project, tmp_path, home, user, making):
    git(project, *making, str(tmp_path / "linked"))
    (home / ".gitconfig").write_text('[user]\nname = "Zoë O\'Neil"\nemail = z@example.com\n[http]\nextraHeader = key\n')
    before = tree(project), tree(tmp_path / "linked")
    command = "unset GIT_AUTHOR_NAME; echo x >> a.txt && git add -A && git commit -qm two && git log --format=%an"
    for run in check_in(rig, tmp_path / "linked", user, command):
        assert (run.status, run.output.count("\n")) == (0, 2), run.output
    assert (tree(project), tree(tmp_path / "linked")) == before
    assert "Zoë O'Neil" in rig.run("git config --global user.name")
    assert not rig.bench.isolated or "key" not in rig.run("git config --list")


def test_linked_packages_are_visible_unless_the_link_came_with_the_repository(rig, project, tmp_path):
    write_files(tmp_path, {"store/node_modules/pad/index.js": "padded\n"})
    (project / "node_modules").symlink_to(tmp_path / "store/node_modules")
    assert rig.run("cat node_modules/pad/index.js") == "padded\n"
    git(project, "add", "node_modules")
    assert not rig.bench.isolated or "padded" not in rig.run("cat node_modules/pad/index.js")


def test_a_cache_in_the_home_folder_can_be_read_and_written_and_stays_as_it_was(rig, home):
    if not rig.bench.isolated:
        pytest.skip("there is no sandbox to protect it")
    write_files(home, {".gradle/caches/dep.jar": "jar\n", ".gradle/gradle.properties": "password\n"})
    output = rig.run("cd ~/.gradle; echo more >> caches/dep.jar; cat caches/dep.jar gradle.properties 2>/dev/null")
    assert (output, (home / ".gradle/caches/dep.jar").read_text()) == ("jar\nmore\n", "jar\n")


def test_full_scratch_space_ends_the_job(rig, monkeypatch):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=0))
    with pytest.raises(Stopped, match=r"scratch space in /.*it is full"):
        rig.run("echo half > a.txt")
    assert rig.changes == {}


def test_the_check_can_rename_a_folder(rig):
    rig.bench.check = "git mv src other && test -f other/b.txt"
    assert rig.bench.run_check(60).passed


@pytest.mark.parametrize(
    "commands",
    [
        ["mv a.txt ignored/"],
        ["mkdir dist; mv a.txt dist/other.txt"],
        ["cp a.txt ignored/copy", "rm a.txt"],
        ["tar czf old.tar.gz a.txt && rm a.txt"],
        ["gzip a.txt"],
        ["mkdir new; (cd new; touch $(seq 200)); mv a.txt new/"],
    ],
)
def test_half_of_a_move_is_not_taken(rig, commands):
    outputs = [rig.run(command) for command in commands]
    assert rig.changes == {}
    assert "Not part of the patch" in outputs[-1]


def test_a_removal_beside_a_build_is_taken(rig):
    rig.run("rm a.txt; echo built > ignored/out")
    assert rig.changes == {"a.txt": None}
