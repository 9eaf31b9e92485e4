"""The short form of a log: what a colleague would point at, and no more."""

import re
from itertools import takewhile

from cc.core.excerpt import Excerpt
from cc.text.failures.causes import Causes
from cc.text.failures.overview import with_overview
from cc.text.logs.condense import condense, whole
from cc.text.logs.rank.cutting import cut
from cc.text.logs.rank.ranking import Ranking, rank
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines, scan_of
from cc.text.logs.scan.template import template
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

SHORT_LINES = 30
_LEAST_MERIT = 0.12
_CAUSES = 3
_CLOSING_LINES = 6
_CLOSING_REACH = 15
_WARNING = re.compile(r"(?i)\bwarn(?:ing)?\b(?:\[\w+]| [A-Z]+\d+)? ?[:\]]|\wWarning: |^npm warn |^\s+\d+:\d+ +warning ")
_WARNING_TOTAL = re.compile(r"generated \d+ warnings?|\d+ warnings? emitted")
_SUMMARY = re.compile(
    r"(?i)\b(?<!/)\d+ (?:passed|passing|tests?|examples|packages|vulnerabilit)|test result:|^ok\s+\S+\s+(?:\d|\(cached)"
    r"|build succe|\b(?:finished|done|built|compiled|completed?) (?:in|`|succ)|^OK\b|^[#ℹ] (?:tests|pass|fail) \d"
    r"|^(?:tests|test suites|test files):? |successfully"
)
_COVERAGE_HEADING, _COVERAGE_ROW = re.compile(r"(?:Name|File)[ |%]+Stmts"), re.compile(r"^-{5}|\d%|\|")
_OF_A_LOG = kinds.ROUTINE | kinds.COMMAND | kinds.STEP


def brief_form(
    spool: Spool,
    redactor: Redactor,
    chars: int | None,
    tokens: int | None,
    *,
    status: int | None,
    question: str,
    baseline: Spool | None,
    with_list: bool,
) -> Excerpt:
    """`status` is that of the command, where it is known. A log that tells of a failure is one, whatever the status."""
    short = whole(spool, redactor, chars, tokens) if spool.line_count <= SHORT_LINES else None
    if short and (status == 0 or spool.is_blank):
        return short
    found = Causes(spool, scan_of(baseline).all_shapes() if baseline else frozenset())
    lines, causes = found.lines, found.in_steps(found.failed_steps, _CAUSES)
    numbers = tuple(lines.numbers[at] for at in causes)
    if short:
        return short._replace(causes=numbers)
    if status == 0:
        passed = not (causes and lines.hold(kinds.GAVE_UP | kinds.FAILED_TEST))
    else:
        passed = status is None and not (causes or question) and bool(_summaries(lines, _CLOSING_REACH))
    if passed:
        closing = Ranking(lines, [], [*_closing(lines), *_coverage(lines)], (), is_log=True)
        return cut(spool, closing, redactor, chars, tokens)._replace(warnings=_count_warnings(lines))
    ranking = rank(spool, question, baseline)
    if not ranking.is_log:
        return condense(spool, redactor, chars=chars, tokens=tokens, question=question)
    places = {number: at for at, number in enumerate(ranking.lines.numbers)}
    kept = [places[number] for number in numbers if number in places]
    texts = ranking.lines.texts
    # A linker says in which function on the line above.
    kept += (at - 1 for at in kept[:1] if at and texts[at - 1].endswith(":") and not re.search(r":\d", texts[at]))
    # The first line of a log without steps places nothing.
    marks = [at for at in ranking.landmarks if at or ranking.lines.kinds[0] & (kinds.STEP | kinds.COMMAND)]
    # With no cause made out, nothing says what could be spared.
    ranking = ranking._replace(landmarks=marks, causes=kept, least_merit=_LEAST_MERIT if causes else _LEAST_MERIT / 10)
    excerpt = cut(spool, ranking, redactor, chars, tokens)
    if with_list:
        excerpt = with_overview(excerpt, spool, ranking, redactor, chars, tokens)
    return excerpt._replace(causes=numbers)


def reads_as_log(spool: Spool) -> bool:
    """Whether it tells of work being done, as against being the result."""
    lines = scan_of(spool).lines()
    routine = sum(bool(found & _OF_A_LOG) for found in lines.kinds)
    return routine > len(lines.kinds) / 4 or bool(_summaries(lines, _CLOSING_REACH))


def _summaries(lines: Lines, reach: int) -> list[int]:
    return [at for at in range(len(lines.texts))[-reach:] if _SUMMARY.search(lines.texts[at][:200])]


def _closing(lines: Lines) -> list[int]:
    """The summaries, of which there may be one for each part of a build, and the last line."""
    written = [at for at in range(len(lines.texts))[-_CLOSING_REACH:] if lines.texts[at]] or [len(lines.texts) - 1]
    last = _summaries(lines, _CLOSING_REACH)
    if not last:
        return written[::-1][: _CLOSING_LINES // 2]
    form = template(lines.texts[last[-1]]).split()[:2]
    alike = [at for at in _summaries(lines, 20_000) if template(lines.texts[at]).split()[:2] == form]
    return list(dict.fromkeys((written[-1], *last[::-1], *alike[::-1])))[:_CLOSING_LINES]


def _coverage(lines: Lines) -> list[int]:
    """The rows of a table of coverage that are short of 100%, after its heading and its total."""
    heads = [at for at, text in enumerate(lines.texts) if "Stmts" in text and _COVERAGE_HEADING.match(text)]
    if not heads:
        return []
    rows = list(takewhile(lambda at: _COVERAGE_ROW.search(lines.texts[at]), range(heads[-1] + 1, len(lines.texts))))
    totals = [at for at in rows if lines.texts[at].startswith(("TOTAL", "All files"))]
    return [heads[-1], *totals, *(at for at in rows if re.search(r"\b\d\d?(?:\.\d+)?%|\| +\d\d?\.\d", lines.texts[at]))]


def _count_warnings(lines: Lines) -> int:
    return sum(
        "arn" in text.lower() and bool(_WARNING.search(text[:400])) and not _WARNING_TOTAL.search(text[:400])
        for text in lines.texts
    )
