"""Turns what a server says about a failure into an error that names the cause and what to do."""

import json
import re
from contextlib import suppress
from typing import Any

from cc.core.errors import ContextOverflow, ModelError, ToolsUnsupported
from cc.core.messages import Request
from cc.providers.addresses import shown
from cc.providers.endpoint import Endpoint

MAX_QUOTED_CHARS = 300

_ABSENT = (404, 405, 501)
_BUSY = (408, 409, 429, 502, 503, 504, 529)
_NO_CREDIT = r"insufficient_(quota|balance)|credit.balance|spend_limit|billing_(error|hard_limit)|insufficient credit"
_OVERFLOW = (
    r"context_length_exceeded|exceed_context_size|prompt is too long|request_too_large|maximum prompt length"
    r"|(exceed|maximum|greater than|longer than|overflows).{0,40}context.(length|size|window|limit)|context overflow"
    r"|context.(length|size|window).{0,20}exceeded|input token count.{0,40}exceeds|reduce the length of the messages"
)
_WINDOW = (
    r"n_ctx\W+(\d+)|(?:context (?:length|size|window)|prompt length|tokens allowed)(?: is| of only| of)? \(?(\d+)"
    r"|> (\d+) maximum"
)
_NO_TOOLS = r"not support (tool|function)|tool.{0,30}(not supported|requires --)|no endpoints.{0,30}tool use"
_NO_IMAGES = r"image|multi-?modal|support.{0,20}vision|content.{0,20}must be a string"
_BOTCHED = r"tool_use_failed|failed to (call a function|parse tool call)|error parsing tool call|output_parse_failed"
_NEEDS_RESPONSES = r"use /v1/responses|only supported in v1/responses"
_STALE = (
    r"invalid .?signature.? in .?thinking|invalid_encrypted_content|bound to a different conversation"
    r"|thought.signature is not valid|corrupted thought.signature"
)
_FILTERED = r"content_filter|content_policy|content management policy"
_PASSING = (
    r"overloaded|rate_limit|server_error|api_error|unavailable|timeout|throttling|internalserver|modelstreamerror"
)


class Refused(ModelError):
    """`complaint` holds the server's words, if they may be about something optional in the request."""

    def __init__(self, message: str, complaint: str = "") -> None:
        super().__init__(message)
        self.complaint = complaint


class RetryableError(Refused):
    """A failure that may be over in a moment."""

    def __init__(
        self, cause: str, advice: str = "Try again later.", *, wait: float | None = None, complaint: str = ""
    ) -> None:
        super().__init__(f"{cause}. {advice}", complaint)
        self.cause = cause
        self.wait = wait  # seconds, where the server named them


class BotchedCall(RetryableError):
    """The model meant to call a tool, and no call came of it."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Try again, or choose a model that is better with tools.", wait=0)


class OutOfTime(ModelError):
    """The server was still sending at the deadline."""


class StaleReasoning(ModelError):
    """The server no longer accepts reasoning that it signed, as what came before it has changed."""


class NotFound(ModelError):
    """There is no such address or model."""


class ServerError(Exception):
    """The server's own account of a failure: an error status, or an error inside a reply."""

    def __init__(self, body: Any, status: int = 0, *, wait: float | None = None, retry: bool | None = None) -> None:
        self.body = body
        self.status = status
        self.wait = wait
        self.retry = retry


