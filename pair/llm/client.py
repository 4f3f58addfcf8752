"""The one client for all model calls: it masks, fits the window, puts questions first and bounds every wait.

The libraries behind it are imported in a thread at the first call, so that a daemon without a model stays small.
"""

import asyncio
import importlib
import statistics
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from pair.config import ModelConfig
from pair.llm.calls import Reply
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.prompt import Prompt, fit, reply_room
from pair.llm.request import Request
from pair.llm.stepping import Step, take
from pair.llm.turns import Turns

if TYPE_CHECKING:
    from pair.llm.connection import Call, Connection

T = TypeVar("T")
Schema = TypeVar("Schema", bound=BaseModel)

_TIMED_CALLS = 12


class ModelClient:
    def __init__(self) -> None:
        self._turns = Turns()
        self._connections: dict[ModelConfig, Connection] = {}
        self._seconds: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_TIMED_CALLS))

    async def stream(
        self, model: ModelConfig, prompt: Prompt, on_text: Callable[[str], None], *, max_tokens: int = 700
    ) -> Reply:
        """Answer the user, passing each new piece to `on_text`. The result's text replaces the pieces."""
        connection = await self._connect(model)
        window = connection.model.context_window
        fitted = await asyncio.to_thread(fit, prompt, window, max_tokens)
        request = Request(fitted.messages(), reply_room(window, max_tokens), stream=True)
        return await self._take_turn(connection, lambda call: connection.send(request, call, on_text), True)

    async def step(self, model: ModelConfig, step: Step, on_text: Callable[[str], None], *, asked: bool) -> Reply:
        """The next reply of a conversation with tools: words, which are streamed, or calls, or both."""
        connection = await self._connect(model)
        return await self._take_turn(connection, lambda call: take(connection, call, step, on_text), asked)

    async def sized(self, model: ModelConfig) -> ModelConfig:
        """`model` with the window that a call would now be fitted to."""
        return (await self._connect(model)).model

    async def fitted(self, model: ModelConfig, step: Step) -> Step:
        """What `step` would send now."""
        window = (await self.sized(model)).context_window
        return (await asyncio.to_thread(step.fitted, window, self.calls_tools(model)))[0]

    def calls_tools(self, model: ModelConfig) -> bool | None:
        """Whether the model has tool calling. None until that has shown."""
        connection = self._connections.get(_key(model))
        return connection.calls_tools if connection else None

    async def structured(
        self,
        model: ModelConfig,
        prompt: Prompt,
        schema: type[Schema],
        *,
        asked: bool,
        retries: int = 1,
        max_tokens: int = 400,
    ) -> Schema:
        """A reply that `schema` validates, in the caller's context. After any text, a failure is a BadReplyError."""
        connection = await self._connect(model)
        await asyncio.to_thread(importlib.import_module, "pair.llm.structured")
        from pair.llm.structured import ask

        return await self._take_turn(
            connection, lambda call: ask(connection, call, prompt, schema, retries, max_tokens), asked
        )

    def median_seconds(self, model: ModelConfig) -> float | None:
        """How long the model's latest calls took, counting those that got a reply or timed out."""
        seconds = self._seconds.get(model.identity)
        return statistics.median(seconds) if seconds else None

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()

    async def _connect(self, model: ModelConfig) -> "Connection":
        key = _key(model)
        if key not in self._connections:
            # Of two first calls at once, one wins. The loser's connection holds no socket yet.
            self._connections.setdefault(key, await asyncio.to_thread(_build_connection, model))
        await self._connections[key].learn_window()
        return self._connections[key]

    async def _take_turn(self, connection: "Connection", work: Callable[["Call"], Awaitable[T]], asked: bool) -> T:
        from pair.llm.connection import Call

        call = Call(asked)
        in_turn = self._turns.asked if asked else self._turns.unasked
        try:
            return await in_turn(connection.address.server, lambda: self._in_time(connection.model, work(call)))
        except ModelError as error:
            # The model did reply before a retry failed, and the caller can still go on from that.
            if call.replies:
                raise BadReplyError(str(error), call.replies) from None
            raise

    async def _in_time(self, model: ModelConfig, work: Awaitable[T]) -> T:
        start = time.monotonic()
        try:
            async with asyncio.timeout(model.timeout_seconds):
                result = await work
        except TimeoutError:
            self._seconds[model.identity].append(model.timeout_seconds)
            raise ModelError(f'The model timed out after {model.timeout_seconds:g} s ("timeoutSeconds").') from None
        except BadReplyError:
            self._seconds[model.identity].append(time.monotonic() - start)
            raise
        self._seconds[model.identity].append(time.monotonic() - start)
        return result


def _key(model: ModelConfig) -> ModelConfig:
    """A model keeps its connection whatever window its server tells of."""
    return model.with_window(0)


def _build_connection(model: ModelConfig) -> "Connection":
    from pair.llm.connection import Connection

    return Connection(model)
