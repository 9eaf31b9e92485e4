"""Where an excerpt of a log would not show all of its failures, puts a list of them above a shorter one."""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from cc.core.excerpt import Excerpt
from cc.core.results import Diagnostic, RunRecord, TestOutcome, TestResult
from cc.core.wording import counted
from cc.text.failures.identity import error_type
from cc.text.failures.listing import TALLY, Problem, list_problems
from cc.text.failures.messages import MESSAGE_LINES, safe_message
from cc.text.failures.record import distinct_tests, record_of_lines, tally
from cc.text.logs.rank.cutting import cut
from cc.text.logs.rank.ranking import Ranking
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines
from cc.text.logs.scan.steps import find_steps
from cc.text.logs.scan.template import template
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens

# The shares of the room in which the list is tried.
BRIEF_SHARES, FULL_SHARES = (0.6, 0.95), (0.08, 0.16, 0.25, 0.4)
_MAX_CHARS = 12_000
_LEAST_DETAIL_CHARS = 200
_KIND_CHARS = 50
_FRAME_LINES = 4
_SEPARATORS = (" > ", " › ", "::", ".")
_CONTEXT = kinds.INDENTED | kinds.QUOTE | kinds.FRAME | kinds.BLANK | kinds.RULE


def with_overview(
    excerpt: Excerpt, spool: Spool, ranking: Ranking, redactor: Redactor, chars: int | None, tokens: int | None
) -> Excerpt:
    """`excerpt` was cut from `ranking`, within these limits."""
    heading, problems = spool.derived(_read, lambda: _read(ranking.lines, spool.line_count))
    shown = {number: line for number, line in excerpt.numbered_lines() if number not in excerpt.shortened}
    is_brief = bool(ranking.least_merit)
    # Lines that fill a budget tell more of a single failure than its row would.
    if all(_is_shown(problem, shown, excerpt.text) for problem in problems) or (len(problems) == 1 and not is_brief):
        return excerpt
    room = min(filter(None, (chars, tokens and 2 * tokens)), default=0)
    rooms = [min(_MAX_CHARS, int(room * share)) for share in (BRIEF_SHARES if is_brief else FULL_SHARES)]
    text = redactor.redact(list_problems(heading, problems, partial(_redacted, spool, redactor), rooms))
    chars, tokens = chars and chars - len(text), tokens and tokens - estimate_tokens(text)
    if not text or any(limit is not None and limit <= 0 for limit in (chars, tokens)):
        return excerpt
    detail = Excerpt("", (), ((1, spool.line_count),), spool.line_count)
    if room - len(text) >= _LEAST_DETAIL_CHARS:
        has_rows = TALLY not in text.split("\n")
        # Below a tally, an error's own line still adds its message.
        spare = _repeats(ranking.lines, [one for one in problems if has_rows or (is_brief and one.is_test)])
        if is_brief and (has_rows or problems[0].is_test):
            spare |= _later_details(ranking.lines, problems)
            ranking = ranking._replace(causes=[*_innermost_frame(ranking.lines, problems[0]), *ranking.causes])
        detail = cut(spool, _without(ranking, spare), redactor, chars, tokens)
    return detail._replace(text=text + detail.text, listed=text.count("\n"))


def _read(lines: Lines, line_count: int) -> tuple[str, list[Problem]]:
    """Only the steps that failed count."""
    places = [at for step in find_steps(lines) if step.failed for at in range(step.start, step.end)]
    record = record_of_lines([lines.texts[at] for at in places], [lines.numbers[at] for at in places])
    calm = {lines.numbers[at]: lines.texts[at] for at in places if not lines.kinds[at] & kinds.ALARM}

    def is_excused(number: int) -> bool:
        """An alarm is none in `lines` if the baseline has it too, or if the tool went on in spite of it."""
        return number in calm and bool(kinds.classify(calm[number]) & kinds.ALARM)

    tests = [test for test in distinct_tests(record.failed) if not any(map(is_excused, test.lines[:1]))]
    errors = [error for error in record.errors if not is_excused(error.line)]
    if not (tests or errors):  # Some linters never say "error".
        errors = [one for one in record.diagnostics if not one.severity and one.line not in calm]
    heading = _heading(record, len(tests), len(errors), is_whole=len(lines.texts) == line_count)
    return heading, [*map(_of_error, errors), *(_of_test(test, lines) for test in tests)]


