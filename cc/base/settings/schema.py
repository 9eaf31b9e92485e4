"""Every setting, with its type, default and meaning. The manual's tables are checked against this file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeVar

FORMAT_VERSION = 1
MODEL_USES = ("ask", "chat", "commit", "compact", "do", "fix", "review", "sh", "triage")  # the keys of `models`
GUARD_KEYS = ("ignore", "redact_patterns", "deny")  # lists of which no entry may be lost unnoticed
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
    region: str | None = None
    project: str | None = None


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
    models: Mapping[str, str] = _setting(NOTHING, "The model for each command. `compact` is the one that summarises.")
    aliases: Mapping[str, str] = _setting(NOTHING, "Short names for models.")
    base_url: str | None = _setting(None, "The base URL of the model's API.")
    api_key: str | None = _setting(None, "The API key.")
    api_key_command: str | None = _setting(None, "A command that prints the API key.")
    providers: Mapping[str, ProviderSettings] = _setting(NOTHING, "Custom providers and overrides, by name.")
    model_commands: Mapping[str, str] = _setting(NOTHING, "The command line that answers for each `command/NAME`.")
    local_only: bool = _setting(False, "Refuse to connect to any other machine.", untrusted="enable")
    window: int | None = _setting(None, "The model's context window in tokens, if the server does not report it.")
    max_output_tokens: int | None = _setting(None, "Maximum tokens in a reply.")
    temperature: float | None = _setting(None, "Sampling temperature. By default the provider's.", zero=True)
    top_p: float | None = _setting(None, "Nucleus sampling threshold. By default the provider's.", zero=True)
    reasoning_effort: str | None = _setting(None, "How much a reasoning model thinks. By default the provider's.")
    stream: bool = _setting(True, "Stream replies.")
    retries: int = _setting(2, "How many times to retry a request that fails before any text arrives.", zero=True)
    idle_timeout: float = _setting(180, "Seconds to wait when the server sends no data.")
    prices: Mapping[str, Price] = _setting(NOTHING, "Prices by model, in US dollars per million tokens.")
    cache: bool = _setting(False, "Reuse the cached answer to an identical request, if it used no tools.")

    budget: int = _setting(16_000, "Token limit for the first request.", untrusted="lower")
    max_steps: int = _setting(20, "Maximum model turns in one tool loop.", untrusted="lower")
    max_tokens: int = _setting(1_000_000, "Maximum input plus output tokens in one tool loop.", untrusted="lower")
    max_cost: float = _setting(2.0, "Maximum cost of one run, in US dollars.", untrusted="lower")
    timeout: float = _setting(1800, "Time limit in seconds for one tool loop or request.", untrusted="lower")
    jobs: int = _setting(4, "How many requests `review` and `triage` send in parallel.", untrusted="lower")

    instructions: tuple[str, ...] = _setting((), "Extra instructions for every answer.", untrusted="set")
    commit_style: str | None = _setting(None, "Extra instructions for commit messages.", untrusted="set")
    project_context: bool = _setting(True, "Send relevant source files, project rules and project state.")
    ignore: tuple[str, ...] = _setting((), "More `.ccignore` patterns of files never to read.", untrusted="set")
    redact: bool = _setting(True, "Replace secrets with placeholders.", untrusted="enable")
    redact_patterns: tuple[str, ...] = _setting((), "Extra regular expressions that match secrets.", untrusted="set")

    tools: bool = _setting(True, "Let the model use tools.")
    read_only: bool = _setting(False, "Give the model read-only tools only.", untrusted="enable")
    allow: tuple[str, ...] = _setting((), "Commands and tools that run without approval.")
    deny: tuple[str, ...] = _setting((), "Commands and tools that never run.", untrusted="set")
    auto: bool = _setting(False, "Run every command that the sandbox confines without approval.")
    sandbox: str = _setting(
        "auto", "`auto`, `bubblewrap`, `container`, `landlock`, `seatbelt`, `local`, or a plugin's sandbox."
    )
    sandbox_network: bool = _setting(False, "Let commands in the sandbox use the network.")
    sandbox_ports: tuple[int, ...] = _setting((), "TCP ports on this machine that sandboxed commands may connect to.")
    sandbox_paths: tuple[str, ...] = _setting((), "Extra folders that sandboxed commands may read.")
    sandbox_env: tuple[str, ...] = _setting((), "Extra environment variables to pass to sandboxed commands.")
    container_image: str | None = _setting(None, "The image for the `container` sandbox.")
    command_timeout: float = _setting(600, "Time limit in seconds for one command or check.", untrusted="lower")

    trace_timeout: float = _setting(
        60, "Time limit in seconds for tracing a failing check. 0 turns tracing off.", untrusted="lower", zero=True
    )
    debug_timeout: float = _setting(
        120, "Time limit in seconds for each experiment on a failure. 0 turns them off.", untrusted="lower", zero=True
    )
    stall_timeout: float = _setting(
        45, "Seconds with no sign of progress after which a check counts as hung. 0 never counts it so.", zero=True
    )
    proof_timeout: float = _setting(
        60, "Time limit in seconds for a proof's tests outside the check, and again for its repeats."
    )
    history: bool = _setting(True, "Save conversations and token usage.")
    history_days: int = _setting(30, "How many days a conversation is kept.")
    embedding_model: str = _setting("Xenova/all-MiniLM-L6-v2", "For search: a Hugging Face model, a folder or `none`.")
    mcp_servers: tuple[McpServer, ...] = _setting((), "MCP servers whose tools the model may use.")
    language_servers: tuple[LanguageServer, ...] = _setting((), "Language servers, besides the detected ones.")
    plugins: tuple[str, ...] = _setting((), "The installed plugins to load, by name.")

    # Not settings: where the others came from.
    origins: Mapping[str, str] = field(default_factory=dict)
    layer_models: Mapping[str, str] = field(default_factory=dict)  # the `model` that each origin set
    trusted: bool = False
    mistakes: tuple[str, ...] = ()  # only for a command that goes on in spite of them
    patterns_lost: bool = False  # whether a mistake may have cost some of `redact_patterns`

    def model_for(self, command: str) -> str | None:
        """The model to use for a command, with its alias resolved. A flag or `CC_MODEL` beats `models`."""
        for_this_run = self.origins.get("model") in ("flag", "environment")
        name = self.model if for_this_run else self.models.get(command, self.model)
        return name and self.aliases.get(name, name)


KEYS = {name: spec for name, spec in Settings.__dataclass_fields__.items() if spec.metadata}
