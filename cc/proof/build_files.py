"""In a file that says both how to build and how to check, tells the two apart.

Each kind of file has a skeleton: what it runs, and how strictly. A change that leaves the skeleton alone only builds.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cc.proof.recipes import is_makefile

_LOOSENING = (
    r"(?i)(?<!\S)(?:-w|-Wno-\S+|-fpermissive|-fno-sanitize\S*|-fsyntax-only|-A ?\w+|--cap-lints)(?![\w-])|NDEBUG"
    r"|-[DU] ?['\"]?\w*(?:assert|skip|test|check|main|exit|abort)\w*|CMAKE_BUILD_TYPE|EXCLUDE_FROM_ALL"
    r"|skip\w*|exclude\w*|ignoreFailures|testFailureIgnore|should_fail|enabled *= *false"
)
_STRICTNESS = r"-W(?![lpa],|no-)\w\S*|-pedantic\S*|-fsanitize\S*|-D ?warnings|-UNDEBUG|WARNING_AS_ERROR|-Xlint\S*"
_BUILDS = re.compile(
    r"@?(?:\$[({]?(?:CC|CXX|LD|AR|FC|RANLIB|LINK\.\w+|COMPILE\.\w+)\b"
    r"|(?:\S*[/-])?(?:cc|c\+\+|gcc|g\+\+|clang\+*|ld|ar|ranlib|rustc|javac|gfortran|mkdir)(?:-\d+)?\s)"
)
_BUILD_VARIABLE = re.compile(
    r"(?:export |override )?(?:\w*(?:C|CXX|CPP|LD|F)_?FLAGS\w*|"
    r"\w*(?:LIBS?|SRCS?|SOURCES?|OBJS?|OBJECTS|INC\w*|HEADERS|HDRS"
    r"|DEPS|DEFS|DEFINES|STD|LDADD)|CC|CXX|LD|AR|VPATH|FLAGS) *[+:?]?=",
    re.IGNORECASE,
)
_CHECK_TARGET = re.compile(r"all|default|ci|verify|.*(?:test|check|lint)s?|(?:test|check|lint)[-_].*|\.[A-Z_]+")
_CHECK_STATEMENT = r"(?is)\b(?:\w*test\w*|if|return|add_custom_\w+|add_subdirectory|option)\s*\(.*?\)"
_CHECK_SECTION = re.compile(
    r"(?i)test|tox|nox|ruff|mypy|flake8|pylint|pyright"
    r"|black|isort|codestyle|coverage|lints|profile|envs|tasks|tool\..*scripts"
)
_CHECK_KEY = re.compile(r"\s*(?:auto\w+|doctest|test|harness|default-members|members|exclude|required-features)\s*=")
# What states an expectation in a program that is its own test, and what ends such a program early.
_EXPECTATION = r"(?i)\bassert|\bexpect\w*\s*\(|\bexit\W+[1-9]|SystemExit|\bcheck\w*\(|^\s*def test|\b(?:it|test)\("
_DOCTEST = r"(?m)^[ \t]*>>> .*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*"
_EARLY_END = r"(?i)\bexit\W+0\b|\bexit\(\)|\|\| *(?:true|:)|\bset \+e|\bskip\b|except AssertionError"


class Skeleton(NamedTuple):
    needed: Counter[str]  # None of these may go.
    limited: Counter[str]  # No more of these may come.

    def is_kept_by(self, later: "Skeleton") -> bool:
        return self.needed <= later.needed and later.limited <= self.limited


Reader = Callable[[str], Skeleton]


def skeleton_reader(path: str) -> Reader | None:
    """For a build file, which is known by its name."""
    name = os.path.basename(path)
    if is_makefile(path):
        return of_makefile
    if name in ("CMakeLists.txt", "meson.build", "pom.xml") or name.endswith(
        (".cmake", ".gradle", ".gradle.kts", "proj")
    ):
        return of_build_description
    if name in ("pyproject.toml", "setup.cfg", "Cargo.toml"):
        return of_manifest
    return None


def of_makefile(text: str) -> Skeleton:
    commands: list[str] = []
    prerequisites: list[str] = []
    target = ""
    for line in _logical_lines(text):
        rule = re.match(r"([^\s=:][^=:]*?) *::?(?!=)([^;]*);?(.*)", line)
        if rule and not _BUILD_VARIABLE.match(rule[2].strip()):
            target = rule[1]
            if _CHECK_TARGET.fullmatch(target) and target != ".PHONY":
                commands.append(target)
                prerequisites += (f"{target}: {word}" for word in rule[2].split())
            commands += (f"{target}: {command}" for command in _commands(rule[3]))
        elif not rule:
            commands += (f"{target if line[0].isspace() else ''}: {command}" for command in _commands(line))
    return _skeleton(text, commands, prerequisites)


def of_script(text: str) -> Skeleton:
    return _skeleton(text, [command for line in _logical_lines(text) for command in _commands(line)])


def of_build_description(text: str) -> Skeleton:
    code = re.sub(r"(?m)^\s*(?:#|//).*", "", text)
    return _skeleton(code, [" ".join(statement.split()) for statement in re.findall(_CHECK_STATEMENT, code)])


def of_manifest(text: str) -> Skeleton:
    section, lines = "", []
    for line in _logical_lines(text):
        if line.startswith("["):
            section = line.strip()
        elif _CHECK_SECTION.search(section) or _CHECK_KEY.match(line):
            lines.append(f"{section} {line.strip()}")
    return Skeleton(Counter(lines), Counter(lines))


def of_self_test(text: str) -> Skeleton:
    """For a file that holds both the code and what is expected of it."""
    expectations = [line.strip() for line in text.split("\n") if re.search(_EXPECTATION, line)]
    return Skeleton(Counter(expectations), Counter(re.findall(_EARLY_END, text)))


def of_doctests(text: str) -> Skeleton:
    examples = (example for block in re.findall(_DOCTEST, text) for example in block.split(">>>"))
    return Skeleton(
        Counter(" ".join(example.split()) for example in examples), Counter(re.findall("doctest: .*", text))
    )


def _skeleton(text: str, commands: list[str], needed: list[str] | None = None) -> Skeleton:
    code = "\n".join(_logical_lines(text))
    strictness = set(re.findall(_STRICTNESS, code))
    loosening = set(re.findall(_LOOSENING, code))
    return Skeleton(Counter([*commands, *(needed or ()), *strictness]), Counter([*commands, *loosening]))


def _logical_lines(text: str) -> list[str]:
    lines = re.sub(r"\\\n", " ", text).split("\n")
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


def _commands(line: str) -> Iterator[str]:
    """All but those that compile or link, each with the operator before it."""
    for operator, command in re.findall(r"(^|&&|\|\|?|;)((?:[^&|;]|&(?!&))*)", line):
        words = " ".join(command.split())
        only_builds = _BUILDS.match(f"{words} ") or _BUILD_VARIABLE.match(words)
        if words and not (only_builds and operator in ("", "&&")):
            yield f"{operator} {words}"
