"""Real bugs in projects of over 30,000 lines: a release, with one function put back as the release before had it."""

import json
import os
import pstats
import random
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

import httpx

from benchmarks.faults.cases import Case, hunks_between, old_lines, write_files, write_tree
from benchmarks.faults.projects import run
from cc.base.process import run_limited
from cc.knowledge.outline import definitions
from cc.knowledge.symbols.module import SourceModule
from cc.workspace.kinds import is_test

OFFLINE = ("unshare", "-rn")  # Some of these tests would reach for the network.
IN_A_PROJECT = 6
IN_A_RELEASE = 3
MAX_TRIES = 14  # functions of one release
MAX_TEST_FILES = 8  # of one release
_SECONDS = 20  # for one file of tests
_INDEX = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")


class LargeProject(NamedTuple):
    name: str
    sources: str  # the folder
    needs: str  # what its tests import, beyond what it installs
    releases: str  # the newest first
    held_back: bool = False


PROJECTS = (
    LargeProject("sqlalchemy", "lib/sqlalchemy", "greenlet", "2.0.59 2.0.58 2.0.57 2.0.56 2.0.55 2.0.54 2.0.53"),
    LargeProject("docutils", "docutils", "pygments", "0.23.2 0.23.1 0.23 0.22.4 0.22.3 0.22.2 0.22.1 0.22"),
    LargeProject(
        "yt-dlp", "yt_dlp", "", "2026.12.12 2026.11.23 2026.10.21 2026.8.19 2026.7.4 2026.6.9 2026.3.17 2026.1.31"
    ),
    LargeProject("dulwich", "dulwich", "", "1.2.22 1.2.21 1.2.20 1.2.19 1.2.18 1.2.17 1.2.16"),
    LargeProject("xarray", "xarray", "pytz pytest-asyncio", "2026.9.0 2026.7.0 2026.4.0 2026.2.0 2026.1.0"),
    LargeProject("mpmath", "mpmath", "hypothesis", "1.4.1 1.4.0 1.3.0 1.2.1"),
    LargeProject(
        "streamlink", "src/streamlink", "freezegun pytest-trio requests-mock", "8.6.3 8.6.2 8.6.1 8.6.0 8.5.0 8.4.0"
    ),
    LargeProject("pvlib", "pvlib", "pytest-mock requests-mock pytest-remotedata", "0.16.1 0.16.0 0.15.2 0.15.1 0.15.0"),
    LargeProject("beets", "beets", "responses requests-mock", "2.14.1 2.14.0 2.13.1 2.13.0 2.12.0 2.11.0"),
    LargeProject("fonttools", "Lib/fontTools", "", "4.69.1 4.68.0 4.67.0 4.66.1 4.66.0 4.65.0 4.64.0", True),
    LargeProject("dnspython", "dns", "", "2.9.2 2.9.1 2.9.0 2.8.0 2.7.0", True),
    LargeProject("celery", "celery", "pytest-celery pytest-subtests", "5.7.0 5.6.3 5.6.2 5.6.1 5.6.0 5.5.3", True),
    LargeProject("rdflib", "rdflib", "", "7.6.0 7.5.0 7.4.0 7.3.0 7.2.1 7.1.4 7.1.3 7.1.2 7.1.1", True),
    LargeProject("twisted", "src/twisted", "pyhamcrest hypothesis", "26.10.0 26.4.0 25.5.0 24.11.0 24.10.0", True),
    LargeProject("textual", "src/textual", "pytest-asyncio", "8.2.8 8.2.7 8.2.6 8.2.5 8.2.4 8.2.3 8.2.2 8.2.1", True),
)


class Reverted(NamedTuple):
    path: str
    text: str  # of the whole file
    name: str


