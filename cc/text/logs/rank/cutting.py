"""Makes the excerpt of an input that does not fit. The budget is checked on the final, redacted text."""

from itertools import pairwise

from cc.core.excerpt import Excerpt, line_ranges
from cc.text.logs.rank.ranking import Ranking
from cc.text.logs.rank.selection import gap_marker, select
from cc.text.logs.scan.kinds import alarm_position
from cc.text.logs.scan.template import without_stamp
from cc.text.secrets.redactor import Redactor
from cc.text.spool.long_lines import cut_middle
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens, measure

_FULL_ENOUGH = 0.85


def cut(spool: Spool, ranking: Ranking, redactor: Redactor, chars: int | None, tokens: int | None) -> Excerpt:
    redacted: dict[int, str] = {}

    def attempt(room: int) -> tuple[Excerpt, float]:
        """An excerpt, and how much of the budget it takes."""
        limits = {ranking.lines.numbers[at]: limit for at, limit in select(ranking, spool.line_count, room).items()}
        redacted.update(spool.full_lines(sorted(limits.keys() - redacted.keys()), redactor))
        excerpt = _render(limits, redacted, ranking, spool.line_count)
        of_chars = len(excerpt.text) / max(chars, 1) if chars is not None else 0
        return excerpt, max(of_chars, measure(excerpt.text, tokens) / max(tokens, 1) if tokens is not None else 0)

    room = _first_guess(ranking, chars, tokens)
    excerpt, load = attempt(room)
    lacked_room = not excerpt.text or len(excerpt.text) > room * _FULL_ENOUGH
    if load < _FULL_ENOUGH and room != chars and lacked_room:
        room = int(room * 0.97 / max(load, 0.4))
        excerpt, load = attempt(room)
    caution = 0.99
    while load > 1:
        room = int(room * caution / load)
        caution *= caution
        excerpt, load = attempt(room)
    return excerpt


def _first_guess(ranking: Ranking, chars: int | None, tokens: int | None) -> int:
    if tokens is None:
        return chars or 0
    sample = "\n".join(ranking.lines.texts[at][:2000] for at in ranking.order[: tokens // 20 + 1][::4]) + "\n"
    guess = int(tokens * len(sample) / estimate_tokens(sample))
    return guess if chars is None else min(chars, guess)


def _render(limits: dict[int, int], redacted: dict[int, str], ranking: Ranking, total: int) -> Excerpt:
    kept = line_ranges(limits)
    edges = [(0, 0), *kept, (total + 1, total + 1)]
    omitted = tuple((a + 1, b - 1) for (_, a), (b, _) in pairwise(edges) if b - a > 1)
    shown = {gap[0]: gap_marker(gap) for gap in omitted} if kept else {}
    shortened = []
    for number, limit in limits.items():
        line = without_stamp(redacted[number]).rstrip() if ranking.is_log else redacted[number]
        if len(line) > limit:
            shortened.append(number)
            line = cut_middle(line, limit, _focus(line, ranking))
        shown[number] = line
    text = "".join(f"{shown[number]}\n" for number in sorted(shown))
    return Excerpt(text, kept, omitted, total, tuple(sorted(shortened)))


def _focus(line: str, ranking: Ranking) -> int:
    lowered = line.lower()
    places = (lowered.find(word) for word in ranking.words)
    return next((at for at in places if at >= 0), alarm_position(line))
