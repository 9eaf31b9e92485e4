"""The seam between running a check and learning more from it, and the folder that the two share."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from cc.checks.run import CheckRun
from cc.core.sandbox import Job
from cc.text.secrets.redactor import Redactor
from cc.workspace.trial.layers import Layer

HOOKS = Path(__file__).with_name("hooks")
MAX_BYTES = 200_000_000
_SETS_PYTHONPATH = r"(?:^|[;&|(\n]) *(?:env |export )?(?:\w+=\S* +)*?PYTHONPATH=(?![\s;])"
_SHIMS = ("python", "python3", "pytest", "node", "go", "cargo", "ctest", "prove")


class Site(NamedTuple):
    """Where one probe works during one run."""

    folder: Path  # empty at first; the check sees it at this path, and may put anything there
    job: Job
    redactor: Redactor  # for all that it adds to the run


class Written(NamedTuple):
    """What a run has written in its copy of the project."""

    layer: Layer
    paths: set[str]


class Probe(Protocol):
    """It lives outside the project, so that no linter finds it, and it must not change how the check ends."""

    def start(self, site: Site) -> str:
        """Returns shell commands that set the variables by which its hooks are woken."""

    def is_over(self) -> bool:
        """Asked many times a second while the check runs. True stops the check."""

    def finish(self, site: Site, run: CheckRun, written: Written) -> CheckRun:
        """The run, with what was learnt. Raises `ValueError` or `OSError` if that cannot be read."""


def probed_command(check: str, folder: Path, starts: Sequence[str]) -> str:
    """Copies the hooks to `folder`. The check also runs in a plugin's sandbox that cannot show it that folder."""
    folder.mkdir()
    for hook in filter(Path.is_file, HOOKS.iterdir()):
        shutil.copyfile(hook, folder / hook.name)
        (folder / hook.name).chmod(0o755)
    for program in _SHIMS:  # Each has a folder, which goes on PATH only if the real program is there.
        (folder / "bin" / program).mkdir(parents=True)
        (folder / "bin" / program / program).symlink_to("../../shim.sh")
    # The check's own value would replace the one that loads the hooks. After a quote, the word may be mere text.
    unquoted = re.split(r"""['"]""", check, maxsplit=1)[0]
    check = re.sub(_SETS_PYTHONPATH, r"\g<0>$CC_HOOKS:", unquoted) + check[len(unquoted) :]
    start = "; ".join((*starts, '. "$CC_HOOKS/start.sh"'))
    return f'export CC_HOOKS={shlex.quote(str(folder))}; if [ -d "$CC_HOOKS" ]; then {start}; fi; {check}'


def export_root(site: Site) -> str:
    """A shell command that tells the hooks where the check sees the project."""
    root = shlex.quote(f"./{os.path.relpath(site.job.root, site.job.cwd)}")
    return f'export CC_ROOT="$(cd {root} && pwd -P)"'


def without_hooks(site: Site, run: CheckRun) -> CheckRun:
    """A stack trace of Node may pass through a hook."""
    pattern = re.compile(rf"(?m)^ +(?:at|❯) .*{re.escape(site.folder.parent.name)}/hooks/.*\n")
    return run._replace(
        finished=run.finished._replace(output=pattern.sub("", run.output)), text=pattern.sub("", run.text)
    )


def files_in(folder: Path) -> list[Path]:
    """The plain files, in the order in which they were last written. No link is followed."""
    if folder.is_symlink() or folder.parent.is_symlink():
        raise ValueError("its folder has been replaced")
    files = [file for file in folder.iterdir() if not file.is_symlink() and file.is_file()]
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    return sorted(files, key=lambda file: (file.stat().st_mtime_ns, file.name))


def whole_lines(file: Path) -> Iterator[bytes]:
    """A process that is stopped may leave half a line."""
    yield from file.read_bytes().split(b"\n")[:-1]
