"""The test runners whose output is understood. To add one, add a row, and a reader if one pattern will not do."""

import re
from collections import Counter
from typing import NamedTuple


class Runner(NamedTuple):
    name: str
    marks: tuple[str, ...]  # Its reader is not even imported unless the text holds one of these.
    reader: str = "by_line"  # a module in `readers`
    result_line: str = ""  # a line that only says how one more test has ended; the group is the kind of line
    frame: str = ""  # a line that shows it to have run, where it gives no totals
    reports: str = ""  # the paths of the JUnit or TRX files that it writes without being asked
    # For `by_line`: a test's line, the line that ends a failure's text, and one that follows a list of all tests.
    patterns: tuple[str, str, str] | tuple[()] = ()


RUNNERS = (
    Runner(
        "pytest",
        (".py::", "FAILED ", "= FAILURES =", "= ERRORS =", " passed", " failed", " skipped in", "no tests ran"),
        "pytest",
        r"(FAILED) |(ERROR) \S+::|.*::\S+ (PASSED|FAILED)",
        frame=r"=+ test session starts",
    ),
    Runner("unittest", ("\nRan ", "FAIL: ", "ERROR: ", ") ... "), "unittest"),
    Runner("node", ("ℹ tests ", "✖ failing tests:"), "node", r"([✖✔]) "),
    Runner("jest", ("Test Suites: ", "  ● "), "jest", r"([✕✓]) "),
    Runner("vitest", (" Test Files ", " FAIL  "), "vitest", r"([×✓]) "),
    Runner("mocha", (" passing (",), "mocha", r"([✔✓]) "),
    Runner(
        "tap",
        ("not ok ", "TAP version", "\n1..", "#   Failed test", "\nResult: PASS"),
        "tap",
        r"((?:not )?ok) \d",
        frame=r"TAP version \d|1\.\.\d|Result: (?:PASS|FAIL)",
    ),
    Runner(
        "go",
        ("--- FAIL: ", "=== RUN ", "ok  \t", "FAIL\t"),
        "go",
        r"(--- FAIL|--- PASS|=== RUN)",
        frame=r"(?:ok|FAIL) {0,2}\t",
    ),
    Runner("cargo", ("test result: ", " ... FAILED"), "cargo", frame=r"running \d+ tests?$"),
    Runner(
        "ctest",
        (" Test #", " Test  #", " Test   #"),
        patterns=(
            r" *\d+/\d+ Test +#\d+: (?P<name>.+?) \.+(?: +(?P<status>Passed)"
            r"|(?:[A-Z][\w ]*)?\*\*\*(?:(?P<skipped>Skipped|Not Run \(Disabled\))|(?P<message>.+?))) +[\d.]+ sec",
            r" +Start +\d+: | *\d+/\d+ Test +#|\d+% tests passed",
            r"\d+% tests passed",
        ),
        frame=r"Test project ",
    ),
    Runner("surefire", ("Tests run: ",), "surefire", reports=r"(?:surefire|failsafe)-reports/TEST-[^/]*\.xml"),
    Runner(
        "gradle",
        (" FAILED\n",),
        reports=r"build/test-results/.*TEST-[^/]*\.xml",
        patterns=(r"(?P<suite>[\w.$]+(?: > .+)?) > (?P<name>.+) (?P<status>FAILED|PASSED|SKIPPED)$", r"\S|$", ""),
        frame=r"\d+ tests? completed|> Task ",
    ),
    Runner(
        "dotnet",
        ("  Error Message:",),
        reports=r"TestResults/[^/]*\.trx",
        patterns=(
            r"  (?P<status>Failed|Passed|Skipped) (?:(?P<suite>[\w.+]+)\.)?(?P<name>.+) \[[<\d][^]]*]$",
            r"  (?:Failed|Passed|Skipped) |(?:Failed|Passed)!",
            "",
        ),
        frame=r"(?:Failed|Passed)! |Total tests: ",
    ),
    Runner(
        "googletest",
        ("[  FAILED  ]", "[       OK ]"),
        patterns=(r"\[ +(?P<status>FAILED|OK|SKIPPED) +] (?P<suite>[\w/]+)\.(?P<name>[\w/]+)", "", ""),
        frame=r"\[=+] ",
    ),
    Runner(
        "unity",
        (":FAIL", ":PASS"),
        patterns=(
            r"(?P<file>\S+\.c):(?P<line>\d{1,7}):(?P<name>\w+):(?:(?P<status>FAIL|PASS)|(?P<skipped>IGNORE))"
            r"(?:: ?(?P<message>.*))?",
            "",
            "",
        ),
        frame=r"\d+ Tests \d+ Failures",
    ),
    Runner(
        "rspec",
        ("rspec ",),
        patterns=(r"rspec '?(?P<file>\S+\.rb)(?::(?P<line>\d{1,7})|\S+) # (?P<name>.+)", "", ""),
        frame=r"\d+ examples?, ",
    ),
)
_RESULTS_KEPT = 8


def with_few_results(text: str) -> str:
    """After the first few, lines that only say how one more test ended are counted and not shown."""
    result_line = re.compile(rf"[ \t]*(?:{'|'.join(runner.result_line for runner in RUNNERS if runner.result_line)})")
    seen: Counter[str] = Counter()
    kept: list[str] = []
    for line in text.split("\n"):
        if result := result_line.match(line):
            kind = next(filter(None, result.groups()))
            seen[kind] += 1
            if seen[kind] > _RESULTS_KEPT:
                continue
        if not (line.startswith("[... line") and kept and kept[-1].startswith("[... line")):
            kept.append(line)
    notes = [
        f'[{count - _RESULTS_KEPT:,} more "{kind}" lines]\n' for kind, count in seen.items() if count > _RESULTS_KEPT
    ]
    if not notes:
        return text
    return "\n".join(kept).rstrip("\n") + "\n" + "".join(notes)
