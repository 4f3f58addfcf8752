"""Replies as pydantic models. instructor makes the schema, validates and asks again; a Connection does the sending."""

import json
import logging
from dataclasses import dataclass, replace
from typing import Any, TypeVar

# instructor would otherwise load its OpenAI side at the first call, which is on the event loop.
from instructor import (
    Mode,
    Provider,
    from_openai,  # noqa: F401
    patch,
)
from instructor.core import InstructorRetryException
from instructor.utils import extract_json_from_codeblock
from openai.types.chat import ChatCompletion
from pydantic import BaseModel

from pair.llm.calls import Json
from pair.llm.connection import Call, Connection
from pair.llm.dialects import Request
from pair.llm.errors import BadReplyError
from pair.llm.prompt import Prompt, estimate_messages, fit, reply_room, shorten
from pair.llm.refusals import SchemaRefusedError

T = TypeVar("T", bound=BaseModel)

# Its debug records can hold the prompt, and its errors repeat what the caller is told anyway.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


async def ask(connection: Connection, call: Call, prompt: Prompt, schema: type[T], retries: int, max_tokens: int) -> T:
    """A valid `schema`, or a ModelError."""
    attempts = _Attempts(connection, call, prompt, max_tokens)
    try:
        result: T = await _create(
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
    max_tokens: int

    async def send(self, correction: list[Json], response_format: Json) -> str:
        """The JSON in the next reply."""
        connection = self.connection
        request = self._request(correction, response_format, constrain=connection.takes_schema)
        try:
            reply = await connection.send(request, self.call)
        except SchemaRefusedError:
            request = self._request(correction, response_format, constrain=False)
            reply = await connection.send(request, self.call)
            # Only now is it known that the schema was the trouble.
            connection.takes_schema = False
        text = reply.text
        self.call.replies.append(text)
        if reply.truncated:
            raise BadReplyError("The model's reply was truncated.", self.call.replies)
        if not text.startswith("{"):
            connection.obeys_schema = False
        try:
            return extract_json_from_codeblock(text)
        except ValueError:
            # Nested past instructor's limit, which validation will report.
            return text

    def _request(self, correction: list[Json], response_format: Json, *, constrain: bool) -> Request:
        """instructor's own additions would overflow the window, so the prompt is fitted around them."""
        prompt, window = self.prompt, self.connection.model.context_window
        if not (constrain and self.connection.obeys_schema):
            schema = json.dumps(response_format["json_schema"]["schema"], ensure_ascii=False, separators=(",", ":"))
            form = f"Reply with one JSON object and nothing else. It must be valid under this JSON Schema:\n{schema}"
            prompt = replace(prompt, system=f"{prompt.system}\n\n{form}")
        added = [{"role": each["role"], "content": shorten(each["content"], window // 8)} for each in correction]
        window -= estimate_messages(added)
        return Request(
            messages=fit(prompt, window, self.max_tokens).messages() + added,
            max_tokens=reply_room(window, self.max_tokens),
            response_format=response_format if constrain else None,
        )


async def _complete(*, messages: list[Json], response_format: Json, attempts: _Attempts) -> ChatCompletion:
    """What instructor takes for OpenAI's `create`. Its `messages` are the failed replies and their errors."""
    text = await attempts.send(messages[-2:], response_format)
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    # Without a usage in OpenAI's form, instructor imports Anthropic's SDK to look for its form.
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    return ChatCompletion.model_validate(
        {"id": "", "object": "chat.completion", "created": 0, "model": "", "choices": [choice], "usage": usage}
    )


_create: Any = patch(create=_complete, mode=Mode.JSON_SCHEMA, provider=Provider.OPENAI)