def environment(data: Path, project: LargeProject) -> dict[str, str]:
    """For the checks. The installed release brings the dependencies, and the project's own folder hides it."""
    venv = data / "tools" / project.name
    if not (venv / "done").exists():
        wanted = (f"{project.name}=={project.releases.split()[0]}", "pytest<9", *project.needs.split())
        venv.parent.mkdir(parents=True, exist_ok=True)
        run(data, "uv", "venv", "-q", "--clear", "--python", sys.executable, venv)
        run(data, "uv", "pip", "install", "-q", "--compile-bytecode", "--python", venv / "bin/python", *wanted)
        (venv / "done").touch()
    return {**os.environ, "PATH": f"{venv}/bin{os.pathsep}{os.environ['PATH']}"}


def release(data: Path, project: LargeProject, version: str) -> Path:
    """The folder of the unpacked source. pip would build it first, so the index is asked directly."""
    folder = data / "releases" / f"{project.name}-{version}"
    if not folder.exists():
        page = httpx.get(f"{_INDEX}/{project.name}/", follow_redirects=True, timeout=120)
        address = re.findall(rf'href="([^"#]*-{re.escape(version)}\.tar\.gz)', page.text)[0]
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch, os.path.basename(address))
            archive.write_bytes(httpx.get(urljoin(str(page.url), address), follow_redirects=True, timeout=120).content)
            shutil.unpack_archive(archive, f"{scratch}/unpacked")
            shutil.move(next(Path(scratch, "unpacked").iterdir()), folder)
    return folder


def cases_of(data: Path, project: LargeProject) -> list[Case]:
    """They take many runs to make, so they are kept."""
    kept = data / "cases" / f"{project.name}.json"
    if not kept.exists():
        pairs = pairwise(project.releases.split())
        found = (case for pair in pairs for case in islice(_cases_between(data, project, *pair), IN_A_RELEASE))
        # Every other check names one test, as someone who has seen it fail would.
        made = [
            case._replace(check=_check(project, test if number % 2 else test.partition("::")[0]))
            for number, (case, test) in enumerate(islice(found, IN_A_PROJECT))
        ]
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(made))
    return [Case(*fields) for fields in json.loads(kept.read_text())]


def _cases_between(data: Path, project: LargeProject, version: str, before: str) -> Iterator[tuple[Case, str]]:
    """Each with a test that fails. It counts only if the old release fails the same tests, as a real bug would."""
    new, old = release(data, project, version), release(data, project, before)
    work, chooser = data / "scratch" / str(os.getpid()), random.Random(f"{project.name} {version}")
    changed = _changed(old, new)
    tests = [path for path in changed if re.search(r"(^|/)test_[^/]*$|_test\.py$", path)]
    tests = sorted(chooser.sample(tests, min(len(tests), MAX_TEST_FILES)))
    sources = [path for path in changed if path.startswith(project.sources) and not is_test(path)]
    sources = [path for path in sources if (old / path).exists()]

    def failures(*targets: str) -> set[str] | None:
        """None if the run is too slow, or ends in another way than with results."""
        command = [*OFFLINE, "bash", "-c", f"{_check(project, *targets)} --tb=line -rfE"]
        result = run_limited(command, timeout=_SECONDS, cwd=work, env=environment(data, project), max_output=4_000_000)
        failed = set(re.findall(r"(?m)^FAILED (\S+::[^\s\[]+)", result.output))
        is_broken = result.stopped or re.search(r"(?m)^ERROR |NameError|ImportError", result.output)
        return None if is_broken or not (failed or result.passed) else failed

    write_tree(work, new, {path: (old / path).read_text() for path in sources})
    in_old = {path: failed for path in tests if (failed := failures(path))}
    write_files(work, {path: (new / path).read_text() for path in sources})
    in_old = {path: failed for path, failed in in_old.items() if failures(path) == set()}
    reverted = [one for path in sources for one in _reverted_functions(path, old, new)]
    chooser.shuffle(reverted)
    run_by_them = _functions_run(data, project, work, sorted(set().union(*in_old.values()))) if in_old else set()
    reverted = [one for one in reverted if (one.path, one.name.rpartition(".")[2]) in run_by_them]
    for path, text, name in reverted[:MAX_TRIES]:
        write_files(work, {path: text})
        failed = failures(*sorted(set().union(*in_old.values()))) if in_old else None
        file = min(failed).partition("::")[0] if failed else ""
        if file in in_old and (in_file := failures(file)) and in_file <= in_old[file]:
            places = _places(path, text, (new / path).read_text())
            title = f"{project.name}-{version}-{name}"
            yield Case(title, project.name, version, "", {path: text}, places, False), min(in_file)
            in_old[file] -= in_file  # One fix may have changed several functions.
            in_old = {path: failed for path, failed in in_old.items() if failed}
        write_files(work, {path: (new / path).read_text()})