def explain(failure: ServerError, endpoint: Endpoint, request: Request | None) -> ModelError:
    error = _innermost(failure.body)
    code = error.get("code")
    status = failure.status or (code if isinstance(code, int) else 0)
    everything = json.dumps(error).lower()
    cause = f"{endpoint.name} failed{f' with {status}' if status else ''}{_quote(error, endpoint.header_keys)}"

    if status == 402 or re.search(_NO_CREDIT, everything):
        return ModelError(f"{cause}. The account is out of credit: add some, or choose another model.")
    if status in (400, 401, 403) and "workspace-id" in everything.replace("_", "-"):
        return ModelError(f"{cause}. Set anthropic-workspace-id under providers.{endpoint.provider}.headers.")
    if re.search(_BOTCHED, everything):
        return BotchedCall(cause)
    if re.search(_NEEDS_RESPONSES, everything) and endpoint.format == "chat":
        return ModelError(f"{cause}. Set providers.{endpoint.provider}.format to responses, or add --no-tools.")
    if (
        status == 401
        or (status == 403 and endpoint.preset.cloud)
        or (status in (400, 403) and re.search("api.key", everything))
    ):
        return ModelError(f"{cause}. Check {endpoint.credentials}.")
    # Local servers answer 500 to a request that they cannot take, so there the words count for more than the status.
    if status not in _BUSY and (refusal := _refusal(cause, status, everything, request)):
        return refusal
    if _is_passing(failure, status, everything):
        delay = re.search(r'"retrydelay": "(\d+)', everything)  # Gemini's Retry-After
        complaint = everything if status == 500 else ""
        return RetryableError(cause, wait=float(delay[1]) if delay else failure.wait, complaint=complaint)
    if status in _ABSENT:
        return NotFound(f"{cause}. {_where_to_look(endpoint)}")
    return Refused(f"{cause}.", everything if status in (0, 400, 422) else "")


def _where_to_look(endpoint: Endpoint) -> str:
    address = shown(endpoint.base_url)
    if endpoint.format == "chat" and address.count("/") == 2:
        address += "; most end in /v1"
    advice = f"ollama pull {endpoint.model}" if endpoint.format == "ollama" else "cc models"
    if endpoint.format == "responses" and endpoint.base_url != endpoint.preset.base_url:
        advice += f". For a server that has only Chat Completions, set providers.{endpoint.provider}.format to chat"
    return f"Check the address ({address}) and the model's name: {advice}"


def _refusal(cause: str, status: int, everything: str, request: Request | None) -> ModelError | None:
    """What the server objects to in the request, if it says."""
    if request is None:
        return None
    if status == 413 or re.search(_OVERFLOW, everything):
        sizes = re.search(_WINDOW, everything)
        window = int(next(filter(None, sizes.groups()))) if sizes else None
        return ContextOverflow(
            f"{cause}. Lower --budget, or choose a model with a larger context window.", window=window
        )
    if re.search(_FILTERED, everything):
        return ModelError(f"{cause}. The provider's content filter refused the request.")
    if request.tools and re.search(_NO_TOOLS, everything):
        return ToolsUnsupported(f"{cause}. Add --no-tools, or choose a model that supports tools.")
    if re.search(_STALE, everything):
        return StaleReasoning(f"{cause}. Start a new conversation.")
    if any(message.images for message in request.messages) and re.search(_NO_IMAGES, everything):
        return ModelError(f"{cause}. It does not accept this image: choose a vision model with -m.")
    return None


def _is_passing(failure: ServerError, status: int, everything: str) -> bool:
    if failure.retry is not None:
        return failure.retry
    if not status:
        return bool(re.search(_PASSING, everything))
    return status in _BUSY or (status >= 500 and status not in _ABSENT)


def _innermost(body: Any) -> dict[str, Any]:
    """Errors come bare, in an `error` field, or in a list."""
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {"message": body}
    inner = body.get("error")
    if isinstance(inner, dict):
        return inner
    return {**body, "message": body.get("message") or body.get("Message") or inner or body.get("detail")}


def _quote(error: dict[str, Any], keys: list[str]) -> str:
    message = str(error.get("message") or error.get("type") or error.get("code") or "")
    if isinstance(passed_on := error.get("metadata"), dict) and passed_on.get("raw"):  # OpenRouter
        with suppress(ValueError, TypeError):
            passed_on["raw"] = _innermost(json.loads(passed_on["raw"])).get("message") or passed_on["raw"]
        message = f"{message} ({passed_on.get('provider_name') or 'upstream'}): {passed_on['raw']}"
    for key in keys:
        message = message.replace(key, "[key]") if len(key) >= 8 else message
    if title := re.search(r"<title>(.*?)</title>", message, re.IGNORECASE | re.DOTALL):
        message = title[1]
    words = " ".join(message.split())[:MAX_QUOTED_CHARS].rstrip(".")
    return f": {words}" if words else ""
