import pytest

from cc.knowledge.gather.locks import changed_versions
from cc.workspace.project import Project
from tests.support.doubles import make_repository, write_files

ENTRIES = {
    "uv.lock": '[[package]]\nname = "NAME"\nversion = "VERSION"\nsource = { registry = "x" }\n',
    "package-lock.json": '    "node_modules/NAME": {\n      "version": "VERSION",\n    },\n',
    "composer.lock": '        {\n            "name": "NAME",\n            "version": "VERSION",\n        },\n',
    "yarn.lock": '"NAME@^1.0.0":\n  version "VERSION"\n\n',
    "web/pnpm-lock.yaml": "  NAME@VERSION:\n    resolution: {}\n\n",
    "bun.lock": '    "NAME": ["NAME@VERSION", "", {}],\n',
    "go.sum": "NAME VERSION h1:abc=\nNAME VERSION/go.mod h1:abc=\n",
    "Gemfile.lock": "    NAME (VERSION)\n      other (>= 1)\n",
    "requirements.lock": "NAME==VERSION\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_kind_of_lock_file_gives_the_versions_that_changed(project, newline):
    def locks(**versions):
        return {
            path: "".join(
                entry.replace("NAME", name).replace("VERSION", one) for name, one in versions.items()
            ).replace("\n", newline)
            for path, entry in ENTRIES.items()
        }

    make_repository(project, locks(gone="1.0", same="2.0", tidal="4.17.1"))
    write_files(project, locks(same="2.0", tidal="5.0.0-rc.1"))
    rows = changed_versions(Project(project), [*ENTRIES, "a.py"], "").splitlines()
    changes = ("tidal 4.17.1 -> 5.0.0-rc.1", "gone 1.0 removed")
    assert rows == [f"{path}: {change}" for path in sorted(ENTRIES) for change in changes]


def test_an_ignored_lock_file_is_not_read(project):
    make_repository(project, {".ccignore": "*.lock\n", "a.lock": "a==1\n"})
    write_files(project, {"a.lock": "a==2\n"})
    assert not changed_versions(Project(project), ["a.lock"], "")
