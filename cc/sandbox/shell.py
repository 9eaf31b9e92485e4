"""What every back end needs to start a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile

MASK = b"# cc hides this file from commands, because it may hold secrets.\n"


def shell_command(command: str) -> list[str]:
    """Commands are written for bash, which a container's image may lack."""
    return ["/bin/sh", "-c", 'command -v bash >/dev/null && exec bash -c "$1"; eval "$1"', "sh", command]


@contextmanager
def mask_file() -> Iterator[str]:
    """The file that is mounted over each hidden one. Unlike an unreadable one, it lets most programs go on."""
    with NamedTemporaryFile(prefix="cc-mask-", buffering=0) as file:
        file.write(MASK)
        yield file.name
