"""Uses the wait for a slow command: connects, imports and looks at the project meanwhile."""

from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from cc.agent.runtime import Runtime
from cc.base.background import background
from cc.core.errors import Error
from cc.knowledge.skills.catalog import load_catalog
from cc.text.shorten import warm_up
from cc.tools.gate import result_tokens

if TYPE_CHECKING:
    from cc.knowledge.gather.snapshot import ProjectSnapshot

_FAILURE = "a.c:1:2: error: sample\nmake: *** [all] Error 1\n"


class Prefetch:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._work: Future[ProjectSnapshot | None] | None = None

    def start(self) -> None:
        """Returns at once. Until `wait` has returned, the runtime belongs to the other thread."""
        self._work = self._work or background(self._run)

    def wait(self) -> "ProjectSnapshot | None":
        """What has been learnt about the project, if anything."""
        # Such an error comes again where the thing is needed, and that place knows what to say.
        with suppress(Error, OSError):
            return self._work.result() if self._work else None
        return None

    def _run(self) -> "ProjectSnapshot | None":
        runtime, snapshot = self._runtime, None
        if not runtime.preview:
            runtime.model.provider.prepare()
        warm_up()
        if runtime.settings.project_context and not runtime.project.is_broad:
            from cc.knowledge.gather.gatherer import prepare_snapshot

            snapshot = prepare_snapshot(runtime.project)
            _warm_up_for_failure()
        load_catalog(runtime.project)
        if runtime.settings.tools and runtime.info.tools:
            runtime.registry.built_in_tools(
                runtime.project, result_tokens(runtime.budget), None, runtime.settings.deny, None
            )
            runtime.registry.external_tools(read_only=runtime.settings.read_only)
        return snapshot


def _warm_up_for_failure() -> None:
    """Most failures need these modules, whose patterns compile on first use."""
    from cc.knowledge.references import find_references
    from cc.knowledge.suspects.output import is_compile_error, manifests, points_at_code

    for name in ("lookups.table", "lookups.native", "suspects.parts", "symbols.mentions"):
        import_module(f"cc.knowledge.{name}")
    find_references("", _FAILURE)
    points_at_code(_FAILURE)
    is_compile_error(_FAILURE)
    manifests([], _FAILURE, [])
