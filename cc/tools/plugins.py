"""Entry points that add tools, context and sandboxes. Only those that the settings name are imported."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.sandbox import Finished, Job, Sandbox
from cc.core.tool import Tool
from cc.core.user import User
from cc.workspace.project import Project

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

TOOLS, CONTEXT, SANDBOXES = "cc.tools", "cc.context", "cc.sandboxes"

T = TypeVar("T")


def plugin_tools(settings: Settings, user: User) -> list[Tool]:
    """Also warns of each enabled plugin that is not installed."""
    installed = {point.name for group in (TOOLS, CONTEXT, SANDBOXES) for point in _enabled(settings, group)}
    for name in sorted(set(settings.plugins) - installed):
        user.warn(f"the plugin '{name}' is not installed. Install it beside cc, or take it out of 'plugins'")
    return [tool for tools in _use(settings, user, TOOLS, lambda make: _checked(make())).values() for tool in tools]


def plugin_context(project: Project, settings: Settings, user: User, question: str) -> list[tuple[str, str]]:
    """A title and a text from each context source that has something to say. Neither is redacted."""
    texts = _use(settings, user, CONTEXT, lambda source: (source(question, str(project.root)) or "").strip())
    return [(f"Context from the {name} plugin", text) for name, text in texts.items() if text]


def sandbox_factories(settings: Settings, user: User) -> dict[str, Callable[[], Sandbox]]:
    return {point.name: partial(_open_sandbox, point) for point in _enabled(settings, SANDBOXES)}


class _PluginSandbox(NamedTuple):
    name: str
    isolated: bool
    plugin: Any
    can_mask: bool = True
    moves_project: bool = False

    def run(self, job: Job) -> Finished:
        from cc.sandbox.shell import mask_file

        root, tree = job.root, job.tree
        try:
            with mask_file() as mask:
                mounts = [(str(tree.folder if tree else root), str(root), tree is not None)]
                if tree:
                    mounts += ((str(root / folder), str(root / folder), False) for folder in tree.shared)
                if job.probes:
                    mounts.append((str(job.probes), str(job.probes), True))
                mounts += ((str(mask), str(root / path), False) for path in job.hidden)
                status, output = self.plugin.run(job.command, str(job.cwd), mounts, job.timeout)
            return Finished(int(status), str(output))
        except TimeoutError:
            return Finished(124, "", f"the time limit of {job.timeout:g} s was reached")
        except Exception as error:
            raise Error(_failure(self.name, error)) from error


def _open_sandbox(point: "EntryPoint") -> Sandbox:
    # The user chose this sandbox, so no other may stand in for it.
    try:
        plugin = point.load()()
        return _PluginSandbox(point.name, plugin.isolated is True, plugin)
    except (Exception, SystemExit) as error:
        raise Error(f"{_failure(point.name, error)}. Repair it, or set another sandbox.") from error


def _use(settings: Settings, user: User, group: str, use: Callable[[Any], T]) -> dict[str, T]:
    results = {}
    for point in _enabled(settings, group):
        try:
            results[point.name] = use(point.load())
        except (Exception, SystemExit) as error:
            user.warn(_failure(point.name, error))
    return results


def _enabled(settings: Settings, group: str) -> list["EntryPoint"]:
    if not settings.plugins:
        return []
    from importlib.metadata import entry_points

    return [point for point in entry_points(group=group) if point.name in settings.plugins]


def _checked(offered: Iterable[object]) -> list[Tool]:
    tools = []
    for tool in offered:
        if not isinstance(tool, Tool):
            raise TypeError(f"it must return a list of cc.Tool, not of {type(tool).__name__}")
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", tool.name):
            raise ValueError(f"providers would refuse the tool name {tool.name!r}")
        tools.append(tool)
    return tools


def _failure(name: str, error: BaseException) -> str:
    return f"the plugin '{name}' failed: {type(error).__name__}: {error}"
