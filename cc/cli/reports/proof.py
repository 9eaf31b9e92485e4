"""A proof as JSON, alike in every command. It has been redacted."""

from typing import Any

from cc.cli.reports.record import describe_id, describe_place
from cc.proof.telling import summary
from cc.proof.verdict import Proof, Remark


def describe_proof(proof: Proof) -> dict[str, Any]:
    return {
        "proven": proof.proven,
        "summary": summary(proof),
        "findings": [describe_remark(finding) for finding in proof.findings],
        "warnings": [describe_remark(warning) for warning in proof.warnings],
        "unchecked": proof.unchecked,
        "test_changes": proof.test_changes,
        "counts": proof.counts._asdict(),
        "runs": proof.runs,
        "wider_seconds": round(proof.wider_seconds, 3),
    }


def describe_remark(remark: Remark) -> dict[str, Any]:
    return {
        "kind": remark.kind.value,
        "message": remark.message,
        "test": remark.test and describe_id(remark.test),
        "place": remark.place and describe_place(remark.place),
    }
