"""A small model that runs inside this process, from the `local` extra. Importing this loads none of its libraries."""

import os

from cc.base.local_models.inference import is_installed
from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.provider import Provider
from cc.core.user import User

__all__ = ["default_model", "is_installed", "open_embedded"]

BETTER_MODEL, LIGHTER_MODEL = "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_LEAST_MEMORY = 7_000_000_000  # for the better one, which takes 4.5 GB


def default_model() -> str:
    has_room = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >= _LEAST_MEMORY
    return BETTER_MODEL if has_room else LIGHTER_MODEL


def open_embedded(name: str, settings: Settings, user: User) -> Provider:
    """`name` is a model on the hub, or a folder. Nothing is fetched or loaded until it is needed."""
    if not is_installed():
        raise Error("the embedded model needs the 'local' extra. Reinstall cc with it, or name another model with -m.")
    from cc.providers.embedded.provider import Embedded

    return Embedded(name, settings, user)
