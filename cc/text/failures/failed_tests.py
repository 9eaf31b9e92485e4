"""The lines in which test runners report one test each."""

import re
from collections import Counter

_FAILED = re.compile(
    r"(?m)^(?:FAILED|ERROR) \S*::(\w+)|^_{3,} (?:\w+\.)?(test\w*)"  # pytest
    r"|^(?:FAIL|ERROR): (\w+) \("  # unittest
    r"|^[ \t]*--- FAIL: (\w+)"  # Go
    r"|^test (?:\w+::)*(\w+) \.\.\. FAILED"  # Rust
    r"|^\[  FAILED  \] \w+\.(\w+)|:\d+:(\w+):FAIL"  # GoogleTest, Unity
    r"|^[ \t]*not ok \d+ (?:- )?(.{1,80}?)(?: #.*)?$"  # TAP
    r"|^[ \t]*(?:[✖✕×] |● (?:.* › )?|FAIL .* > )(.{1,80}?)(?: \([\d.]+ ?m?s\))?$"  # node:test, Jest, Vitest
)
_RESULT = re.compile(
    r"[ \t]*(FAILED |ERROR \S+::|--- (?:FAIL|PASS)|=== RUN|(?:not )?ok \d|[✖✕×✓✔] )|.*::\S+ (PASSED|FAILED)"
)
_NAMED = re.compile(
    r"(?:FAILED|ERROR) \S+?::([\w:]+)|\S+?::([\w:]+)(?:\[.*])? (?:FAILED|ERROR)"
    r"|_+ (?:ERROR at \w+ of )?([\w.]*test[\w.]*)"
    r"|(?:FAIL|ERROR): (?:[\w.]+\.)?(test\w*)|(?:[\w.]+\.)?(test\w*)(?: \(\S+\))? \.\.\. (?:FAIL|ERROR)"
    r"|--- FAIL: (\w+)|test (\S+) \.\.\. FAILED|---- (\S+) stdout|\[ +FAILED +] (\w+\.\w+)"
    r"|(?:[\w.$]+\.)?(\w+)(?:\([\w.$]*\))?(?: +--)? +Time elapsed|\S+ > (.+) FAILED$|rspec \S+ # (.+)"
    r"|not ok \d+ (?:- )?(.+?)(?: #.*)?$"
    r"|(?:[✖✕×] |● (?:.* › )?)(?!Console|failing|\d+ |Test suite)(.+?)(?: \([\d.]+ ?m?s\))?$"
)
_RESULTS_KEPT = 8


def failed_tests(text: str) -> list[str]:
    """Their names or titles, in order."""
    return list(dict.fromkeys("".join(groups) for groups in _FAILED.findall(text)))


def named_test(line: str) -> str:
    """The test that a line reports as failed, named alike in each of a runner's forms. Empty if it names none."""
    text = line[:300].strip().removeprefix("[ERROR]").strip()
    match = _NAMED.match(text)
    name = next(filter(None, match.groups()), "") if match else ""
    return name.replace("::", ".").partition("[")[0]


def with_few_results(text: str) -> str:
    """After the first few, lines that only say how one more test ended are counted and not shown."""
    seen: Counter[str] = Counter()
    kept: list[str] = []
    for line in text.split("\n"):
        if result := _RESULT.match(line):
            seen[kind := re.sub(r"\S+::|\d", "", result[1] or result[2]).strip()] += 1
            if seen[kind] > _RESULTS_KEPT:
                continue
        if not (line.startswith("[... line") and kept and kept[-1].startswith("[... line")):
            kept.append(line)
    more = (
        f'[{count - _RESULTS_KEPT:,} more "{kind}" lines]\n' for kind, count in seen.items() if count > _RESULTS_KEPT
    )
    notes = "".join(more)
    return "\n".join(kept).rstrip("\n") + f"\n{notes}" if notes else text
