"""Every count and range in a summary is true."""

import json
import random
import re
from decimal import Decimal

import pytest

from benchmarks.data import files
from benchmarks.data.files import ROWS, Cell, Sample, edited, table, usual
from benchmarks.data.judge import false_figures, is_summary
from benchmarks.data.truth import summary_of
from cc.text.data import summary

SAMPLES = files.samples()
WITHOUT_SUMMARY = {
    "near quote and inch mark in csv",
    "units below the header",
    "total in German",
    "two tables",
    "cut in a row",
    "cut in a quote",
    "ls -l",
    "redacted numbers",
    "json that is cut",
    "json lines with a bad one",
}


def field(text, name):
    return re.search(rf"(?m)^{re.escape(name)}: (.*)", text)[1]


@pytest.mark.parametrize("name", SAMPLES)
def test_an_awkward_file_gets_a_true_summary_or_none(name):
    text = summary_of(SAMPLES[name].text)
    assert false_figures(text, SAMPLES[name]) == []
    assert is_summary(text) or name in WITHOUT_SUMMARY


@pytest.mark.parametrize(
    "claim", ["from 0 to 90", "from 1 to 4320", "mean 45", "median 3", "5 x1", "7 different", "always 5"]
)
def test_the_judge_notices_a_false_figure(claim):
    assert false_figures(f"[A summary of 600 records in x.]\nFields:\nqty: {claim}\n", table(usual()))


@pytest.mark.parametrize(
    "name",
    [
        "thousands",
        "decimal commas",
        "points and commas",
        "apostrophes",
        "dollars",
        "euros",
        "brackets",
        "missing values",
    ],
)
def test_numbers_in_any_usual_notation_get_their_range(name):
    assert " to 47520.75, median " in field(summary_of(SAMPLES[name].text), "v")


@pytest.mark.parametrize("name", ["points for thousands", "postcodes", "hex ids", "versions", "day first", "sizes"])
def test_values_whose_order_is_in_doubt_get_no_range(name):
    assert "from" not in field(summary_of(SAMPLES[name].text), "v")


def test_a_digit_of_another_script_may_be_the_highest_number():
    text = summary_of(table(usual(v=files.having(files.numbers(), {5: "９９９９９"}))).text)
    assert "from" not in field(text, "v")
    assert "item-5" in text


@pytest.mark.parametrize(
    ("at", "line"),
    [
        (1, "text,text,%"),
        (1, "[-],[-],m3"),
        (300, "oak Total,,9000"),
        (300, "Northern sites,,"),
        (300, "item-7,oak\nand elm,5"),
        (300, "qty,kind,name"),
        (ROWS + 1, "Source: the stock list,,"),
        (ROWS + 1, "\nPage,of,2"),
        (ROWS + 1, "(7 rows)"),
        (ROWS + 1, "Total,oil,9000"),
        (300, 'item-7,"oak\rand elm",5'),
        (ROWS + 1, "fatal: the connection was lost"),
    ],
)
def test_a_table_with_a_line_that_may_be_no_record_gets_no_summary(at, line):
    assert not is_summary(summary_of(edited(table(usual()), lambda lines: [*lines[:at], line, *lines[at:]]).text))


def test_a_total_above_the_records_is_not_one_of_them():
    total = sum(cell.value for cell in usual()["qty"])
    sample = edited(table(usual()), lambda lines: [lines[0], f"all-0,oak,{total}", *lines[1:]])
    text = summary_of(sample.text)
    assert f"Around them: all-0,oak,{total}" in text
    assert false_figures(text, sample) == []


def test_a_log_that_begins_in_capitalised_words_is_no_table():
    assert not is_summary(summary_of("INFO  Server Started\n" + "".join(f"INFO  served {n}\n" for n in range(900))))


