"""Tells a hook when a test of pytest or unittest starts, fails and ends. Nothing here is on a test's stack."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def watchers(listener: Any) -> dict[str, Callable[[Any], None]]:
    """The listener has `start_test(title, function)`, `fail(error, traceback)` and `end_test()`."""

    class Plugin:
        def pytest_runtest_logstart(self, nodeid: str) -> None:
            listener.start_test(nodeid, nodeid.partition("[")[0].rpartition("::")[2])

        def pytest_exception_interact(self, call: Any) -> None:
            listener.fail(call.excinfo.value, call.excinfo.tb)

        def pytest_runtest_logfinish(self) -> None:
            listener.end_test()

    def watch_pytest(config: Any) -> None:
        def register(manager: Any) -> None:
            initialize(manager)
            manager.register(Plugin())

        initialize = config.PytestPluginManager.__init__
        config.PytestPluginManager.__init__ = register

    def start(test: Any) -> None:
        listener.start_test(str(test), getattr(test, "_testMethodName", ""))

    def watch_unittest(module: Any) -> None:
        before(module.TestResult, "startTest", start)
        before(module.TestResult, "stopTest", lambda test: listener.end_test())
        watch_failures(module, listener.fail)

    return {"_pytest.config": watch_pytest, "unittest.result": watch_unittest}


def watch_failures(module: Any, fail: Callable[[Any, Any], None]) -> None:
    """`module` is `unittest.result`, and `fail` gets each error with its traceback."""

    def watch(*values: Any) -> None:
        if values and isinstance(values[-1], tuple):  # A subtest that passes has no error.
            fail(*values[-1][1:])

    for name in ("addError", "addFailure", "addSubTest"):
        before(module.TestResult, name, watch)


def before(owner: Any, name: str, watch: Callable[..., None]) -> None:
    def watched(result: Any, *values: Any, **options: Any) -> Any:
        watch(*values, *options.values())
        return original(result, *values, **options)

    original = getattr(owner, name)
    setattr(owner, name, watched)