def _heading(record: RunRecord, tests: int, errors: int, *, is_whole: bool) -> str:
    """Of a huge log only parts are read, so neither its totals nor its failures may all be there."""
    named = " and ".join(counted(count, noun) for count, noun in ((tests, "failed test"), (errors, "error")) if count)
    if not is_whole:
        return f"At least {named}:"
    totals, failed = tally(record), (record.totals or {}).get(TestOutcome.FAILED, 0)
    if errors or not failed:
        return f"{named}:"
    return f"{totals}:" if tests >= failed else f"{totals}, of which the output names {named}:"


def _of_error(error: Diagnostic) -> Problem:
    return Problem(error.place, "", error.code, error.message, error.code or _kind(error.message), (error.line,))


def _of_test(test: TestResult, lines: Lines) -> Problem:
    """Its name is spelt as in the log, where it can then be sought."""
    message = test.message
    heading = lines.texts[bisect_left(lines.numbers, test.lines[0])] if test.lines else ""
    parts = list(filter(None, (*test.id.suites, test.id.name)))
    name = next((sign for sign in _SEPARATORS if sign.join(parts) in heading), _SEPARATORS[0]).join(parts)
    # Assertions read alike whatever they are about.
    kind = str(test.place or name) if error_type(f"- {message[:200]}") in ("", "AssertionError") else _kind(message)
    return Problem(test.place, test.id.file.removeprefix("./"), name, message, kind, test.lines, is_test=True)


def _kind(message: str) -> str:
    """Without the names and values in it."""
    first = message.partition("\n")[0][:200]
    return re.sub(r"""[`'"‘].*?[`'"’]|(?<=: )\S+$""", "", template(first))[:_KIND_CHARS]


def _is_shown(problem: Problem, shown: dict[int | None, str], text: str) -> bool:
    if not all(number in shown for number in problem.lines[: 1 + MESSAGE_LINES]):
        return False
    if not problem.place:
        return True
    file, line = re.escape(os.path.basename(problem.place.path)), problem.place.line
    is_below_file = re.match(rf" +{line}:", shown.get(problem.lines[0], "")) and re.search(rf"(?m){file}$", text)
    return bool(is_below_file or re.search(rf"{file}\D{{1,8}}{line}\b", text))


def _redacted(spool: Spool, redactor: Redactor, problems: Sequence[Problem]) -> list[Problem]:
    texts = dict(spool.full_lines(sorted({number for problem in problems for number in problem.lines}), redactor))
    return [
        problem._replace(
            name=redactor.redact(problem.name),
            message=safe_message(problem.message, [texts[number] for number in problem.lines], redactor),
        )
        for problem in problems
    ]


def _repeats(lines: Lines, problems: Sequence[Problem]) -> set[int]:
    """The lines that only name a failure. One that heads a quote or a trace is needed for that."""
    named = {number for problem in problems for number in problem.lines[:1]}
    return {at for at, kind in enumerate(lines.kinds[1:]) if lines.numbers[at] in named and not kind & _CONTEXT}


def _innermost_frame(lines: Lines, problem: Problem) -> list[int]:
    """A row has the line of the test. Python names the line that raised just above the message."""
    if len(problem.lines) < 2:
        return []
    message = bisect_left(lines.numbers, problem.lines[1])
    return [at for at in range(max(0, message - _FRAME_LINES), message) if lines.kinds[at] & kinds.FRAME][-1:]


def _later_details(lines: Lines, problems: Sequence[Problem]) -> set[int]:
    """A screen has room to show one failure well. An error that no row tells of stays."""
    starts = sorted(bisect_left(lines.numbers, problem.lines[:2][-1]) for problem in problems if problem.lines)
    if len(starts) < 2:
        return set()
    found, told = lines.kinds, {number for problem in problems for number in problem.lines}
    first = next((at for at in range(starts[0] + 1, starts[1]) if found[at] & kinds.FAILED_TEST), starts[1])
    last = next((at for at in range(starts[-1], len(found)) if found[at] & kinds.GAVE_UP), len(found))
    return {at for at in range(first, last) if lines.numbers[at] in told or not found[at] & kinds.DECISIVE}


def _without(ranking: Ranking, spare: set[int]) -> Ranking:
    order = [at for at in ranking.order if at not in spare]
    if not order:
        return ranking
    return ranking._replace(
        order=order,
        causes=[at for at in ranking.causes if at not in spare],
        landmarks=[at for at in ranking.landmarks if at not in spare],
    )
