"""A test that passes alone: which earlier test breaks it."""

import re
from collections.abc import Callable, Sequence

from cc.checks.chance import Chance
from cc.core.results import TestId, TestOutcome
from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind
from cc.debug.selection import Selection
from cc.debug.victim import Victim
from cc.text.failures.identity import function_of

CONFIRMATIONS = 4  # of either outcome: a test that fails every other time by chance gets through once in 256
_PLUGINS = {"randomly": r"pytest.randomly", "random_order": r"pytest.random.order"}


def find_polluters(experiments: Experiments, victim: Victim) -> None:
    """It has passed alone once. Nothing is named unless it fails after those tests every time, and never alone."""
    selection, found = victim.selection, experiments.found
    assert selection
    assert victim.test
    test = selection.unit(victim.test)
    with experiments.trying("searching the other tests for one that breaks it"):
        if not victim.always(False, victim.alone, 1):
            return
        _keep_order(experiments, selection)
        others = [
            one for one in selection.tests if one != test and (selection.runner != "go" or one.suites == test.suites)
        ]
        earlier = [one for one in selection.tests[: selection.tests.index(test)] if one in set(others)]

        def breaks(tests: Sequence[TestId]) -> bool:
            return bool(victim.fails_in(selection.command([*tests, test])))

        # A later file may do its harm when it is imported, and workers list the tests in no true order.
        groups = dict.fromkeys(map(tuple, ([one for one in earlier if one.file == test.file], earlier, others)))
        if not (suspects := next((group for group in groups if group and breaks(group)), None)):
            return
        polluters = fewest(suspects, breaks, experiments.user.note)
        command = selection.command([*polluters, test])
        for _ in range(CONFIRMATIONS):
            if not (victim.always(True, command, 1) and victim.always(False, victim.alone, 1)):
                return
        if loading := _by_import(experiments, victim, polluters):
            polluters, command = [TestId(polluters[0].file, (), "")], loading
        found.kind, found.decider, found.polluters = FailureKind.ORDER, "order", polluters
        found.chance = (found.chance or Chance())._replace(command=command)
        experiments.show_command(command)


def fewest(
    tests: Sequence[TestId], breaks: Callable[[Sequence[TestId]], bool], tell: Callable[[str], None]
) -> list[TestId]:
    """By halving. All of `tests` together break it, and it may take several."""

    def narrow(part: Sequence[TestId], before: Sequence[TestId], after: Sequence[TestId]) -> list[TestId]:
        if len(part) == 1:
            return list(part)
        tell(f"{len(part):,} tests are left")
        first, second = part[: len(part) // 2], part[len(part) // 2 :]
        for half in (second, first):
            if breaks([*before, *half, *after]):
                return narrow(half, before, after)
        needed = narrow(first, before, [*second, *after])
        return needed + narrow(second, [*before, *needed], after)

    return narrow(tests, (), ())


def _keep_order(experiments: Experiments, selection: Selection) -> None:
    if selection.runner == "pytest":
        plugins = experiments.run(selection.with_options("-VV")).text
        selection.extra += (f"-p no:{name}" for name, pattern in _PLUGINS.items() if re.search(pattern, plugins))


def _by_import(experiments: Experiments, victim: Victim, polluters: list[TestId]) -> str:
    """The command that only loads the polluter's file, if that is enough. Any test in it would seem guilty then."""
    assert victim.selection
    assert victim.test
    if not victim.selection.keeps_order or len(polluters) > 1 or polluters[0].file == victim.test.file:
        return ""
    name = function_of(victim.test)
    command = victim.selection.command([polluters[0]._replace(name=""), victim.test])
    loading = f"{command[:-1]} -k {name})" if command.endswith(")") else f"{command} -k {name}"
    run = experiments.run(loading)
    return loading if victim.failed_in(run) and not (run.record.totals or {}).get(TestOutcome.PASSED) else ""
