"""Whether two runs of a check have failed in the same way."""

import re

from cc.text.failures.failed_tests import failed_tests

_FAILURE_SIGNS = (
    r"(?i:\b(?:errors?|fail(?:ed|ures?|s)?|fatal|panic(?:ked)?)\b)|\w(?:Error|Exception)\b",
    r"(?i)\b(?:cannot|unable)\b",
)
# Folders, temporary names, numbers and addresses differ from run to run.
_VOLATILE = r"[^\s'\"(]{0,200}/|\btmp\w+|\bcc\w{6}\.|\w{0,80}\d\w*"
# The code did not get as far as its tests.
_UNRUNNABLE = (
    r"SyntaxError|IndentationError|ImportError|ModuleNotFoundError|Cannot find module|command not found|: not found"
    r"|\d: (?:fatal )?error\b|error(?:\[E| TS)\d+|undefined reference|\[(?:build|setup) failed\]|could not compile"
    r"|No rule to make target|no tests ran|file or directory not found|can't open file|cannot open|[Ss]yntax error"
)
_SUMMARY = r"\*\*\*|^=+ |\b\d+ (?:failed|errors?)\b|^FAIL(?:ED)?(?:\s*$|\t| \()|^npm (?:ERR|error)"


def is_same_failure(text: str, original: str) -> bool:
    """Values may differ, and other tests may fail too."""
    if set(re.findall(_UNRUNNABLE, re.sub(r"\d+", "0", text))) - set(
        re.findall(_UNRUNNABLE, re.sub(r"\d+", "0", original))
    ):
        return False
    if (tests := failed_tests(original)) and (others := failed_tests(text)):
        return not set(tests).isdisjoint(others)
    ours, theirs = (
        [words for words, line in failure_lines(one).items() if not re.search(_SUMMARY, line)]
        for one in (text, original)
    )
    return ours == theirs or any(len(one & other) >= 0.6 * len(one | other) for one in ours for other in theirs)


def failure_lines(text: str) -> dict[frozenset[str], str]:
    """By their words, the lines that report a failure most plainly, or else the last one."""
    lines = [line.strip()[:1000] for line in text.splitlines() if line.strip()]
    for sign in _FAILURE_SIGNS:
        if failures := [line for line in lines if re.search(sign, line) and "warning" not in line.lower()]:
            return {_words(line): line for line in failures}
    return {_words(line): line for line in lines[-1:]}


def _words(line: str) -> frozenset[str]:
    """In no order, since sets print in any."""
    return frozenset(re.findall(r"[^\W\d]+", re.sub(_VOLATILE, " ", line)))
