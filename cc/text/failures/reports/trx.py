"""TRX, the report of Visual Studio and `dotnet test`."""

from collections.abc import Callable

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import FAILED, PASSED, SKIPPED, message_in, place_in
from cc.text.failures.reports.tree import Element

_OUTCOMES = {
    **dict.fromkeys(("Passed", "PassedButRunAborted", "Completed", "Warning"), PASSED),
    **dict.fromkeys(("Failed", "Error", "Timeout", "Aborted"), FAILED),
}


def read_trx(run: Element, redact: Callable[[str], str]) -> list[TestResult]:
    owners = {
        test.get("id"): method.get("className").partition(",")[0]  # Old versions add the assembly.
        for test in run.below("UnitTest")
        for method in test.named("TestMethod")
    }
    tests = []
    for result in run.below("UnitTestResult"):
        if not any(result.below("UnitTestResult")):  # The rows of a data-driven test stand for it.
            owner = owners.get(result.get("testId"), "")
            test = TestId("", (owner,) if owner else (), result.get("testName").removeprefix(f"{owner}."))
            tests.append(_result(result, test, redact))
    if not any(test.outcome == FAILED for test in tests):
        # A test host that crashes leaves only this.
        for info in run.below("RunInfo"):
            if info.get("outcome") == "Error":
                message = message_in(redact(_text(info, "Text")))
                return [*tests, TestResult(TestId("", ("the test run",), ""), FAILED, message, lines=(info.line,))]
    return tests


def _result(result: Element, test: TestId, redact: Callable[[str], str]) -> TestResult:
    outcome = _OUTCOMES.get(result.get("outcome"), SKIPPED)
    message = message_in(redact(_text(result, "Message")))
    said_at = next((element.line for element in result.below("Message")), result.line)
    return TestResult(
        test, outcome, message, place_in(redact(_text(result, "StackTrace")), test), (result.line, said_at)
    )


def _text(parent: Element, tag: str) -> str:
    holders = [*parent.below("ErrorInfo"), parent]
    return next((element.text for element in holders[0].named(tag)), "")
