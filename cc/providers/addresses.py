"""Reads the addresses that users give, and tells which are this machine."""

import ipaddress
from urllib.parse import urlsplit

from cc.core.errors import Error

OLLAMA_PORT = 11434


def check_address(url: str, source: str) -> str:
    """The address without the blanks and the slash that often end it."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise Error(f"{source} is not an http or https address. Give one like http://localhost:8080/v1")
    return url


def ollama_address(host: str) -> str:
    """Ollama takes `host`, `host:port` or a URL. Its own port is the default only where there is no scheme."""
    host = host.strip().strip("\"'")
    scheme, has_scheme, rest = host.rpartition("://")
    place, slash, path = rest.partition("/")
    if place.count(":") > 1 and "[" not in place and "@" not in place:
        place = f"[{place}]"
    name, colon, port = (place, "", "") if ":" not in place or place.endswith("]") else place.rpartition(":")
    # A server listens on "every interface"; a client reaches it on loopback.
    name = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(name, name)
    if not has_scheme:
        scheme, colon, port = "http", ":", port or str(OLLAMA_PORT)
    return f"{scheme}://{name}{colon}{port}{slash}{path}"


def is_this_machine(url: str) -> bool:
    """Judged by the name alone, since what another name resolves to can change."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def require_this_machine(url: str) -> None:
    """What `local_only` asks of every address."""
    if not is_this_machine(url):
        raise Error(f"local_only is set, and {shown(url)} is not this machine. Use a local server, or unset it.")


def shown(url: str) -> str:
    """The address without the parts that may hold a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
