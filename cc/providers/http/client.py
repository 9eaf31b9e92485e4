"""One server's HTTP client. Redirects are never followed, so a key reaches one address only."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from cc import __version__
from cc.core.errors import Error, ModelError
from cc.providers.addresses import is_this_machine, shown
from cc.providers.http.transport import Clock, DirectTransport, proxy_transport, proxy_variable
from cc.providers.provider_errors import OutOfTime, RetryableError, ServerError

CONNECT_SECONDS = 10
MAX_ERROR_BYTES = 1 << 16

Authorize = Callable[[str, bytes], dict[str, str]]  # more headers, for a URL and a body


class Http:
    def __init__(
        self, base_url: str, headers: Mapping[str, str], key: str | None, authorize: Authorize | None = None
    ) -> None:
        self._authorize = authorize
        self._address = shown(base_url)
        self._key = key
        self._clock = clock = Clock()
        try:
            url = httpx.URL(base_url)
            self._proxy_variable = proxy_variable(url)
            self._transport = (
                proxy_transport(self._proxy_variable, clock) if self._proxy_variable else DirectTransport(url, clock)
            )
            headers = {"User-Agent": f"cc-ai/{__version__}", "Content-Type": "application/json", **headers}
            self._client = httpx.Client(transport=self._transport, headers=headers, trust_env=False)
        except (httpx.InvalidURL, UnicodeError):
            raise Error(f"the address {self._address}, or a header for it, is not valid. See: cc config") from None

    def connect(self) -> None:
        if isinstance(self._transport, DirectTransport):
            self._transport.connect()

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def open(self, url: str, body: object, seconds: float, deadline: float) -> Iterator[Iterator[bytes]]:
        """POST the body, or GET without one, and give the reply's bytes. `seconds` is the longest silence."""
        self._clock.deadline, self._clock.heard = deadline, time.monotonic()
        text = "" if body is None else json.dumps(body, separators=(",", ":"), ensure_ascii=False)
        content = text.encode(errors="replace")
        try:
            with self._client.stream(
                "POST" if content else "GET",
                url,
                content=content or None,
                headers=self._authorize and self._authorize(url, content),
                timeout=httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
            ) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response.iter_bytes()
        except (httpx.RequestError, httpx.InvalidURL, UnicodeError) as error:
            raise self._broken(error, seconds) from None
        except ServerError as failure:
            if self._key and len(self._key) >= 8:  # Servers quote a key that they refuse.
                failure.body = json.loads(json.dumps(failure.body).replace(json.dumps(self._key)[1:-1], "[key]"))
            raise

    def _refusal(self, response: httpx.Response) -> Exception:
        headers = response.headers
        if response.has_redirect_location:
            target = shown(str(response.url.join(headers["location"])))
            return ModelError(
                f"{self._address} redirects to {target}, and cc follows no redirect. Correct the address."
            )
        content = b""
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_ERROR_BYTES:
                break
        text = content.decode(errors="replace")
        try:
            body: Any = json.loads(text)
        except ValueError:
            body = text or response.reason_phrase
        retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
        return ServerError(body, response.status_code, wait=_retry_after(headers), retry=retry)

    def _broken(self, error: Exception, seconds: float) -> Error:
        place = self._address + (f" through the proxy in {self._proxy_variable}" if self._proxy_variable else "")
        reason = str(error).rstrip(".") or "timed out"
        if isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError):
            return Error(f"the address {place}, or a header for it, is not valid. See: cc config")
        if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
            if (silent := time.monotonic() - self._clock.heard) < seconds / 2:
                return OutOfTime(f"timed out: {place} is too slow to answer.")
            silent = min(seconds, round(silent, 1))
            return ModelError(
                f"timed out: {place} was silent for {silent:g} s. For a slow model, raise idle_timeout and --timeout."
            )
        if "CERTIFICATE_VERIFY_FAILED" in reason:
            problem = reason.partition("] ")[2].partition(" (_ssl")[0]
            return ModelError(
                f"cannot verify the certificate of {place}: {problem}. For a private CA, set SSL_CERT_FILE."
            )
        if isinstance(error, httpx.ProxyError):
            return ModelError(f"cannot reach {place}: it answered {reason}. Check that variable, or NO_PROXY.")
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            advice = (
                "Is the server running?" if is_this_machine(self._address) else "Check the address and the network."
            )
            return RetryableError(f"cannot reach {place}: {reason.rpartition('] ')[2]}", advice)
        return RetryableError(f"the connection to {place} broke before the reply was complete", "Try again.")


def _retry_after(headers: httpx.Headers) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            return max(0.0, float(headers[name]) * unit)
        except (KeyError, ValueError):
            continue
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
