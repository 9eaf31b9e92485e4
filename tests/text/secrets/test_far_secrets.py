"""Secrets that something far away gives away: a table's heading, a key's marker, or an assignment elsewhere."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.secrets.redactor import Redactor
from cc.text.spool import blocks
from cc.text.spool.spool import Spool
from tests.support.secrets import ALNUM, PRIVATE_KEY, noise

FORMS = {
    "CSV": ",".join,
    "CSV in quotes": lambda cells: ",".join(f'"{cell}"' for cell in cells),
    "semicolons": ";".join,
    "TSV": "\t".join,
    "psql": lambda cells: " " + " | ".join(cells),
    "MySQL or Markdown": lambda cells: f"| {' | '.join(cells)} |",
    "aligned": lambda cells: "".join(cell.ljust(24) for cell in cells),
}
HEADINGS = ["login", "remark", "password", "team"]
ODDITIES = {
    "blank": lambda row, secret: "",
    "comment": lambda row, secret: "# moved from the old server",
    "prose": lambda row, secret: "page break",
    "rule": lambda row, secret: "-" * 30,
    "headings": lambda row, secret: row(HEADINGS),
    "short": lambda row, secret: row(["kim", "new", secret]),
    "long": lambda row, secret: row(["kim", "new", secret, "ops", "extra"]),
    "empty cell": lambda row, secret: row(["kim", "", secret, "ops"]),
    "dashes": lambda row, secret: row(["kim", "new", secret, "---"]),
    "stray quote": lambda row, secret: row(["kim", '7" disk', secret, "ops"]),
    "like a heading": lambda row, secret: row(["kim", "new token", "none", "ops"]),
}


def shown_alone(text, numbers):
    """Each line is read with a new redactor, which has learnt nothing from the others."""
    with Spool.of_text(text, "in") as spool:
        return "\n".join(line for number in numbers for _, line in spool.full_lines([number], Redactor()))


@given(
    st.sampled_from(list(FORMS)), st.lists(st.sampled_from(list(ODDITIES)), max_size=6), st.sampled_from(["\n", "\r\n"])
)
def test_a_column_is_hidden_to_the_end_whatever_stands_between_its_rows(form, oddities, ending):
    row, lines = FORMS[form], [FORMS[form](HEADINGS)]
    for number, oddity in enumerate(oddities):
        lines += ODDITIES[oddity](row, f"odd{number}Zk81vq"), row([f"u{number}", "ok", f"row{number}Zk81vq", "ops"])
    text = ending.join(lines) + ending
    assert "Zk81vq" not in Redactor().redact(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", 20)
        assert "Zk81vq" not in shown_alone(text, range(1, len(lines) + 1))


@pytest.mark.parametrize("form", ["CSV", "semicolons", "TSV", "MySQL or Markdown"])
@pytest.mark.parametrize("breaks", [1, 300])
def test_a_cell_of_many_lines_does_not_end_a_table(form, breaks):
    remark = '"' + "a line\n" * breaks + 'the end"'
    rows = [HEADINGS, ["kim", remark, "firstZk81vq", "ops"], ["lee", "ok", "secondZk81vq", "ops"]]
    assert "Zk81vq" not in Redactor().redact("\n".join(map(FORMS[form], rows)))


@pytest.mark.parametrize("form", FORMS)
def test_the_last_rows_of_a_long_table_are_hidden_in_every_way_of_reading(form):
    rows = [HEADINGS, *([f"u{number}", "ok", f"Zk81vq{number}", "ops"] for number in range(6000))]
    text = "\n".join(map(FORMS[form], rows))
    assert "Zk81vq" not in shown_alone(text, [3000, 6001])
    with Spool.of_text(text, "in") as spool:
        assert "Zk81vq" not in "".join(spool.redacted_pieces(Redactor()))


@pytest.mark.parametrize(
    ("table", "after"),
    [
        (" login | password\n-------+------\n kim | Zk81vq22\n(1 row)\n", "web_1 | build77x\n"),
        ("| login | password |\n|---|---|\n| kim | Zk81vq22 |\n", "\n| job | image |\n|---|---|\n| a | build77x |\n"),
        ("login,password\nkim,Zk81vq22\n", "\nerror: no such image, build77x\n"),
        ("login,password\nkim,Zk81vq22\n", "compiling\n" * 200 + "job,build77x\n"),
        ("LOGIN   PASSWORD\nkim     Zk81vq22\n", "\ndone\nrunning job  build77x\n"),
    ],
)
def test_what_follows_a_table_stays_readable(table, after):
    shown = Redactor().redact(table + after)
    assert ("Zk81vq" in shown, shown.endswith(after)) == (False, True)


def test_a_row_too_long_to_read_at_once_is_not_shown():
    assert "Zk81vq" not in shown_alone(f"remark,password\na,b\n{'x' * 1_200_000},Zk81vq22\n", [3])


@pytest.mark.parametrize(
    "between",
    [
        lambda: "a line of the log, and of no interest to anybody at all\n" * 500_000,
        lambda: "".join(f"token=other{number}x\n" for number in range(20_000)),
        lambda: "x" * 3_000_000 + " ",
    ],
    ids=["28 MB", "many other secrets", "a giant line"],
)
def test_a_password_is_hidden_however_far_below_it_is_assigned(between):
    assert "Zk81vq22" not in shown_alone(f"signing in with Zk81vq22\n{between()}DB_PASSWORD=Zk81vq22\n", [1])


def test_a_long_secret_is_remembered_whole():
    secret = noise(900)
    assert secret[-20:] not in shown_alone(f"got {secret}\n" + "filler\n" * 30_000 + f"API_TOKEN={secret}\n", [1])


def test_the_middle_of_a_huge_key_or_kubernetes_secret_is_hidden():
    body = [noise(64, ALNUM, seed) for seed in range(4000)]
    first, *_, last = PRIVATE_KEY.split("\n")
    key = "\n".join((first, *body, last))
    manifest = "data:\n" + "".join(f"  f{at}: {line}\n" for at, line in enumerate(body)) + "kind: Secret\n"
    for text in (key, manifest):
        assert body[1999] not in shown_alone(text, [2001]) + Redactor().redact(text)
