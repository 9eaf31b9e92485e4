"""A stored JSON object that carries the version of its format."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from cc.base.files import write_private
from cc.core.errors import Error

_Value = TypeVar("_Value")


class DamagedFile(Error):
    """It is not JSON, or not in the shape that its version promises."""


class NewerFile(Error):
    """Its format is one that this version does not know."""


class JsonFile:
    def __init__(self, path: Path, version: int) -> None:
        self.path = path
        self._version = version

    def read(self, parse: Callable[[dict[str, Any]], _Value]) -> _Value:
        """What `parse` makes of the object. It need not check the shape: a missing key or a wrong type is damage.

        Raises `OSError`, `DamagedFile` or `NewerFile`.
        """
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] != self._version:
                raise NewerFile(f"{self.path} was written by a newer cc. Upgrade cc, or remove the file.")
            return parse(stored)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise DamagedFile(f"{self.path} is damaged. Move or delete it to continue without it.") from None

    def try_read(self, parse: Callable[[dict[str, Any]], _Value]) -> _Value | None:
        """For a cache: None if the file cannot be used, for whatever reason."""
        try:
            return self.read(parse)
        except (OSError, DamagedFile, NewerFile):
            return None

    def write(self, fields: Mapping[str, Any], *, indent: int | None = None) -> None:
        """Replace the file in one step. Raises `OSError`."""
        write_private(self.path, self.text(fields, indent=indent).encode())

    def text(self, fields: Mapping[str, Any], *, indent: int | None = None) -> str:
        """What `write` would store."""
        return json.dumps({"version": self._version, **fields}, indent=indent)
