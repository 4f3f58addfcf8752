"""Asking a server how many tokens it accepts in one request."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from pair.llm.address import Address

_SECONDS = 3
_LEAST_TOKENS = 512
# A prompt is paid for by the token, so a larger window is used only where the user sets it.
_MOST_TOKENS = 200_000
# vLLM's, OpenRouter's, Groq's and Mistral's names for it.
_LISTED_AS = ("max_model_len", "context_length", "context_window", "max_context_length")


async def told_window(http: httpx2.AsyncClient, address: Address, model: str) -> int | None:
    """The window that the server runs `model` with, or None where it does not say."""

    def listed(entries: list[Any], *keys: str) -> object:
        names = (model, f"{model}:latest")
        return next(
            (one[key] for one in entries if one.get("id", one.get("name")) in names for key in keys if key in one), None
        )

    root = address.base_url.removesuffix("/v1")
    pages: dict[str, Callable[[Any], object]] = {
        f"{address.base_url}/models": lambda page: listed(page["data"], *_LISTED_AS)
    }
    if not address.is_hosted:
        # llama.cpp, Ollama and LM Studio. The last two tell only of a model that is loaded.
        pages = {
            f"{root}/props": lambda page: page["default_generation_settings"]["n_ctx"],
            f"{root}/api/ps": lambda page: listed(page["models"], "context_length"),
            f"{root}/api/v0/models": lambda page: listed(page["data"], "loaded_context_length"),
        } | pages
    with suppress(httpx2.HTTPError, OSError):
        async with asyncio.timeout(_SECONDS):
            for url, read in pages.items():
                response = await http.get(url, params=dict(address.query))
                with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    tokens = read(response.json())
                    if isinstance(tokens, int) and tokens >= _LEAST_TOKENS:
                        return min(tokens, _MOST_TOKENS)
    return None
