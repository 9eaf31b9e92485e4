"""Awkward but ordinary data files, each with the truth about it."""

import csv
import io
import json
import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, NamedTuple

ROWS = 600
WORDS = ("oak", "elm", "fir", "ash", "yew", "pine", "lime")


class Cell(NamedTuple):
    text: str
    value: Any = None  # the number or time that it stands for, if any


Columns = dict[str, list[Cell]]


class Sample(NamedTuple):
    text: str
    records: int | None  # None if no count would be true
    columns: Columns


def is_set_aside(name: str) -> bool:
    return zlib.crc32(name.encode()) % 3 == 0


def texts(make: Callable[[int], str]) -> list[Cell]:
    return [Cell(make(row)) for row in range(ROWS)]


def numbers(write: Callable[[Any], str] = str, places: int = 2, low: int = 0, high: int = 990) -> list[Cell]:
    chance = random.Random(places)
    values = [Decimal(chance.randint(low * 10**places, high * 10**places)).scaleb(-places) for _ in range(ROWS)]
    values[345] = Decimal(high * 48) + (Decimal("0.75") if places else 0)
    return [Cell(write(value), value) for value in values]


def times(write: Callable[[datetime], str], hours: int = 24) -> list[Cell]:
    start = datetime(2023, 11, 20, tzinfo=UTC)
    moments = [start + timedelta(hours=hours * (row * 7 % ROWS)) for row in range(ROWS)]
    return [Cell(write(moment), moment) for moment in moments]


def having(cells: list[Cell], odd: dict[int, str]) -> list[Cell]:
    return [Cell(odd[row]) if row in odd else cell for row, cell in enumerate(cells)]


def usual(**others: list[Cell]) -> Columns:
    names, kinds = texts(lambda row: f"item-{row}"), texts(lambda row: WORDS[row % 5])
    return {"name": names, "kind": kinds, "qty": numbers(places=0, high=90), **others}


def rows_of(columns: Columns) -> list[list[str]]:
    return [list(columns), *([cell.text for cell in row] for row in zip(*columns.values(), strict=True))]


def written(rows: Sequence[Sequence[str]], separator: str = ",", **options: Any) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def table(columns: Columns, separator: str = ",", above: str = "", below: str = "", **options: Any) -> Sample:
    return Sample(above + written(rows_of(columns), separator, **options) + below, ROWS, columns)


def unquoted(columns: Columns, separator: str) -> Sample:
    return Sample("".join(separator.join(row) + "\n" for row in rows_of(columns)), ROWS, columns)


def edited(sample: Sample, edit: Callable[[list[str]], list[str]]) -> Sample:
    return sample._replace(text="\n".join(edit(sample.text.splitlines())) + "\n")


def padded(columns: Columns, gap: str, right: Sequence[str] = ()) -> list[str]:
    def width(text: str) -> int:
        return sum(2 if letter > "\u2e7f" else 1 for letter in text)

    rows = rows_of(columns)
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def pad(text: str, room: int, name: str) -> str:
        return " " * (room - width(text)) + text if name in right else text + " " * (room - width(text))

    return [gap.join(map(pad, row, widths, columns)) for row in rows]


def aligned(columns: Columns, gap: str = "   ", right: Sequence[str] = ()) -> Sample:
    return Sample("".join(line.rstrip() + "\n" for line in padded(columns, gap, right)), ROWS, columns)


