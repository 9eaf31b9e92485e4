"""Makes the commands that run more tests than the check does, in the way that the check or the project runs them."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from typing import NamedTuple

from cc.base.languages import language_of
from cc.core.results import RunRecord
from cc.proof.recipes import MAKEFILES, Recipes, commands_in
from cc.proof.tree import PatchedTree
from cc.proof.ways import LINTERS, WAYS, Way

_HELPERS = re.compile(r"(?:^|/)(?:helpers?|utils?|support|setup|common|mocks?|lib|types?)[./]|\.d\.[cm]?ts$|bench")
_DECLARES_TESTS = re.compile(r"""(?m)^\s*(?:describe|suite|it|test|tape)(?:\.\w+)?\(\s*['"`]""")
_WORD = re.compile(r"""\d?[<>]|[;&|()\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'";&|()<>\\])+""")
# A command that is taken from a recipe may need what the check builds, and what npm puts on the path.
_LEAD_IN = '( unset CC_REPORTS; {check}\n) >/dev/null 2>&1; PATH="$PWD/node_modules/.bin:$PATH"; '
_MAX_FILES = 400


class Batch(NamedTuple):
    """One command, which is given some files, or else runs them all."""

    command: str
    files: tuple[str, ...]
    takes_files: bool = False
    lead_in: str = ""  # builds what it needs
    folder: str = "."  # from which it names the files
    left_out: tuple[str, ...] = ()  # the files that are too many for one command

    def line(self, files: Sequence[str]) -> str:
        names = [os.path.relpath(path, self.folder) for path in files] if self.takes_files else []
        names = [f"./{os.path.dirname(name)}" if name.endswith(".go") else name for name in names]
        return self.lead_in + " ".join((self.command, *map(shlex.quote, dict.fromkeys(names))))


class RunnerCall(NamedTuple):
    start: str  # all that comes before its arguments
    options: list[str]
    operands: list[str]
    is_narrowed: bool  # by an option, or by a test's name

    def folder(self, tree: PatchedTree) -> str:
        """Where it runs, from the project's root."""
        return os.path.normpath(os.path.join(tree.cwd, *re.findall(r"(?:^|[;&(] *)cd +([\w./-]+)", self.start)))


def call_of(runner: str, recipes: Recipes, tree: PatchedTree) -> RunnerCall | None:
    """How the check starts a runner that it is known to run."""
    way = next((way for way in WAYS if way.runner == runner), None)
    if not way:
        return None
    default = RunnerCall(way.default, [], [], False) if way.default else None
    return next((call for line in _lines(recipes, tree) if (call := _call_in(line, way))), default)


def batches(
    tests: Sequence[str], changed: Sequence[str], record: RunRecord, recipes: Recipes, tree: PatchedTree
) -> list[Batch]:
    """For those of the `tests` that the check, whose `record` is given, has not run in full."""
    families = {language_of(path).family for path in (*tests, *changed)}
    found = [_batch(family, tests, record, recipes, tree) for family in sorted(families)]
    return [batch for batch in (*found, *_like_the_check(tests, recipes, tree)) if batch]


def _batch(family: str, tests: Sequence[str], record: RunRecord, recipes: Recipes, tree: PatchedTree) -> Batch | None:
    own = tuple(path for path in tests if language_of(path).family == family)
    ways = [way for way in WAYS if way.family == family]
    calls = ((way, call, line) for line in _lines(recipes, tree) for way in ways if (call := _call_in(line, way)))
    way, call, line = next(calls, None) or _default(ways, own, record, tree) or (None, None, "")
    if not (way and call):
        return _by_make(own, recipes, tree) if family == "c" else None
    is_direct = line == recipes.check
    has_run = is_direct or bool(record.runners and any(line in text for text in _own_lines(recipes)))
    is_narrowed = call.is_narrowed or (not is_direct and _passes_words_on(recipes.check))
    lead_in = "" if is_direct else _LEAD_IN.format(check=recipes.check)
    folder = call.folder(tree)
    if not way.files:
        is_partial = (
            is_narrowed
            or not has_run
            or (family == "rust" and (call.operands or "[workspace]" in tree.before("Cargo.toml")))
        )
        operands = call.operands if family == "java" else []
        command = " ".join((call.start, way.extra, *call.options, *operands))
        return Batch(command, own, lead_in=lead_in) if is_partial else None
    files = [path for path in own if re.fullmatch(way.files, path)]
    if family == "javascript":
        files = [path for path in files if not _is_helper(path) or _DECLARES_TESTS.search(tree.after(path))]
    if has_run and not is_narrowed:
        ran = {test.id.file for test in record.tests}
        files = [path for path in files if not _was_run(os.path.relpath(path, folder), path, call, ran)]
    if way.start == "unittest":  # A folder of tests need not be a package.
        folders = ":".join(sorted({os.path.relpath(os.path.dirname(path) or ".", folder) for path in files}))
        lead_in += f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}"{shlex.quote(folders)}; '
    command = " ".join((call.start, *call.options, way.extra))
    return (
        Batch(command, tuple(files[:_MAX_FILES]), True, lead_in, folder, tuple(files[_MAX_FILES:])) if files else None
    )


def _is_helper(path: str) -> bool:
    return bool(_HELPERS.search(path)) and not re.search(r"[._-](?:test|spec)\.|(?:^|/)test[_-][^/]*$", path)


def _was_run(name: str, path: str, call: RunnerCall, ran: set[str]) -> bool:
    if path in ran:
        return True
    operands = [os.path.normpath(operand.strip("'\"")) for operand in call.operands]
    if path.endswith(".go"):
        package = os.path.dirname(name) or "."
        return any(fnmatch(package, one.replace("/...", "*").replace("...", "*")) for one in operands or ["."])
    # Where the runner names the files that it ran, any other was left out.
    return not any(ran) and any(fnmatch(name, operand) for operand in operands)


def _own_lines(recipes: Recipes) -> Iterator[str]:
    return (_expanded(text) for text in recipes.texts.values())


def _lines(recipes: Recipes, tree: PatchedTree) -> Iterator[str]:
    """The check, then the lines of its recipes, then those of the project's other recipes."""
    yield recipes.check
    others = (os.path.normpath(os.path.join(tree.cwd, name)) for name in ("package.json", *MAKEFILES))
    texts = (*_own_lines(recipes), *(_expanded(commands_in(path, tree.before(path))) for path in others))
    for line in (line.strip().lstrip("@") for text in texts for line in text.split("\n")):
        if not re.search(r"^#|^[\w.-]+ *[:+?]?= |^[\w. -]+:(?: |$)|\$[({]|\binstall\b", line):
            yield line


def _expanded(text: str) -> str:
    """With the plain variables of a Makefile filled in."""
    values = dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)$", text))
    return re.sub(r"\$[({](\w+)[)}]", lambda use: values.get(use[1], use[0]), text)


