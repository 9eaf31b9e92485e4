"""What to know before applying a patch, above all how it may pass a check without fixing anything."""

import re
from collections import Counter
from pathlib import PurePath

from cc.agent.editing.patch import newly_broken
from cc.agent.runtime import Runtime
from cc.core.changes import Change, ChangeSet, Content
from cc.tasks.fix.request import FixRequest, FixResult
from cc.workspace.kinds import is_test
from cc.workspace.trial.trial import Trial

_SKIP = rb"\b(?:skip(?:if|If|Test)?|xfail|xit|xdescribe|Skip|Disabled|Ignore)\b|#\[ignore|collect_ignore"
# Rust keeps its tests, and Python its doctests, among the code.
_INLINE_TEST = rb"(?m)^.*(?:#\[(?:\w+::)?test\b|#\[cfg\(test\)|\bassert(?:_eq|_ne)?!|^\s*>>> ).*"
_INLINE_SKIP = rb"#\[(?:ignore|should_panic)|doctest: *\+SKIP"
# A program, and the files that tell it what to run.
_RECIPES = {
    "make": ("makefile", "gnumakefile"),
    "just": ("justfile",),
    "nox": ("noxfile.py",),
    "pytest": ("pyproject.toml", "setup.cfg"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}


def patch_warnings(runtime: Runtime, request: FixRequest, result: FixResult, trial: Trial) -> list[str]:
    warnings = [
        f"new since the edits: {problem}"
        for problem in newly_broken(trial, runtime.settings, runtime.user, runtime.redactor)
    ]
    if (tests := weakened_tests(result.changes)) and (request.is_fix or request.check):
        warnings.append(
            f"the patch changes or deletes tests, which may be all that makes them pass: {', '.join(tests)}"
        )
    if files := changed_check(result.changes, request.check):
        warnings.append(f"the patch changes the check itself, which may be all that makes it pass: {', '.join(files)}")
    if result.at_limit:
        warnings.append(f"the model had not finished{str(result.failure or '').removeprefix('stopped').rstrip('.')}")
    if result.check is None:
        warnings.append(f"the patch is unproven: {'the check was not run' if request.check else 'no check was given'}")
    elif result.check.passed and not result.proven:
        warnings.append(
            "the patch is unproven: the check passed, but with no sandbox it may have used the original tree"
        )
    return warnings


def weakened_tests(changes: ChangeSet) -> list[str]:
    """The files in which a test is changed, deleted or skipped."""
    return [change.path for change in changes if _weakens_tests(change)]


def changed_check(changes: ChangeSet, check: str) -> list[str]:
    """The shell scripts that the check names, and the recipes that it follows, if they are changed."""
    words = {PurePath(word).name for word in re.findall(r"[\w./+-]+", check.lower())}
    recipes = {name for word in words for name in _RECIPES.get(word, ())}
    return [
        change.path
        for change in changes
        if (name := PurePath(change.path).name.lower()) in recipes or (name in words and _is_shell_script(change))
    ]


def _weakens_tests(change: Change) -> bool:
    if is_test(change.path):
        return bool(change.before or _found(_SKIP, change.after))
    lost = _found(_INLINE_TEST, change.before) - _found(_INLINE_TEST, change.after)
    return bool(lost or _found(_INLINE_SKIP, change.after) - _found(_INLINE_SKIP, change.before))


def _is_shell_script(change: Change) -> bool:
    return change.path.endswith((".sh", ".bash")) or bool(_found(rb"\A#!.*sh\b", change.before))


def _found(pattern: bytes, content: Content | None) -> Counter[bytes]:
    return Counter(map(bytes.strip, re.findall(pattern, content.data if content else b"")))
