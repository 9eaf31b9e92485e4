"""Stores a review as a conversation, so that `cc ask -c` and `cc do -c` go on from its findings."""

from cc.agent.history.conversation import Conversation
from cc.core.messages import Message
from cc.core.wording import fenced, first_names
from cc.tasks.review.findings import Finding, Review
from cc.tasks.review.pages import paginate
from cc.tasks.review.scope import Scope
from cc.text.diffs.secrets import redact_sides
from cc.text.spool.spool import Spool

_INPUT_NAME = "the reviewed code"
_SHOWN_SHARE = 0.5  # of the budget. Of more code than this, the next turn gets only what the findings quote.


def remember_review(conversation: Conversation, scope: Scope, review: Review) -> None:
    runtime = conversation.runtime
    sources = scope.sources
    if not runtime.settings.redact:  # What is stored is redacted all the same.
        sources = [source._replace(lines=redact_sides(source.lines, runtime.strict_redactor)) for source in sources]
    pages = paginate(sources, int(runtime.budget * _SHOWN_SHARE))
    code = "\n\n".join(section.render() for page in pages for section in page)
    names = first_names(list(dict.fromkeys(source.path for source in sources)))
    question = f"Review {'the change to ' if scope.diff else ''}{names}."
    shown = f"The code to review:\n{fenced(code)}\n\n" if len(pages) == 1 else ""
    blocks = [_describe(number, finding) for number, finding in enumerate(review.findings, 1)] or ["No findings."]
    blocks += (f"Could not review {path}, {reason}" for path, reason in review.failed)
    turn = (Message("user", shown + question), Message("assistant", "\n\n".join(blocks)))
    inputs = [] if shown else [runtime.enter_context(Spool.of_text(code, _INPUT_NAME))]
    conversation.add_turn(question, turn, inputs)


def _describe(number: int, finding: Finding) -> str:
    lines = [f"{number}. {finding.path}:{finding.line}: {finding.severity}: {finding.explanation}"]
    if finding.quote not in finding.explanation or finding.fix:
        lines.append(fenced(finding.quote))
    if finding.fix:
        lines.append(f"Fix: {finding.fix}")
    if finding.convention:
        lines.append(f"See {finding.convention}.")
    return "\n".join(lines)