def european(value: Decimal) -> str:
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def kinds_of_cells() -> Iterator[tuple[str, list[Cell]]]:
    yield "thousands", numbers("{:,}".format)
    yield "whole thousands", numbers("{:,}".format, 0, high=9000)
    yield "decimal commas", numbers(lambda value: str(value).replace(".", ","))
    yield "three places after a comma", numbers(lambda value: str(value).replace(".", ","), 3)
    yield "points and commas", numbers(european)
    yield "points for thousands", numbers(european, 0, high=9000)
    yield "spaces for thousands", numbers(lambda value: european(value).replace(".", "\u202f"))
    yield "apostrophes", numbers(lambda value: f"{value:,}".replace(",", "'"))
    yield "dollars", numbers("${:,}".format)
    yield "euros", numbers(lambda value: european(value) + " €")
    yield "percent", numbers("{}%".format, high=9)
    yield "brackets", numbers(lambda value: f"({-value:,})" if value < 0 else f"{value:,}", low=-900)
    yield "plus signs", numbers("{:+}".format, low=-900)
    yield "minus behind", numbers(lambda value: f"{-value}-" if value < 0 else str(value), low=-900)
    yield "no zero before the point", numbers(lambda value: str(value).lstrip("0"), high=2)
    yield "exponents", numbers("{:.6E}".format)
    yield "postcodes", texts(lambda row: f"{row * 163 % 99999:05}")
    yield "long integers", [Cell(str(2**63 + row * 3), 2**63 + row * 3) for row in range(ROWS)]
    yield "hex ids", texts(lambda row: f"{row * 5 + 256:x}")
    yield "missing values", having(numbers(), {3: "NaN", 9: "NULL", 50: "N/A", 51: "", 52: "", 70: "-"})
    yield "infinity", [*numbers()[:-1], Cell("inf", Decimal("inf"))]
    yield "versions", texts(lambda row: f"1.{row % 14}")
    yield "long versions", texts(lambda row: f"{row % 12}.{row % 31}.{row % 7}")
    yield "day first", times("{:%d/%m/%Y}".format)
    yield "month first", times("{:%m/%d/%Y}".format)
    yield "iso dates", times("{:%Y-%m-%d}".format)
    yield "time zones", times(lambda at: at.astimezone(timezone(timedelta(hours=at.hour % 3 * 9 - 9))).isoformat(), 1)
    sizes = [(row + 1, "KMG"[row % 3]) for row in range(ROWS)]
    yield "sizes", [Cell(f"{size}{unit}", size * 1024 ** " KMG".index(unit)) for size, unit in sizes]
    yield "one text cell", having(numbers(), {200: "see note"})
    yield "one large value with a unit", [*numbers()[:-1], Cell("2.5M", Decimal(2_500_000))]
    yield "line breaks", having(texts(lambda row: WORDS[row % 3]), {7: "one\ntwo", 400: "a,b\n\nc,d,e,f\ng"})
    yield "doubled quotes", having(texts(lambda row: WORDS[row % 3]), {7: 'a "big" one', 400: '7"'})


