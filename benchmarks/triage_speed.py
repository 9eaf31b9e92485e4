"""The time and memory of `cc triage --no-model`: on the labelled logs, on 10,000 logs, and with a large history."""

import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

from benchmarks.ci_logs import folder_argument, load
from tests.support.program import BIN


def triage(scratch, *arguments):
    """Seconds, and the peak megabytes of the largest process."""
    start = time.monotonic()
    command = [BIN / "cc", "triage", "--no-model", "--json", "--quiet", *arguments]
    process = subprocess.Popen(command, cwd=scratch, env=os.environ | {"HOME": str(scratch)}, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return time.monotonic() - start, usage.ru_maxrss / 1000


def write(folder, contents):
    folder.mkdir()
    for number, data in enumerate(contents):
        (folder / f"{number:05}.log").write_bytes(data)
    return folder


def main():
    logs = [log.data for log in load(folder_argument(__doc__)) if log.source == "logchunks"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        endings = [data[-20_000:].partition(b"\n")[2] for data in logs]
        folders = {"all": logs, "1,000": (endings * 4)[:1000], "10,000": (endings * 31)[:10_000], "few": logs[:10]}
        folders = {title: write(scratch / title, contents) for title, contents in folders.items()}
        del logs, endings
        for title in ("all", "1,000", "10,000"):
            print("{}: {:.1f} s, {:.0f} MB".format(title, *triage(scratch, folders[title])))
        empty = triage(scratch, folders["few"], "--history", "history.db")[0]
        with closing(sqlite3.connect(scratch / "history.db")) as database, database:
            known, now = database.execute("SELECT fingerprint, job FROM records").fetchall(), time.time()
            rows = (
                (key, n, job, "log", now - n, f"{n // 10:040}", "")
                for n, (key, job) in zip(range(10**6), cycle(known), strict=False)
            )
            database.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, '', 'failed', 0)", rows)
            database.execute(
                """INSERT INTO reports SELECT job, run, time, commit_id, branch, 0, 0, '' FROM records
                WHERE true ON CONFLICT DO NOTHING"""
            )
        full = triage(scratch, folders["few"], "--history", "history.db")[0]
        print(f"ten logs with a million records: {full / empty:.2f} times as long as with none")


main()
