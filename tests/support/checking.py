"""Running something with a checker whose model is a given server."""

import asyncio

from pair.evidence.checker import Checker
from pair.llm.client import ModelClient


def with_checker(model, work, trusted=None):
    """The result of `work`, an async function of the checker. `model` is a ModelConfig."""

    async def run():
        client = ModelClient()
        try:
            return await work(Checker(client, model, trusted))
        finally:
            await client.close()

    return asyncio.run(run())
