"""Peak memory of a summary, as a multiple of the input: for the whole process, and beyond that for a tiny input.

python -m benchmarks.data.memory
"""

import json
import sys
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

from benchmarks.log_speed import MB, run

BRIEF = [sys.executable, "-m", "cc", "condense", "--brief", "--quiet"]


def order(number: int) -> dict[str, object]:
    return {"id": f"order-{number}", "state": ("paid", "sent")[number % 2], "total": number * 7919 % 100_003 / 100}


# What opens the text, what writes each record, what stands between them, and what closes the text.
FORMS: dict[str, tuple[str, Callable[[int], str], str, str]] = {
    "CSV": ("id,state,total\n", lambda number: ",".join(map(str, order(number).values())), "\n", "\n"),
    "JSON records": ('{"items": [', lambda number: json.dumps(order(number)), ",", "]}"),
    "JSON lines": ("", lambda number: json.dumps(order(number)), "\n", "\n"),
    "JSON numbers": ("[", str, ",", "]"),
}


def write(path: Path, form: str, size: int) -> None:
    opening, record, between, closing = FORMS[form]
    with path.open("w") as file:
        written = file.write(opening + record(0))
        for number in count(1):
            if written > size - 200:
                break
            written += file.write(between + record(number))
        file.write(closing)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for form in FORMS:
            write(path, form, 1000)
            tiny = run(BRIEF, ["cat", str(path)])[2]
            for size in (5, 50):
                write(path, form, size * MB)
                seconds, _, peak = run(BRIEF, ["cat", str(path)])
                ratios = f"{peak / size:4.1f} x, growth {(peak - tiny) / size:4.1f} x"
                print(f"{form:13}{size:3} MB: {peak:4.0f} MB, {ratios}, {seconds:4.1f} s", flush=True)


if __name__ == "__main__":
    main()
