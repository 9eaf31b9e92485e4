"""Why a file cannot be opened or run."""

import codecs
import os
import pwd
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cc.knowledge.lookups.commands import command, places_of
from cc.knowledge.lookups.scene import Scene, how_alike, like, misspelt, remedy

_SCRIPTS = r"[^/.]+|[^/]+\.(?:sh|bash|py|js|pl|rb)"
_WRITES = r"""cannot (?:create|touch|move)|output file|, ["'][wax]b?["']|[wW]rite|\bmkdir\b"""
_HEAD_BYTES = 256


def path(scene: Scene, written: str) -> Iterator[str]:
    file = Path(os.path.normpath(scene.cwd / written))
    if "/" not in written and not os.path.lexists(file) and re.search(rf"sh: .*{re.escape(written)}: [Pc]", scene.text):
        file = next(iter(places_of(scene, written)), file)  # The shell has found it on its PATH.
    if written.startswith("~/") and (meant := Path(written).expanduser()).exists() and _may_examine(scene, meant):
        yield f"{written} exists, but only a shell turns ~ into the home folder."
        yield remedy("expand the ~ in the program, or to give the whole path")
    elif (
        "/" not in written and not os.path.lexists(file) and re.search(r"_execute_child|\bspawn\b|\bexec:", scene.text)
    ):
        yield from command(scene, written)
    elif not os.path.exists(file) and "ermission denied" not in scene.text:
        yield from missing(scene, file)
    elif _may_examine(scene, file):
        problems = [*_script(scene, file), *_permissions(scene, file)]
        yield from problems or ([f"{scene.shown(file)} exists here."] if os.path.exists(file) else missing(scene, file))


def carriage_return(scene: Scene, written: str) -> Iterator[str]:
    """env does not name the script, so then all of the project's are looked at."""
    named = [scene.cwd / written] if written else scene.find(_SCRIPTS)[:500]
    for file in named:
        head = scene.data(file, _HEAD_BYTES) if _may_examine(scene, file) else b""
        if b"\r\n" in head and (written or head.startswith(b"#!")):
            yield from has_crlf(scene, file)


def missing(scene: Scene, file: Path) -> Iterator[str]:
    step = next((step for step in (*reversed(file.parents), file) if not os.path.exists(step)), None)
    if step is None or not _may_examine(scene, step.parent):
        return
    is_own = step.is_relative_to(scene.root)
    if step.is_symlink():
        if scene.may_name(step):
            yield f"{scene.shown(step)} is a broken link: it points to {os.readlink(step)}, which does not exist."
            yield remedy("point the link at a file that exists")
            target = Path(os.path.realpath(step))
            yield from _others(scene, target, target)
    elif not step.parent.is_dir():
        yield f"{scene.shown(step.parent)} is a file, and not a folder."
    elif others := list(_others(scene, step, file)):
        yield from others
    elif step != file and scene.may_name(step) and is_own:
        yield f"The folder {scene.shown(step)} does not exist."
        if re.search(_WRITES, scene.text):
            yield remedy("create that folder")


def _others(scene: Scene, step: Path, file: Path) -> Iterator[str]:
    """`step` is the first part of the file's path that is not there."""
    if not _may_examine(scene, step.parent):
        return
    names = scene.names_in(step.parent)
    names = [name for name in names if name != step.name]
    samples = [name for name in names if re.search(r"example|sample|template|dist", name) and step.stem in name]
    for sample in [name for name in samples if _may_examine(scene, step.parent / name)][:1]:
        yield f"There is no {scene.shown(step)}, only the sample {scene.shown(step.parent / sample)}."
        yield remedy("copy the sample to that name, and fill it in")
        return
    if not scene.may_name(step):
        return
    if step == file and file.suffix:
        names = [name for name in names if not os.path.isdir(step.parent / name)]
    # A source file is no misspelling of what is built from it.
    kin = [name for name in names if Path(name).suffix.lower() == step.suffix.lower()]
    alike = [
        name for name in misspelt(step.name, names) or like(step.name, kin) if _may_examine(scene, step.parent / name)
    ]
    elsewhere = (
        [one for one in scene.find(re.escape(file.name)) if one.exists()] if file.is_relative_to(scene.root) else []
    )
    if alike and (alike[0].lower() == step.name.lower() or not elsewhere):
        how = how_alike(step.name, alike[0])
        yield f"There is no {scene.shown(step)}, but there is {scene.shown(step.parent / alike[0])}, whose name {how}."
        yield remedy(f"use the name {alike[0]}, if that was meant")
    elif elsewhere:
        yield f"There is no {scene.shown(file)} from the current folder. The file is at {scene.listed(elsewhere, 2)}."
        yield remedy("use that path, or to run the command from the right folder")


