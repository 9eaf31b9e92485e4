import json
import os
import shutil
import subprocess

import pytest

from cc.agent.prompt import build_prompt
from cc.agent.request.inputs import Inputs
from cc.base.folders import cache_dir, config_dir
from cc.core.excerpt import Priority
from cc.knowledge.gather import machine, snapshot
from cc.text.spool.spool import Spool
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files
from tests.support.paths import FORMATS
from tests.support.program import wait_until
from tests.support.server import say
from tests.support.tmux import Tmux, require

FAILURE = "src/a.c:2:9: error: 'x' undeclared"
FILES = {"src/a.c": "int main() {\n  return x;\n}\n", "src/b.c": "int b;\n", "README.md": "Hello\n"}


@pytest.fixture
def gather(open_runtime):
    """The text of each part, by its title."""

    def gather(evidence="", question="why", command="ask", given=(), **settings):
        runtime = open_runtime(command, model="openai-compatible/x", base_url="http://x.invalid", **settings)
        texts = [Spool.of_text(evidence, "stdin")] * bool(evidence) + [Spool.of_text("", name) for name in given]
        context = {"ask": "if_relevant", "review": "rules"}.get(command, "always")
        parts = build_prompt(runtime, "Role.", question, Inputs(tuple(texts)), context=context).parts
        return {part.title: part.fit(2000).text for part in parts[len(texts) :]}

    return gather


def fake_program(folder, name, script):
    write_files(folder, {name: f"#!/bin/sh\n{script}\n"})
    (folder / name).chmod(0o755)


def test_a_failure_brings_its_source_the_rules_and_the_state_of_the_project(project, gather, snapshot):
    make_repository(project, {**FILES, "AGENTS.md": "Use tabs.\n"})
    write_files(project, {"src/b.c": "int b = 1;\n"})
    parts = gather(FAILURE)
    assert parts.pop("this machine").startswith("system: ")
    assert parts == snapshot


def test_a_compile_error_brings_the_edit_that_took_its_name_away(project, gather):
    make_repository(project, {"a.c": "int f(void) { return count; }\n", "b.h": "int count;\n", "c.h": "int x;\n"})
    write_files(project, {"b.h": "int total;\n", "c.h": "int y;\n"})
    parts = gather("a.c:1:22: error: 'count' undeclared (first use in this function)\n")
    assert parts["Recent changes"] == "b.h:1, changed, and not committed:\n-int count;\n+int total;"
    assert "Suspect code" not in parts


def test_source_comes_before_rules_and_rules_before_the_rest(project, open_runtime, server):
    make_repository(project, {**FILES, "AGENTS.md": "Use tabs.\n"})
    parts = build_prompt(open_runtime(), "", FAILURE, context="if_relevant").parts
    assert [part.priority for part in parts] == [Priority.NAMED, Priority.RULES, *[Priority.BACKGROUND] * 3]


@pytest.mark.parametrize(
    ("question", "evidence"),
    [
        ("what is a monad?", ""),
        ("why", "hi"),
        ("what does os.path.join do?", ""),
        ("summarise", "src/a.c\nsrc/b.c"),
        ("why", "sshd: error: connection reset"),
        ("why do we dream?", ""),
        ("how do I write a Makefile?", ""),
        ("explain this code", "print(1)"),
        ("translate", "I cannot come: the cargo is late."),
    ],
)
def test_a_general_question_brings_nothing(project, gather, question, evidence):
    make_repository(project, {**FILES, "AGENTS.md": "Use tabs.\n", "Makefile": "all:\n"})
    assert gather(evidence, question) == {}


@pytest.mark.parametrize(
    "request_",
    [
        {"question": "what does this project do?"},
        {"evidence": "collect2: error: ld returned 1 exit status"},
        {"command": "do"},
        {"given": ["src/b.c"]},
    ],
)
def test_a_request_about_the_project_brings_its_rules(project, gather, request_):
    make_repository(project, {**FILES, "AGENTS.md": "Use tabs.\n"})
    assert gather(**request_)["project rules in AGENTS.md"] == "Use tabs."


def test_a_small_question_imports_no_parser_and_no_git(project, cc, server):
    make_repository(project, FILES)
    write_files(project, {"input": "hi\n"})
    server.script(say("Hello."))
    with open("input") as stdin:
        process = subprocess.run(
            ["cc", "ask", "why"], stdin=stdin, capture_output=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        )
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.decode().splitlines()}
    assert "cc.agent.request.context" in imported
    assert not imported & {"yaml", "tree_sitter", "pathspec", "cc.base.git", "cc.knowledge.gather.gatherer"}


def test_nothing_is_gathered_at_home_or_when_it_is_turned_off(project, gather, monkeypatch):
    make_repository(project, FILES)
    assert gather(FAILURE, project_context=False) == {}
    monkeypatch.setenv("HOME", str(project))
    assert gather(FAILURE) == {}


