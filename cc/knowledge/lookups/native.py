"""Which library or source file has a missing symbol, header or library, and whether the command names it."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from cc.base.process import capture
from cc.knowledge.lookups.scene import Scene, how_alike, like, misspelt, remedy

_SOURCE = r"[^/]+\.(?:c|cc|cpp|cxx)"
_LIBRARY = r"lib([^/]+?)(?:\.[\d.]+)?\.(?:a|so|dylib)(?:\.[\d.]+)?"
_LIBRARY_NAME = re.compile(_LIBRARY)
_COMPILER = re.compile(r"(?m)(?:^|[\s/])(?:cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(?:-[\d.]+)? ([^\n;&|]*)")
_ORDER = "The order matters, since the linker passes over a library that comes before the code that uses it."
_TABLE_BYTES = 1_000_000  # The names of a library's symbols stand near its beginning.
_MOST_CONFIRMED = 40


def symbol(scene: Scene, written: str) -> Iterator[str]:
    name = written.partition("(")[0].rpartition("::")[2]
    words = _link_command(scene)
    if re.match(r"std::|operator (?:new|delete)|__cxa_|__gxx_", written):
        if not re.search(r"\+\+(?:-[\d.]+)? ", scene.text):
            yield "The missing names belong to the C++ standard library, which a C compiler does not link."
            yield remedy("link with g++ or clang++")
        return
    sources = [path for path in scene.find(_SOURCE) if name.encode() in scene.data(path)]
    for path in sources:
        if head := _definition(scene.source(path), path, name):
            yield from _in_source(scene, written, path, head, words)
            return
    own = scene.find(_LIBRARY)
    if holders := _holders(scene, written, name, own) or _holders(scene, written, name, _linkable(scene)):
        yield from _in_library(scene, name, holders[0], words, is_own=holders[0] in own)
        return
    defined = {one: path for path in scene.find(_SOURCE)[:200] for one in _function_names(scene.source(path))}
    for other in like(name, defined):
        yield f"{scene.shown(defined[other])} defines {other}, which {how_alike(name, other)}, and not {name}."
        yield remedy("use the same name in the call and in the definition")
    if scene.has_seen_all and written.isidentifier() and shutil.which("nm"):
        yield f"No function {name} was found in the project's sources or in the usual library folders."


def header(scene: Scene, name: str) -> Iterator[str]:
    if found := scene.find(re.escape(name)):
        folder = scene.shown(found[0].parents[len(Path(name).parts) - 1])
        yield f"{name} exists, as {scene.shown(found[0])}."
        if not re.search(rf"-I ?(?:\./)?{re.escape(folder)}/?(?!\S)", scene.text):
            yield remedy(f"add -I{folder} to the compile command")
        return
    if templates := scene.find(rf"{re.escape(name)}\.(?:in|cmake|cmake\.in)"):
        yield f"{name} has not been generated yet from {scene.shown(templates[0])}."
        yield remedy("configure the project first")
        return
    folders = [Path(prefix, "include") for prefix in _prefixes()]
    of_cpp = (folder / "c++" / version / name for folder in folders for version in scene.names_in(folder / "c++"))
    if "." not in name and any(map(os.path.isfile, of_cpp)):
        yield f"{name} is a header of C++, which the compiler does not find for a C file."
        yield remedy("compile the file as C++")
        return
    installed = (folder / inner / name for folder in folders for inner in ("", *scene.names_in(folder)))
    if found := [path for path in installed if os.path.isfile(path) and scene.may_name(path)]:
        yield f"An installed package has a header of that name: {scene.listed(found)}."
        # A bare name, such as config.h, may belong to any package.
        if "/" in name or Path(name).stem.lower() in found[0].parent.name.lower():
            yield remedy(f"add -I{found[0].parents[len(Path(name).parts) - 1]} to the compile command")
        return
    own = {path.name: path for path in scene.find(r"[^/]+\.(?:h|hh|hpp|hxx)")}
    system = {one: folder / one for folder in folders for one in scene.names_in(folder / os.path.dirname(name))}
    for known in (own, system):
        for other in (like if known is own else misspelt)(os.path.basename(name), known):
            where = scene.shown(known[other]) if known is own else os.path.join(os.path.dirname(name), other)
            yield f"There is no {name}, but there is {where}, whose name {how_alike(os.path.basename(name), other)}."
            yield remedy(f"write {other} in the #include")
            return
    if scene.has_seen_all:
        yield f"{name} is neither in the project nor installed in the usual include folders."


def linked_library(scene: Scene, name: str) -> Iterator[str]:
    libraries = _libraries(scene)
    found = [Path(path) for path in libraries.get(name, [])]
    if usable := [path for path in found if path.suffix in (".a", ".so", ".dylib") and path.exists()]:
        folder = scene.shown(usable[0].parent)
        yield f"The library exists, as {scene.shown(usable[0])}. The linker searches that folder with -L{folder}."
        yield remedy(f"add -L{folder} to the link command")
    elif found:
        yield f"Only {scene.listed(found)} is installed, without the lib{name}.so that a development package adds."
        yield remedy("install the library's development package")
    else:
        yield from _no_library(scene, name, libraries)


def loaded_library(scene: Scene, wanted: str) -> Iterator[str]:
    if not (parts := _LIBRARY_NAME.fullmatch(file := os.path.basename(wanted))):
        return
    libraries = _libraries(scene)
    found = [Path(path) for path in libraries.get(parts[1], [])]
    if same := [path for path in found if path.name == file and path.exists()]:
        yield f"{file} exists, as {scene.shown(same[0])}."
        searched = [Path(os.path.abspath(one)) for one in os.environ.get("LD_LIBRARY_PATH", "").split(":") if one]
        if same[0].parent not in (*searched, *_library_folders(scene, with_variables=False)):
            yield f"Its folder, {scene.shown(same[0].parent)}, is not in LD_LIBRARY_PATH, where the loader looks."
            yield remedy(f"add {scene.shown(same[0].parent)} to LD_LIBRARY_PATH, or to link with an rpath")
    elif broken := [path for path in found if path.name == file]:
        yield f"{scene.shown(broken[0])} is a broken link to {os.readlink(broken[0])}."
    elif found:
        yield f"There is no {file}, only another version or form of that library: {scene.listed(found)}."
        yield remedy("link the program again with that one, or to install the version that it needs")
    else:
        yield from _no_library(scene, parts[1], libraries)


def _no_library(scene: Scene, name: str, libraries: dict[str, list[str]]) -> Iterator[str]:
    bare = name.removeprefix("lib")
    if others := [bare] if bare in libraries else misspelt(name, libraries):
        file = scene.shown(Path(libraries[others[0]][0]))
        yield f"There is no lib{name}, but there is {file}, which is linked as -l{others[0]}."
        yield remedy(f"link with -l{others[0]}")
    elif scene.has_seen_all:
        yield f"lib{name} is neither in the project nor installed in the usual library folders."


def _in_source(scene: Scene, written: str, path: Path, head: str, words: Sequence[str]) -> Iterator[str]:
    name, file = written.partition("(")[0], scene.shown(path)
    if re.search(r"\bstatic\b", head):
        yield f"{file} defines {name} as static, so no other file can use it."
        yield remedy("remove the word static")
        return
    yield f"{name} is defined in {file}."
    if words and not any(Path(word).name.partition(".")[0] == path.stem for word in words if "." in word):
        yield f"The link command names neither {file} nor its object file {path.stem}.o."
        yield remedy(f"compile {file} and add it to the link command")
    for build, text in [] if words else _build_files(scene):
        if not re.search(rf"\b{re.escape(path.stem)}\.|\*\.c|GLOB", text):
            yield f"{scene.shown(build)} names neither {file} nor its object file, so that is not linked."
            yield remedy(f"add {scene.shown(path.with_suffix('.o'))} to the objects that are linked")
    if "(" in written and path.suffix == ".c":
        yield 'It is C, and is called from C++ with no extern "C" around its declaration.'
        yield remedy('put that declaration in an extern "C" block')


def _in_library(scene: Scene, name: str, library: Path, words: Sequence[str], *, is_own: bool) -> Iterator[str]:
    option = f"-l{_stem(library)}"
    options = f"-L{scene.shown(library.parent)} {option}" if is_own else option
    file = scene.shown(library) if is_own else f"lib{_stem(library)}"
    yield f"{name} is in the library {file}, which is linked with {options}."
    named = [at for at, word in enumerate(words) if word == option or Path(word).name == library.name]
    inputs = [at for at, word in enumerate(words) if re.search(r"\.(?:o|c|cc|cpp|cxx)$", word)]
    if words and not named:
        yield f"The link command lacks {option}."
        yield remedy(f"add {options} to the end of the link command")
    elif named and inputs and named[-1] < inputs[-1]:
        yield f"The link command has {words[named[-1]]} before {words[inputs[-1]]}. {_ORDER}"
        yield remedy(f"move {words[named[-1]]} to the end of the link command")
    elif not words:
        for path, text in _build_files(scene):
            is_named = re.search(rf"{re.escape(option)}\b|{re.escape(library.name)}", text)
            if is_named:
                yield f"{scene.shown(path)} already has {is_named[0]}. {_ORDER}"
                yield remedy(f"make sure that {is_named[0]} comes after the object files in the link command")
            elif path.name.endswith("akefile"):
                yield f"{scene.shown(path)} lacks {option}."
                yield remedy(f"add {options} to the end of the link command")


def _build_files(scene: Scene) -> list[tuple[Path, str]]:
    """For where the output does not show the link command. With several, any of them may be the one that counts."""
    paths = scene.find(r"(?:GNUm|[Mm])akefile|[^/]+\.mk|CMakeLists\.txt|meson\.build")
    return [(path, scene.source(path)) for path in paths] if len(paths) == 1 else []


def _link_command(scene: Scene) -> list[str]:
    """The last one before the error, if the output shows it."""
    before = re.split(r"undefined reference|undefined symbol|referenced from", scene.text)[0]
    commands = [line.split() for line in _COMPILER.findall(before)]
    return next(
        (words for words in reversed(commands) if "-c" not in words and not any("$" in one for one in words)), []
    )


def _definition(text: str, path: Path, name: str) -> str:
    """The head of the function."""
    from cc.knowledge.outline import definitions

    lines = text.split("\n")
    for found in definitions(str(path), text):
        if found.is_function and found.name.rpartition("::")[2] == name:
            return " ".join(lines[found.signature[0] - 1 : found.signature[1]]).partition("{")[0]
    return ""


def _function_names(text: str) -> list[str]:
    return re.findall(r"(?m)^\w[\w \t*&:]{0,100}?\b(\w+)\([^;{}]{0,400}\)\s*{", text)


def _holders(scene: Scene, written: str, name: str, libraries: Sequence[Path]) -> list[Path]:
    """A library holds the names that it uses too, so the system's own nm says which of them define it."""
    nm = shutil.which("nm", path=os.defpath)
    needle = name.encode() + (b"" if "(" in written else b"\0")
    likely = [path for path in libraries if needle in scene.data(path, _TABLE_BYTES)][:_MOST_CONFIRMED]
    defined = re.compile(rf"(?m) [TWiDBRV] _?{re.escape(written)}(?:@.*)?$")
    for path in sorted(likely, key=lambda path: (len(_stem(path)), path.suffix == ".a")):
        scene.check_time()
        options = ["-D"] if ".so" in path.name else []
        if nm and defined.search(capture([nm, "-C", *options, str(path)], timeout=1).stdout.decode(errors="replace")):
            return [path]
    return []