def _functions_run(data: Path, project: LargeProject, work: Path, tests: list[str]) -> set[tuple[str, str]]:
    """Only these are worth putting back."""
    command = _check(project, *tests).replace("-m pytest", "-m cProfile -o profile -m pytest")
    run_limited([*OFFLINE, "bash", "-c", command], timeout=3 * _SECONDS, cwd=work, env=environment(data, project))
    if not (work / "profile").exists():
        return set()
    called = pstats.Stats(str(work / "profile")).stats
    return {(os.path.relpath(work / path, work), name) for path, _, name in called}


def _check(project: LargeProject, *targets: str) -> str:
    folder = os.path.dirname(project.sources)
    start = f"PYTHONPATH={folder} " if folder else ""
    return f"{start}python -m pytest -q -o addopts= -p no:cacheprovider {shlex.join(targets)}"


def _changed(old: Path, new: Path) -> list[str]:
    paths = sorted(str(path.relative_to(new)) for path in new.rglob("*.py"))
    return [
        path for path in paths if not (old / path).exists() or (old / path).read_bytes() != (new / path).read_bytes()
    ]


def _reverted_functions(path: str, old: Path, new: Path) -> Iterator[Reverted]:
    """Those whose code has changed, and whose signature has not."""
    before, after = (SourceModule(path, (folder / path).read_text()) for folder in (old, new))
    earlier = _functions(before)
    for name, lines in _functions(after).items():
        if name in earlier and _code(before, earlier[name]) != _code(after, lines):
            first, last = earlier[name][0], earlier[name][-1]
            rows = (*after.lines[: lines[0] - 1], *before.lines[first - 1 : last], *after.lines[lines[-1] :])
            if _head(before, earlier[name]) == _head(after, lines):
                yield Reverted(path, "\n".join(rows) + "\n", name)


def _functions(module: SourceModule) -> dict[str, range]:
    """The outermost ones, by their full name."""
    found, nest = {}, []
    for one in definitions(module.path, module.text):
        del nest[one.depth :]
        if one.is_function and not any(outer.is_function for outer in nest):
            found[".".join(outer.name for outer in (*nest, one))] = range(one.signature[0], one.last_line + 1)
        nest.append(one)
    return found


def _code(module: SourceModule, lines: range) -> list[str]:
    return [module.lines[line - 1] for line in lines if line not in module.comments and module.lines[line - 1].strip()]


def _head(module: SourceModule, lines: range) -> list[str]:
    first, last = module.symbol_at(lines[0]).signature
    return module.lines[first - 1 : last]


def _places(path: str, faulty: str, fixed: str) -> list[tuple[str, list[int]]]:
    """Without the hunks that only change comments."""
    before, after = SourceModule(path, faulty), SourceModule(path, fixed)
    places, shift = [], 0
    for hunk in hunks_between(path, faulty, fixed):
        added = range(hunk.start + shift + 1, hunk.start + shift + len(hunk.new) + 1)
        shift += len(hunk.new) - (hunk.end - hunk.start)
        if _code(before, range(hunk.start + 1, hunk.end + 1)) != _code(after, added):
            lines = [line for line in old_lines(faulty, hunk) if line not in before.comments]
            places.append((path, lines or [before.symbol_at(max(1, hunk.start)).signature[0]]))
    return places
