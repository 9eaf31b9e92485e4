"""Which of the project's files a file imports. A module is matched by the end of its path, whatever the language."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from cc.base.languages import language_of

_FOLDER_FILES = ("__init__", "index", "mod", "lib")  # They stand for their folder.
_FOLDER_PACKAGES = ("go", "java")  # Files of one package see each other with no import.
_PYTHON = re.compile(r"^[ \t]*(?:from +(\S+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)
_QUOTED = re.compile(r"(?:\bfrom|\brequire\(|\bimport\(?|#[ \t]*include)\s*['\"<]([^'\">\n]+)")
_GO = re.compile(r'^(?:import |\t)(?:[\w.]+ )?"([\w./-]+)"$', re.MULTILINE)
_DOTTED = re.compile(r"^[ \t]*(?:pub\S* )?(?:use|mod|import(?: static)?) +([^;]{1,2000});", re.MULTILINE)
_MAX_NAMESAKES = 4


class ImportResolver:
    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        for path in files:
            stem = path.rpartition(".")[0]
            folder, _, name = stem.rpartition("/")
            self._by_name.setdefault(name, []).append((stem, path))
            if name in _FOLDER_FILES or language_of(path).family in _FOLDER_PACKAGES:
                self._by_name.setdefault(folder.rpartition("/")[2], []).append((folder, path))

    def imported(self, path: str, code: str) -> list[str]:
        """The files that the imports in `code`, which is all or part of `path`, lead to."""
        found = (file for module in _modules(path, code) for file in self._best(path, module))
        return [file for file in dict.fromkeys(found) if file != path]

    def same_package(self, path: str) -> list[str]:
        """The files that it sees with no import. For a header, those that implement it.

        A Rust test outside `src/` imports its crate by a name that no path holds, so it sees the crate's root.
        """
        if language_of(path).family in _FOLDER_PACKAGES:
            return self._best(path, re.sub(r".*\bsrc/test/java/", "", os.path.dirname(path)), everywhere=True)
        if crate := re.fullmatch(r"(.*?)(?:tests|examples|benches)/.*\.rs", path):
            return [file for _, file in self._by_name.get("lib", ()) if file == f"{crate[1]}src/lib.rs"]
        stem, _, ending = path.rpartition(".")
        return self._best(path, os.path.basename(stem), everywhere=True) if ending.startswith("h") else []

    def _best(self, importer: str, module: str, *, everywhere: bool = False) -> list[str]:
        parts, language = module.split("/"), language_of(importer).family
        ranks = {
            path: (_shared(parts[::-1], stem.split("/")[::-1]), stem == module, everywhere or nearness(path, importer))
            for stem, path in self._by_name.get(parts[-1], ())
            if language_of(path).family == language
        }
        top = max(ranks.values(), default=None)
        best = (
            [path for path, rank in ranks.items() if rank[0] == top[0] and (everywhere or rank == top)] if top else []
        )
        return best if language in _FOLDER_PACKAGES else best[:_MAX_NAMESAKES]


def nearness(path: str, other: str) -> int:
    """How many folders they share, from the root down."""
    return _shared(path.split("/")[:-1], other.split("/")[:-1])


def _shared(left: list[str], right: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))


def _modules(path: str, code: str) -> Iterator[str]:
    """Each as a path with no ending."""
    folder, language = os.path.dirname(path), language_of(path).family
    if language == "python":
        for package, names in _PYTHON.findall(code):
            dots = len(package) - len(package.lstrip("."))
            base = (f"{folder or '.'}/" + "../" * (dots - 1) if dots else "") + package[dots:].replace(".", "/")
            inner = (os.path.join(base, name.replace(".", "/")) for name in re.findall(r"(?:^|[,(])\s*([\w.]+)", names))
            yield from map(_normal, (base, *inner) if base else inner)
    elif language == "go":
        yield from _GO.findall(code)
    elif language in ("rust", "java"):
        for name in _DOTTED.findall(code):
            words = re.findall(r"\w+", name)
            start = 1 if language == "rust" else max(1, len(words) - 1)
            yield from ("/".join(words[:end]) for end in range(start, len(words) + 1))
    else:
        for name in _QUOTED.findall(code):
            module = _normal(os.path.join(folder, name)) if name.startswith(".") else name
            stem, ending = os.path.splitext(module)
            yield stem if language_of(ending).family == language else module


def _normal(path: str) -> str:
    return "" if (normal := os.path.normpath(path)) == "." else normal
