"""Compares each count and range in a summary with the truth."""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from statistics import mean, median

from benchmarks.data.files import Cell, Sample

_VALUE = r'"(?:[^"\\]|\\.)*"|[^\s,]+'


def is_summary(text: str) -> bool:
    return text.startswith("[A summary of ")


def false_figures(text: str, sample: Sample) -> list[str]:
    if not is_summary(text):
        return []
    head = text.partition("\n")[0]
    wrong = [] if _count(head.split()[3]) == sample.records else [head]
    by_place = {f"column {at + 1}": cells for at, cells in enumerate(sample.columns.values())}
    for line in text.partition("Fields:\n")[2].split("\n"):
        if not (field := re.fullmatch(r"(.+?)(?: \(in ([\d,]+)\))?: (.+)", line)) or line.startswith("Those rec"):
            break
        cells = sample.columns.get(field[1]) or by_place.get(field[1])
        if cells and not all(_checks(field[3], cells)):
            wrong.append(line)
    return wrong


def _checks(said: str, cells: list[Cell]) -> Iterator[bool]:
    valued = [cell for cell in cells if cell.value is not None and cell.value == cell.value]
    if ends := re.search(rf"from ({_VALUE}) to ({_VALUE})", said):
        yield bool(valued) and _is(ends[1], min(valued, key=lambda cell: cell.value))
        yield bool(valued) and _is(ends[2], max(valued, key=lambda cell: cell.value))
    for word, work_out in (("median", median), ("mean", mean)):
        if figure := re.search(rf"{word} ([^\s,]+)", said):
            yield bool(valued) and math.isclose(float(figure[1]), work_out(c.value for c in valued), rel_tol=1e-5)
    for value, count in re.findall(rf"({_VALUE}) x([\d,]*\d)", said):
        yield sum(_is(value, cell) for cell in cells) == _count(count)
    if always := re.fullmatch(rf"always ({_VALUE})", said):
        yield all(_is(always[1], cell) for cell in cells)
    if different := re.match(r"([\d,]+) different", said):
        yield len({cell.text for cell in cells}) == _count(different[1])


def _is(shown: str, cell: Cell) -> bool:
    if shown == cell.text:
        return True
    if shown.startswith('"'):
        return json.loads(shown) == cell.text and cell.text not in ("null", "true", "false")
    is_number = re.fullmatch(r"-?[\d.]+(?:[eE][-+]?\d+)?", shown) and isinstance(cell.value, int | float | Decimal)
    return bool(is_number) and Decimal(shown) == Decimal(str(cell.value))


def _count(text: str) -> int:
    return int(text.replace(",", ""))
