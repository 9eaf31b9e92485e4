"""Works out where a model is, and which key may go there."""

import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from cc.base.settings.schema import ProviderSettings, Settings
from cc.base.settings.values import suggestion
from cc.core.errors import Error
from cc.providers import clouds
from cc.providers.addresses import check_address, is_this_machine, ollama_address, require_this_machine
from cc.providers.presets import COMMAND, COMPATIBLE, EMBEDDED, PRESETS, Preset

KEY_COMMAND_SECONDS = 120


class Endpoint(NamedTuple):
    provider: str
    model: str
    preset: Preset
    format: str
    base_url: str
    key: str | None
    key_command: str | None
    headers: Mapping[str, str]
    region: str = ""
    project: str = ""

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}" if self.model else self.provider

    @property
    def key_source(self) -> str:
        """Where the user would set the key."""
        if self.key_command:
            return "api_key_command"
        variables = self.preset.key_variables
        if self.key and self.key == usual_token(self.preset):
            return str(self.preset.token_variable)
        is_usual = variables and self.key in (None, usual_key(self.preset))
        return variables[0] if is_usual else "CC_API_KEY or api_key"

    @property
    def credentials(self) -> str:
        """What to check when the server refuses them."""
        if self.preset.cloud and not (self.key or self.key_command):
            return f"your {clouds.SIGN_IN[self.preset.cloud]}, and that they may use this model"
        return f"the key in {self.key_source}"

    def is_token(self, key: str) -> bool:
        """Whether it goes as a bearer token where a key would not. Entra's tokens are JWTs."""
        return key == usual_token(self.preset) or (self.preset.cloud == "azure" and key.startswith("eyJ"))

    @property
    def header_keys(self) -> list[str]:
        """The keys among the user's own headers, without a word such as Bearer."""
        secret = (name for name in self.headers if any(word in name.lower() for word in ("auth", "key", "token")))
        return [self.headers[name].rpartition(" ")[2] for name in secret]

    @property
    def needs_key(self) -> bool:
        return self.base_url == self.preset.base_url and not self.preset.local and not self.headers

    def url(self, path: str, *, version: str = "") -> str:
        """`version` goes before the path, unless the user's address already ends in one."""
        base, _, query = self.base_url.partition("?")
        base = base.rstrip("/")
        if version and not base.endswith(("/v1", f"/{version}")):
            base = f"{base}/{version}"
        return f"{base}{path}{'&' if '?' in path else '?'}{query}" if query else base + path

    def read_key(self) -> str | None:
        key = (_run_key_command(self.key_command) if self.key_command else self.key or "").strip()
        if not key.isascii() or not key.isprintable():
            raise Error(f"the key from {self.key_source} contains an invalid character. Copy it again.")
        return key or None


def usual_key(preset: Preset) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in preset.key_variables)), None)


def usual_token(preset: Preset) -> str | None:
    return os.environ.get(preset.token_variable or "", "").strip() or None


