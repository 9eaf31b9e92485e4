"""The labelled CI logs, and the rule by which an excerpt of one is scored.

LogChunks: Brandt, Panichella, Zaidman and Beller, MSR 2020, doi 10.5281/zenodo.3632351, CC BY 4.0.
LogDx-CI v1.2: Bowen Qin, 2026, CC BY 4.0.
"""

import json
import tarfile
from pathlib import Path, PurePath
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "ci-logs"
SETS = ("logchunks", "logdx")


class Log(NamedTuple):
    source: str
    name: str
    project: str
    data: bytes
    labels: list[str]


def load() -> list[Log]:
    if not FOLDER.is_dir():
        raise SystemExit(f"skipped: the labelled logs are not in {FOLDER}.")
    return [log for source in SETS for log in _load_set(source)]


def collapse(line: str) -> str:
    return " ".join(line.split())


def share_kept(log: Log, excerpt: str) -> float:
    """A labelled line is kept when it occurs inside one line of the excerpt."""
    text = "\n".join(map(collapse, excerpt.split("\n")))
    return sum(label in text for label in log.labels) / len(log.labels)


def _load_set(source: str) -> list[Log]:
    with tarfile.open(FOLDER / f"{source}.tar.xz") as archive:
        files = {PurePath(member.name).name: file.read() for member in archive if (file := archive.extractfile(member))}
    rows = map(json.loads, files["labels.jsonl"].splitlines())
    return [Log(source, row["id"], row["group"], files[f"{row['id']}.log"], row["lines"]) for row in rows]
