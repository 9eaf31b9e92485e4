import os
import shutil
import stat

import pytest

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.knowledge.index import retrieval
from cc.knowledge.index.location import has_index, index_path
from cc.knowledge.index.retrieval import IndexSearch
from cc.knowledge.index.sources import Sources
from cc.knowledge.index.store import Store
from cc.tools.builtin.search_index import index_tool
from cc.workspace.project import Project
from tests.support.doubles import make_repository, write_files
from tests.support.paths import FORMATS
from tests.support.secrets import GITHUB_TOKEN, KEY_LINES, PRIVATE_KEY

RULES = "# Rules\n\n## Errors\n\nNever swallow an exception.\n\n## Names\n\nMigrations start with a date.\n"
FILES = {
    "docs/rules.md": RULES,
    "src/pool.js": "function releaseConnection(pool) {\n  pool.swallow();\n}\n",
    "docs/zh.md": "# 规范\n\n数据库迁移必须可以回滚。\n",
}


@pytest.fixture(autouse=True)
def files(project):
    write_files(project, FILES)


def paths(hits):
    return [hit.path for hit in hits]


def stored(project):
    return index_path(Project(project)).read_bytes().lower()


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("how do we name a migration?", "docs/rules.md:7-9 Rules > Names"),
        ("release connections", "src/pool.js:1-3 releaseConnection"),
        ("releaseConnection", "src/pool.js:1-3 releaseConnection"),
        ("迁移", "docs/zh.md:1-3 规范"),
    ],
)
def test_the_passage_is_found_with_its_place(build, find, query, title):
    build()
    assert find(query)[0].title == title


def test_code_can_be_left_out(build, find):
    build()
    assert paths(find("swallow", prose_only=True)) == ["docs/rules.md"]


@pytest.mark.parametrize(
    "noise", ['"', "NOT", "text:*(", "NEAR(", "'; --", "\0\udcff", "-^{", " x" * 50_000], ids=range(8)
)
def test_a_query_is_never_syntax(build, find, noise):
    build()
    assert paths(find(f"{noise} exception")) == ["docs/rules.md"]
    assert find(noise) == []


def test_only_what_changed_is_read_again(build, project):
    assert build("docs")[:4] == (2, 3, 2, 0)
    assert build("src")[:4] == (3, 4, 1, 0)
    assert build().updated == 0
    (project / "docs/zh.md").unlink()
    write_files(project, {"docs/rules.md": "Short.\n"})
    assert build("src")[:4] == (2, 2, 1, 1)
    assert b"migrat" not in stored(project)


def test_a_search_sees_an_edit_that_kept_the_size_and_the_time(build, find, project):
    build()
    path = project / "docs/rules.md"
    before = path.stat()
    path.write_text(path.read_text().replace("date", "verb"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert find("date") == []


def test_a_search_finds_what_an_edit_added(build, find, project):
    build()
    write_files(project, {"docs/rules.md": "Prefer tabs.\n"})
    assert [hit.text for hit in find("tabs exception")] == ["Prefer tabs."]


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda project: (project / "docs/rules.md").unlink(),
        lambda project: (project / ".ccignore").write_text("rules.md\n"),
        lambda project: (project / "docs").symlink_to(shutil.move(project / "docs", project.parent / "outside")),
    ],
)
def test_a_file_that_is_gone_or_off_limits_gives_no_hit(build, find, project, withdraw):
    make_repository(project, {})
    build()
    withdraw(project)
    assert find("exception") == []


def test_too_many_changes_are_left_out_with_one_warning(build, project, user, monkeypatch):
    build()
    monkeypatch.setattr(retrieval, "MAX_REFRESHED_FILES", 0)
    write_files(project, {"docs/rules.md": "Log each exception.\n"})
    index = IndexSearch(Project(project), Settings(embedding_model="none"), user)
    assert index.search("exception", 5) == index.search("exception", 5) == []
    assert len([line for line in user.told if "Run: cc index" in line]) == 1


def test_a_file_that_was_edited_in_a_trial_copy_gives_no_hit(build, project, user, tmp_path):
    class Edited(Project):
        def location(self, relative):
            return tmp_path / "edited"

    build()
    write_files(tmp_path, {"edited": "Other text.\n"})
    assert IndexSearch(Edited(project), Settings(embedding_model="none"), user).search("exception", 5) == []


