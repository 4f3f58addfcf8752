"""The Responses API, which OpenAI's newest models need for tools. OpenAI is told to store nothing."""

import hashlib
from collections.abc import AsyncGenerator, AsyncIterable
from dataclasses import replace
from typing import Any, ClassVar

import openai
from instructor import Mode
from openai.types.responses import Response

from pair.llm.apis.api import ReplyFailedError, SdkOptions
from pair.llm.apis.openai_api import OpenAIApi
from pair.llm.calls import CallPiece, Json, Round
from pair.llm.request import Ending, Piece, Request
from pair.llm.usage import Tokens


class Responses(OpenAIApi):
    reply_type = Response
    instructor_mode = Mode.RESPONSES_TOOLS
    optional: ClassVar = {
        "include": r"encrypted.content.{0,40}not supported",
        "prompt_cache_breakpoint": r"prompt_cache_breakpoint",
        "strict": r"\bstrict\b|invalid schema",
    }

    def __init__(self, model: str, options: SdkOptions) -> None:
        super().__init__(model, openai.AsyncOpenAI(**options).responses)

    def arguments(self, request: Request) -> Json:
        items: list[Json] = [*request.messages, *(item for each in request.rounds for item in _sent(each))]
        instructions = request.messages[0]["content"]
        if request.stable_ends() and "prompt_cache_breakpoint" not in self.refused:
            part = {"type": "input_text", "text": instructions, "prompt_cache_breakpoint": {"mode": "explicit"}}
            items[0] = items[0] | {"content": [part]}
        arguments = {
            "model": self.model,
            "input": items,
            "max_output_tokens": request.max_tokens,
            "store": False,
            "prompt_cache_key": hashlib.sha256(instructions.encode()).hexdigest()[:32],
        }
        if request.tools:
            arguments["tools"] = [{"type": "function", "strict": False} | tool.function() for tool in request.tools]
            # With nothing stored, reasoning can only go back in this form.
            arguments["include"] = ["reasoning.encrypted_content"]
        if request.form:
            arguments["text"] = {"format": {"type": "json_schema", "strict": False} | self.spelled(request.form)}
        return {name: value for name, value in arguments.items() if name not in self.refused}

    def read(self, reply: Any) -> Piece:
        return replace(_ending(reply), text=reply.output_text)

    async def read_stream(self, events: AsyncIterable[Any]) -> AsyncGenerator[Piece]:
        async for event in events:
            if event.type == "response.output_text.delta":
                yield Piece(event.delta)
            elif event.type in ("response.completed", "response.incomplete", "response.failed"):
                yield _ending(event.response)
            elif event.type == "error":
                raise ReplyFailedError(event.to_dict(warnings=False))

    def trim(self, reply: Any, json_text: str) -> None:
        *earlier, last = [part for item in reply.output if item.type == "message" for part in item.content]
        for part in earlier:
            part.text = ""
        last.text = json_text


def _sent(given: Round) -> list[Json]:
    said = [{"role": "assistant", "content": given.text}] if given.text else []
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in given.calls
    ]
    results = [
        {"type": "function_call_output", "call_id": call.id, "output": result}
        for call, result in zip(given.calls, given.results, strict=True)
    ]
    return [*(given.echo["output"] if given.is_whole else [*said, *calls]), *results]


def _ending(reply: Any) -> Piece:
    """All of a finished reply but its text."""
    if reply.error:
        raise ReplyFailedError(reply.error.to_dict(warnings=False))
    ending: Ending = "complete" if reply.status == "completed" else "broken"
    if reply.incomplete_details:
        ending = "declined" if reply.incomplete_details.reason == "content_filter" else "truncated"
    if any(part.type == "refusal" for item in reply.output if item.type == "message" for part in item.content):
        ending = "declined"
    calls = tuple(
        CallPiece(index, item.call_id, item.name, item.arguments)
        for index, item in enumerate(reply.output)
        if item.type == "function_call"
    )
    tokens = None
    if usage := reply.usage:
        details = usage.input_tokens_details
        cached, written = (getattr(details, name, 0) or 0 for name in ("cached_tokens", "cache_write_tokens"))
        tokens = Tokens(usage.input_tokens, usage.output_tokens, cached, written)
    output = [item.to_dict(warnings=False) for item in reply.output]
    return Piece(ending=ending, calls=calls, tokens=tokens, echo={"output": output})
