"""What may decide a test that fails only sometimes, and the commands that hold each of those things still."""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cc.debug.selection import with_variable

SEEDS = 40
ZONES = ("UTC", "Pacific/Auckland", "America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata")
_PYTHON = (
    r"(?<![\w/.-])(?P<folder>[\w./-]*/)?"
    r"(?:(?P<python>python[\d.]*) +(?:-m +(?P<module>[\w.]+)|(?=[\w./-]+\.py\b))|pytest\b)"
)
_SEEDED_NODE = (
    "--import=data:text/javascript,import{{setFlagsFromString}}from'v8';setFlagsFromString('--random-seed={}')"
)
# What starts workers, and what takes its place.
_WORKERS = (
    (r"(?<=\s)(?:-n ?|--numprocesses[= ])(?:\d+|auto|logical)\b", "-n0"),
    (r"\bjest\b(?!.* (?:-i|--runInBand)\b)(?![./-])", "jest --runInBand"),
    (r"\bvitest(?: run)?\b(?![./-])", r"\g<0> --no-file-parallelism"),
    (r"\bgo test\b", "go test -p=1 -parallel=1"),
    (r"(?<=\s)(?:-j ?|--parallel )\d+\b", "-j1"),
)
_SERIAL = {
    "pytest": 'PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} -n0"',
    "go": 'GOFLAGS="$(go env GOFLAGS) -count=1 -p=1 -parallel=1"',
    "cargo": "RUST_TEST_THREADS=1",
}


class Factor(NamedTuple):
    name: str
    family: str  # the languages for which it can be set
    hold: Callable[[str, int], str]  # the command with that seed, or nothing if it cannot be made


def _hash_seed(command: str, seed: int) -> str:
    return with_variable(command, f"PYTHONHASHSEED={seed}")


def _python_seed(command: str, seed: int) -> str:
    """No variable sets it, so the program is started by a line of Python that does."""

    def seeded(found: re.Match[str]) -> str:
        module = found["module"] or ("" if found["python"] else "pytest")
        start = (
            f'run_module("{module}", None, "__main__", True)'
            if module
            else 'run_path(sys.argv.pop(1), None, "__main__")'
        )
        program = shlex.quote(f"import random, runpy{'' if module else ', sys'}; random.seed({seed}); runpy.{start}")
        return f"{found['folder'] or ''}{found['python'] or 'python3'} -c {program}{'' if module else ' '}"

    changed, count = re.subn(_PYTHON, seeded, command, count=1)
    return changed if count else ""


def _node_seed(command: str, seed: int) -> str:
    return with_variable(command, f'NODE_OPTIONS="{_SEEDED_NODE.format(seed)}"')


FACTORS = (
    Factor("hash seed", "python", _hash_seed),
    Factor("random seed", "python", _python_seed),
    Factor("random seed", "javascript", _node_seed),
)


def in_zone(command: str, zone: str) -> str:
    return with_variable(command, f"TZ={zone}")


def serial_forms(command: str, runners: tuple[str, ...]) -> Iterator[str]:
    """The command with one worker. A script may hide the runner's options, and then a variable must do."""
    for pattern, serial in _WORKERS:
        if re.search(pattern, command):
            yield re.sub(pattern, serial, command, count=1)
            return
    yield from (with_variable(command, _SERIAL[runner]) for runner in runners if runner in _SERIAL)