def _linkable(scene: Scene) -> list[Path]:
    """One file for each library that -l can name. Its own `.so` may be a script that only points to the code."""
    found = []
    for names in _libraries(scene, installed_only=True).values():
        paths = list(map(Path, names))
        if any(path.suffix in (".so", ".a", ".dylib") for path in paths):
            found.append(max(paths, key=lambda path: (".so." in path.name, path.suffix != ".a")))
    return found


def _libraries(scene: Scene, *, installed_only: bool = False) -> dict[str, list[str]]:
    """By the name that follows -l, with the project's own first."""
    paths = [] if installed_only else scene.find(_LIBRARY)
    libraries: dict[str, list[str]] = {}
    for path in paths:
        libraries.setdefault(_stem(path), []).append(str(path))
    for folder in filter(scene.may_name, filter(os.path.isdir, _library_folders(scene))):
        for parts in filter(None, map(_LIBRARY_NAME.fullmatch, scene.names_in(folder))):
            libraries.setdefault(parts[1], []).append(f"{folder}/{parts[0]}")
    return libraries


def _library_folders(scene: Scene, *, with_variables: bool = True) -> list[Path]:
    folders = [Path(prefix, name) for prefix in _prefixes() for name in ("lib", "lib64")]
    folders += (Path("/usr/lib", name) for name in scene.names_in(Path("/usr/lib")) if "-linux-" in name)
    if with_variables:
        named = ":".join(os.environ.get(name, "") for name in ("LIBRARY_PATH", "LD_LIBRARY_PATH"))
        folders += (Path(folder) for folder in named.split(":") if os.path.isabs(folder))
    return folders


def _prefixes() -> list[str]:
    return ["/usr", "/usr/local", "/opt/homebrew", *filter(None, [os.environ.get("CONDA_PREFIX")])]


def _stem(library: Path) -> str:
    parts = _LIBRARY_NAME.fullmatch(library.name)
    return parts[1] if parts else library.name
