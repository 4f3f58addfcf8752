"""What each request to a model used and cost, and the hook that hears of it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from pair.config import ModelConfig


@dataclass(frozen=True)
class Tokens:
    input: int
    """The whole prompt, which includes `cached` and `cache_written`."""
    output: int
    """The reply, with its reasoning."""
    cached: int = 0
    cache_written: int = 0
    is_estimate: bool = False
    """Whether Pair counted, because the server did not or the reply was broken off."""


@dataclass(frozen=True)
class Usage:
    model: ModelConfig
    asked: bool
    """Whether the user asked for the call."""
    tokens: Tokens
    told_window: int | None = None
    """The model's window, if its server was asked and told."""

    @property
    def cost(self) -> float | None:
        """In the currency of the model's `prices`, or None without them."""
        prices, tokens = self.model.prices, self.tokens
        if prices is None:
            return None
        fresh = max(tokens.input - tokens.cached - tokens.cache_written, 0)
        cached = prices.input if prices.cached_input is None else prices.cached_input
        written = prices.input if prices.cache_write is None else prices.cache_write
        prompt = fresh * prices.input + tokens.cached * cached + tokens.cache_written * written
        return (prompt + tokens.output * prices.output) / 1_000_000


ON_USAGE: ContextVar[Callable[[Usage], None]] = ContextVar("on_usage", default=lambda usage: None)
"""Set it in a task to hear of each of the task's requests as it ends, unless it was refused. It must not raise."""
