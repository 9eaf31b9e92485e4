"""A project as the texts of its files, and the runs of a check on it."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults import projects

Tree = dict[str, str]
SUFFIXES = {"python": (".py",), "node": (".js",), "go": (".go",), "rust": (".rs",), "c": (".c", ".h")}
_TEST = re.compile(r"(^|/)(tests?|testdata)/|(^|/)tests?(_\w+)?\.\w+$|[_.]test\.\w+$")
_NOT_CODE = re.compile(r"^(docs?|examples?|bench\w*|dist|fuzz\w*)/|^(setup|conftest)\.py$|\.config\.js$")
_INLINE_TESTS = re.compile(r"(?ms)^#\[(cfg\(test\)|test)\]\n(?![^\n]*;\n).*")


class Run(NamedTuple):
    status: int
    output: str

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def failed(self) -> bool:
        """By itself, and not for want of time."""
        return self.status not in (0, 124)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_code(path: str, language: str) -> bool:
    return path.endswith(SUFFIXES[language]) and not is_test(path) and not _NOT_CODE.search(path)


def test_part(path: str, text: str) -> str:
    """In Rust's sources, it is everything from the first test on."""
    if is_test(path):
        return text
    found = _INLINE_TESTS.search(text) if path.endswith(".rs") else None
    return found[0] if found else ""


def code_part(path: str, text: str) -> str:
    return text.removesuffix(test_part(path, text))


def with_code_of(tree: Tree, other: Tree, language: str) -> Tree:
    result = {path: text for path, text in tree.items() if not is_code(path, language)}
    for path, text in other.items():
        if is_code(path, language):
            result[path] = code_part(path, text) + test_part(path, tree.get(path, ""))
    return result


def read_tree(folder: Path) -> Tree:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().decode(errors="surrogateescape") for path in files}


def environment(data: Path) -> dict[str, str]:
    """The home is a scratch folder, which also holds Go's cache."""
    (home := data / "home").mkdir(exist_ok=True)
    inherited = projects.environment(data)
    kept = {name: inherited[name] for name in ("PATH", "NODE_PATH", "PYTHONDONTWRITEBYTECODE", "GOTOOLCHAIN")}
    rust = {
        name: os.environ.get(name, str(Path.home() / f".{name[:-5].lower()}")) for name in ("RUSTUP_HOME", "CARGO_HOME")
    }
    return kept | rust | {"HOME": str(home), "LANG": "C.UTF-8", "CARGO_BUILD_JOBS": "1", "GOFLAGS": "-p=1"}


class Workbench:
    """A folder that is rewritten only where trees differ, so that its builds stay warm."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.folder = folder
        self.variables = environment(data)
        self._tree: Tree = {}
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    def lay(self, tree: Tree) -> None:
        for path in self._tree.keys() - tree.keys():
            (self.folder / path).unlink(missing_ok=True)
        for path, text in tree.items():
            if self._tree.get(path) != text:
                (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode(errors="surrogateescape"))
                file.chmod(0o755 if text.startswith("#!") else 0o644)
        self._tree = dict(tree)

    def run(self, tree: Tree, check: str, seconds: int = 90) -> Run:
        self.lay(tree)
        # Code that was broken on purpose can loop, and take all the memory or the disk.
        command = ["timeout", str(seconds), "bash", "-c", f"ulimit -d 4000000 -f 100000; {check}"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        run = subprocess.run(command, cwd=self.folder, env=self.variables, **streams)
        return Run(run.returncode, run.stdout[:1_000_000].decode(errors="replace"))
