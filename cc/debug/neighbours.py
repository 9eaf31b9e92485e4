"""Traces the tests beside a failing one, where the check has too few that pass. Without them, every line ties."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress

from cc.base.languages import language_of
from cc.checks.probes.tracing import Tracing
from cc.checks.run import CheckRun, Trace
from cc.core.errors import Error
from cc.core.results import TestId, TestOutcome
from cc.core.wording import counted
from cc.debug.experiments import Experiments
from cc.debug.selection import selection_for
from cc.knowledge.suspects.failing_tests import definitions_of
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import WORD, SourceModule, Symbol
from cc.text.failures.identity import function_of

ENOUGH = 4  # passing tests of the same file
BORROWED = 12
_TITLE = re.compile(r"""(?m)^\s*(?:it|test)\(\s*(["'`])((?:(?!\1)[^\\\n$])+)\1""")


def with_neighbours(experiments: Experiments, run: CheckRun, trace: Trace) -> Trace:
    """They run in the sandbox, since the user has not asked for them. Those that fail count for nothing."""
    test = next((test.id for test in run.record.failed if test.id.name), None)
    selection = selection_for(experiments.check, run, experiments.project) if test and trace.failing else None
    if not (test and selection):
        return trace
    beside = [one for one in run.record.tests if one.id.file == test.file and one.outcome != TestOutcome.SKIPPED]
    is_exact = any(one.outcome == "failed" for one in trace.failing)
    if is_exact and sum(one.outcome == TestOutcome.PASSED for one in beside) >= ENOUGH:
        return trace
    failing = {function_of(one.id) for one in beside if one.outcome == TestOutcome.FAILED}
    has_run = {function_of(one.id) for one in beside} if is_exact else failing
    tests = [one for one in _alike(experiments, test) if one.name not in has_run][:BORROWED]
    if not is_exact:
        tests.append(test)
    elif function_of(test) != test.name and selection.runner == "pytest" and len(beside) == 1:
        tests.insert(0, test._replace(name=function_of(test)))  # Its other cases are the likest of all.
    if not tests:
        return trace
    with closing(Tracing(experiments.project, experiments.settings.trace_timeout)) as tracing, suppress(Error, OSError):
        tracing.pace(run.seconds / 2, [])
        experiments.user.note(f"tracing {counted(len(tests), 'test')} beside it")
        selection.go_on_after_failures()
        borrowed = experiments.runner.run(command=selection.command(tests), probes=[tracing]).trace
        if borrowed:
            own = borrowed.failing if borrowed.failing and not is_exact else trace.failing
            return trace._replace(failing=own, passing=[*trace.passing, *borrowed.passing])
    return trace


def _alike(experiments: Experiments, test: TestId) -> Iterator[TestId]:
    """The tests that are defined beside it. Those that share the most words with it come first."""
    index = SymbolIndex(experiments.guard)
    if language_of(test.file).family == "javascript":  # A test may be one line, or have its title made as it runs.
        words = set(WORD.findall(test.name))
        titles = dict.fromkeys(title for _, title in _TITLE.findall(index.module(test.file).text))
        alike = sorted(titles, key=lambda title: -len(words.intersection(WORD.findall(title))))
        yield from (test._replace(suites=(), name=title) for title in alike)
        return
    for own in definitions_of(index, [test], ()):
        module = index.module(own.path)
        others = [one for one in module.symbols if one is not own and _is_sibling(one, own)]
        others.sort(key=lambda one: (-_likeness(module, one, own), abs(one.lines[0] - own.lines[0])))
        yield from (test._replace(name=one.name) for one in others)


def _is_sibling(symbol: Symbol, test: Symbol) -> bool:
    is_a_test = re.match(r"[Tt]est(?!Main$)\w", symbol.name)
    return symbol.kind == "function" and symbol.parent is test.parent and bool(is_a_test)


def _likeness(module: SourceModule, symbol: Symbol, other: Symbol) -> float:
    ours, theirs = (set(WORD.findall(module.code(one))) for one in (symbol, other))
    return len(ours & theirs) / max(1, len(ours | theirs))
