import pytest

from cc.base.text_files import ReadError, read_text, stream_decoder

TEXT = "caf\xe9\nline two\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert read_text(tmp_path / "a") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stream_may_break_anywhere(encoding):
    decode = stream_decoder()
    pieces = [decode(bytes([byte]), False) for byte in TEXT.encode(encoding)]
    assert "".join(pieces) + decode(b"", True) == TEXT


@pytest.mark.parametrize(
    ("data", "reason"), [(b"a\0b", "binary"), (b"x" * 11, "limit of 10 bytes"), (None, "No such file")]
)
def test_what_cannot_be_read_is_named_with_the_reason(tmp_path, data, reason):
    if data:
        (tmp_path / "a").write_bytes(data)
    with pytest.raises(ReadError, match=f"cannot read {tmp_path}/a: .*{reason}"):
        read_text(tmp_path / "a", max_bytes=10)
