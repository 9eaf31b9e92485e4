"""The real fixes in fixes.tsv. `python -m benchmarks.proof.fixes FOLDER [PACKAGE...]` finds its rows."""

import difflib
import json
import random
import sys
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

from benchmarks.proof.failures import UNBUILT, failures
from benchmarks.proof.packages import PACKAGES, Package
from benchmarks.proof.releases import install_tools, release
from benchmarks.proof.trees import Tree, Workbench, code_part, is_code, test_part, with_code_of

_FIXES_PER_PACKAGE = 4
_HUNKS_TRIED = 8


class Fix(NamedTuple):
    package: str
    old: str
    new: str
    hunk: str  # "all", or the one hunk of the code's difference that is meant
    launcher: str  # "direct", or what the command stands behind: "make", "npm" or "script"
    command: str

    @property
    def check(self) -> str:
        return {"direct": self.command, "make": "make check", "npm": "npm test", "script": "./check.sh"}[self.launcher]


def listed_fixes(package: Package) -> list[Fix]:
    rows = (line.split("\t") for line in Path(__file__).with_name("fixes.tsv").read_text().splitlines()[1:])
    return [Fix(*row) for row in rows if row[0] == package.name]


def trees_of(data: Path, package: Package, fix: Fix) -> tuple[Tree, Tree, Tree]:
    """The older release, the newer without the fix, and the newer."""
    old, new = (_with_launcher(release(data, package, version), fix) for version in (fix.old, fix.new))
    if fix.hunk == "all":
        return old, with_code_of(new, old, package.language), new
    return old, dict(_without_each_hunk(old, new, package.language))[fix.hunk], new


def _with_launcher(tree: Tree, fix: Fix) -> Tree:
    if fix.launcher == "npm":
        settings = json.loads(tree["package.json"]) | {"scripts": {"test": fix.command}}
        return tree | {"package.json": json.dumps(settings, indent=2) + "\n"}
    if fix.launcher == "make":
        return tree | {"Makefile": f".PHONY: check\ncheck:\n\t{fix.command.replace('$', '$$')}\n"}
    return tree | {"check.sh": f"#!/bin/sh\nset -e\n{fix.command}\n"} if fix.launcher == "script" else tree


def _without_each_hunk(old: Tree, new: Tree, language: str) -> Iterator[tuple[str, Tree]]:
    for path in (path for path in new if path in old and is_code(path, language)):
        before, after = (code_part(path, tree[path]).splitlines(keepends=True) for tree in (old, new))
        for group in difflib.SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes():
            first, last = group[0], group[-1]
            lines = after[: first[3]] + before[first[1] : last[2]] + after[last[4] :]
            yield f"{path}:{first[3] + 1}", new | {path: "".join(lines) + test_part(path, new[path])}


def _search(data: Path, package: Package) -> Iterator[Fix]:
    bench = Workbench(data, data / "scratch" / package.name)
    generator = random.Random(package.name)
    launchers = [
        "direct",
        "direct",
        *{"node": ("npm", "npm"), "c": ("script",)}.get(package.language, ("make", "script")),
    ]
    launcher, is_narrow = cycle(generator.sample(launchers, len(launchers))), cycle((True, False))
    for versions in pairwise(package.releases.split()):
        old, new = (release(data, package, version) for version in versions)
        if not bench.run(new, package.check).passed:
            print(f"{package.name} {versions[1]} fails its own tests", file=sys.stderr)
            continue
        for hunk, tree, output in _failing(bench, package, old, new):
            command = package.check
            if package.narrow and (blamed := failures(tree, package.language, output)) and next(is_narrow):
                path, name = blamed[0][:2]
                narrow = package.narrow.format(file=path, stem=PurePath(path).stem, name=name)
                if bench.run(tree, narrow).failed and bench.run(new, narrow).passed:
                    command = narrow
            yield Fix(package.name, *versions, hunk, next(launcher), command)


def _failing(bench: Workbench, package: Package, old: Tree, new: Tree) -> Iterator[tuple[str, Tree, str]]:
    """Where the newer tests do not even build on the older code, it adds a hunk without which they build and fail."""
    tree = with_code_of(new, old, package.language)
    if not (run := bench.run(tree, package.check)).failed:
        return
    yield "all", tree, run.output
    if UNBUILT.search(run.output):
        hunks = list(_without_each_hunk(old, new, package.language))
        for hunk, tree in random.Random(package.name).sample(hunks, min(len(hunks), _HUNKS_TRIED)):
            if (run := bench.run(tree, package.check, 30)).failed and not UNBUILT.search(run.output):
                yield hunk, tree, run.output
                return


def main() -> None:
    install_tools(data := Path(sys.argv[1]).resolve())
    print(*Fix._fields, sep="\t")
    for package in (package for package in PACKAGES if package.name in sys.argv[2:] or not sys.argv[2:]):
        for fix in islice(_search(data, package), _FIXES_PER_PACKAGE):
            print(*fix, sep="\t", flush=True)


if __name__ == "__main__":
    main()