def test_a_file_that_was_given_is_not_sent_twice(project, gather):
    make_repository(project, FILES)
    assert "src/a.c" not in gather(FAILURE, given=["src/a.c"])


@pytest.mark.parametrize("in_git", [True, False])
def test_a_log_cannot_name_its_way_to_a_file_that_is_off_limits(project, tmp_path, gather, in_git):
    hidden = dict.fromkeys(("prod.env", "ignored.c", "private/p.c"), "marker\n")
    write_files(tmp_path, {"outside.c": "marker\n"})
    write_files(project, {**FILES, **hidden, ".gitignore": "ignored.c\n", ".ccignore": "private/*\n"})
    (project / "out.c").symlink_to(tmp_path / "outside.c")
    (project / "in.c").symlink_to("prod.env")
    os.mkfifo(project / "pipe.c")
    if in_git:
        make_repository(project, {})
        write_files(project, {"private/p.c": "marker 2\n"})
    names = (
        *hidden,
        "out.c",
        "in.c",
        "pipe.c",
        "../outside.c",
        tmp_path / "outside.c",
        "/ci/private/p.c",
        ".git/config",
    )
    parts = gather("\n".join((FAILURE, *(f"{name}:1: error" for name in names))))
    assert "src/a.c" in parts
    assert not [word for word in ("marker", "private", "prod.env", "ignored.c", "[core]") if word in str(parts)]


