"""One model on one server: sending a request through its SDK, reading a bounded reply, and learning its ways."""

import asyncio
import json
import logging
import re
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from pair.config import ModelConfig
from pair.llm import http_client, refusals
from pair.llm.address import Address, locate, read_key
from pair.llm.apis.api import Api, ReplyFailedError, SdkOptions
from pair.llm.calls import Json, Reply
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.reply_reader import ReplyReader
from pair.llm.request import Piece, Request
from pair.llm.usage import ON_USAGE, Usage
from pair.llm.window import told_window

_RETRIES = 2
# A server may be started again with another window, and some tell of it only once the model is loaded.
_WINDOW_HOLDS_SECONDS = 60
_HOSTED_WINDOW_HOLDS_SECONDS = 24 * 3600
# Reasoning counts against the reply's limit, so a model that reasons is given this much more.
_REASONING_TOKENS = 8192
_TOO_MANY_TOKENS = re.compile(r"max_\w*tokens|context[ _](length|size|window|limit)|too large")


@dataclass
class Call:
    """What one call keeps across its requests."""

    asked: bool
    replies: list[str] = field(default_factory=list)
    response: Any = None
    """The SDK's own object for the latest reply that was not streamed."""


class Connection:
    """Building one imports an SDK and loads certificates, so do it in a thread."""

    def __init__(self, model: ModelConfig) -> None:
        self.model = model
        self.address = locate(model)
        # A server may refuse a schema, or take it and let the model write what it likes.
        self.takes_schema = True
        self.obeys_schema = True
        # None until the model has shown it: a server may drop the tools without a word.
        self.calls_tools: bool | None = True if self.address.is_provider else None
        # A hosted model may reason unseen, and its window is often larger than the one that Pair keeps to.
        self._reasons = self._may_pass_window = self.address.is_hosted
        self._told_window: int | None = None
        self._window_holds_until = 0.0
        self._http = http_client.build(model, self.address)
        try:
            self.api = _load_api(model, self.address, self._http)
        except (httpx2.InvalidURL, UnicodeError):
            raise ModelError('The model\'s "baseUrl" is not a valid address.') from None

    async def close(self) -> None:
        await self._http.aclose()

    async def learn_window(self) -> None:
        """Give `model` the window that its server tells of, unless the user set one."""
        if self.model.has_set_window or self.address.is_provider or time.monotonic() < self._window_holds_until:
            return
        self._told_window = await told_window(self._http, self.address, self.model.model) or self._told_window
        self.model = self.model.with_window(self._told_window)
        holds = _HOSTED_WINDOW_HOLDS_SECONDS if self.address.is_hosted else _WINDOW_HOLDS_SECONDS
        self._window_holds_until = time.monotonic() + holds

    async def send(self, request: Request, call: Call, on_text: Callable[[str], None] | None = None) -> Reply:
        """A reply that has text, or calls, or both."""
        # A missing key raises here, where no SDK takes it for a fault of the network.
        read_key(self.model)
        limit, reader = self._limit(request), ReplyReader(request, on_text)
        was_taken = False
        try:
            async with aclosing(self._pieces(request, call)) as pieces:
                async for piece in pieces:
                    was_taken = True
                    reader.feed(piece)
                    if reader.is_full:
                        break
        except asyncio.CancelledError:
            was_taken = True
            raise
        finally:
            if was_taken:
                ON_USAGE.get()(Usage(self.model, call.asked, reader.tokens(), self._told_window))
        self._reasons = self._reasons or reader.shows_reasoning(limit)
        if reader.can_start_again() and self._limit(request) > limit:
            return await self.send(request, call, on_text)
        return reader.finish(self.address.label)

    def _limit(self, request: Request) -> int:
        if not self._reasons:
            return request.max_tokens
        if self._may_pass_window:
            return request.max_tokens + _REASONING_TOKENS
        spare = self.model.context_window - request.tokens() - request.max_tokens
        return request.max_tokens + min(_REASONING_TOKENS, max(spare, 0))

    async def _pieces(self, request: Request, call: Call) -> AsyncGenerator[Piece]:
        """The SDKs' errors hold the request, so each is replaced by one of Pair's, with no cause."""
        label, sdk = self.address.label, self.api.sdk
        try:
            reply = await self._accepted(request)
            if not request.stream:
                call.response = reply
                yield self.api.read(reply)
                return
            async with reply:
                if request.tools and await self._drops_tools(reply.response):
                    raise refusals.ToolsRefusedError("The model's chat template has no place for tools.")
                if not http_client.is_stream(reply.response):
                    yield self.api.read(self.api.reply_type.construct(**json.loads(await reply.response.aread())))
                    return
                async with aclosing(self.api.read_stream(reply)) as pieces:
                    async for piece in pieces:
                        yield piece
        except (sdk.APIConnectionError, httpx2.HTTPError, OSError) as error:
            cause = error.__cause__ if isinstance(error, sdk.APIConnectionError) else error
            if not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise ModelError(f"The reply from {label} broke off before its end.") from None
            if "certificate" in str(cause).lower():
                raise ModelError(f"The model server at {label} has a certificate that is not trusted.") from None
            raise ModelError(f"The model server at {label} is unreachable. Is it running?") from None
        except (sdk.APIError, ReplyFailedError) as error:
            raise self._refusal(getattr(error, "status_code", 200), error.body, request) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise BadReplyError(f'The server at {label} sent junk. Check "baseUrl" and "api".', []) from None

    async def _accepted(self, request: Request) -> Any:
        """The SDK's reply or stream. What the server complains of is left out, now and from then on."""
        while True:
            arguments = self._arguments(request)
            try:
                return await self.api.endpoint.create(**arguments, stream=request.stream)
            except self.api.sdk.APIStatusError as error:
                if error.status_code not in (400, 413, 422):
                    raise
                self._adapt(str(error.body).lower())
                if self._arguments(request) == arguments:
                    raise

    def _arguments(self, request: Request) -> Json:
        return self.api.arguments(replace(request, max_tokens=self._limit(request)))

    def _adapt(self, complaint: str) -> None:
        named = {name for name, pattern in self.api.optional.items() if re.search(pattern, complaint)}
        self.api.refused |= named
        if not named and self._may_pass_window and _TOO_MANY_TOKENS.search(complaint):
            self._reasons = self._may_pass_window = False

    async def _drops_tools(self, response: httpx2.Response) -> bool:
        """llama.cpp takes tools that the chat template then leaves out, and says so only in its properties."""
        if self.calls_tools is None and response.headers.get("server") == "llama.cpp":
            with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
                properties = await self._http.get(f"{self.address.base_url.removesuffix('/v1')}/props", timeout=10)
                return properties.json()["chat_template_caps"]["supports_tools"] is False
        return False

    def _refusal(self, status: int, body: object, request: Request) -> ModelError:
        complaint = str(body).lower()[:4000]
        is_mid_reply = status == 200
        return refusals.explain(
            (429 if "rate_limit" in complaint else 500) if is_mid_reply else status,
            complaint,
            refusals.quote(body, request.text(), read_key(self.model)),
            server=self.address.label,
            model=self.model.model,
            had_schema=request.form is not None,
            # A model that has called a tool takes them, whatever else went wrong with one.
            had_tools=bool(request.tools) and not self.calls_tools and not is_mid_reply,
        )


def _load_api(model: ModelConfig, address: Address, http: httpx2.AsyncClient) -> Api:
    options: SdkOptions = {
        "base_url": address.base_url,
        "default_query": dict(address.query),
        "http_client": http,
        "timeout": http.timeout,
        "max_retries": _RETRIES,
        # It keeps the SDK from looking for credentials. The HTTP client puts the real key in its place.
        "api_key": "unused",
    }
    if model.api == "anthropic":
        from pair.llm.apis.messages import Messages

        api: Api = Messages(model.model, options)
    elif address.is_provider:
        from pair.llm.apis.responses import Responses

        api = Responses(model.model, options)
    else:
        from pair.llm.apis.chat_completions import ChatCompletions

        api = ChatCompletions(model.model, options)
    # Their records hold addresses, headers and prompts. An SDK sets its level when it is imported.
    for name in (api.sdk.__name__, "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return api
