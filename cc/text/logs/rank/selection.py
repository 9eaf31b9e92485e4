"""Fills a number of characters with ranked lines, counting the gap markers between them."""

from bisect import bisect_left
from itertools import chain, pairwise, starmap

from cc.core.excerpt import LineRange
from cc.text.logs.rank.ranking import FRAME_STARTS, LINE_COST, SHORT_LINE, Ranking
from cc.text.logs.rank.viterbi import RankedLine, best_runs

_LANDMARK_SHARE = 0.15
_CANDIDATE_ROOMS = 3
_LEAST_COST = 5
_BISECTIONS = 7
_BRIEF_LINE_CHARS = 70  # a screen holds few lines, however short they are
_LEAST_LINE_CHARS = 300
_MAX_MISSES = 30


def gap_marker(gap: LineRange) -> str:
    first, last = gap
    return f"[... line {first} ...]" if first == last else f"[... lines {first}-{last} ...]"


def select(ranking: Ranking, total_lines: int, room: int) -> dict[int, int]:
    """For the index of each chosen line, the most characters that it may have."""
    choice = _Choice(ranking, total_lines)
    longest = max(_longest_line(ranking, room), SHORT_LINE)
    # The best line comes first, shortened if need be, so that a tiny budget is not spent on landmarks.
    choice.add(ranking.order[0], longest, room)
    for at in ranking.causes:
        choice.add(at, longest, room // 2)
    landmark_room = min(room, choice.used + int(room * _LANDMARK_SHARE))
    for at in ranking.landmarks:
        choice.add(at, min(longest, max(_LEAST_LINE_CHARS, room // 20)), landmark_room)
    runs = _in_runs(ranking, choice, longest, room) if ranking.worth else []
    misses = 0
    for at in chain(runs, () if ranking.least_merit else ranking.order):
        misses += not choice.add(at, longest, room)
        if misses > _MAX_MISSES:
            break
    choice.close_small_gaps()
    return choice.limits


def _in_runs(ranking: Ranking, choice: "_Choice", longest: int, room: int) -> list[int]:
    """The best runs that fit, and then the lines that a slightly lower price would add."""
    numbers, texts = ranking.lines.numbers, ranking.lines.texts
    lengths = {at: min(len(texts[at]), limit) + 1 for at, limit in choice.limits.items()}
    merits, spent = [], 0
    for at in ranking.order:
        spent += lengths.setdefault(at, min(len(texts[at]), longest) + 1) + _LEAST_COST
        merits.append(ranking.worth[at] / (lengths[at] + LINE_COST))
        if spent > _CANDIDATE_ROOMS * room:
            break
    places = sorted(lengths)
    candidates = [
        RankedLine(
            at,
            1 if at in choice.limits else ranking.worth[at],
            lengths[at] + LINE_COST,
            follows=numbers[at] == last + 1,
            may_open=not texts[at].startswith(FRAME_STARTS),
        )
        for at, last in zip(places, (-1, *(numbers[at] for at in places)), strict=False)
    ]

    def at_price(price: float) -> tuple[list[int], bool]:
        chosen = [one.at for one in best_runs(candidates, price)]
        edges = (0, *(numbers[at] for at in chosen), choice.last_number + 1)
        size = sum(map(lengths.__getitem__, chosen)) + sum(starmap(_gap_cost, pairwise(edges)))
        return chosen, size <= room and not (ranking.least_merit and len(chosen) > room // _BRIEF_LINE_CHARS)

    low, high = max(min(merits) / 2, merits[0] * ranking.least_merit, 1e-30), merits[0] * 2
    more, fits = at_price(low)
    best = more if fits else []
    for _ in range(0 if fits else _BISECTIONS):
        price = (low * high) ** 0.5
        chosen, fits = at_price(price)
        if fits:
            high, best = price, chosen
        else:
            low, more = price, chosen
    return best if ranking.least_merit else best + more


def _longest_line(ranking: Ranking, room: int) -> int:
    """A quarter of the room, or more where the input is only a few long lines."""
    texts = ranking.lines.texts
    if len(texts) > 100:
        return min(max(room // 4, _LEAST_LINE_CHARS), room - 60)
    long = sum(len(text) > room // 4 for text in texts)
    rest = sum(len(text) + 1 for text in texts if len(text) <= room // 4)
    return max((room - rest) // max(long, 1) - 1, min(max(room // 4, _LEAST_LINE_CHARS), room - 60))


class _Choice:
    def __init__(self, ranking: Ranking, total_lines: int) -> None:
        self._lines = ranking.lines
        self.last_number = total_lines
        self._numbers = [0, total_lines + 1]
        self.limits: dict[int, int] = {}
        self.used = _gap_cost(0, total_lines + 1)

    def add(self, at: int, longest: int, room: int) -> bool:
        if at in self.limits:
            return True
        number = self._lines.numbers[at]
        place = bisect_left(self._numbers, number)
        before, after = self._numbers[place - 1], self._numbers[place]
        markers = _gap_cost(before, number) + _gap_cost(number, after) - _gap_cost(before, after)
        cost = min(len(self._lines.texts[at]), longest) + 1 + markers
        if self.used + cost > room:
            return False
        self._numbers.insert(place, number)
        self.limits[at] = longest
        self.used += cost
        return True

    def close_small_gaps(self) -> None:
        """Keep lines that are shorter than the marker that would replace them. A blank line beside a gap joins it."""
        numbers, texts = self._lines.numbers, self._lines.texts
        for side in (-1, 1):
            for at in sorted((at for at in self.limits if not texts[at]), reverse=side > 0):
                if at + side not in self.limits and 0 <= at + side < len(texts):
                    del self.limits[at]
        chosen = sorted(self.limits)
        for before, after in pairwise(chosen):
            if 1 < after - before == numbers[after] - numbers[before] < 30:
                between = range(before + 1, after)
                if sum(len(texts[at]) + 1 for at in between) <= _gap_cost(numbers[before], numbers[after]):
                    self.limits |= dict.fromkeys(between, _LEAST_LINE_CHARS)


def _gap_cost(before: int, after: int) -> int:
    return len(gap_marker((before + 1, after - 1))) + 1 if after - before > 1 else 0
