"""Replies as pydantic models. instructor validates the SDK's reply and asks again; Pair masks and fits each request."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import instructor
from instructor.core import InstructorRetryException
from instructor.utils import extract_json_from_codeblock
from instructor.v2.core.registry import mode_registry
from openai import pydantic_function_tool
from pydantic import BaseModel

from pair.llm.calls import Json
from pair.llm.connection import Call, Connection
from pair.llm.errors import BadReplyError
from pair.llm.prompt import Prompt, estimate_messages, fit, reply_room, shorten
from pair.llm.refusals import SchemaRefusedError
from pair.llm.request import Request

T = TypeVar("T", bound=BaseModel)

# Its debug records can hold the prompt, and its errors repeat what the caller is told anyway.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


@cache
def load_instructor(provider_name: str, mode_name: str) -> Any:
    """instructor's `create` for an API. The first call imports much, so make it in a thread."""
    provider, mode = instructor.Provider[provider_name], instructor.Mode[mode_name]
    mode_registry.get_handlers(provider, mode)
    return instructor.patch(create=_create, provider=provider, mode=mode)


async def ask(connection: Connection, call: Call, prompt: Prompt, schema: type[T], retries: int, max_tokens: int) -> T:
    """A valid `schema`, or a ModelError."""
    create = load_instructor(*connection.api.instructor_mode)
    attempts = _Attempts(connection, call, prompt, schema, max_tokens)
    try:
        result: T = await create(
            response_model=schema, messages=[], max_retries=retries, strict=False, attempts=attempts
        )
    except InstructorRetryException as error:
        # This exception holds the replies and the requests, so it stays out of every traceback.
        cause = error.__cause__
        if cause and not any(cause is failed.exception for failed in error.failed_attempts or ()):
            raise cause from None
        raise BadReplyError("The model's reply was not in the form that Pair asked for.", call.replies) from None
    # instructor's result is of a subclass, which would not compare equal to the caller's own.
    return schema.model_construct(result.model_fields_set, **dict(result))


@dataclass
class _Attempts:
    connection: Connection
    call: Call
    prompt: Prompt
    schema: type[BaseModel]
    max_tokens: int

    async def send(self, complaint: str | None) -> Any:
        """The SDK's next reply. `complaint` says what was wrong with the last one."""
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
        connection.api.trim(self.call.response, text)
        return self.call.response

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
        function = pydantic_function_tool(self.schema)["function"]
        return Request(
            messages=fit(prompt, window, self.max_tokens).messages() + added,
            max_tokens=reply_room(window, self.max_tokens),
            schema={"name": function["name"], "schema": function["parameters"], "strict": True} if constrain else None,
        )


async def _create(*, messages: list[Json], attempts: _Attempts, **_: object) -> Any:
    """Stands between instructor and the SDK. instructor is given no prompt, so `messages` are its corrections."""
    return await attempts.send(messages[-1]["content"] if messages else None)
