"""A model whose requests are written to a folder, and whose replies are read from there."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pair.config import ModelConfig
from pair.llm.client import ModelClient, Schema
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.prompt import Prompt, fit

RECORDED = ModelConfig(model="recorded", context_window=128_000)


class RecordedModel(ModelClient):
    """Call N is written to `NAME-N.request.txt`. Until `NAME-N.reply.json` is there, it raises ModelError."""

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self._stem, self._calls = folder / name, 0

    async def structured(
        self, model: ModelConfig, prompt: Prompt, schema: type[Schema], *, max_tokens: int = 400, **_: Any
    ) -> Schema:
        self._calls += 1
        request, reply = (Path(f"{self._stem}-{self._calls}.{end}") for end in ("request.txt", "reply.json"))
        messages = fit(prompt, model.context_window, max_tokens).messages()
        text = "".join(f"[{message['role']}]\n{message['content']}\n\n" for message in messages)
        text += f"[the reply's JSON Schema]\n{json.dumps(schema.model_json_schema())}\n"
        if reply.exists() and request.exists() and request.read_text() != text:
            raise ModelError(f"{reply} answers an earlier request. Remove it.")
        request.write_text(text)
        if not reply.exists():
            raise ModelError(f"Answer {request} in {reply.name}.")
        try:
            return schema.model_validate_json(reply.read_text())
        except ValidationError as error:
            raise BadReplyError(f"{reply} is out of form.", [reply.read_text()]) from error
