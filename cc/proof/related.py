"""Finds the tests that have to do with the changed code."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from cc.base.languages import language_of
from cc.knowledge.symbols.imports import ImportResolver, nearness
from cc.proof.tree import PatchedTree
from cc.workspace.dependencies import FOLDERS
from cc.workspace.kinds import is_test, is_test_data

MAX_READ = 5_000
FEW_FILES = 20  # A project with no more test files than this has them all run.


def related_tests(tree: PatchedTree, changed: Sequence[str]) -> list[str]:
    """Those that are changed themselves, then those that import the changed files or name them, the nearest first."""
    sources = [path for path in tree.paths if language_of(path).kind == "code" and FOLDERS.isdisjoint(path.split("/"))]
    tests = [path for path in sources if is_test(path) and not is_test_data(path)]
    families = {language_of(path).family for path in changed}
    sources.sort(key=lambda path: -max(nearness(path, other) for other in changed[:20]))
    resolver, importers = ImportResolver(sources), defaultdict[str, list[str]](list)
    for path in [path for path in sources if language_of(path).family in families][:MAX_READ]:
        for imported in resolver.imported(path, tree.after(path) or tree.before(path)):
            importers[imported].append(path)
    reached, seen = list(changed), set(changed)
    for path in reached:
        users = [*importers[path], *resolver.same_package(path), *_set_up_by(path, tests)]
        if path.endswith((".c", ".cc", ".cpp")):  # Its users include its header.
            users += (other for other in sources if other.startswith(f"{path.rpartition('.')[0]}.h"))
        reached += (user for user in dict.fromkeys(users) if user not in seen)
        seen.update(users)
    stems = {os.path.basename(path).partition(".")[0] for path in changed} - {""}
    name = re.compile(rf"(?<![a-zA-Z])(?:{'|'.join(map(re.escape, stems))})(?![a-z])")
    naming = [path for path in tests[:MAX_READ] if name.search(path) or name.search(tree.before(path))]
    ordered = dict.fromkeys((*reached, *naming, *(tests if len(tests) <= FEW_FILES else ())))
    known = set(tests)
    return [path for path in ordered if path in known]


def _set_up_by(path: str, tests: list[str]) -> list[str]:
    if os.path.basename(path) != "conftest.py":
        return []
    return [test for test in tests if test.startswith(path.removesuffix("conftest.py"))]
