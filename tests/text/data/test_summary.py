import csv
import gzip
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import call, say


def pods(count=1500):
    chance = random.Random(1)
    items = [
        {
            "metadata": {"name": f"web-{chance.getrandbits(32):08x}", "namespace": chance.choice(["shop", "blog"])},
            "status": {"phase": "Running", "containers": [{"restarts": chance.choice([0, 0, 1]), "state": {"up": 1}}]},
        }
        for _ in range(count)
    ]
    items[777]["metadata"]["name"] = "payments-7"
    items[777]["status"]["containers"] = [{"restarts": 412, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
    return {"kind": "List", "items": items}


def table(separator):
    chance, text = random.Random(2), io.StringIO()
    rows = [[f"order-{n}", chance.choice(["paid", "sent"]), chance.randint(5, 90), "a, b"] for n in range(4000)]
    rows[1200][1], rows[2400][2], rows[3100][2] = "refunded", -9000, "n/a"
    csv.writer(text, delimiter=separator).writerows([["id", "state", "total", "note"], *rows])
    return text.getvalue()


def summary(text, chars=4000, question="", name="stdin"):
    with Spool.of_text(text, name) as spool:
        return shorten(spool, Redactor(), Limit(chars), question=question).text


def test_the_one_broken_pod_is_sent_whole_with_its_name_and_the_counts(snapshot):
    text = summary(json.dumps(pods(), indent=2))
    assert json.dumps(pods()["items"][777], separators=(",", ":")) in text
    assert text == summary(json.dumps(pods())) == snapshot


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_table_gives_its_rare_extreme_and_ill_typed_rows(separator):
    text = summary(table(separator))
    assert "4,000 records" in text
    assert all(f"order-{row}{separator}" in text for row in (1200, 2400, 3100))


@pytest.mark.parametrize("above", ["sep=;\r\n", "Orders of May\n\nExported: today\n"])
def test_lines_above_the_header_are_kept_apart(above):
    text = summary(above + table(";"))
    assert "4,000 records" in text
    assert above.split()[0] in text
    assert 'state is "refunded", in record 1201 (id "order-1200")' in text


def test_a_table_in_aligned_columns():
    rows = [f"web-{n:<8}  1/1     Running     0          4d" for n in range(900)]
    rows[500] = "db-0          0/1     Evicted     7 (2m ago)   4d"
    text = summary("\n".join(["NAME          READY   STATUS      RESTARTS   AGE", *rows]))
    assert 'STATUS is "Evicted", in record 501 (NAME "db-0")' in text


@pytest.mark.parametrize(
    ("heading", "cell", "name"),
    [
        ("Name", lambda n: f"model {n % 75}", ' (Name "model 40")'),
        ("id", lambda n: 7000 + n, ' (id "7040")'),
        ("plate", lambda n: f"AB-{n}-X", ' (plate "AB-40-X")'),
        ("price", lambda n: f"{n}.5", ""),
        ("depth", lambda n: f"{n}.5" if n % 7 else "NA", ""),
        ("name", lambda n: f"model {n % 5}", ""),
    ],
)
def test_a_record_is_called_by_its_number_and_never_by_a_measurement(heading, cell, name):
    rows = [f"{2000 + n},{cell(n)},{900 if n == 40 else 50 + n % 9}\n" for n in range(100)]
    text = summary(f"weight,{heading},power\n" + "".join(rows), chars=1100)
    assert f"power is 900, the highest, in record 41{name}\n" in text


def test_a_record_that_the_question_names_is_sent():
    assert "order-3333," in summary(table(","), question="what about order-3333?")


def test_a_secret_that_only_its_column_gives_away_is_not_in_the_counts():
    text = summary("user,password,role\n" + "".join(f"u{n},hunter{n % 3}xQ9z,staff\n" for n in range(900)))
    assert "900 records" in text
    assert "hunter" not in text


@pytest.mark.parametrize(
    "line", ["2026-01-02 10:00:00,123 INFO served {n}", "gcc -Wl,-z,now -c unit{n}.c -o unit{n}.o x"]
)
def test_a_log_with_commas_is_no_table(line):
    assert "summary" not in summary("\n".join(line.format(n=n) for n in range(900)))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(VALUES, min_size=1, max_size=5), st.integers(100, 1500))
def test_any_json_fits_its_budget(values, chars):
    assert 0 < len(summary(json.dumps(values * 300, indent=1), chars)) <= chars


def test_piped_condense_still_prints_only_lines_of_the_input_and_brief_describes(cc):
    text = json.dumps(pods(), indent=2)
    lines = cc("condense", "--chars", 3000, stdin=text).out.splitlines()
    assert all(line in text or line.startswith("[... ") for line in lines)
    assert any("CrashLoopBackOff" in line for line in lines)
    assert any("payments-7" in line for line in lines)
    assert "1,500 records" in cc("condense", "--brief", stdin=text).out


def test_the_model_gets_the_summary_and_its_commands_get_the_whole_redacted_input(cc, server):
    require_bubblewrap()
    data = pods() | {"password": "hunter2hunter2"}
    server.script(
        call("bash", command='grep -c namespace $CC_INPUT; tail -2 "${CC_INPUT}"'),
        say("It is payments-7."),
    )
    result = cc("ask", "what is broken?", stdin=json.dumps(data, indent=1))
    assert result.code == 0
    assert "a summary of 1,500 records" in result.err
    assert "CrashLoopBackOff" in server.requests[0].text
    assert server.requests[1].tool_results[0].startswith('1500\n "password": "[REDACTED')


JSON_LOGS = {
    "pino": ({"level": 30, "time": 1, "msg": "served"}, {"level": 50, "time": 1, "msg": "the pool is empty"}),
    "go": ({"Action": "output", "Output": "--- PASS: TestA\n"}, {"Action": "output", "Output": "--- FAIL: TestB\n"}),
    "docker": ({"log": "GET /\n", "stream": "stdout"}, {"log": "panic: nil map\n", "stream": "stderr"}),
    "cargo": (
        {"reason": "compiler-artifact", "target": {"name": "serde"}},
        {"reason": "compiler-message", "message": {"rendered": "error[E0308]: mismatched types\n", "level": "error"}},
    ),
    "unknown": ({"t": 1, "what": "served"}, {"t": 1, "what": "fatal: the disk is full"}),
}


@pytest.mark.parametrize("count", [3000, 60_000])
@pytest.mark.parametrize("kind", JSON_LOGS)
def test_the_only_error_of_a_json_log_is_kept(kind, count):
    usual, error = JSON_LOGS[kind]
    chance = random.Random(3)
    lines = [json.dumps(usual | {"id": "".join(chance.choices("ghijklmnop", k=6))}) for _ in range(count)]
    lines[count // 3] = json.dumps(error, separators=(",", ":"))
    assert lines[count // 3] in summary("\n".join(lines), 2000, name="log.json")


@pytest.mark.parametrize(
    "encode", [lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode("utf-16"))]
)
def test_utf_16_and_gzip_read_like_plain_text(cc, project, encode):
    (project / "a.log.gz").write_bytes(data := encode("start\r\nerror: naïve\r\n"))
    assert cc("condense", "a.log.gz").out == cc("condense", stdin=data).out == "start\nerror: naïve\n"
    assert "error: naïve" in cc("ask", "--dry-run", "-f", "a.log.gz").out


def test_damaged_gzip_is_refused_by_name(cc):
    result = cc("condense", stdin=gzip.compress(b"line\n" * 9000)[:-20])
    assert result.code == 2
    assert "stdin is damaged gzip data" in result.err