def _passes_words_on(check: str) -> bool:
    return bool(re.search(r" -- +\S|\bmake\b.* \w+=|::", check))


def _call_in(line: str, way: Way) -> RunnerCall | None:
    start = re.search(rf"(?:^|(?<=[\s/;&|(]))(?:{way.start})(?=\s|$|[;&|)])", line)
    if not start or line[: start.start()].count("'") % 2 or line[: start.start()].count('"') % 2:
        return None
    dropped = f"{way.choosing} {way.needless}".split()
    options, operands, is_narrowed = [], [], False
    words = iter(_WORD.findall(line, start.end()))
    for word in words:
        name, has_value, _ = word.partition("=")
        if re.fullmatch(r"\d?[<>]|[;&|()\n]", word):
            break
        if name in dropped or f"{name}=" in dropped:
            is_narrowed |= name in way.choosing.replace("=", "").split()
            if f"{name}=" in dropped and not has_value:
                next(words, "")
        elif word.startswith("-"):
            options.append(word)
            if word in way.with_value.split():
                options.append(next(words, ""))
        elif not word.startswith("$"):
            operands.append(word)
    is_narrowed |= any("::" in word or re.search(r"\.[A-Z]\w*(?:\.\w+)?$|:\d+$", word) for word in operands)
    # A linter that comes first would keep the tests from running on the old files.
    before = re.sub(rf"(?:^|(?<=[;&(]))[^;&|()'\"]*{LINTERS}[^;&|()]*(?:&&|;)", "", line[: start.end()])
    return RunnerCall(before, options, operands, is_narrowed)


def _default(
    ways: list[Way], tests: Sequence[str], record: RunRecord, tree: PatchedTree
) -> tuple[Way, RunnerCall, str] | None:
    with_default = [way for way in ways if way.default]
    if (
        len(with_default) > 1
        and "pytest" not in record.runners
        and all("unittest" in tree.before(path) + tree.after(path) for path in tests)
    ):
        del with_default[0]
    return (with_default[0], RunnerCall(with_default[0].default, [], [], False), "") if with_default else None


def _by_make(tests: tuple[str, ...], recipes: Recipes, tree: PatchedTree) -> Batch | None:
    """Tests in C are programs of their own, which only the Makefile knows how to build."""
    for name in MAKEFILES:
        text = tree.before(os.path.normpath(os.path.join(tree.cwd, name)))
        if target := re.search(r"(?m)^(test|tests|check) *:", text):
            is_run = re.search(rf"\bmake\b[^;&|]* {target[1]}\b(?![-_/.])(?![^;&|]*=)", recipes.check)
            return None if is_run else Batch(f"make -k {target[1]}", tests)
    return None


def _like_the_check(tests: Sequence[str], recipes: Recipes, tree: PatchedTree) -> Iterator[Batch]:
    """Where the check starts one test as a program, its neighbours are started in the same way."""
    check = recipes.check
    if any(_call_in(check, way) for way in WAYS):
        return
    for own in tests:
        stem, suffix = os.path.splitext(os.path.basename(own))
        is_built = stem != "test" and re.search(rf"(?:\./|make ){re.escape(stem)}(?![\w.-])", check)
        if own in recipes.named_by_check or is_built:
            for path in tests:
                is_like = path.endswith(suffix) and os.path.dirname(path) == os.path.dirname(own)
                if is_like and path not in recipes.named_by_check and path != own and not _is_helper(path):
                    other = os.path.basename(path).removesuffix(suffix)
                    if re.fullmatch(r"[\w.+-]+", other):
                        yield Batch(re.sub(rf"(?<![\w.-]){re.escape(stem)}(?![\w/-])", other, check), (path,))
            return
