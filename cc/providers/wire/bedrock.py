"""Anthropic's Messages as Amazon Bedrock serves them."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from cc.core.messages import Request
from cc.core.provider import ModelInfo
from cc.providers import clouds
from cc.providers.http.framing import Document
from cc.providers.provider_errors import NotFound
from cc.providers.wire import Fetch, Wire
from cc.providers.wire.anthropic import AnthropicWire


class PlatformWire(AnthropicWire):
    """A cloud takes a bearer token, the model in the path, and the version in the body."""

    def headers(self, key: str | None) -> dict[str, str]:
        return Wire.headers(self, key)

    def body(self, request: Request, info: ModelInfo) -> Document:
        body = super().body(request, info)
        del body["model"]
        return body | {"anthropic_version": self.version}

    def models(self, fetch: Fetch) -> list[ModelInfo]:
        raise NotFound(f"{self.endpoint.provider} lists its models only in its own console.")


class BedrockWire(PlatformWire):
    def url(self) -> str:
        action = "invoke-with-response-stream" if self.settings.stream else "invoke"
        return self.endpoint.url(f"/model/{quote(self.endpoint.model, safe=':')}/{action}")

    def body(self, request: Request, info: ModelInfo) -> Document:
        return {name: value for name, value in super().body(request, info).items() if name != "stream"}

    def documents(self, chunks: Iterable[bytes]) -> Iterator[Document]:
        if not self.settings.stream:
            return super().documents(chunks)
        with clouds.explained("aws"):
            from cc.providers.clouds.aws import read_events
        return read_events(chunks)


WIRE = BedrockWire
