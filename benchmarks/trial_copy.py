"""How long until a first command has run against the trial of a large project.

python -m benchmarks.trial_copy
"""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from cc.base.settings.schema import Settings
from cc.cli.output.console import Console
from cc.core.changes import Content
from cc.core.sandbox import Job
from cc.sandbox.bubblewrap import Bubblewrap
from cc.sandbox.landlock import Landlock
from cc.tools.builtin.edit import vet_edit
from cc.workspace.hidden import hidden_files
from cc.workspace.project import Project
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial

SOURCE_FILES = 50_000
IGNORED_FILES = 50_000
RUNS = 3


class OldBubblewrap(Bubblewrap):
    _mounts_overlays = False


def make_project(root):
    for top, count in (("src", SOURCE_FILES), ("node_modules", IGNORED_FILES)):
        for number in range(count):
            folder = root / top / f"part{number // 50}"
            if number % 50 == 0:
                folder.mkdir(parents=True)
            (folder / f"file{number}.js").write_text("export const value = 1;\n" * 40)
    (root / ".gitignore").write_text("node_modules/\n")
    for arguments in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    os.sync()


def time_trial(root, sandbox):
    """From nothing to the end of a command that sees an edit and the ignored folder."""
    start = time.perf_counter()
    with closing(Trial(Project(root))) as trial:
        trial.write("src/part0/file0.js", Content(b"edited\n"))
        bench = TrialSandbox(trial, Console(quiet=True), lambda: sandbox, vet_edit)
        command = "grep -q edited src/part0/file0.js && test -f node_modules/part0/file0.js"
        assert bench.run(Job(command, root, root, 60, hidden_files(trial, command))).passed
        return time.perf_counter() - start


def time_cp(root):
    start = time.perf_counter()
    subprocess.run(["cp", "-a", root / "src", root.parent / "copy"], check=True)
    seconds = time.perf_counter() - start
    shutil.rmtree(root.parent / "copy")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        make_project(root)
        reference = time_cp(root)
        print(f"{SOURCE_FILES:,} source files and {IGNORED_FILES:,} ignored; cp -a of the source: {reference:.2f} s")
        for name, kind in (("overlay", Bubblewrap), ("overlay, old bubblewrap", OldBubblewrap), ("Landlock", Landlock)):
            seconds = median(time_trial(root, kind(Settings())) for _ in range(RUNS))
            print(f"{name:<24} {seconds:6.2f} s  {seconds / reference:5.2f} x cp", flush=True)


if __name__ == "__main__":
    main()