def test_no_secret_is_stored(build, find, project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "quietlyunguessable")
    text = f"# Deploy {GITHUB_TOKEN}\n\nUse quietlyunguessable.\n{PRIVATE_KEY}\n"
    write_files(project, {"deploy.md": text, ".env": "A=envvalue\n", ".gitignore": "x.md\n", "x.md": "ignoredword"})
    write_files(project.parent, {"outside.md": "outsideword"})
    (project / "link.md").symlink_to("../outside.md")
    build(redact=False)
    for secret in (GITHUB_TOKEN[4:], KEY_LINES[3], "unguess", "envvalu", "ignoredword", "outsideword"):
        assert secret.lower().encode() not in stored(project)
    assert find("deploy")[0].heading == "Deploy [REDACTED:secret#0]"
    assert stat.S_IMODE(index_path(Project(project)).stat().st_mode) == 0o600


def test_a_secret_that_was_missed_at_indexing_is_hidden_and_leaves_the_index(build, find, project, monkeypatch):
    write_files(project, {"deploy.md": "# Deploy\n\nUse quietlyunguessable.\n"})
    build()
    monkeypatch.setenv("DEPLOY_TOKEN", "quietlyunguessable")
    assert find("deploy")[0].text.endswith("Use [REDACTED:secret#0].")
    assert not find("quietlyunguessable")


def test_a_new_pattern_applies_to_what_was_indexed_before(build, find):
    build()
    assert "date" not in find("migrations", redact_patterns=("date",))[0].text


def test_what_is_skipped_is_named(build, project, user):
    write_files(project, {"a.png": b"\x89\0", "big.md": "x" * 1_000_001, "uv.lock": "x", "bad\udcff.md": "x"})
    os.mkfifo(project / "pipe")
    assert build().files == len(FILES)
    assert all(name in "\n".join(user.told) for name in ("a.png", "big.md", "uv.lock", "bad", "pipe"))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_byte_order_mark_and_line_ends_change_nothing(build, find, project, ending):
    build()
    clean = find("exception")
    write_files(project, {"docs/rules.md": "\ufeff" + RULES.replace("\n", ending)})
    assert find("exception") == clean


def test_an_interrupted_run_keeps_what_it_finished(build, project, monkeypatch):
    write_files(project, {f"notes/{number:02}.md": "text" for number in range(40)})
    entry = Sources.entry

    def interrupted(self, path, stamp):
        if path == "notes/39.md":
            raise KeyboardInterrupt
        return entry(self, path, stamp)

    with monkeypatch.context() as patch:
        patch.setattr(Sources, "entry", interrupted)
        with pytest.raises(KeyboardInterrupt):
            build()
    report = build()
    assert (report.files, report.updated) == (43, 11)


def test_a_folder_stays_indexed_in_a_project_too_large_to_list(build, find, project, monkeypatch):
    write_files(project, {f"assets/{number}": "" for number in range(10)})
    monkeypatch.setattr("cc.workspace.project.MAX_FILES", 5)
    with pytest.raises(Error, match="Name smaller folders"):
        build()
    build("docs")
    assert paths(find("exception")) == ["docs/rules.md"]


def test_nothing_to_index_leaves_no_index(build, project):
    (project / "empty").mkdir()
    with pytest.raises(Error, match="nothing to index"):
        build("empty")
    assert not has_index(Project(project))


def test_the_tool_gives_each_passage_with_its_place(build, project, user):
    build()
    tool = index_tool(Project(project), Settings(), user)
    assert (tool.name, tool.access) == ("search_knowledge", "read")
    assert tool.function("date") == "docs/rules.md:7-9 Rules > Names\n## Names\n\nMigrations start with a date."
    assert tool.function("zebra") == "No matches."


def test_an_index_of_version_1_opens(tmp_path):
    store = Store(shutil.copyfile(FORMATS / "index-1.db", tmp_path / "index.db"))
    ((hit, _),) = store.passages(store.matching("exceptions", 5, prose_only=True)).values()
    assert hit.title == "rules.md:1-3 Errors"


@pytest.mark.parametrize("limit", [0, 200])
def test_a_search_after_an_interrupted_build_finishes_it_or_warns(build, find, user, monkeypatch, limit):
    with monkeypatch.context() as patch:
        patch.setattr(Store, "put", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            build()
    monkeypatch.setattr(retrieval, "MAX_REFRESHED_FILES", limit)
    assert bool(find("migrations")) == bool(limit)
    assert any("not indexed yet" in warning for warning in user.told) != bool(limit)
