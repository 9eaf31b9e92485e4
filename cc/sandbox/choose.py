"""Picks the sandbox that the settings ask for, and makes sure that it works."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cc.base.settings.schema import NOTHING, Settings
from cc.base.settings.values import suggestion
from cc.core.errors import Error
from cc.core.sandbox import Sandbox
from cc.core.user import User
from cc.sandbox.bubblewrap import Bubblewrap
from cc.sandbox.container import Container
from cc.sandbox.environment import sandbox_environment, whole_environment
from cc.sandbox.landlock import Landlock
from cc.sandbox.local import Local
from cc.sandbox.probe import probe
from cc.sandbox.seatbelt import Seatbelt

Factories = Mapping[str, Callable[[], Sandbox]]

BUILT_IN = ("auto", "bubblewrap", "container", "landlock", "seatbelt", "local")
# In the order in which `auto` tries them.
_CONFINING: tuple[type[Bubblewrap | Container | Landlock | Seatbelt], ...] = (Bubblewrap, Container, Landlock, Seatbelt)
_FOR_SYSTEM = {Bubblewrap: "linux", Landlock: "linux", Seatbelt: "darwin"}
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_ADVICE = (
    "AppArmor blocks bubblewrap here. To allow it: sudo apt install bubblewrap apparmor-profiles && "
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)
_ADVICE = "Install bubblewrap, set container_image for Podman or Docker, or use no sandbox: cc config set sandbox local"


class NoSandbox(Error):
    """No built-in sandbox works here."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"there is no sandbox: {problem}.\n{_apparmor_advice().strip() or _ADVICE}")
        self.problem = problem


def open_sandbox(settings: Settings, user: User, extra: Factories = NOTHING) -> Sandbox:
    """`extra` holds the plugins' sandboxes. `local` is used only if the settings name it, or on a yes in person."""
    try:
        return _named(settings, extra)
    except NoSandbox as error:
        question = f"There is no sandbox: {error.problem}. Run commands with your full permissions instead?"
        if settings.sandbox == "auto" and user.reachable and user.confirm(question, in_person=True):
            return _local(settings)
        raise


def unconfined(settings: Settings, beside: Sandbox | None = None, *, blind: bool = False) -> Sandbox:
    """Runs a job on its tree, but with the user's network, environment and files. It takes the trees of `beside`.

    If `blind`, no path leads to the project's own source. With bubblewrap none ever does.
    """
    wrapper = Bubblewrap(settings, isolated=False)
    can_wrap = isinstance(beside, Bubblewrap) if beside else settings.sandbox != "local" and not wrapper.problem()
    guarded = settings.sandbox.strip().lower() != "local"
    return wrapper if can_wrap else Local(whole_environment(), guarded=guarded, blind=blind)


def diagnose(settings: Settings, extra: Factories = NOTHING) -> tuple[bool, str]:
    """Whether commands can run, and where or why not."""
    try:
        sandbox = _named(settings, extra)
    except Error as error:
        return False, str(error).replace("\n", " ")
    if not sandbox.isolated:
        return True, f"{sandbox.name}: commands run with your full permissions"
    where = f"{sandbox.name}, {'with' if settings.sandbox_network else 'without'} network"
    if settings.sandbox_ports and not settings.sandbox_network:
        where += f" but for the local ports {', '.join(map(str, settings.sandbox_ports))}"
    if isinstance(sandbox, Landlock) and settings.sandbox == "auto" and (advice := _apparmor_advice()):
        return True, f"{where}.{advice}"
    return True, where


def _named(settings: Settings, extra: Factories) -> Sandbox:
    name = settings.sandbox if settings.sandbox in extra else settings.sandbox.strip().lower()
    if name not in BUILT_IN:
        if name not in extra:
            raise Error(f"there is no sandbox named '{name}'. {suggestion(name, [*BUILT_IN, *extra])}")
        return extra[name]()
    if name == "local":
        return _local(settings)
    problems = []
    for kind in _CONFINING:
        if name == kind.name or (name == "auto" and _FOR_SYSTEM.get(kind, sys.platform) == sys.platform):
            if kind is Container and settings.sandbox_ports and not settings.sandbox_network:
                problems.append("a container cannot be given sandbox_ports")
                continue
            plain = kind(replace(settings, sandbox_network=False, sandbox_ports=(), sandbox_paths=()))
            if not (problem := plain.problem() or probe(plain)):
                return kind(settings)
            problems.append(problem)
    raise NoSandbox(", and ".join(problems))


def _local(settings: Settings) -> Local:
    return Local(sandbox_environment(settings) | {"UV_OFFLINE": os.environ.get("UV_OFFLINE", "0")})


def _apparmor_advice() -> str:
    with suppress(OSError):
        if APPARMOR_SWITCH.read_text().strip() == "1":
            return f" {_APPARMOR_ADVICE}"
    return ""
