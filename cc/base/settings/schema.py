"""Every setting, with its type, default and meaning. The manual's tables are checked against this file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeVar

FORMAT_VERSION = 1
MODEL_USES = ("ask", "chat", "commit", "compact", "do", "fix", "review", "sh", "triage")  # the keys of `models`
NOTHING: Mapping[str, Any] = MappingProxyType({})

T = TypeVar("T")

# What a project that is not trusted may do with a setting: set it, add to it, make it smaller, or turn it on.
Untrusted = Literal["set", "lower", "enable"]


def _setting(default: T, about: str, *, untrusted: Untrusted | None = None, zero: bool = False) -> T:
    metadata = {"about": about, "untrusted": untrusted, "zero": zero}
    return field(default_factory=lambda: default, metadata=metadata)


class ProviderSettings(NamedTuple):
    """Changes a built-in provider, or adds one."""

    format: Literal["chat", "responses", "anthropic", "gemini", "ollama"] | None = None
    base_url: str | None = None
    api_key: str | None = None
    api_key_command: str | None = None
    api_version: str | None = None
    headers: Mapping[str, str] = NOTHING


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None


class McpServer(NamedTuple):
    name: str
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = NOTHING
    url: str | None = None
    headers: Mapping[str, str] = NOTHING
    transport: Literal["http", "sse"] | None = None
    timeout: float = 60


class LanguageServer(NamedTuple):
    command: str
    extensions: tuple[str, ...]
    args: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False, eq=False)
class Settings:
    version: int = _setting(FORMAT_VERSION, "The version of the settings format.", untrusted="set")

    model: str | None = _setting(None, "The model, as PROVIDER/NAME or an alias.")
    models: Mapping[str, str] = _setting(NOTHING, "A model for each command, and for `compact`.")
    aliases: Mapping[str, str] = _setting(NOTHING, "Short names for models.")
    base_url: str | None = _setting(None, "The address of the model's server.")
    api_key: str | None = _setting(None, "The key for the model's server.")
    api_key_command: str | None = _setting(None, "A command that prints the key.")
    providers: Mapping[str, ProviderSettings] = _setting(NOTHING, "Changes to providers, and new ones, by name.")
    local_only: bool = _setting(False, "Refuse any address that is not this machine.", untrusted="enable")
    window: int | None = _setting(None, "The model's context window in tokens, where the server does not tell.")
    max_output_tokens: int | None = _setting(None, "The longest reply to ask for.")
    temperature: float | None = _setting(None, "Sent only when set.", zero=True)
    top_p: float | None = _setting(None, "Sent only when set.", zero=True)
    reasoning_effort: str | None = _setting(None, "Sent only when set.")
    stream: bool = _setting(True, "Ask for streamed replies.")
    retries: int = _setting(2, "How often to repeat a request that failed before any text came.", zero=True)
    idle_timeout: float = _setting(180, "Seconds to wait for a silent server.")
    prices: Mapping[str, Price] = _setting(NOTHING, "Prices by model, in dollars for a million tokens.")
    cache: bool = _setting(False, "Replay the answer to an identical request that used no tool.")

    budget: int = _setting(16_000, "The most tokens in a first request.", untrusted="lower")
    max_steps: int = _setting(20, "The most turns in one tool loop.", untrusted="lower")
    max_tokens: int = _setting(1_000_000, "The most tokens, in and out, in one tool loop.", untrusted="lower")
    max_cost: float = _setting(2.0, "The most dollars for one run.", untrusted="lower")
    timeout: float = _setting(1800, "The most seconds for one tool loop or request.", untrusted="lower")
    jobs: int = _setting(4, "How many requests `review` and `triage` make at once.", untrusted="lower")

    instructions: tuple[str, ...] = _setting((), "Wording and style for every answer.", untrusted="set")
    commit_style: str | None = _setting(None, "Wording and style for commit messages.", untrusted="set")
    project_context: bool = _setting(True, "Send the source, rules and state of the project that bear on a request.")
    ignore: tuple[str, ...] = _setting((), "More patterns of files never to read, as in `.ccignore`.", untrusted="set")
    redact: bool = _setting(True, "Replace secrets with placeholders.", untrusted="enable")
    redact_patterns: tuple[str, ...] = _setting((), "More regular expressions that match secrets.")

    tools: bool = _setting(True, "Offer tools to the model.")
    read_only: bool = _setting(False, "Offer only the tools that read.", untrusted="enable")
    allow: tuple[str, ...] = _setting((), "Commands and tools that run unasked.")
    deny: tuple[str, ...] = _setting((), "Commands and tools that never run.", untrusted="set")
    sandbox: str = _setting("auto", "`auto`, `bubblewrap`, `container`, `local`, or a plugin's sandbox.")
    sandbox_network: bool = _setting(False, "Let commands in the sandbox use the network.")
    sandbox_paths: tuple[str, ...] = _setting((), "More folders that commands in the sandbox may read.")
    sandbox_env: tuple[str, ...] = _setting((), "More environment variables that commands in the sandbox get.")
    container_image: str | None = _setting(None, "The image for the `container` sandbox.")
    command_timeout: float = _setting(600, "The most seconds for one command or check.", untrusted="lower")

    history: bool = _setting(True, "Keep conversations and usage.")
    history_days: int = _setting(30, "How many days a conversation is kept.")
    embedding_model: str = _setting("Xenova/all-MiniLM-L6-v2", "The index's model: a hub name, a folder or `none`.")
    mcp_servers: tuple[McpServer, ...] = _setting((), "MCP servers.")
    language_servers: tuple[LanguageServer, ...] = _setting((), "Language servers, besides the detected ones.")
    plugins: tuple[str, ...] = _setting((), "The installed plugins to load, by name.")

    # Not settings: where the others came from.
    origins: Mapping[str, str] = field(default_factory=dict)
    layer_models: Mapping[str, str] = field(default_factory=dict)  # the `model` that each origin set
    trusted: bool = False

    def model_for(self, command: str) -> str | None:
        """The model to use for a command, with its alias resolved. A flag or `CC_MODEL` beats `models`."""
        for_this_run = self.origins.get("model") in ("flag", "environment")
        name = self.model if for_this_run else self.models.get(command, self.model)
        return name and self.aliases.get(name, name)


KEYS = {name: spec for name, spec in Settings.__dataclass_fields__.items() if spec.metadata}
