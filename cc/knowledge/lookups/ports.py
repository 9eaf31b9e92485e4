"""Which process listens on a port, from the system's own table. No connection is made."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from cc.knowledge.lookups.scene import Scene, remedy

_LOCAL = r"localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[?::1?]?"
_PORT = re.compile(rf"(?i)(?:{_LOCAL}|\bport|tcp |\[errno \d+] )['\")]*[:=, ]{{1,3}}['\"]?(\d{{2,5}})\b")
_REMOTE = re.compile(
    rf"(?:ECONNREFUSED |connect to (?:host )?|dial tcp |host='|server at \")(?!{_LOCAL}|server|:)[\w-]"
)
_MOST_LISTED = 3


class Listener(NamedTuple):
    host: str
    port: int
    pid: int | None


def in_use(scene: Scene) -> Iterator[str]:
    listeners = _listeners()
    told = _ports(scene.text)
    # Python's message has no port, so the code that the output names is searched for one that is taken.
    ports = told or [int(number) for number in re.findall(r"\b\d{4,5}\b", _settings_and_code(scene))]
    taken = {one.port: one for one in listeners if one.port in ports}
    if not (taken or told):
        taken = {one.port: one for one in listeners if _is_of_project(scene, one)}
    for one in list(taken.values())[:_MOST_LISTED]:
        yield f"Port {one.port} is held by {_process(scene, one)}, which is still running."
        yield remedy("stop that process, or to use another port")
    if told and not taken:
        yield f"Nothing listens on port {told[0]} now."


def refused(scene: Scene) -> Iterator[str]:
    if _REMOTE.search(scene.text):
        return
    listeners = _listeners()
    ports = _ports(scene.text) or _ports(_settings_and_code(scene))
    for port in ports[:1]:
        if there := [one for one in listeners if one.port == port]:
            hosts = " and ".join(sorted({one.host for one in there}))
            only = "" if {"0.0.0.0", "::"} & {one.host for one in there} else "only "
            yield f"On port {port}, {_process(scene, there[0])} listens {only}at the address {hosts}."
            if only:
                yield remedy(f"connect to {hosts}, or to have the server listen at the other address too")
            return
        yield f"Nothing listens on port {port}."
    own = {one.port: one for one in listeners if _is_of_project(scene, one)}
    for one in list(own.values())[:_MOST_LISTED]:
        yield f"The project's server is running on port {one.port}: it is {_process(scene, one)}."
        yield remedy(f"connect to port {one.port}, if that is the server that was meant")
    if ports and not own:
        if server := _server_for(scene, ports[0]):
            yield f"{scene.shown(server)} is a server for that port, and is not running."
            yield remedy(f"start {scene.shown(server)}")
        else:
            yield remedy(f"start the server that should listen on port {ports[0]}")


def _server_for(scene: Scene, port: int) -> Path | None:
    for path in scene.find(r"[^/]+\.(?:py|[cm]?js|ts|go|rb|sh|ya?ml)")[:500]:
        text = scene.source(path)
        if re.search(rf"\b{port}\b", text) and re.search(
            r"\blisten\(|\bbind\(|Server\(|_server\(|ListenAndServe|ports:", text
        ):
            return path
    return None


def _listeners() -> list[Listener]:
    """Where only root may see them all, as on macOS, this raises."""
    sockets = (one for one in psutil.net_connections("tcp") if one.status == psutil.CONN_LISTEN)
    return [Listener(one.laddr[0], one.laddr[1], one.pid) for one in sockets if one.laddr]


def _ports(text: str) -> list[int]:
    return list(dict.fromkeys(map(int, _PORT.findall(text))))


def _settings_and_code(scene: Scene) -> str:
    """The files that the output names, and those that they name."""
    names = set(re.findall(r"[\w.-]+\.(?:json|toml|ya?ml|ini|cfg|conf)\b", scene.named_source))
    files = scene.find("|".join(map(re.escape, names)))[:4] if names else []
    return "\n".join((scene.named_source, *map(scene.source, files)))


def _is_of_project(scene: Scene, listener: Listener) -> bool:
    with suppress(psutil.Error):
        if listener.pid and not scene.project.is_broad:
            return Path(psutil.Process(listener.pid).cwd()).is_relative_to(scene.root)
    return False


def _process(scene: Scene, listener: Listener) -> str:
    """Of its arguments only the script is named, since another may be a password."""
    if not listener.pid:
        return "a process of another user"
    process = psutil.Process(listener.pid)
    words = [process.name()]
    with suppress(psutil.Error):
        arguments, folder = process.cmdline()[1:], Path(process.cwd())
        if arguments[:1] == ["-m"]:
            words += arguments[:2]
        else:
            scripts = (
                word for word in arguments if re.fullmatch(r"[\w./-]{1,200}", word) and (folder / word).is_file()
            )
            words += [Path(word).name for word in scripts if scene.may_name(folder / word)][:1]
    return f"process {listener.pid} ({' '.join(words)})"
