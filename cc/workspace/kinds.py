"""Files that get special care in a patch: those that grant rights, those that others run, tests and build products."""

import os
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from cc.base.git import try_git
from cc.workspace.project import Project

# In git's syntax, and in lower case: a file system may not tell the cases apart.
_RUN_BY_OTHERS = """
    **/.github/workflows/ **/.github/actions/ .gitlab-ci.y*ml *.gitlab-ci.y*ml **/.gitlab/ci/ .circleci/ .buildkite/
    **/.gitea/workflows/ **/.forgejo/workflows/ .woodpecker* .drone.y*ml .travis.y*ml .cirrus.y*ml *appveyor.y*ml
    jenkinsfile* *.jenkinsfile azure-pipelines* .azure-pipelines* bitbucket-pipelines.y*ml cloudbuild.y*ml
    buildspec.y*ml .teamcity/ .semaphore/ .builds/ .ci/ action.y*ml
    .husky/ .githooks/ githooks/ .git-hooks/ git-hooks/ .hooks/ .pre-commit-*.y*ml prek.toml *lefthook* .huskyrc*
    .overcommit.yml .lintstagedrc* .hg/ .ccignore
"""
_TESTS = """
    test/ tests/ testing/ spec/ __tests__/ __snapshots__/ testdata/ test.* tests.* test_* test-* *_test.* *_tests.*
    *_spec.* *.test.* *.spec.* *_unittest.* *.snap *.bats conftest.py pytest.ini tox.ini jest.config.* vitest.config.*
"""
_TEST_DATA = """
    fixtures/ __fixtures__/ golden*/ expected/ snapshots/ test_data/ test-data/ testcases/ t/*.t *.golden *.expected
    *.approved.* *.snapshot expected.* expected[-_]* *[-_.]expected.* __mocks__/
"""
_CHECK_SETTINGS = """
    conftest.py *pytest.ini *pytest.toml tox.ini tox.toml noxfile.py sitecustomize.py usercustomize.py *.pth .coveragerc
    *ruff.toml .flake8 *mypy.ini *pylintrc pyrightconfig.json jest.config.* jest.setup.* setuptests.* vitest.*.*
    .mocharc* .taprc ava.config.* karma.conf.* .nycrc* .c8rc* .npmrc .eslintrc* eslint.config.* .eslintignore .prettier*
    biome.json* tsconfig*.json jsconfig.json .golangci.* staticcheck.conf *clippy.toml *rustfmt.toml .cargo/
    .clang-tidy .clang-format ctest*.cmake .shellcheckrc .rspec .rubocop*.yml phpunit.xml* justfile taskfile.y*ml
    .gitignore .ignore .pre-commit-config.y*ml nextest.toml /pytest.py /unittest.py
    *suppressions.json *suppressions.xml *suppressions.txt *.supp *-baseline.txt *-baseline.xml *-baseline.neon
    .basedpyright/ .oxlintrc* .stylelint* .markdownlint* .yamllint* .semgrepignore .proverc
"""
_PRODUCTS = """
    __pycache__/ .*_cache/ .cache/ .hypothesis/ .tox/ .nox/ .venv/ node_modules/ *.egg-info/ .eggs/ cmakefiles/ .gradle/
    .deps/ .libs/ autom4te.cache/ htmlcov/ .nyc_output/ .coverage .coverage.* coverage.xml coverage.out lcov.info
    *.pyc *.o *.o.d *.gcov *.log *.orig *.rej *.bak *.tmp *~ *.tsbuildinfo nohup.out
"""
_LOOSE_DATA = """
    *.txt !cmakelists.txt !*requirements*.txt !**/requirements/*.txt !constraints*.txt *.csv *.tsv *.out *.patch *.diff
    *.jsonl *.dump *.har
"""
PRODUCT_FOLDERS = ("build", "_build", "dist", "target", "out", "obj", "coverage")
BUILD_MARKERS = ("CACHEDIR.TAG", "CMakeCache.txt", "build.ninja")


def is_settings_file(root: Path, relative: str) -> bool:
    """Whether it is a `.cc.yaml`, or the file that the project's one links to."""
    own, linked = (
        unicodedata.normalize("NFC", str(path).casefold())
        for path in (root / relative, os.path.realpath(root / ".cc.yaml"))
    )
    return ".cc.yaml" in relative.lower().split("/") or own == linked


def run_by_others(project: Project, paths: list[str]) -> list[str]:
    """The CI workflows and hooks among the paths. They run outside any sandbox, with keys at hand."""
    hooks = _hook_paths(project)
    return [
        path
        for path in paths
        if _matches(_RUN_BY_OTHERS, path) or any((project.root / path).is_relative_to(hook) for hook in hooks)
    ]


@lru_cache(maxsize=4096)  # The ranking of suspects asks about each file many times.
def is_test(relative: str) -> bool:
    return _matches(_TESTS, relative) or bool(re.search(r"Tests?\.\w+$", relative))


def is_test_data(relative: str) -> bool:
    return _matches(_TEST_DATA, relative)


def is_check_setting(relative: str) -> bool:
    """Whether a test runner or a linter reads it to learn what to do."""
    return _matches(_CHECK_SETTINGS, relative)


def is_loose_data(relative: str) -> bool:
    """For an untracked file: whether it is more likely to be notes or someone's data than a part of the project."""
    return _matches(_LOOSE_DATA, relative)


def looks_generated(root: Path, relative: str) -> bool:
    """For a new file that no ignore file covers."""
    new_folders = (folder for folder in Path(relative).parents if not os.path.isdir(root / folder))
    return _matches(_PRODUCTS, relative) or any(folder.name in PRODUCT_FOLDERS for folder in new_folders)


def _hook_paths(project: Project) -> list[Path]:
    """Where git looks for hooks, and where the links among hooks and workflows lead."""
    folders = [project.root / ".github/workflows"]
    if project.is_git and (hooks := try_git(project.root, "rev-parse", "--git-path", "hooks")):
        folders.append(project.root / hooks)
    paths = [path for folder in folders for path in (folder, *folder.glob("*"))]
    return [Path(os.path.realpath(path)) for path in paths]


def _matches(patterns: str, relative: str) -> bool:
    return _compiled(patterns).match_file(relative.lower())


@cache
def _compiled(patterns: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns.split())
