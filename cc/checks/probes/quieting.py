"""Takes out of the output what a runner has printed only because `hooks/shim.sh` asked it to."""

import re
from collections.abc import Iterator, Sequence

from cc.text.failures.readers import go

_OF_CARGO = re.compile(r"test .* \.\.\. (?:ok|FAILED|ignored)| +(?:Compiling|Finished|Running|Doc-tests) ")
_OF_PROVE = re.compile(r" *(?:ok \d|1\.\.\d|# Subtest: )")


def as_if_quiet(output: str, runners: Sequence[str]) -> str:
    lines = output.split("\n")
    if "cargo" in runners:
        lines = [line for line in lines if not _OF_CARGO.match(line)]
    if "prove" in runners:
        lines = [line for line in lines if not _OF_PROVE.match(line)]
    if "go" in runners:
        lines = list(_quiet_go(lines))
    return "\n".join(lines)


def _quiet_go(lines: Sequence[str]) -> Iterator[str]:
    """What a test has logged goes below its failure. What a package that passes has printed is dropped."""
    logs: dict[str, list[str]] = {}  # of the tests that have not ended
    package: list[str] | None = None
    current = ""
    for line in lines:
        if running := go.RUNNING.match(line):
            current, package = running[2], package or []
            logs.setdefault(current, [])
        elif package is None:
            yield line
        elif result := go.RESULT.match(line):
            current, logged = "", logs.pop(result[2], [])
            if result[1] == "FAIL":
                indent = line.partition("---")[0]
                package += (line, *(indent + text for text in logged))
        elif end := go.PACKAGE.match(line):
            if end[1] == "FAIL":
                yield from (*package, *(text for logged in logs.values() for text in logged))
            yield line
            logs, package, current = {}, None, ""
        elif current and line.startswith("    "):
            logs[current].append(line)
        else:
            package.append(line)
    # The check was stopped, and it matters which tests were running.
    yield from package or ()
    for test, logged in logs.items():
        yield from (f"=== RUN   {test}", *logged)
