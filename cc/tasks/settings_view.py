"""The settings as plain data that is safe to show."""

from collections.abc import Mapping
from typing import Any

from cc.base.settings.schema import KEYS, Settings
from cc.context.redaction import Redactor

MASK = "********"
_ALWAYS_MASKED = ("api_key", "headers", "env")


def masked_settings(settings: Settings, redactor: Redactor) -> dict[str, Any]:
    def plain(value: Any, secret: bool) -> Any:
        if hasattr(value, "_asdict"):
            value = {key: entry for key, entry in value._asdict().items() if entry}
        if isinstance(value, Mapping):
            return {key: plain(entry, secret or key in _ALWAYS_MASKED) for key, entry in value.items()}
        if isinstance(value, tuple):
            return [plain(entry, secret) for entry in value]
        if isinstance(value, str):
            return MASK if secret else redactor.redact(value)
        return value

    return {key: plain(getattr(settings, key), key in _ALWAYS_MASKED) for key in KEYS}
