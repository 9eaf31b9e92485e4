import gzip
import io
import os
import resource
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import Error
from cc.text.cleaning import clean
from cc.text.secrets.redactor import Redactor
from cc.text.spool import blocks, search
from cc.text.spool.search import search_spool
from cc.text.spool.spool import MAX_LINE_CHARS, Spool


class Pipe(io.BytesIO):
    """Gives its data in small pieces, as a slow producer does."""

    def __init__(self, data, piece=5000):
        super().__init__(data)
        self._piece = piece

    def seekable(self):
        return False

    def read1(self, size=-1):
        return self.read(self._piece)


def all_lines(spool):
    return [line for _, line in spool.lines(1, spool.line_count, Redactor())]


@pytest.mark.parametrize(
    ("raw", "seen"),
    [
        ("\x1b[1;31merror\x1b[0m: x\n", "error: x\n"),
        ("10%\r50%\r100%\ndone\r\n", "100%\ndone\n"),
        ("kept\r\r\r\nkept too\r    \r\n", "kept\nkept too\n"),
        ("old\x1b[2K\x1b[1Gnew", "new"),
        ("\x1b]8;;https://a.test\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07\x1b(B", "link "),
        ("|\b/\b-\bok\0\x07", "ok"),
        ("\x1b]0;never ended\nnext", "0;never ended\nnext"),
        ("2026-01-01T00:00:00.1234567Z ^[[31mFAIL^[[0m", "2026-01-01T00:00:00.1234567Z FAIL"),
        ("grep '^[[:space:]]' ^[[0m\t \n", "grep '^[[:space:]]' ^[[0m\t \n"),
    ],
)
def test_cleaning_leaves_what_a_person_saw(raw, seen):
    assert clean(raw) == seen


@given(st.text("a \n\r\b\x1b[]0;mG\x07\\\u2028"))
def test_cleaning_keeps_every_line_and_no_control(text):
    cleaned = clean(text)
    assert cleaned.count("\n") == text.count("\n")
    assert not set(cleaned) & set("\r\b\x1b\x07")
    assert clean(cleaned) == cleaned


@given(st.lists(st.integers(0, 300), max_size=40), st.booleans(), st.integers(1, 90))
def test_lines_come_back_however_the_input_was_divided(lengths, ends_in_newline, piece):
    lines = [f"{number}:" + "x" * length for number, length in enumerate(lengths)]
    data = "\n".join(lines).encode()
    if lines and ends_in_newline:
        data += b"\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", 100)
        patch.setattr(blocks, "MEMORY_BYTES", 1000)
        with Spool.read(Pipe(data, piece), "in") as spool:
            assert all_lines(spool) == lines
            assert spool.raw().read() == data


def test_a_file_as_people_save_it_reads_like_a_clean_one():
    spool = Spool.read(io.BytesIO(b"\xef\xbb\xbf  a \r\n\r\n\tcaf\xe9\r\nlast"), "in")
    assert all_lines(spool) == ["  a ", "", "\tcaf\ufffd", "last"]
    assert list(spool.lines(-5, 1, Redactor())) == [(1, "  a ")]
    assert list(spool.lines(9, 12, Redactor())) == []


@pytest.mark.parametrize(("text", "blank"), [("", True), (" \r\n\x1b[0m\n", True), ("\n" * 9000 + "x", False)])
def test_blank_input_is_known(text, blank):
    assert Spool.read(Pipe(text.encode()), "in").is_blank is blank


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (gzip.compress(b"log", mtime=0), "zcat"),
        ("error: x\r\n".encode("utf-16-le"), "iconv"),
        ("error: x\r\n".encode("utf-16-be"), "iconv"),
        (bytes(range(256)) * 20, "strings"),
        (bytes(9000), "strings"),
        (b"\x7fELF\x02\x01\x01" + bytes(57), "strings"),
    ],
)
def test_what_is_not_text_is_refused_with_its_fix(data, advice):
    with pytest.raises(Error, match=f"^in is .*{advice}"):
        Spool.read(Pipe(data), "in")


@pytest.mark.parametrize("nuls", [1, 3000])
def test_stray_nuls_do_not_make_a_log_binary(nuls):
    assert all_lines(Spool.read(Pipe(b"start\n" + bytes(nuls) + b"error: x\n"), "in")) == ["start", "error: x"]


def test_endless_input_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_BYTES", 3_000_000)
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as yes, pytest.raises(Error, match="larger than the limit"):
        Spool.read(yes.stdout, "stdin")


def test_a_full_disk_is_named(cc):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = cc("condense", stdin=b"a line of the log\n" * 200_000, preexec_fn=small_disk)
    assert result.code == 2
    assert result.out == ""
    assert "TMPDIR" in result.err


def test_large_input_has_no_name_on_disk(tmp_path, monkeypatch):
    folder = tmp_path / "temp"
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    with Spool.of_text("a line\n" * 400_000, "in") as spool:
        assert list(spool.lines(400_000, 400_000, Redactor())) == [(400_000, "a line")]
        assert os.listdir(folder) == []


def test_small_input_does_not_load_the_scorer():
    code = (
        "import sys; from cc.text.shorten import *; s = Spool.read(sys.stdin.buffer, 'in');"
        "print(shorten(s, Redactor(), Limit(tokens=1000)).text,"
        "[m for m in sys.modules if '.logs.' in m or m == 'regex'])"
    )
    done = subprocess.run([sys.executable, "-c", code], input="hi", text=True, capture_output=True, check=True)
    assert done.stdout == "hi\n ['cc.text.logs.condense']\n"


@pytest.mark.parametrize("filler", [10, 300_000])
def test_search_finds_lines_by_number(filler):
    with Spool.of_text("same line\n" * filler + "\x1b[31mneedle\x1b[0m 7\r\nend\n", "in") as spool:
        assert list(search_spool(spool, r"^needle \d$", Redactor())) == [(filler + 1, "needle 7")]


def test_a_giant_line_is_shortened_and_can_be_searched():
    with Spool.of_text(f"before\nstart {'x ' * 800_000}needle{' y' * 800_000} end\nafter", "in") as spool:
        before, giant, after = all_lines(spool)
        [(number, found)] = search_spool(spool, "needle", Redactor())
    assert before == "before"
    assert giant[:5] == "start"
    assert giant[-3:] == "end"
    assert after == "after"
    assert len(giant) <= MAX_LINE_CHARS
    assert number == 2
    assert "x needle y" in found


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [("(", "not a regular"), ("(a|aa)+$", "too long"), ("((a{999}){999}){999}", "too many repetitions")],
)
def test_a_bad_or_endless_pattern_is_an_error(pattern, problem, monkeypatch):
    monkeypatch.setattr(search, "_LINE_SECONDS", 0.05)
    with pytest.raises(Error, match=problem):
        list(search_spool(Spool.of_text("a" * 80 + "!", "in"), pattern, Redactor()))


def test_lone_carriage_returns_end_lines_unless_they_redraw_one():
    assert all_lines(Spool.read(Pipe(b"make\rgcc a.c\rerror: x\rstop\r"), "in")) == [
        "make",
        "gcc a.c",
        "error: x",
        "stop",
    ]
    assert all_lines(Spool.read(Pipe(b"".join(b"got %d%%\r" % n for n in range(101))), "in")) == ["got 100%"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_decides_the_encoding(encoding):
    data = ("\ufeff" + "error: 找不到 é\r\n" * 30_000).encode(encoding)
    assert Spool.read(io.BytesIO(data), "in").text(Redactor()) == "error: 找不到 é\n" * 30_000