def find_endpoint(provider: str, model: str, settings: Settings, *, chosen: bool = True) -> Endpoint:
    """The top-level address and key are only for a provider that was `chosen`, not for one that is being listed."""
    if provider not in PRESETS and provider not in settings.providers:
        hint = suggestion(provider, (*PRESETS, *settings.providers, EMBEDDED, COMMAND))
        raise Error(f"there is no provider '{provider}'. {hint} For any other server: {COMPATIBLE}/NAME")
    preset = PRESETS.get(provider, Preset())
    own = settings.providers.get(provider, ProviderSettings())
    if provider in clouds.PLATFORMS and own.base_url and not (own.region or own.project):
        preset = Preset()  # Settings may use these names for a gateway of the user's own.
    region = clouds.region_of(provider, own) if preset.cloud else ""
    top = _top_level(provider, settings) if chosen else ProviderSettings()
    wire_format = own.format or preset.format
    base_url = _address(provider, wire_format, top.base_url or own.base_url, preset, region)
    if settings.local_only:
        require_this_machine(base_url)
    if provider == "azure":
        # Azure's SDK needs the variable, so it is often set, but new models refuse tools at a dated address.
        is_dated = own.format == "chat" or "/deployments/" in base_url
        api_version = own.api_version or (os.environ.get("OPENAI_API_VERSION") if is_dated else None)
        base_url, default_format = _azure(base_url, model, api_version)
        wire_format = own.format or default_format
    keyed = top if top.api_key or top.api_key_command else own
    key, command = keyed.api_key, None if keyed.api_key else keyed.api_key_command
    if top.base_url and keyed is own and not _is_for(provider, "base_url", settings) and not is_this_machine(base_url):
        raise Error(
            f"CC_BASE_URL was set for another provider, so the key for {provider} is not sent there. "
            "Unset it, or set CC_API_KEY too."
        )
    # As in the SDKs, Azure's token beats its key, and Anthropic's goes beside it.
    usual = (usual_token(preset), usual_key(preset)) if preset.cloud else (usual_key(preset), usual_token(preset))
    lines = os.environ.get(preset.headers_variable or "", "").split("\n")
    headers = {name.strip(): value.strip() for name, colon, value in (line.partition(":") for line in lines) if colon}
    if all(usual) and not (key or command or preset.cloud):
        headers["Authorization"] = f"Bearer {usual[1]}"
    key = None if command else key or next(filter(None, usual), None)
    headers |= own.headers
    return Endpoint(provider, model, preset, wire_format, base_url, key, command, headers, region, own.project or "")


def _top_level(provider: str, settings: Settings) -> ProviderSettings:
    """What `base_url`, `api_key` and `api_key_command` mean for this provider."""
    # CC_BASE_URL overrides any provider's address, and CC_API_KEY follows it there.
    redirected = settings.origins.get("base_url") == "environment"
    values = {
        key: getattr(settings, key)
        for key in ("base_url", "api_key", "api_key_command")
        if _is_for(provider, key, settings) or (redirected and settings.origins.get(key) == "environment")
    }
    return ProviderSettings(**values)


def _is_for(provider: str, key: str, settings: Settings) -> bool:
    """An address or key belongs to the model that was set beside it, if one was."""
    beside = settings.layer_models.get(settings.origins.get(key, ""))
    return not beside or settings.aliases.get(beside, beside).partition("/")[0].lower() == provider


def _address(provider: str, wire_format: str, configured: str | None, preset: Preset, region: str) -> str:
    variable = preset.url_variable
    url = configured or (variable and os.environ.get(variable)) or preset.base_url
    if not (url := url or clouds.address_of(provider, region)):
        where = variable or ("CC_BASE_URL" if provider == COMPATIBLE else f"providers.{provider}.base_url")
        raise Error(f"{provider} needs the server's address. Set {where}.")
    source = "CC_BASE_URL or base_url" if configured else str(variable)
    address = check_address(ollama_address(url) if wire_format == "ollama" else url, source)
    return address.removesuffix("/chat/completions")


def _azure(url: str, deployment: str, api_version: str | None) -> tuple[str, str]:
    """The address and wire format. Only the dated form names a version, and a deployment in its path."""
    base, _, query = url.partition("?")
    base = base.rstrip("/")
    query = query or (f"api-version={api_version}" if api_version else "")
    if not query or base.endswith("/v1"):
        return (base if base.endswith("/v1") else f"{base.removesuffix('/openai')}/openai/v1"), "responses"
    if "/deployments/" not in urlsplit(base).path:
        base = f"{base.removesuffix('/openai')}/openai/deployments/{deployment}"
    return f"{base.removesuffix('/chat/completions')}?{query}", "chat"


def _run_key_command(command: str) -> str:
    from cc.base.process import capture

    # A password manager asks on the terminal, and may leave an agent running.
    run = capture(["/bin/sh", "-c", command], timeout=KEY_COMMAND_SECONDS, attached=True)
    if run.stopped:
        raise Error(f"api_key_command gave no key: {run.stopped}. Try it by hand.")
    # `pass` and its kin put notes below the secret.
    lines = run.stdout.decode(errors="replace").strip().splitlines()
    if run.status or not lines:
        problem = f"exited with {run.status}" if run.status else "printed nothing"
        raise Error(f"api_key_command {problem}. Run it yourself to see why.")
    return lines[0]
