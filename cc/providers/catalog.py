"""What can be reached from here. It only asks for lists of models, so it costs nothing."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from cc.base.settings.schema import Settings
from cc.core.errors import Error, ModelError
from cc.core.provider import ModelInfo, Provider
from cc.core.user import User
from cc.providers import clouds, embedded
from cc.providers.addresses import shown
from cc.providers.choose import split_name
from cc.providers.endpoint import find_endpoint, usual_key
from cc.providers.presets import COMMAND, COMPATIBLE, EMBEDDED, PRESETS
from cc.providers.provider_errors import NotFound
from cc.providers.remote import RemoteProvider


class Offer(NamedTuple):
    provider: str
    models: Sequence[ModelInfo] = ()
    problem: Error | None = None


def check_model(provider: Provider, settings: Settings, user: User) -> tuple[bool, str]:
    """Whether the model's server answers, takes the key and has the model; and the finding in words."""
    if not isinstance(provider, RemoteProvider):
        kind, _, name = provider.info.name.partition("/")
        if kind == COMMAND:
            return True, f"{provider.info.name} is a program, which was not started to check it"
        from cc.providers.embedded.install import check_weights

        return check_weights(name, settings, user)
    name, address = provider.endpoint.name, shown(provider.endpoint.base_url)
    try:
        if provider.endpoint.provider in clouds.PLATFORMS and provider.endpoint.preset.cloud:
            provider.check_credentials()
            return True, f"{name} at {address}: there are credentials, but only a request can test them"
        names = {model.name for model in provider.models()}
    except NotFound:
        return True, f"{name}: {address} answers, but lists no models"
    except ModelError as error:
        return False, str(error)
    if {name, f"{name}:latest"} & names:
        return True, f"{name} at {address}"
    if provider.endpoint.format == "ollama":
        return False, f"Ollama at {address} has no such model. Get it: ollama pull {provider.endpoint.model}"
    # Aliases and Azure's deployments are not listed, and llama.cpp answers to any name.
    return True, f"{name}: {address} answers, but does not list this name. See: cc models"


def list_offers(settings: Settings, user: User, only: str | None = None) -> list[Offer]:
    """The models of one provider, or of each that is set up."""
    chosen = split_name(settings.model, settings)[0] if settings.model else COMPATIBLE

    def offer(provider: str) -> Offer:
        if provider == EMBEDDED:
            if not embedded.is_installed():
                return Offer(
                    provider, problem=Error("the embedded model needs the 'local' extra. Reinstall cc with it.")
                )
            return Offer(provider, [ModelInfo(f"{EMBEDDED}/{embedded.default_model()}")])
        if provider == COMMAND and provider not in settings.providers:
            from cc.providers.command import PROGRAMS

            names = dict.fromkeys((*settings.model_commands, *filter(shutil.which, PROGRAMS)))
            return Offer(provider, [ModelInfo(f"{COMMAND}/{name}") for name in names])
        try:
            endpoint = find_endpoint(provider, "", settings, chosen=provider == chosen)
            with closing(RemoteProvider(endpoint, settings, user)) as remote:
                return Offer(provider, remote.models())
        except Error as error:
            return Offer(provider, problem=error)

    if only:
        return [offer(only)]
    named = _set_up(settings) + ([chosen] if settings.model or settings.base_url else [])
    with ThreadPoolExecutor() as pool:
        offers = pool.map(offer, dict.fromkeys((*named, "ollama", EMBEDDED)))
    # Nobody asked for the last two, so their absence is no problem.
    return [offer for offer in offers if offer.models or offer.provider in named]


def _set_up(settings: Settings) -> list[str]:
    with_key = [
        provider
        for provider, preset in PRESETS.items()
        if usual_key(preset) and (preset.base_url or os.environ.get(preset.url_variable or ""))
    ]
    named = (split_name(name, settings)[0] for name in (*settings.models.values(), *settings.aliases.values()))
    return [*with_key, *settings.providers, *named, *[COMMAND] * bool(settings.model_commands)]