def separated() -> Iterator[tuple[str, Sample]]:
    plain, rows = table(usual()), rows_of(usual())
    for separator, form in ((",", "csv"), ("\t", "tsv")):
        for name, odd in (
            ("unclosed quote", {100: '"Blue'}),
            ("two stray quotes", {100: '"Blue', 450: '"Green'}),
            ("quote and inch mark", {100: '"Blue', 450: 'nail 2"'}),
            ("near quote and inch mark", {100: '"Blue', 101: 'nail 2"'}),
            ("quoted first word", {100: '"Blue" moon'}),
        ):
            yield f"{name} in {form}", unquoted(usual(kind=having(usual()["kind"], odd)), separator)
    notes = having(texts(lambda row: f"a, {WORDS[row % 3]}"), {30: 'say "hi", then go', 300: 'ends in "'})
    yield "backslashes", table(usual(kind=notes), quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\")
    yield "separator in a bare cell", unquoted(usual(kind=having(usual()["kind"], {77: "oak,99999"})), ",")
    short = usual(note=having(texts(lambda row: WORDS[row % 2]), dict.fromkeys(range(0, ROWS, 9), "")))
    yield "short rows", edited(table(short), lambda lines: [line.rstrip(",") for line in lines])
    yield "trailing separators", edited(plain, lambda lines: [line + "," for line in lines])
    yield "trailing separators in rows", edited(plain, lambda lines: [lines[0], *(line + "," for line in lines[1:])])
    for name, header in (("duplicate", "name,qty,qty"), ("empty", ",kind,qty"), ("numeric", "name,kind,2024")):
        columns = dict(zip(header.replace("qty,qty", "qty,-").split(","), usual().values(), strict=True))
        yield f"{name} names", Sample(header + "\n" + written(rows[1:]), ROWS, columns)
    yield "years as names", table({"land": usual()["name"], "2022": numbers(), "2023": numbers(places=1)})
    yield "no header", plain._replace(text=written(rows[1:]))
    words = {"name": usual()["name"], "kind": usual()["kind"]}
    yield "no header and no numbers", Sample(written(rows_of(words)[1:]), ROWS, words)
    yield "title", table(usual(), above="Stock of May\n\nExported: today\n")
    yield "padded title", table(usual(), above="Stock of May,,\n,,\n")
    yield "comments", table(usual(), above="# made by stock, v2\n# site: a, b, c\n", below="# end\n")
    yield "units below the header", edited(plain, lambda lines: [lines[0], ",,pieces", *lines[1:]])
    total = sum(cell.value for cell in usual()["qty"])
    yield "total", table(usual(), below=f"Total,,{total}\n")
    yield "total in German", table(usual(), ";", below=f";;\nSumme;;{total}\n")
    yield "total with no label", table(usual(), below=f",,{total}\n")
    yield "count below", table(usual(), "|", below=f"({ROWS} rows)\n")
    yield "repeated header", edited(plain, lambda lines: [*lines[:300], lines[0], *lines[300:]])
    yield "repeated header and mark", edited(plain, lambda lines: [*lines[:300], "\ufeff" + lines[0], *lines[300:]])
    yield "two tables", Sample(plain.text + "\nsite,town,staff\n" + "north,Ely,70000\n" * 40, None, {})
    yield "sep line", table(usual(price=numbers(european)), ";", above="sep=;\n")
    bare = usual(price=numbers(european), cost=numbers(european, 1), tax=numbers(european, 3))
    yield "more commas than semicolons", table(bare, ";")
    yield "mark and crlf", table(usual(), above="\ufeff", lineterminator="\r\n")
    yield "blank lines", table(usual(), lineterminator="\n\n")
    yield "spaces after commas", unquoted(usual(), ", ")
    yield "cut in a row", Sample(plain.text + "item-600,oa", None, usual())
    yield "cut in a quote", Sample(plain.text + 'item-600,"oak, an', None, usual())
    secrets = texts(lambda row: f"hunter{row % 3}xQ9z")
    yield "passwords", table(usual(password=secrets))._replace(columns=usual())


def drawn() -> Iterator[tuple[str, Sample]]:
    head, *body = padded(usual(), " | ", ["qty"])
    rule = "".join("+" if letter == "|" else "-" for letter in head)
    yield "psql", Sample(" " + "\n ".join([head, rule, *body]) + f"\n({ROWS} rows)\n", ROWS, usual())
    boxed, edge = [f"| {line} |" for line in (head, *body)], f"+-{rule}-+"
    lines = [edge, boxed[0], edge, *boxed[1:], edge, f"{ROWS} rows in set (0.01 sec)"]
    yield "mysql", Sample("\n".join(lines), ROWS, usual())
    yield "markdown", Sample("\n".join([boxed[0], "|:---|---|---:|", *boxed[1:]]), ROWS, usual())
    name, kind, qty = usual().values()
    ports = texts(lambda row: "80/tcp, 443/tcp" if row % 4 else "")
    status = texts(lambda row: f"Up {row % 5 + 2} hours")
    yield "docker ps", aligned({"CONTAINER ID": name, "STATUS": status, "PORTS": ports, "NAMES": kind})
    restarts = [Cell("9000 (2m ago)", 9000), *qty[1:]]
    yield "kubectl", aligned({"NAME": name, "STATUS": kind, "RESTARTS": restarts, "NOMINATED NODE": kind})
    commands = texts(lambda row: f"/bin/{WORDS[row % 4]} -n  {row % 2}")
    yield (
        "ps",
        aligned({"USER": kind, "PID": qty, "%CPU": numbers(places=1), "COMMAND": commands}, " ", ["PID", "%CPU"]),
    )
    pushed = having(kind, {90: "systemd-timesyncd"})
    lines = [f"{user.text:8} {count.text:>5} {row}" for row, (user, count) in enumerate(zip(pushed, qty, strict=True))]
    columns = {"USER": pushed, "RSS": qty, "PID": [Cell(str(row), row) for row in range(ROWS)]}
    yield "ps with a wide cell", Sample("\n".join(["USER       RSS PID", *lines]), ROWS, columns)
    yield "df", aligned({"Filesystem": name, "Used": qty, "Use%": numbers("{}%".format, 0, high=2), "Mounted on": kind})
    lines = [f"-rw-r--r-- 1 me me {size.text:>5} May  3 10:00 a {row}.txt" for row, size in enumerate(qty)]
    yield "ls -l", Sample("\n".join(["total 2400", *lines]), ROWS, {})
    yield "wide characters", aligned({"NAME": name, "TOWN": texts(lambda row: ("東京都", "Ely")[row % 2]), "QTY": qty})
    yield (
        "aligned with a rule",
        edited(
            aligned({"NAME": name, "KIND": kind, "QTY": qty}),
            lambda lines: [lines[0], "----       ----   ---", *lines[1:]],
        ),
    )


def in_json() -> Iterator[tuple[str, Sample]]:
    def literal(values: Sequence[Any]) -> list[Cell]:
        return [Cell(json.dumps(value), value if type(value) in (int, float) else None) for value in values]

    def listed(values: Sequence[Any]) -> Sample:
        return Sample(json.dumps([{"v": value} for value in values]), ROWS, {"v": literal(values)})

    items = [{"name": name, "kind": kind, "qty": int(qty)} for name, kind, qty in rows_of(usual())[1:]]
    lines, whole = list(map(json.dumps, items)), json.dumps(items, indent=1)
    yield "json", Sample(whole, ROWS, usual())
    yield "json with mark and crlf", Sample("\ufeff" + whole.replace("\n", "\r\n"), ROWS, usual())
    yield "json that is cut", Sample(whole[:-900], None, {})
    yield "json lines", Sample("\n\n".join(lines), ROWS, usual())
    yield "json lines with a bad one", Sample("\n".join([*lines[:99], '{"name": "it', *lines[99:]]), None, usual())
    yield "json lines of arrays", Sample("\n".join(json.dumps([row, 1]) for row in range(ROWS)), ROWS, {})
    yield "joined json", Sample("\n".join(json.dumps(item, indent=2) for item in items), ROWS, usual())
    yield "joined pages", Sample(json.dumps(items[:400]) + json.dumps(items[400:]), ROWS, usual())
    nested = {"meta": {"count": 9}, "data": {"tags": list(range(30)), "rows": items}}
    yield "several arrays", Sample(json.dumps(nested), ROWS, usual())
    by_name = {item["name"]: {"qty": item["qty"]} for item in items}
    yield "object of records", Sample(json.dumps(by_name), ROWS, {"key": usual()["name"], "value.qty": usual()["qty"]})
    yield "duplicate keys", Sample(whole.replace('"qty"', '"qty": 99999, "qty"', 1), ROWS, usual())
    dotted = [{"a.b": row % 2, "a": {"b": 7}} for row in range(ROWS)]
    yield "points in keys", Sample(json.dumps(dotted), ROWS, {"a.b": literal([7] * ROWS)})
    yield "booleans and bits", listed([(True, 1, 0, False, 1)[row % 5] for row in range(ROWS)])
    yield "null and its name", listed([(None, "null", "true", True, None)[row % 5] for row in range(ROWS)])
    yield "long integers in json", listed([2**64 + row for row in range(ROWS)])
    yield "not a number in json", listed([float("nan"), float("inf"), *(row / 4 for row in range(ROWS - 2))])
    mixed = [*literal(range(ROWS - 1)), Cell('"70000"', 70000)]
    yield "a number in quotes", listed([*range(ROWS - 1), "70000"])._replace(columns={"v": mixed})
    yield "numbers as text", Sample(json.dumps([{"v": cell.text} for cell in numbers()]), ROWS, {"v": numbers()})
    yield "scalars", Sample(json.dumps(list(range(ROWS * 9))), ROWS * 9, {"value": literal(range(ROWS * 9))})
    tags = [list(WORDS[: row % 4]) for row in range(ROWS)]
    columns = {"tags[]": [Cell(tag) for row in tags for tag in row]}
    yield "lists in records", Sample(json.dumps([{"tags": row} for row in tags]), ROWS, columns)
    yield "redacted numbers", Sample(json.dumps([item | {"password": 81726354} for item in items]), ROWS, usual())


def samples() -> dict[str, Sample]:
    by_cell = {name: table(usual(v=cells), ",;\t"[len(name) % 3]) for name, cells in kinds_of_cells()}
    return by_cell | dict(separated()) | dict(drawn()) | dict(in_json())