def test_more_values_than_are_counted_keep_their_range_and_their_odd_ones():
    rows = [{"n": n, "note": f"call {n} done"} for n in range(40_000)]
    rows[39_000] = {"n": "n/a", "note": "fatal: the disk is full"}
    text = summary_of(json.dumps(rows))
    assert field(text, "n") == 'from 0 to 39999, mean 19999, "n/a" x1'
    assert field(text, "note").startswith("over ")
    assert 'note is "fatal: the disk is full"' in text


def test_a_record_too_large_to_decode_at_once_is_counted_like_the_others():
    text = summary_of(json.dumps([{"at": [1]}] * 30 + [{"at": [2] * 50_000}]))
    assert field(text, "at[]") == "2 x50,000, 1 x30"


def test_the_other_arrays_of_an_object_are_named():
    text = summary_of(json.dumps({"users": [{"n": 1}] * 900, "teams": [{"n": 2}] * 40}))
    assert "900 records in JSON, at .users" in text
    assert ".teams has 40 members" in text


def test_input_over_the_limit_is_not_described_by_its_beginning(monkeypatch):
    monkeypatch.setattr(summary, "MAX_BYTES", 5000)
    assert not is_summary(summary_of(table(usual()).text))


@pytest.mark.parametrize("as_json", [False, True])
def test_secrets_are_hidden_in_every_part_of_a_large_input(as_json):
    rows = [["user", "password", "note"], *([f"u{n}", "plumjamtart", "x" * 300] for n in range(4000))]
    rows[3900][1] = "quincejelly"
    text = json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]) if as_json else files.written(rows)
    assert re.fullmatch(r'"\[REDACTED:\w+#1\]" x3,999, "\[REDACTED:\w+#\d\]" x1', field(summary_of(text), "password"))


NOTATIONS = [
    str,
    "{:,}".format,
    "${:,}".format,
    files.european,
    lambda value: str(value).replace(".", ","),
    lambda value: f"({-value})" if value < 0 else str(value),
]
TEXTS = ["oak", "a, b", "x;y", "p|q", 'a "b"', '7"', '"open', "two\nlines", "東京", "C:\\", "1e5", "007", ""]


def random_column(chance, rows):
    if chance.random() < 0.4:
        choices = chance.sample(TEXTS, 3)
        return [Cell(text, Decimal(text) if text == "1e5" else None) for text in chance.choices(choices, k=rows)]
    write, places, size = chance.choice(NOTATIONS), chance.randint(0, 4), 10 ** chance.choice([1, 3, 4, 7, 20])
    values = (Decimal(chance.randint(chance.choice([0, -size]), size)).scaleb(-places) for _ in range(rows))
    missing = chance.choice([0, 0, 0.02, 0.5])
    return [Cell(chance.choice(["", "n/a"])) if chance.random() < missing else Cell(write(v), v) for v in values]


def random_sample(chance):
    rows = chance.randint(300, 400)
    columns = {"name": [Cell(f"item-{row}") for row in range(rows)]}
    columns |= {name: random_column(chance, rows) for name in chance.sample(["a", "b c", "2024"], chance.randint(1, 3))}
    header, *body = files.rows_of(columns)
    if chance.random() < 0.25:
        items = [dict(zip(header, row, strict=True)) for row in body]
        text = chance.choice([json.dumps({"all": items}, indent=1), "\n".join(map(json.dumps, items))])
        return Sample(text, rows, columns)
    for extra in ([], header):
        if chance.random() < 0.3:
            body.insert(chance.randrange(rows), extra)
    above, below = chance.choice(["", "\ufeff", "Stock\n\n", "# a note\n"]), chance.choice(["", f"({rows} rows)\n"])
    text = files.written([header, *body], chance.choice(",;\t|"), lineterminator=chance.choice(["\n", "\r\n"]))
    return Sample(above + text + below, rows, columns)


@pytest.mark.parametrize("seed", range(4))
def test_every_figure_about_a_generated_table_is_true(seed):
    chance, described = random.Random(seed), 0
    for _ in range(30):
        sample = random_sample(chance)
        text = summary_of(sample.text)
        assert false_figures(text, sample) == []
        described += is_summary(text)
    assert described > 20