def _may_examine(scene: Scene, file: Path) -> bool:
    """A log must not have us look into the hidden folders of the home folder, or into /proc."""
    real = Path(os.path.realpath(file))
    if real.is_relative_to(scene.root) and not scene.project.is_broad:
        return scene.may_name(file)
    is_hidden = real.is_relative_to(Path.home()) and any(part.startswith(".") for part in real.parts)
    return scene.may_name(file) and not (is_hidden or real.is_relative_to("/proc"))


def _script(scene: Scene, file: Path) -> Iterator[str]:
    head, name = scene.data(file, _HEAD_BYTES), scene.shown(file)
    if head.startswith(codecs.BOM_UTF8 + b"#!"):
        yield f"{name} begins with an invisible byte order mark, which hides its #! line."
        yield remedy("save it as UTF-8 without a byte order mark")
    elif line := re.match(rb"#! *([\w./+-]+)(?: +(?:-S +)?([\w.+-]+))?[^\r\n]*(\r?)", head):
        program, argument = line[1].decode(), (line[2] or b"").decode()
        if line[3]:
            yield from has_crlf(scene, file)
        if not os.path.exists(program):
            yield f"{name} exists, but its #! line names the interpreter {program}, which does not exist."
            stem = os.path.basename(program)
            if found := next(filter(None, map(shutil.which, (stem, stem.rstrip("0123456789.") + "3"))), None):
                yield remedy(f"change that line to #!/usr/bin/env {os.path.basename(found)}")
        elif program.endswith("/env") and argument and not shutil.which(argument):
            yield f"{name} exists, but its #! line names {argument}, which is not on PATH."
            yield remedy("name an installed program in that line")
    elif head and b"\0" not in head and "xec format error" in scene.text:
        yield f"{name} is text, and does not begin with a #! line."
        yield remedy("add a #! line that names its interpreter")


def has_crlf(scene: Scene, file: Path) -> Iterator[str]:
    yield f"{scene.shown(file)} has Windows line endings (CRLF), where it needs Unix ones (LF)."
    yield remedy(f"convert it to LF, as with dos2unix {scene.shown(file)}")


def _permissions(scene: Scene, file: Path) -> Iterator[str]:
    if not re.search(r"(?i)permission denied", scene.text):
        return
    there = next(step for step in (file, *file.parents) if os.path.exists(step))
    if there.is_symlink():
        yield f"{scene.shown(there)} is a link to {scene.shown(there.resolve())}."
    status, name = there.stat(), scene.shown(there.resolve() if there.is_symlink() else there)
    access = (("read", os.R_OK), ("write to", os.W_OK), ("enter" if there.is_dir() else "execute", os.X_OK))
    denied = [verb for verb, mode in access if not os.access(there, mode)]
    if there == file and there.is_dir() and not denied:
        yield f"{name} is a folder."
    elif denied == ["execute"] and not status.st_mode & 0o111:
        yield f"{name} is not executable: its mode is {stat.filemode(status.st_mode)}."
        yield remedy(f"run chmod +x {name}")
    elif denied:
        owner = f"belongs to {_user(status.st_uid)}, with the mode {stat.filemode(status.st_mode)}"
        yield f"{name} {owner}, so {_user(os.getuid())} cannot {' or '.join(denied)} it."


def _user(uid: int) -> str:
    if uid == os.getuid():
        return "this user"
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return f"user {uid}"
