"""The providers that `cc` knows, as data. With no model set, the first whose key variable is set is used."""

from typing import NamedTuple

COMPATIBLE = "openai-compatible"
EMBEDDED = "embedded"


class Preset(NamedTuple):
    format: str = "chat"  # a module in `cc.providers.wire`
    base_url: str | None = None
    key_variables: tuple[str, ...] = ()
    default_model: str | None = None
    url_variable: str | None = None  # where the provider's own SDK looks for another address
    priced_as: str | None = None  # its name in the table of prices
    local: bool = False  # run by the user: it needs no key, and is asked for its window
    output_limit: str = "max_tokens"  # Chat Completions has two names for it
    enforces_schemas: bool = True  # or else only that the reply is JSON
    reports_usage_unasked: bool = False  # and refuses `stream_options`


PRESETS = {
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-5-5",
        url_variable="ANTHROPIC_BASE_URL",
        priced_as="anthropic",
    ),
    "openai": Preset(
        "responses",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "gpt-6.2-sol",
        url_variable="OPENAI_BASE_URL",
        priced_as="openai",
        output_limit="max_completion_tokens",
    ),
    "gemini": Preset(
        "gemini",
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-4-hydrogen",
        url_variable="GOOGLE_GEMINI_BASE_URL",
        priced_as="google",
    ),
    "openrouter": Preset(
        "chat", "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), "openrouter/auto", priced_as="openrouter"
    ),
    "deepseek": Preset(
        "chat",
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        "deepseek-v4-flash",
        priced_as="deepseek",
        enforces_schemas=False,
    ),
    "groq": Preset(
        "chat", "https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "openai/gpt-oss-120b", priced_as="groq"
    ),
    "mistral": Preset(
        "chat",
        "https://api.mistral.ai/v1",
        ("MISTRAL_API_KEY",),
        "mistral-medium-latest",
        priced_as="mistral",
        reports_usage_unasked=True,
    ),
    "xai": Preset("chat", "https://api.x.ai/v1", ("XAI_API_KEY",), "grok-4.7", priced_as="x-ai"),
    "azure": Preset(
        key_variables=("AZURE_OPENAI_API_KEY",),
        url_variable="AZURE_OPENAI_ENDPOINT",
        priced_as="azure",
        output_limit="max_completion_tokens",
    ),
    "ollama": Preset("ollama", "http://127.0.0.1:11434", url_variable="OLLAMA_HOST", local=True),
    "lmstudio": Preset("chat", "http://127.0.0.1:1234/v1", ("LM_API_TOKEN",), local=True),
    "llamacpp": Preset("chat", "http://127.0.0.1:8080/v1", ("LLAMA_API_KEY",), local=True),
    "vllm": Preset("chat", "http://127.0.0.1:8000/v1", ("VLLM_API_KEY",), local=True),
    COMPATIBLE: Preset(),
}
