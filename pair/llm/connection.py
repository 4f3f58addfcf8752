"""One model on one server: sending a request, reading a bounded reply, and remembering the server's ways."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field, replace

import httpx2

from pair.config import ModelConfig
from pair.llm import refusals
from pair.llm.address import locate, read_key
from pair.llm.calls import CallPiece, Json, Reply, assemble
from pair.llm.dialects import Piece, Request, dialect_of
from pair.llm.errors import BadReplyError, EmptyReplyError, ModelError
from pair.llm.reasoning import ReasoningFilter
from pair.privacy.plain import plain

REPLY_CHARS = 64_000
_BODY_BYTES = 1024 * 1024
_STREAM_EVENTS = 100_000
_CONNECT_SECONDS = 10
_RETRY_AFTER_SECONDS = 5
# Reasoning counts against the reply's limit, so a model that reasons is given this much more.
_REASONING_TOKENS = 4096

# Their records hold URLs and headers.
for _name in ("httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


@dataclass
class Call:
    """What one call keeps across its requests."""

    may_wait: bool = True
    replies: list[str] = field(default_factory=list)


class Connection:
    """Building one loads certificates, so do it in a thread."""

    def __init__(self, model: ModelConfig) -> None:
        self.model = model
        self.address = locate(model)
        # A server may refuse a schema, or take it and let the model write what it likes.
        self.takes_schema = True
        self.obeys_schema = True
        # None until the model has shown it: a server may drop the tools without a word.
        self.calls_tools: bool | None = True if self.address.is_provider else None
        self._reasons = self.address.is_provider
        self._dialect = dialect_of(model.api, is_provider=self.address.is_provider)
        try:
            self._http = httpx2.AsyncClient(
                # Loopback goes past any proxy, but not past the certificates that the environment names.
                trust_env=not self.address.is_loopback,
                verify=httpx2.create_ssl_context(),
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                # Calls are minutes apart, and a kept connection would be stale by then.
                limits=httpx2.Limits(max_keepalive_connections=0),
                headers={"Accept-Encoding": "identity"},
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL):
            raise ModelError("Cannot use the proxy or the certificates that the environment names.") from None

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, request: Request, call: Call, on_text: Callable[[str], None] | None = None) -> Reply:
        """A reply that has text, or calls, or both."""
        limit = self._limit(request)
        shown, ending = ReasoningFilter(), None
        left = REPLY_CHARS
        called: list[CallPiece] = []
        async with aclosing(self._pieces(replace(request, max_tokens=limit), call)) as pieces:
            async for piece in pieces:
                if (fresh := shown.feed(plain(piece.text[:left]))) and on_text:
                    on_text(fresh)
                self._reasons = self._reasons or piece.has_reasoning or shown.saw_reasoning
                called += piece.calls
                left -= len(piece.text) + sum(len(each.id + each.name + each.arguments) for each in piece.calls)
                ending = "truncated" if left < 0 else ending or piece.ending
                if left < 0:
                    break
        if (fresh := shown.finish()) and on_text:
            on_text(fresh)
        # Half a reply that nobody has seen yet is as good as a truncated one.
        if ending in (None, "broken") and (on_text or not shown.text):
            raise ModelError(f"The reply from {self.address.label} broke off before its end.")
        if ending == "void":
            raise ModelError(f"{self.address.label} withdrew its reply, which did not fit the format asked for.")
        calls = assemble(called) if request.tools and ending != "declined" else ()
        if (shown.text or calls) and not (on_text and ending == "declined"):
            return Reply(shown.text, ending != "complete", calls)
        if ending == "declined":
            raise ModelError("The model refused to answer.")
        if ending != "truncated":
            raise EmptyReplyError("The model's reply was empty.")
        # Some servers hide the reasoning, and this is the only sign of it.
        self._reasons = True
        if self._limit(request) > limit:
            return await self.send(request, call, on_text)
        raise ModelError("The model's reply was empty: it spent all its tokens on reasoning.")

    def _limit(self, request: Request) -> int:
        if not self._reasons:
            return request.max_tokens
        spare = self.model.context_window - request.tokens() - request.max_tokens
        # A provider's models have windows far larger than any that Pair is told of.
        extra = _REASONING_TOKENS if self.address.is_provider else min(_REASONING_TOKENS, max(spare, 0))
        return request.max_tokens + extra

    async def _pieces(self, request: Request, call: Call) -> AsyncGenerator[Piece]:
        label = self.address.label
        try:
            async with aclosing(await self._accepted(request, call)) as response:
                if not response.headers.get("content-type", "").lower().startswith("text/event-stream"):
                    yield self._parse(await _read(response), self._dialect.read_whole, request)
                    return
                count = 0
                async for event in httpx2.EventSource(response, max_event_size=_BODY_BYTES):
                    count += 1
                    if event.data.strip() == "[DONE]" or count > _STREAM_EVENTS:
                        yield Piece(ending="complete" if count <= _STREAM_EVENTS else "truncated")
                        return
                    if event.data.strip():
                        piece = self._parse(event.data, self._dialect.read_event, request)
                        yield piece
                        if piece.ending in ("complete", "truncated"):
                            return
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            if "certificate" in str(error).lower():
                raise ModelError(f"The model server at {label} has a certificate that is not trusted.") from None
            raise ModelError(f"The model server at {label} is unreachable. Is it running?") from None
        except (httpx2.InvalidURL, UnicodeError):
            raise ModelError('The model\'s "baseUrl" is not a valid address.') from None
        except (httpx2.HTTPError, OSError):
            raise ModelError(f"The reply from {label} broke off before its end.") from None

    async def _accepted(self, request: Request, call: Call) -> httpx2.Response:
        """The open response to a request that the server took."""
        headers = self._dialect.headers(read_key(self.model))
        while True:
            body = self._dialect.body(self.model.model, request)
            outgoing = self._http.build_request("POST", self.address.url, json=body, headers=headers)
            response = await self._http.send(outgoing, stream=True)
            if response.is_success and not (request.tools and await self._drops_tools(response, headers)):
                return response
            async with aclosing(response):
                if response.is_success:
                    raise refusals.ToolsRefusedError("The model's chat template has no place for tools.")
                complaint = (await _read(response)).lower()
            status = response.status_code
            # Another call may have adapted the dialect while this one was out.
            if status in (400, 422) and (
                body != self._dialect.body(self.model.model, request) or self._dialect.adapt(complaint)
            ):
                continue
            if not call.may_wait or (seconds := _retry_after(response)) is None:
                # A model that has called a tool takes them, whatever else went wrong with one.
                raise self._refusal(status, complaint, request, tools=bool(request.tools) and not self.calls_tools)
            call.may_wait = False
            await asyncio.sleep(seconds)

    async def _drops_tools(self, response: httpx2.Response, headers: dict[str, str]) -> bool:
        """llama.cpp takes tools that the chat template then leaves out, and says so only in its properties."""
        if self.calls_tools is not None or response.headers.get("server") != "llama.cpp":
            return False
        url = re.sub(r"(/v1)?/(chat/completions|messages)", "/props", self.address.url)
        try:
            async with self._http.stream("GET", url, headers=headers, timeout=_CONNECT_SECONDS) as properties:
                return json.loads(await _read(properties))["chat_template_caps"]["supports_tools"] is False
        except (httpx2.HTTPError, ValueError, LookupError, TypeError):
            return False
        except BaseException:
            await response.aclose()
            raise

    def _parse(self, text: str, read: Callable[[Json], Piece], request: Request) -> Piece:
        if not text.strip():
            return Piece(ending="complete")
        try:
            data = json.loads(text)
            if data.get("error"):
                raise self._refusal(429 if "rate_limit" in text else 500, text.lower(), request)
            return Piece(ending="complete") if data.get("choices") == [] and not request.stream else read(data)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message = f'The server at {self.address.label} sent junk. Check "baseUrl" and "api".'
            raise BadReplyError(message, []) from None

    def _refusal(self, status: int, complaint: str, request: Request, *, tools: bool = False) -> ModelError:
        had_schema = request.response_format is not None
        return refusals.explain(
            status,
            complaint[:4000],
            server=self.address.label,
            model=self.model.model,
            had_schema=had_schema,
            had_tools=tools,
        )


async def _read(response: httpx2.Response) -> str:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _BODY_BYTES:
            break
    return body.decode(errors="replace")


def _retry_after(response: httpx2.Response) -> float | None:
    """The wait that a busy server asks for, if it is short."""
    try:
        seconds = float(response.headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if response.status_code in (429, 503, 529) and 0 <= seconds <= _RETRY_AFTER_SECONDS else None
