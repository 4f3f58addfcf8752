"""Whether the configured model can be used, found by one small real call."""

import asyncio
from contextlib import suppress

from pair import paths
from pair.config import ModelConfig
from pair.errors import PairError
from pair.install import servers
from pair.install.finding import Finding, fail, ok
from pair.llm.address import locate
from pair.llm.client import ModelClient
from pair.llm.errors import MissingKeyError
from pair.llm.prompt import Prompt

_NAMES_SHOWN = 5
_REPLY_TOKENS = 16


def check(model: ModelConfig) -> Finding:
    try:
        asyncio.run(_call(model))
    except MissingKeyError as error:
        return fail(str(MissingKeyError(error.variable, "is not set")), _advice(model))
    except PairError as error:
        return fail(str(error), _advice(model))
    return ok(f"{model.model} answers, at {locate(model).label}.")


async def _call(model: ModelConfig) -> None:
    client = ModelClient()
    try:
        await client.stream(model, Prompt("", "Reply with OK."), lambda _: None, max_tokens=_REPLY_TOKENS)
    finally:
        await client.close()


def _advice(model: ModelConfig) -> str:
    """Where to mend the config, and the models of a local server that lacks this one."""
    advice = f'Check the server, or mend "model" in {paths.config_file()}.'
    with suppress(PairError):
        address = locate(model)
        names = servers.chat_models(f"{address.base_url.removesuffix('/v1')}/v1") if address.is_loopback else []
        if names and not {model.model, f"{model.model}:latest"} & set(names):
            return f"{advice} The server has: {', '.join(names[:_NAMES_SHOWN])}."
    return advice
