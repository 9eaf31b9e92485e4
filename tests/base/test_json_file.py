import stat

import pytest

from cc.base.json_file import DamagedFile, JsonFile, NewerFile


def names(stored):
    return [name.upper() for name in stored["names"]]


def test_what_is_written_carries_its_version_and_is_private(project):
    file = JsonFile(project / "new/file.json", 3)
    file.write({"names": ["a"]})
    assert file.path.read_text() == '{"version": 3, "names": ["a"]}'
    assert stat.S_IMODE(file.path.stat().st_mode) == 0o600
    assert file.read(names) == ["A"]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (None, FileNotFoundError),
        (b'{"version": 3, "na', DamagedFile),
        (b"\xff", DamagedFile),
        (b"[]", DamagedFile),
        (b'{"version": 3}', DamagedFile),
        (b'{"version": 3, "names": [1]}', DamagedFile),
        (b'{"version": 4, "names": ["a"]}', NewerFile),
    ],
)
def test_a_file_that_cannot_be_used_is_named_or_is_no_cache(project, content, error):
    file = JsonFile(project / "file.json", 3)
    if content:
        file.path.write_bytes(content)
    with pytest.raises(error, match=r"file\.json"):
        file.read(names)
    assert file.try_read(names) is None
