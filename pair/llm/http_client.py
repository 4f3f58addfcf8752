"""The HTTP client under both SDKs. It holds them to Pair's rules on keys, proxies, waits and sizes."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

import httpx2

from pair.config import ModelConfig
from pair.llm.address import Address, read_key
from pair.llm.errors import ModelError

_CONNECT_SECONDS = 5
_RETRY_AFTER_SECONDS = 30
_BODY_BYTES = 1024 * 1024
_STREAM_BYTES = 32 * 1024 * 1024
# The SDKs also send keys and headers that they find in the environment, to any server, and describe the machine.
_SENT_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent", "anthropic-version"}


def build(model: ModelConfig, address: Address) -> httpx2.AsyncClient:
    """It loads certificates, so call it in a thread."""

    async def set_headers(request: httpx2.Request) -> None:
        # A password in the address has become an Authorization header by now.
        kept = _SENT_HEADERS | ({"authorization"} if request.url.userinfo else set())
        for name in set(request.headers) - kept:
            del request.headers[name]
        request.headers["accept-encoding"] = "identity"
        if (key := read_key(model)) and model.api == "anthropic" and not address.is_provider:
            request.headers["x-api-key"] = key
        elif key:
            request.headers.setdefault("authorization", f"Bearer {key}")

    async def set_bounds(response: httpx2.Response) -> None:
        response.stream = _BoundedBody(response.stream, is_stream(response))
        # Better to hear of a rate limit now than of a timeout later.
        if _asked_wait(response.headers) > min(_RETRY_AFTER_SECONDS, model.timeout_seconds / 3):
            response.headers["x-should-retry"] = "false"

    try:
        return httpx2.AsyncClient(
            # Loopback goes past any proxy, but not past the certificates that the environment names.
            trust_env=not address.is_loopback,
            verify=httpx2.create_ssl_context(),
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            # Calls are minutes apart, and a kept connection would be stale by then.
            limits=httpx2.Limits(max_keepalive_connections=0),
            event_hooks={"request": [set_headers], "response": [set_bounds]},
        )
    except (ValueError, OSError, httpx2.InvalidURL):
        raise ModelError("Cannot use the proxy or the certificates that the environment names.") from None


def is_stream(response: httpx2.Response) -> bool:
    return response.headers.get("content-type", "").lower().startswith("text/event-stream")


def _asked_wait(headers: httpx2.Headers) -> float:
    """The seconds that a busy server asks for. A date counts as too long."""
    try:
        return float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0))
    except ValueError:
        return float("inf")


class _BoundedBody(httpx2.AsyncByteStream):
    """Ends a body that is too large, or a stream with a line that is. The SDKs would read either into memory."""

    def __init__(self, body: Any, is_stream: bool) -> None:
        self._body = body
        self._limit = _STREAM_BYTES if is_stream else _BODY_BYTES

    async def __aiter__(self) -> AsyncIterator[bytes]:
        total = line = 0
        async with aclosing(aiter(self._body)) as chunks:
            async for chunk in chunks:
                yield chunk
                total += len(chunk)
                line = 0 if b"\n" in chunk else line + len(chunk)
                if total > self._limit or line > _BODY_BYTES:
                    return

    async def aclose(self) -> None:
        await self._body.aclose()
