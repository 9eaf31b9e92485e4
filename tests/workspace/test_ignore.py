import unicodedata

import pytest

from cc.core.errors import Error, ToolError
from cc.workspace import hidden
from cc.workspace.kinds import is_settings_file
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files


@pytest.mark.parametrize("ignores_case", [True, False])
def test_case_is_ignored_where_git_ignores_it(project, ignores_case):
    names = ["Drafts/a.txt", "sub/NOTES.md", "ÜBER/b.txt", "Ledger.CSV"]
    make_repository(
        project, dict.fromkeys(names, "x") | {".ccignore": "drafts/\nüber/\n", "sub/.ccignore": "/notes.md"}
    )
    git(project, "config", "core.ignorecase", str(ignores_case))
    readable = Project(project, ("*.csv",)).files().paths
    assert [name for name in names if name in readable] == ([] if ignores_case else names)


@pytest.mark.parametrize(("in_rule", "in_name"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_both_ways_of_writing_an_accent_match(project, in_rule, in_name):
    write_files(project, {".ccignore": unicodedata.normalize(in_rule, "résumés/\n")})
    assert Project(project).withholds(unicodedata.normalize(in_name, "résumés/a.txt"))


def test_the_settings_are_known_in_any_case(project):
    (project / ".cc.yaml").symlink_to("conf/team.yaml")
    assert is_settings_file(project, "Conf/TEAM.yaml")
    assert not is_settings_file(project, "conf/other.yaml")


@pytest.mark.parametrize(
    "saved",
    [
        *(b"  old/drafts/\n", b"old/drafts/\t\n", b"./old/drafts/\n", b"old\\drafts\n", b'"old/drafts/"\n'),
        *(
            b"old/drafts/  # not yet\n",
            b"a\rold/drafts/\r",
            "old/drafts/\xa0\n".encode(),
            "old/drafts/".encode("utf-16"),
        ),
    ],
)
def test_a_pattern_holds_as_people_type_and_save_it(project, saved):
    write_files(project, {".ccignore": saved})
    assert Project(project).withholds("old/drafts/a.txt")
    assert not Project(project).withholds("old/a.txt")


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda path: path.write_bytes(b"a\ncaf\xe9/\n"), ".ccignore:2: "),
        (lambda path: path.write_bytes(b"a\n\n[z-a]\n"), ".ccignore:3: "),
        (lambda path: path.write_bytes("drafts/\n".encode("utf-16-le")), "UTF-16"),
        (lambda path: path.symlink_to("gone"), "not a regular file"),
    ],
)
def test_an_ignore_file_that_cannot_be_read_lets_nothing_through(project, make, complaint):
    make(project / ".ccignore")
    with pytest.raises(Error, match=complaint):
        Project(project).resolve("a.txt")


def test_every_secret_file_is_hidden_or_no_command_runs(project, monkeypatch):
    write_files(project, {f"certs/{number}.pem": "" for number in range(600)} | {"a/b/c/.env": ""})
    assert len(hidden.hidden_files(Project(project), "ls")) == 601
    monkeypatch.setattr(hidden, "MAX_HIDDEN", 600)
    with pytest.raises(ToolError, match=r"601 files may hold secrets.* certs"):
        hidden.hidden_files(Project(project), "ls")


def test_the_rules_of_the_outer_project_hold_in_a_submodule(project, tmp_path):
    (source := tmp_path / "library").mkdir()
    make_repository(source, {"open.txt": "x", "private/notes.txt": "x"})
    make_repository(project, {".ccignore": "lib/private/\n"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(source), "lib")
    assert Project(project / "lib").files().paths == ["open.txt"]
