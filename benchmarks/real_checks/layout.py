"""Lays a project out as its developer has it, and puts it back after a case."""

import json
import os
import shutil
import stat
from pathlib import Path

from benchmarks.faults import projects
from benchmarks.real_checks import libraries
from benchmarks.real_checks.account import PYTHON, ScratchAccount
from benchmarks.real_checks.sources import fetch

_SETUP_SECONDS = 900
_CHECK_SECONDS = 60
_GIT_CONFIG = "[user]\nname = Developer\nemail = developer@example.com\n[init]\ndefaultBranch = main\n"
_OF_CC = (".cache/cc-ai", ".config/cc-ai", ".local/share/cc-ai", ".local/state/cc-ai")


def prepare(data: Path, account: ScratchAccount) -> float:
    """Gives the seconds that the failing check takes without cc."""
    marker = account.folder / "prepared.json"
    recipe = repr(account.project)
    if not marker.exists() or json.loads(marker.read_text())["recipe"] != recipe:
        shutil.rmtree(account.folder, ignore_errors=True)
        _install(data, account)
        seconds = _plant_bug(account)
        projects.run(account.folder, "cp", "-a", account.root, "original")
        marker.write_text(json.dumps({"recipe": recipe, "seconds": seconds, "files": file_states(account.root)}))
    return json.loads(marker.read_text())["seconds"]


def reset(account: ScratchAccount) -> None:
    """Undoes what an earlier case left, even one that was interrupted."""
    if file_states(account.root) != json.loads((account.folder / "prepared.json").read_text())["files"]:
        shutil.rmtree(account.root)
        projects.run(account.folder, "cp", "-a", "original", account.root)
    for folder in _OF_CC:
        shutil.rmtree(account.home / folder, ignore_errors=True)
    if account.project.fresh:
        shutil.rmtree(account.home / ".cache", ignore_errors=True)


def file_states(root: Path) -> dict[str, list[int]]:
    """A folder counts only by its mode, since a lock file that comes and goes changes its time."""
    states = {}
    for parent, folders, files in os.walk(root):
        for name in folders + files:
            found = os.lstat(path := os.path.join(parent, name))
            details = [] if stat.S_ISDIR(found.st_mode) else [found.st_size, found.st_mtime_ns]
            states[path.removeprefix(f"{root}/")] = [found.st_mode, *details]
    return states


def _install(data: Path, account: ScratchAccount) -> None:
    project, root = account.project, account.root
    shutil.copytree(fetch(data, project.release), root, symlinks=True)
    (account.home / ".gitconfig").write_text(_GIT_CONFIG)
    with (root / ".gitignore").open("a") as file:
        file.write("\n" + "\n".join(project.toolchain.ignored.split()) + "\n")
    for library in project.libraries:
        if project.toolchain.name == "go":
            libraries.offer_to_go(fetch(data, library), library.version, root, account.home / "proxy")
        else:
            libraries.vendor_crate(fetch(data, library), root)
    _shell(account, "git init -q && git add -A && git commit -qm Start")
    _shell(account, project.toolchain.get_tool, FETCHERS=str(data / "tools/venv/bin"), PYTHON=str(PYTHON))
    _shell(account, project.toolchain.install, PYTHON=str(PYTHON))
    shutil.rmtree(account.home / "proxy", ignore_errors=True)
    _shell(account, "git add -A && git commit -qm 'Lock the dependencies' --allow-empty --no-verify")


def _plant_bug(account: ScratchAccount) -> float:
    project, bug = account.project, account.project.bug
    _shell(account, project.toolchain.check)
    file = account.root / bug.path
    text = file.read_bytes()
    broken = text.replace(bug.right.encode(), bug.wrong.encode())
    if text.count(bug.right.encode()) != 1 or broken.count(bug.wrong.encode()) != 1:
        raise SystemExit(f"{project.name}: the bug and its patch must each match once in {bug.path}.")
    file.write_bytes(broken)
    if project.committed:
        _shell(account, "git commit -qam Simplify --no-verify")
    _make_fresh_or_warm(account)
    seconds = _failing_check(account)
    if project.fresh:
        _make_fresh_or_warm(account)
    _shell(account, "git status")  # A user's index is up to date.
    return seconds


def _make_fresh_or_warm(account: ScratchAccount) -> None:
    if account.project.fresh:
        _shell(account, "git clean -xffdq && rm -rf ~/.cache")
    else:
        _failing_check(account)


def _failing_check(account: ScratchAccount) -> float:
    run = account.run(["bash", "-c", account.project.toolchain.check], _CHECK_SECONDS)
    if not run.status:
        raise SystemExit(f"{account.project.name}: the check passes or hangs with the bug.")
    (account.folder / "failure.txt").write_text(run.stdout + run.stderr)
    return run.seconds


def _shell(account: ScratchAccount, line: str, **variables: str) -> None:
    run = account.run(["bash", "-c", line], _SETUP_SECONDS, **variables)
    if run.status != 0:
        raise SystemExit(f"{account.project.name}: `{line}` failed:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
