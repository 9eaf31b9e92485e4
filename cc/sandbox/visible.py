"""What a command may read besides the project. All else, and so every credential and socket, is simply absent."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cc.base.git import GitError, git_paths
from cc.base.git_folders import outside_folders
from cc.base.secret_files import is_secret_file
from cc.base.settings.schema import Settings
from cc.base.text_files import ReadError, read_text
from cc.core.errors import Error
from cc.sandbox.tool_folders import TOOL_FOLDERS, ToolFolder

SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys", "/snap"),
    *("/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew"),
)

FOLDER_VARIABLES = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "M2_HOME", "ANDROID_HOME", "DOTNET_ROOT", "GOROOT", "GOMODCACHE"),
    *("PYTHONPATH", "NODE_PATH", "PERL5LIB", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH"),
)
_DEPENDENCY_LINKS = ("node_modules", "vendor", ".venv", "venv", "*/node_modules", "node_modules/*", "node_modules/@*/*")
_PACKAGE_MARKS = ("package.json", "pyvenv.cfg", ".bin", ".package-lock.json")
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pkg", "src", "conf", "boot", "pyvenv.cfg")
_PRIVATE_IN_CONDA = ("envs", "pkgs", "etc", "conda-meta", "var")
SYSTEM_PROGRAMS = tuple(map(Path, ("/bin", "/sbin", "/usr/bin", "/usr/sbin")))
_CREDENTIAL = r"(?im)^(?!\s*#).*(?:token|secret|passw|passphrase|api[-_]?key|authorization|://[^/\s]*@)"


def project_parts(root: Path) -> list[Path]:
    """All of a project. Of the home folder, not where programs keep their data; of a folder above it, nothing."""
    home = Path.home().resolve()
    if root != home:
        return [] if home.is_relative_to(root) else [root]
    return [path for path in home.iterdir() if not (path.name[0] == "." or path.name == "snap" or path.is_symlink())]


def visible_paths(root: Path, environment: Mapping[str, str], wanted: Sequence[Path]) -> list[Path]:
    """What is `wanted`, toolchains outside the system's folders, and a work tree's repository. None is in another."""
    home = Path.home()
    on_path = listed_paths(environment.get("PATH", ""))
    linked = _linked_programs(on_path)
    programs = [*on_path, *(path.parent for path in linked)]
    programs += (path / "bin" if os.path.isdir(path) else path.parent for path in wanted)
    programs += (file.parent.resolve() / "bin" for file in root.glob("*/pyvenv.cfg"))
    found = {*wanted, *on_path, *_tools(home, environment), *_installations(programs, home), *outside_folders(root)}
    found.update(_linked_dependencies(root), map(_with_its_packages, linked))
    found.update(path for name in FOLDER_VARIABLES for path in listed_paths(environment.get(name, "")))
    covered = [*project_parts(root), *map(Path, (*SYSTEM, "/proc", "/dev"))]
    too_wide = {home.resolve(), *home.resolve().parents, Path("/tmp"), Path("/run"), Path("/var")}
    visible = []
    for path in sorted(filter(os.path.exists, found)):
        if not any(map(path.is_relative_to, covered)) and (path in wanted or path.resolve() not in too_wide):
            covered.append(path)
            visible.append(path)
    return visible


def chosen_paths(settings: Settings) -> list[Path]:
    paths = [Path(os.path.abspath(os.path.expanduser(path))) for path in settings.sandbox_paths]
    if missing := [path for path in paths if not os.path.exists(path)]:
        raise Error(f"sandbox_paths names {missing[0]}, which does not exist. Correct or remove it.")
    return paths


def private_settings(tool: ToolFolder, folder: Path) -> list[Path]:
    """Those of the tool's settings files that a command may not read."""
    private = []
    for file in (folder / name for name in tool.settings.split()):
        try:
            if re.search(_CREDENTIAL, read_text(file)):
                private.append(file)
        except ReadError:
            if os.path.exists(file):
                private.append(file)
    return private


def _tools(home: Path, environment: Mapping[str, str]) -> Iterator[Path]:
    for tool in TOOL_FOLDERS:
        for folder in listed_paths(environment.get(tool.variable, "")) or [home / tool.default]:
            parts = {folder / part for part in (*tool.readable.split(), *tool.settings.split())}
            yield from parts.difference(private_settings(tool, folder))


def _linked_programs(on_path: list[Path]) -> set[Path]:
    """Each step by which a link on `PATH` leads to a program."""
    found: set[Path] = set()
    for folder in set(on_path).difference(SYSTEM_PROGRAMS):
        with suppress(OSError), os.scandir(folder) as entries:
            links = [entry.path for entry in entries if entry.is_symlink() and entry.is_file()]
            for path in (link for link in links if os.access(link, os.X_OK)):
                while os.path.islink(path):
                    path = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path)))
                    if not is_secret_file(path):
                        found.add(Path(path))
    return found


def _with_its_packages(program: Path) -> Path:
    return next((folder for folder in reversed(program.parents) if folder.name == "node_modules"), program)


def _installations(folders: Sequence[Path], home: Path) -> Iterator[Path]:
    """Each folder of programs, what stands beside it, and the same for wherever its links lead."""
    pending = list(folders)
    seen = set()
    while pending:
        folder = pending.pop()
        if folder in seen or folder.name != "bin" or folder in (Path("/bin"), Path("/usr/bin")):
            continue
        seen.add(folder)
        yield folder
        pending += (*_link_targets(folder), *_base_interpreter(folder.parent))
        if os.path.isdir(folder.parent / "conda-meta"):
            parts = folder.parent.iterdir()
            yield from (part for part in parts if not (part.name[0] == "." or part.name in _PRIVATE_IN_CONDA))
        if folder.parent != home and os.path.isdir(folder.parent / "lib"):
            yield from (folder.parent / name for name in _BESIDE_BIN)
            if folder.parent != home / ".local":  # whose `share` holds every program's private data
                yield folder.parent / "share"


def _link_targets(folder: Path) -> set[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return {Path(os.path.normpath(folder / os.readlink(entry))).parent for entry in entries if entry.is_symlink()}
    return set()


def _base_interpreter(environment: Path) -> list[Path]:
    with suppress(ReadError):
        return list(map(Path, re.findall(r"(?m)^home *= *(/.*?) *$", read_text(environment / "pyvenv.cfg"))))
    return []


def _linked_dependencies(root: Path) -> Iterator[Path]:
    """Where the user has linked packages from. A link that came with the repository could lead anywhere."""
    yield from (folder / "node_modules" for folder in root.parents)
    links = (path for pattern in _DEPENDENCY_LINKS for path in root.glob(pattern) if path.is_symlink())
    outward = [link for link in links if not link.resolve().is_relative_to(root)]
    tracked: list[str] = []
    if outward:
        with suppress(GitError):
            tracked = git_paths(root)
    for link in outward:
        is_package = link.resolve().name in _DEPENDENCY_LINKS or any((link / name).exists() for name in _PACKAGE_MARKS)
        relative = link.relative_to(root)
        if is_package and {*map(str, (relative, *relative.parents))}.isdisjoint(tracked):
            yield from (link.resolve(), Path(os.path.normpath(link.parent / link.readlink())))


def listed_paths(value: str) -> list[Path]:
    return [Path(os.path.normpath(entry)) for entry in value.split(os.pathsep) if os.path.isabs(entry)]
