"""Remembers, from one run to the next, the models whose reasoning has only a closing tag."""

from contextlib import suppress
from typing import Any

from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile
from cc.providers.addresses import shown
from cc.providers.endpoint import Endpoint

FORMAT_VERSION = 1


def omits_opening_tag(endpoint: Endpoint) -> bool:
    return _name(endpoint) in _known()


def remember_omitted_tag(endpoint: Endpoint) -> None:
    with suppress(OSError):  # Without a cache, each run learns it anew.
        _file().write({"omit_opening_tag": sorted({*_known(), _name(endpoint)})}, indent=2)


def _name(endpoint: Endpoint) -> str:
    """The habit comes from the chat template, so the same model may lack it on another server."""
    return f"{endpoint.model} at {shown(endpoint.base_url)}"


def _known() -> list[str]:
    def parse(stored: dict[str, Any]) -> list[str]:
        return [str(name) for name in stored["omit_opening_tag"]]

    return _file().try_read(parse) or []


def _file() -> JsonFile:
    return JsonFile(cache_dir() / "model-habits.json", FORMAT_VERSION)
