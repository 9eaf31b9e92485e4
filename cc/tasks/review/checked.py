"""What the check has shown about the change under review."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cc.agent.request.diffs import background_part
from cc.agent.runtime import Runtime
from cc.core.excerpt import Part, Priority, line_ranges
from cc.proof.telling import failure_excerpt, limit_lines, verdict_lines, warning_lines
from cc.proof.verdict import Kind, Proof, Remark
from cc.tasks.review.findings import Finding, Severity
from cc.tasks.review.pages import Page
from cc.tasks.verify.run import Verification, VerifyRequest


class CheckResult(NamedTuple):
    proof: Proof
    untested: Mapping[str, Sequence[int]] | None  # the changed lines that no test runs; None if that is not known
    files: Sequence[str]

    def findings(self, runtime: Runtime) -> list[Finding]:
        found = [self._finding(runtime, remark, Severity.ERROR) for remark in self.proof.findings]
        for remark in self.proof.warnings:
            found.append(
                self._finding(runtime, remark, Severity.NOTE if remark.kind == Kind.UNTESTED else Severity.WARNING)
            )
        return found

    def parts(self, runtime: Runtime, page: Page) -> Iterator[Part | None]:
        warnings = (f"warning: {line}" for line in warning_lines(self.proof))
        excerpt = failure_excerpt(self.proof, runtime.redactor)
        verdict = "\n".join((*verdict_lines(self.proof), *warnings, excerpt))
        title = "What running the tests has shown (the author is told, so report only a cause that you see in the code)"
        yield background_part(title, verdict, Priority.NAMED, runtime.redactor)
        rows = []
        for path in dict.fromkeys(section.source.path for section in page):
            if spans := line_ranges((self.untested or {}).get(path, ())):
                rows.append(f"{path}: {', '.join(f'{a}-{b}' if a < b else str(a) for a, b in spans)}")
        title = "Changed lines that no test of the check runs (read them with the most care)"
        yield background_part(title, "\n".join(rows), Priority.NAMED, runtime.redactor)

    def _finding(self, runtime: Runtime, remark: Remark, severity: Severity) -> Finding:
        """One about the whole change stands at the top of its first file, since every format wants a place."""
        place = remark.place
        path = place.path if place else (remark.test and remark.test.file) or self.files[0]
        message = runtime.strict_redactor.redact(remark.message)
        return Finding(path, (place and place.line) or 1, severity, f"cc verify: {message}", message)


def run_check(runtime: Runtime, request: VerifyRequest) -> CheckResult:
    verification = Verification(runtime, request)
    proof = verification.prove()
    untested = verification.untested_lines(proof)
    for line in (verdict_lines(proof)[0], *limit_lines(proof)):
        runtime.user.note(line)
    if untested is None:
        runtime.user.note("it is not known which of the changed lines the tests run")
    return CheckResult(proof, untested, verification.files)
