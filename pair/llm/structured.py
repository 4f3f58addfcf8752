"""Replies as pydantic models: each attempt is masked and fitted here, and the API validates it."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from instructor.utils import extract_json_from_codeblock
from pydantic import BaseModel

from pair.llm.apis.api import Schema
from pair.llm.connection import Call, Connection
from pair.llm.errors import BadReplyError
from pair.llm.prompt import Prompt, estimate_messages, fit, reply_room, shorten
from pair.llm.refusals import SchemaRefusedError
from pair.llm.request import Request


async def ask(
    connection: Connection, call: Call, prompt: Prompt, schema: type[Schema], retries: int, max_tokens: int
) -> Schema:
    """A valid `schema`, or a ModelError."""
    attempts = _Attempts(connection, call, prompt, schema, max_tokens)
    result = await connection.api.validated(schema, attempts.send, retries)
    if result is None:
        raise BadReplyError("The model's reply was not in the form that Pair asked for.", call.replies)
    return result


@dataclass
class _Attempts:
    connection: Connection
    call: Call
    prompt: Prompt
    schema: type[BaseModel]
    max_tokens: int

    async def send(self, complaint: str | None) -> tuple[str, Any]:
        """The JSON in the next reply, and the SDK's object. `complaint` says what was wrong with the last one."""
        connection = self.connection
        try:
            reply = await connection.send(self._request(complaint, constrain=connection.takes_schema), self.call)
        except SchemaRefusedError:
            reply = await connection.send(self._request(complaint, constrain=False), self.call)
            # Only now is it known that the schema was the trouble.
            connection.takes_schema = False
        text = reply.text
        self.call.replies.append(text)
        if reply.truncated:
            raise BadReplyError("The model's reply was truncated.", self.call.replies)
        if not text.startswith("{"):
            connection.obeys_schema = False
        # JSON that is nested past instructor's limit fails in validation.
        with suppress(ValueError):
            text = extract_json_from_codeblock(text)
        return text, self.call.response

    def _request(self, complaint: str | None, *, constrain: bool) -> Request:
        """The last reply and the complaint would overflow the window, so the prompt is fitted around them."""
        prompt, window = self.prompt, self.connection.model.context_window
        if not (constrain and self.connection.obeys_schema):
            schema = json.dumps(self.schema.model_json_schema(), ensure_ascii=False, separators=(",", ":"))
            form = f"Reply with one JSON object and nothing else. It must be valid under this JSON Schema:\n{schema}"
            prompt = replace(prompt, system=f"{prompt.system}\n\n{form}")
        correction = [("assistant", self.call.replies[-1]), ("user", complaint)] if complaint else []
        added = [{"role": role, "content": shorten(text, window // 8)} for role, text in correction]
        window -= estimate_messages(added)
        return Request(
            messages=fit(prompt, window, self.max_tokens).messages() + added,
            max_tokens=reply_room(window, self.max_tokens),
            form=self.connection.api.form_of(self.schema) if constrain else None,
        )
