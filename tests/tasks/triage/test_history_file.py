"""`--history` writes only to a file that is a history."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.paths import FORMATS

LOG = "src/a.c:1:2: error: no such type\n"
NAMESAKES = "CREATE TABLE failures (a); CREATE TABLE records (b); CREATE TABLE passes (c);"
SCRIPTS = {
    "plain": "CREATE TABLE users (name);",
    "no tables": "PRAGMA application_id = 7;",
    "version 1": "CREATE TABLE users (name); PRAGMA user_version = 1;",
    "version 9": "CREATE TABLE users (name); PRAGMA user_version = 9;",
    "namesakes": f"{NAMESAKES} PRAGMA user_version = 1;",
    "write-ahead log": "PRAGMA journal_mode = WAL; CREATE TABLE users (name);",
    "unfinished write": "CREATE TABLE t (a); PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (zeroblob(99999));",
}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def is_refused_untouched(cc, project):
    before = files_in(project)
    for result in (cc("triage", "--history", "h.db", flag, stdin=LOG) for flag in ("--top", "--no-model")):
        assert (result.code, "h.db is not a history" in result.err) == (2, True)
    return files_in(project) == before


@pytest.mark.parametrize("kind", SCRIPTS)
def test_the_database_of_another_program_is_refused(cc, project, tmp_path, kind):
    (live := tmp_path / "live").mkdir()
    with closing(sqlite3.connect(live / "h.db")) as database:
        database.executescript(SCRIPTS[kind])
        shutil.copytree(live, project, dirs_exist_ok=True)  # as a crash would leave it
    assert is_refused_untouched(cc, project)


@pytest.mark.parametrize("sample", ["conversations-1.db", "conversations-2.db", "index-1.db", "config-1.yaml"])
def test_our_other_files_are_refused(cc, project, sample):
    shutil.copy(FORMATS / sample, project / "h.db")
    assert is_refused_untouched(cc, project)


def test_top_does_not_upgrade_an_old_history(cc, project):
    shutil.copy(FORMATS / "failures-1.db", project / "h.db")
    before = files_in(project)
    result = cc("triage", "--history", "h.db", "--top")
    assert (result.code, len(result.out.splitlines()) > 1, files_in(project)) == (0, True, before)
