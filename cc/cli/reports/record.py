"""The record of a run as JSON, alike in every command. It has been redacted."""

from typing import Any

from cc.core.results import Place, RunRecord, TestId, TestOutcome, TestResult


def describe_record(record: RunRecord) -> dict[str, Any]:
    totals = None
    if record.totals is not None:
        totals = {outcome.value: record.totals.get(outcome, 0) for outcome in TestOutcome}
    diagnostics = [
        {
            "place": describe_place(diagnostic.place),
            "code": diagnostic.code,
            "severity": diagnostic.severity or None,
            "message": diagnostic.message,
        }
        for diagnostic in record.diagnostics
    ]
    return {
        "runners": record.runners,
        "totals": totals,
        "tests": [describe_test(test) for test in record.tests] if record.runners else None,
        "tests_complete": record.tests_complete,
        "diagnostics": diagnostics,
        "diagnostics_complete": record.diagnostics_complete,
    }


def describe_test(test: TestResult) -> dict[str, Any]:
    return {
        **describe_id(test.id),
        "outcome": test.outcome.value,
        "flaky": test.flaky,
        "message": test.message,
        "place": test.place and describe_place(test.place),
    }


def describe_id(test: TestId) -> dict[str, Any]:
    return {"file": test.file or None, "suites": test.suites, "name": test.name or None}


def describe_place(place: Place) -> dict[str, Any]:
    return {"path": place.path, "line": place.line, "column": place.column or None}
