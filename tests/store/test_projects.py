import json
import os
import shutil

import pytest

from cc.base.folders import data_dir
from cc.store import projects
from cc.store.projects import path_key, project_key
from tests.support.doubles import write_files
from tests.support.paths import FORMATS


@pytest.fixture
def key(project):
    write_files(project, {"a.txt": "a"})
    return project_key(project)


def test_what_was_stored_by_path_belongs_to_the_first_project_there(project, key):
    assert key == path_key(str(project))


def test_a_renamed_folder_keeps_its_key_and_its_copies_get_their_own(project, tmp_path, key):
    shutil.copytree(project, tmp_path / "copy")
    project.rename(tmp_path / "renamed")
    shutil.copytree(tmp_path / "renamed", project)
    keys = [project_key(tmp_path / name) for name in ("copy", "project", "renamed")]
    assert (len(set(keys)), keys[2]) == (3, key)
    assert [project_key(tmp_path / name) for name in ("copy", "project", "renamed")] == keys


def test_a_new_folder_in_place_of_a_deleted_one_is_another_project(tmp_path):
    keys = set()
    for _ in range(3):
        (tmp_path / "app").mkdir()
        keys.add(project_key(tmp_path / "app"))
        os.system(f"rmdir {tmp_path}/app; sleep 0.02")  # The file system's clock ticks slowly.
    assert len(keys) == 3


@pytest.mark.parametrize("is_same", [True, False])
def test_on_another_disk_a_move_keeps_the_key_and_a_copy_does_not(project, key, monkeypatch, tmp_path, is_same):
    describe = projects._describe
    monkeypatch.setattr(projects, "_describe", lambda path: describe(path)._replace(device=-1))
    shutil.copytree(project, tmp_path / "there")
    if is_same:
        shutil.rmtree(project)
    assert (project_key(tmp_path / "there") == key) == is_same


def test_the_stored_sample_opens_and_is_kept(project):
    data_dir().mkdir(parents=True)
    shutil.copy(FORMATS / "projects-1.json", data_dir() / "projects.json")
    key = project_key(project)
    stored = json.loads((data_dir() / "projects.json").read_text())["folders"]
    assert [folder["key"] for folder in stored] == [path_key("/home/me/app"), key]
