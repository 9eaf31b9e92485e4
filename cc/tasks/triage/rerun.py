"""The command that runs only the failed tests again. The job's own options are not known, and are left out."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from cc.core.results import TestId
from cc.text.failures.identity import function_of
from cc.text.secrets.redactor import placeholders_in

_JAVASCRIPT = {
    "jest": ("npx jest", "-t"),
    "vitest": ("npx vitest run", "-t"),
    "mocha": ("npx mocha", "-g"),
    "node": ("node --test", "--test-name-pattern"),
}


def rerun_command(runner: str, tests: Sequence[TestId]) -> str:
    """Empty if none is known."""
    if runner not in (*_WORDS, *_JAVASCRIPT):
        return ""
    words = _WORDS[runner](tests) if runner in _WORDS else _for_javascript(runner, tests)
    command = shlex.join(words)
    return command if command.isprintable() and not placeholders_in(command) else ""


def runner_of(test: TestId, runners: Sequence[str]) -> str:
    """`runners` are those of its log. Many reports do not say who wrote them."""
    if len(runners) == 1 and runners[0]:
        return runners[0]
    is_python = test.file.endswith(".py") or re.search(r"(?:^|\.)test_\w+(?:\.[A-Z]\w*)*$", "".join(test.suites[:1]))
    return "pytest" if is_python and "unittest" not in runners else ""


def in_python_file(test: TestId) -> TestId:
    """pytest's report gives `tests.test_a.TestApi` for the class `TestApi` in `tests/test_a.py`."""
    if test.file:
        return test
    parts = ".".join(test.suites).split(".") if test.suites else test.name.split(".")
    module = list(takewhile(lambda part: not part[:1].isupper(), parts)) or parts[:1]
    return TestId(f"{'/'.join(module)}.py", tuple(parts[len(module) :]), test.name if test.suites else "")


def _pytest(tests: Sequence[TestId]) -> list[str]:
    whole = (test._replace(name=re.sub(r"^(\w+(?:\[.*?])?) [(\[].*", r"\1", test.name)) for test in tests)  # no subtest
    nodes = ("::".join(filter(None, (_path(file), *suites, name))) for file, suites, name in map(in_python_file, whole))
    return ["python", "-m", "pytest", *dict.fromkeys(nodes)]


def _unittest(tests: Sequence[TestId]) -> list[str]:
    names = (".".join(filter(None, (*test.suites, function_of(test)))).lstrip("-") for test in tests)
    return ["python", "-m", "unittest", *dict.fromkeys(names)]


def _go(tests: Sequence[TestId]) -> list[str]:
    packages = dict.fromkeys(_path(test.suites[0]) if test.suites else "./..." for test in tests)
    only = ["-run", f"^({_any_of(map(function_of, tests))})$"] if all(test.name for test in tests) else []
    return ["go", "test", *only, *packages]


def _cargo(tests: Sequence[TestId]) -> list[str]:
    names = dict.fromkeys(test.name.lstrip("-") for test in tests)
    return ["cargo", "test", "--workspace", "--no-fail-fast", "--", "--exact", *names]


def _maven(tests: Sequence[TestId]) -> list[str]:
    names = dict.fromkeys("#".join(filter(None, (*test.suites[-1:], function_of(test)))) for test in tests)
    return ["mvn", "test", f"-Dtest={','.join(names)}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _gradle(tests: Sequence[TestId]) -> list[str]:
    names = dict.fromkeys(".".join((*test.suites[:1], function_of(test))) for test in tests)
    return ["./gradlew", "test", *(f"--tests={name}" for name in names)]


def _dotnet(tests: Sequence[TestId]) -> list[str]:
    names = dict.fromkeys(".".join((*test.suites[-1:], function_of(test))) for test in tests)
    return ["dotnet", "test", "--filter", "|".join(f"FullyQualifiedName={name}" for name in names)]


def _ctest(tests: Sequence[TestId]) -> list[str]:
    return ["ctest", "--output-on-failure", "-R", f"^({_any_of(test.name for test in tests)})$"]


def _for_javascript(runner: str, tests: Sequence[TestId]) -> list[str]:
    """A file that has failed as a whole cannot be chosen by a title."""
    program, option = _JAVASCRIPT[runner]
    titles = _any_of(test.name for test in tests).replace(" > ", "[ >]+")
    only = [option, f"({titles})$"] if all(test.name for test in tests) else []
    # Vitest's report has the file in the place of a class.
    files = [
        test.file or next((one for one in test.suites if re.search(r"\.[cm]?[jt]sx?$", one)), "") for test in tests
    ]
    return [*program.split(), *only, *(dict.fromkeys(map(_path, files)) if all(files) else ())]


def _any_of(names: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) for name in names))


def _path(path: str) -> str:
    """A name from a log must not become an option, or a file of options."""
    return f"./{path}" if path.startswith(("-", "@")) else path


_WORDS: dict[str, Callable[[Sequence[TestId]], list[str]]] = {
    "pytest": _pytest,
    "unittest": _unittest,
    "go": _go,
    "cargo": _cargo,
    "surefire": _maven,
    "gradle": _gradle,
    "dotnet": _dotnet,
    "ctest": _ctest,
}