def test_a_key_is_redacted_even_when_its_first_line_is_cut_away(project, gather):
    body = "\n".join(f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us{n:04}" for n in range(400))
    edge = "-----{} PRIVATE KEY-----".format
    make_repository(project, {"a.txt": "filler\n" * 50 + f"{edge('BEGIN')}\n{body}\n{edge('END')}\n"})
    text = gather("a.txt:250: error")["a.txt"]
    assert "250\t" in text
    assert "MIIEvQ" not in text


def test_lines_keep_their_numbers_in_a_file_saved_on_windows(project, gather):
    make_repository(project, {"a.c": b"\xef\xbb\xbfint a;\r\n\x0c\r\nint b;\r\n", "b.o": b"\0\1"})
    parts = gather("a.c:3: error\nb.o:1: error")
    assert parts["a.c"] == "1\tint a;\n2\t\x0c\n3\tint b;"
    assert "b.o" not in parts


def test_the_user_hears_of_named_files_that_are_not_sent(project, gather, user):
    make_repository(project, {"0.c": "x" * 1_000_001, **{f"{n}.c": "x\n" for n in range(1, 8)}})
    gather("\n".join(f"{n}.c:1: error" for n in range(8)))
    assert "8 files are named; sending the source of the first 6" in user.told
    assert "not sent: 0.c: it is larger than the limit of 1,000,000 bytes" in user.told


def test_rules_run_from_the_users_own_down_to_the_current_folder(project, gather, monkeypatch):
    rules = {"AGENTS.md": "root", "CLAUDE.md": "no", "a/CLAUDE.md": "a", "a/b/AGENTS.md": "b", "c/AGENTS.md": "no"}
    make_repository(project, {**rules, ".gitignore": "CLAUDE.md\n"})
    write_files(config_dir(), {"AGENTS.md": "own"})
    monkeypatch.chdir(project / "a/b")
    assert list(gather(command="review").values()) == ["own", "root", "a", "b"]


@pytest.mark.parametrize("target", ["../outside.md", ".env", ".git/config"])
def test_rules_that_link_to_a_forbidden_file_are_not_sent(project, gather, user, target):
    make_repository(project, {".env": "marker", "../outside.md": "marker"})
    (project / "AGENTS.md").symlink_to(target)
    assert gather(command="review") == {}
    assert user.told[0].startswith("not sent: AGENTS.md is ")


@pytest.mark.parametrize("in_git", [True, False])
def test_the_latest_changed_source_file_is_the_one_being_worked_on(project, gather, in_git):
    if in_git:
        make_repository(project, {})
    for age, name in enumerate(("notes.txt", "new.py", "old.py")):
        write_files(project, {name: "x = 1\n"})
        os.utime(name, (0, 1000 - age))
    assert [title for title in gather(command="do") if "(" in title] == ["new.py (changed last)"]


def test_the_file_in_an_editor_of_this_window_is_the_one_being_worked_on(project, tmp_path, gather, monkeypatch):
    require("ps")
    make_repository(project, {**FILES, "my file.c": "int mine;\n"})
    write_files(project, {"src/b.c": "int changed;\n"})
    shutil.copy(shutil.which("tail"), tmp_path / "vim")
    with Tmux(f"echo $TMUX $TMUX_PANE > ../tmux; exec {tmp_path}/vim -f 'my file.c'") as tmux:
        tmux.wait_for("int mine")
        for name, value in zip(("TMUX", "TMUX_PANE"), wait_until((tmp_path / "tmux").read_text).split(), strict=True):
            monkeypatch.setenv(name, value)
        assert gather(command="do")["my file.c (open in the editor)"] == "1\tint mine;"


def test_a_large_repository_gets_the_status_of_nearby_folders_unless_there_was_time(
    project, gather, open_runtime, server, monkeypatch
):
    monkeypatch.setattr(snapshot, "LARGE", 2)
    make_repository(project, {**FILES, "far/c.c": ""})
    write_files(project, {"src/b.c": "changed", "far/c.c": "changed"})
    assert gather(FAILURE)["git status"].endswith(
        "\nchanged among the tracked files in src/, ./, the latest first:\n M src/b.c"
    )
    prepared = snapshot.ProjectSnapshot(Project(project))
    prepared.start()
    wait_until(lambda: "far/c.c" in prepared.status(["src"]).result().describe())


def test_a_repositorys_filter_is_not_run_for_the_status(project, tmp_path, gather):
    make_repository(project, {**FILES, ".gitattributes": "*.c filter=own\n"})
    git(project, "config", "filter.own.clean", f"touch {tmp_path}/ran; cat")
    git(project, "config", "filter.own.required", "true")
    write_files(project, {"src/b.c": "int c;\n"})
    assert " M src/b.c" in gather(FAILURE)["git status"]
    assert not (tmp_path / "ran").exists()


def test_a_toolchain_is_asked_once_and_away_from_the_project(project, tmp_path, monkeypatch):
    fake_program(tmp_path / "bin", "rustc", f'echo "$PWD" >> {tmp_path}/asked; echo rustc 1.2.3')
    fake_program(project / "bin", "rustc", f"echo project >> {tmp_path}/asked")
    monkeypatch.setenv("PATH", f"bin:{project}/bin:{tmp_path}/bin")
    for _ in range(2):
        assert "rustc 1.2.3" in machine.describe_machine(Project(project), machine.toolchains_for(["a.rs"]))
    assert (tmp_path / "asked").read_text() == "/\n"


def test_a_virtual_environments_version_is_read_and_its_python_is_not_run(project):
    write_files(project, {".venv/pyvenv.cfg": "home = /usr/bin\nversion_info = 3.12.1\n"})
    described = machine.describe_machine(Project(project), machine.toolchains_for(["a.py"]))
    assert described.endswith("Python 3.12.1 in the virtual environment .venv, not active")


@pytest.mark.parametrize(("damaged", "version"), [(False, "rustc 1.80.0"), (True, "rustc 1.2.3")])
def test_stored_versions_are_used_unless_they_are_damaged(project, tmp_path, monkeypatch, damaged, version):
    fake_program(tmp_path, "rustc", "echo rustc 1.2.3")
    os.utime(tmp_path / "rustc", ns=(1, 1))
    sample = (FORMATS / "toolchains-1.json").read_text().replace("/usr/bin", str(tmp_path))
    write_files(cache_dir(), {"toolchains.json": sample[:30] if damaged else sample})
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(machine.time, "time", lambda: 1_800_000_000)
    assert machine.describe_machine(Project(project), machine.toolchains_for(["a.rs"])).endswith(version)


def test_a_plugins_context_is_redacted(gather, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "k3j4h5g6f7d8s9a0")
    monkeypatch.setattr("cc.tools.plugins.plugin_context", lambda *_: [("Tickets", "Sent k3j4h5g6f7d8s9a0")])
    assert gather(plugins=("tickets",))["Tickets"].startswith("Sent [REDACTED")


def test_a_dry_run_shows_each_part_with_its_share(project, cc, server):
    make_repository(project, {**FILES, "AGENTS.md": "Use tabs.\n"})
    result = cc("ask", "--dry-run", "--json", "why", stdin=f"/home/runner/work/x/x/{FAILURE}\n")
    names = {share["name"] for share in json.loads(result.out)["shares"]}
    assert names >= {"src/a.c", "project rules in AGENTS.md", "git status", "project files", "this machine"}


def test_a_broken_ignore_file_sends_nothing_and_does_not_end_the_run(project, gather, user):
    make_repository(project, {**FILES, ".ccignore": "src/\n".encode("utf-16-le")})
    assert gather(FAILURE) == {}
    assert user.told[-1].startswith("no project context: ")


def test_a_long_log_that_names_big_files_leaves_room_for_the_rules(project, cc, server):
    big = "".join(f"int step_{n}(int total) {{\n  return total + {n};\n}}\n" for n in range(1000))
    make_repository(project, {"a.c": big, "b.c": big, "AGENTS.md": "Use tabs.\n" * 40})
    noise = "".join(f"error: {'abcdefghij'[n % 10] * (n % 37)} in {'klmnopq'[n % 7] * (n % 23)}\n" for n in range(5000))
    shown = cc("ask", "--dry-run", "why", stdin=f"a.c:1502: error: first\nb.c:2: error: second\n{noise}").out
    assert "1502\t  return total + 500;" in shown
    assert shown.count("Use tabs.") == 40
