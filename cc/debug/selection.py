"""Makes the command that runs only some of the check's tests, in the way that the check starts its runner."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence

from cc.checks.run import CheckRun
from cc.core.results import TestId, TestOutcome
from cc.proof.commands import RunnerCall, call_of
from cc.proof.recipes import Recipes
from cc.proof.tree import PatchedTree
from cc.text.failures.identity import function_of
from cc.workspace.project import Project

MANY = 30  # So many tests, if they are all of a file or a function, go by its name.
_HAS_WORKERS = r"bringing up nodes|\d+ workers? \[|\bgw\d"
# How a runner shuffles its tests, and how it tells of a seed that it has chosen itself.
SHUFFLES = {
    "jest": ("--randomize --seed={}", r"(?m)^Seed: +(-?\d+)"),
    "vitest": ("--sequence.shuffle.tests --sequence.seed={}", r'with seed "(\d+)"'),
    "go": ("-shuffle={}", r"-test\.shuffle (\d+)"),
}


class Selection:
    def __init__(self, runner: str, call: RunnerCall, folder: str, run: CheckRun, project: Project) -> None:
        self.runner = runner
        self.extra: list[str] = []  # options for every command
        self.tests = list(
            dict.fromkeys(self.unit(test.id) for test in run.record.tests if _has_run(test.id, test.outcome))
        )
        self._options = call.options
        self._folder = folder
        self._start = _with_local_program(call.start.strip(), project.root / folder)
        if runner == "pytest" and re.search(_HAS_WORKERS, run.text):
            self._options = re.sub(r"(?:^| )(?:-n|--numprocesses|--dist)[ =]?\S+", "", " ".join(call.options)).split(
                " "
            )
            self.extra.append("-n0")
        if runner in SHUFFLES and (seed := re.search(SHUFFLES[runner][1], run.text)):
            self.shuffle(seed[1])

    @property
    def keeps_order(self) -> bool:
        """Whether the tests run in the order in which they are named."""
        return self.runner in ("pytest", "unittest")

    def shuffle(self, seed: object) -> None:
        self._options = [
            word for word in self._options if not re.match(r"--?(?:shuffle|randomize|seed|sequence\.s)", word)
        ]
        self.extra = [SHUFFLES[self.runner][0].format(seed)]

    def go_on_after_failures(self) -> None:
        stops = r"-[qsv]*x[qsv]*$|--exitfirst|--maxfail=|--?failfast|--bail(?:=|$)"
        self._options = [word for word in self._options if not re.match(stops, word)]

    def unit(self, test: TestId) -> TestId:
        """The least that can be run: Go and unittest do not choose subtests."""
        return test._replace(name=function_of(test)) if self.runner in ("go", "unittest") else test

    def with_options(self, *words: str) -> str:
        return " ".join(filter(None, (self._start, *self._options, *self.extra, *words)))

    def command(self, tests: Sequence[TestId]) -> str:
        tests = list(dict.fromkeys(map(self.unit, tests)))
        if self.runner == "pytest":
            return self.with_options(*self._collapsed(tests, self._node_id))
        if self.runner == "unittest":
            return self._for_unittest(tests)
        if self.runner == "go":
            packages = dict.fromkeys(test.suites[0] for test in tests if test.suites)
            pattern = shlex.quote(f"^({'|'.join(dict.fromkeys(test.name for test in tests))})$")
            return self.with_options("-count=1", "-run", pattern, *map(shlex.quote, packages))
        files = [shlex.quote(self._relative(file)) for file in dict.fromkeys(test.file for test in tests)]
        option = {"mocha": "-g ", "node": "--test-name-pattern="}.get(self.runner, "-t ")
        return self.with_options(option + shlex.quote("|".join(dict.fromkeys(map(self._title, tests)))), *files)

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._folder)

    def _node_id(self, test: TestId) -> str:
        return "::".join(filter(None, (self._relative(test.file), *test.suites, test.name)))

    def _collapsed(self, tests: list[TestId], name: Callable[[TestId], str]) -> list[str]:
        """A command line is limited in length."""
        groupings: tuple[Callable[[TestId], TestId], ...] = (
            lambda test: test._replace(name=function_of(test)),
            lambda test: TestId(test.file, (), ""),
        )
        names = {test: test for test in tests}
        for group in groupings:
            chosen, known = Counter(map(group, tests)), Counter(map(group, self.tests))
            for test in tests:
                # The last test is the one that is judged, and it must stay the last.
                if MANY <= chosen[group(test)] == known[group(test)] and group(test) != group(tests[-1]):
                    names[test] = group(test)
        return [shlex.quote(name(test)) for test in dict.fromkeys(names.values())]

    def _for_unittest(self, tests: list[TestId]) -> str:
        modules = {test.file: test.suites[0].rpartition(".")[0] for test in tests}
        command = self.with_options(
            *self._collapsed(tests, lambda test: f"{test.suites[0]}.{test.name}" if test.name else modules[test.file])
        )
        # Discovery puts the folder that it starts from on the path.
        top = self._relative(tests[-1].file.removesuffix(f"{modules[tests[-1].file].replace('.', '/')}.py") or ".")
        if top == "." or top.endswith(".py"):
            return command
        if "PYTHONPATH=" in command:
            return command.replace("PYTHONPATH=", f"PYTHONPATH={shlex.quote(top)}:", 1)
        return with_variable(command, f"PYTHONPATH={shlex.quote(top)}${{PYTHONPATH:+:$PYTHONPATH}}")

    def _title(self, test: TestId) -> str:
        """A pattern for the end of its full name, with its suites only if it needs them."""
        has_namesake = any(other != test and other.name.endswith(test.name) for other in self.tests)
        titles = (*test.suites, test.name) if has_namesake else (test.name,)
        escaped = (re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", title) for title in titles)
        return f"{'^' if has_namesake and not test.suites else ''}{'[ >]+'.join(escaped)}$"


def selection_for(check: str, run: CheckRun, project: Project) -> Selection | None:
    """None unless the check has one runner, and that can be told which tests to run."""
    if len(run.record.runners) != 1:
        return None
    tree, runner = PatchedTree(project, ()), run.record.runners[0]
    call = call_of(runner, Recipes(check, tree), tree)
    return call and Selection(runner, call, call.folder(tree), run, project)


def with_variable(command: str, assignment: str) -> str:
    is_simple = not re.search(r"[;&|(\n]|^\s*(?:for|while|if|\{)\s", re.sub(r"'[^']*'", "", command))
    return f"{assignment} {command}" if is_simple else f"(export {assignment}; {command})"


def _has_run(test: TestId, outcome: TestOutcome) -> bool:
    return bool(test.name) and outcome != TestOutcome.SKIPPED


def _with_local_program(start: str, folder: os.PathLike[str]) -> str:
    """A package's script finds its runner on a path that npm sets."""
    found = re.search(r"(?:^|(?<=[;&(] )|(?<=[;&(]))((?:\w+=\S* )*)(jest|vitest|_?mocha)( run)?$", start)
    if found and os.path.exists(os.path.join(folder, "node_modules/.bin", found[2])):
        return f"{start[: found.start(2)]}node_modules/.bin/{start[found.start(2) :]}"
    return start
