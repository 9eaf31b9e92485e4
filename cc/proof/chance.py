"""Decides how often a pass must repeat before it is taken for more than luck."""

import re
from collections.abc import Iterator

from cc.base.languages import language_of
from cc.checks.chance import Chance
from cc.checks.run import CheckRun
from cc.core.results import TestResult
from cc.knowledge.outline import definitions
from cc.proof.recipes import Recipes
from cc.proof.tree import PatchedTree, edits_in
from cc.text.failures.identity import function_of
from cc.workspace.kinds import is_test

INSTANT_SECONDS = 0.1
SLOW_SECONDS = 30
INSTANT_PASSES = 7
SUSPECT_PASSES = 10  # A check that fails every other time gets through once in a thousand.
FLAKY_PASSES = 21  # One that fails one time in five gets through once in a hundred.
_COMMENT = re.compile(r"(?m)^\s*(?:# |//|\* ).*")
_UNSTEADY = re.compile(
    r"(?i)random|\brand\b|\bs?rand\w*\(|shuffle|uuid4|getpid|\bsecrets\.|\bthread|\bgo func|\bsleep|setTimeout|\brace\b"
    r"|\btime\.(?:time|now|monotonic)|\bnow\(|\btime\((?:NULL|0)\)|hrtime|\bdate \+|SystemTime"
    r"|\b(?:list|tuple|join|iter)\((?:set\(|\{)|\bhash\("
)


def passes_wanted(
    before: CheckRun, after: CheckRun, tree: PatchedTree, recipes: Recipes, chance: Chance | None = None
) -> int:
    if chance:
        return max(FLAKY_PASSES, chance.runs_to_fail) if chance.runs else SUSPECT_PASSES
    if any(test.flaky for run in (before, after) for test in run.record.tests):
        return FLAKY_PASSES
    if any(map(looks_unsteady, _involved_code(before.record.failed, tree, recipes))):
        return SUSPECT_PASSES
    if after.seconds > SLOW_SECONDS:
        return 1
    return INSTANT_PASSES if after.seconds < INSTANT_SECONDS else 2


def looks_unsteady(code: str) -> bool:
    return bool(_UNSTEADY.search(_COMMENT.sub("", code)))


def failing_code(failed: list[TestResult], tree: PatchedTree) -> Iterator[str]:
    """The source of each test that failed, where it can be found."""
    for test in failed[:20]:
        named = [path for path in (test.id.file, test.place.path if test.place else "") if path]
        name = function_of(test.id)
        paths = [path for path in tree.paths if any(f"/{path}".endswith(f"/{one}") for one in named)]
        for path in paths or [path for path in tree.paths if is_test(path) and name and name in tree.before(path)][:3]:
            lines = tree.before(path).split("\n")
            for found in definitions(path, tree.before(path)):
                if found.name == name:
                    yield "\n".join(lines[found.first_line - 1 : found.last_line])


def _involved_code(failed: list[TestResult], tree: PatchedTree, recipes: Recipes) -> Iterator[str]:
    yield recipes.check
    tests = list(failing_code(failed, tree))
    programs = (path for path in recipes.named_by_check if language_of(path).kind == "code")
    yield from tests or map(tree.before, programs)
    for change in tree.changes.values():
        text = tree.after(change.path)
        lines, functions = text.split("\n"), [found for found in definitions(change.path, text) if found.is_function]
        for edit in edits_in(change):
            yield "\n".join(edit.removed)
            for found in functions:
                if found.first_line <= edit.line <= found.last_line:
                    yield "\n".join(lines[found.first_line - 1 : found.last_line])
