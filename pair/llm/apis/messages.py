"""Anthropic's Messages API, through its SDK."""

import json
from collections.abc import AsyncGenerator, AsyncIterable
from dataclasses import replace
from typing import Any, ClassVar

import anthropic
from anthropic.types import Message
from pydantic import BaseModel, ValidationError

from pair.llm.apis.api import Api, Attempt, Schema, SdkOptions
from pair.llm.calls import CallPiece, Json, Round
from pair.llm.request import Ending, Form, Piece, Request
from pair.llm.usage import Tokens

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "void",
    "refusal": "declined",
}


class Messages(Api):
    sdk = anthropic
    reply_type = Message
    optional: ClassVar = {"cache_control": r"cache_control"}

    def __init__(self, model: str, options: SdkOptions) -> None:
        super().__init__(model, anthropic.AsyncAnthropic(**options, open_telemetry=False).messages)

    def arguments(self, request: Request) -> Json:
        messages: list[Json] = [
            {"role": each["role"], "content": [{"type": "text", "text": each["content"]}]} for each in request.messages
        ]
        messages += [message for each in request.rounds for message in _sent(each)]
        if "cache_control" not in self.refused:
            # Writing to the cache costs extra, so the end is marked only where a next round may follow it.
            for index in request.stable_ends() | ({len(messages) - 1} if request.tools else set()):
                messages[index]["content"][-1]["cache_control"] = {"type": "ephemeral"}
        arguments: Json = {"model": self.model, "max_tokens": request.max_tokens, "messages": messages}
        if messages[0]["role"] == "system":
            arguments["system"] = messages.pop(0)["content"]
        if request.tools:
            arguments["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        if request.form:
            schema = anthropic.transform_schema(request.form.schema)
            arguments["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return arguments

    def read(self, reply: Any) -> Piece:
        return Piece(
            "".join(block.text for block in reply.content if block.type == "text"),
            any("thinking" in block.type for block in reply.content),
            _ENDINGS.get(reply.stop_reason, "complete"),
            tuple(_call(index, block) for index, block in enumerate(reply.content) if block.type == "tool_use"),
            _tokens(_counts(reply.usage)),
            {"blocks": dict(enumerate(block.to_dict(warnings=False) for block in reply.content))},
        )

    async def read_stream(self, events: AsyncIterable[Any]) -> AsyncGenerator[Piece]:
        # The SDK's own accumulator would complete half-written arguments, and the call would then run.
        blocks: dict[int, Json] = {}
        counts: Json = {}
        async for event in events:
            if event.type == "message_start":
                counts = _counts(event.message.usage)
                tokens = _tokens(counts)
                yield Piece(tokens=tokens and replace(tokens, is_estimate=True), echo={"blocks": blocks})
            elif event.type == "content_block_start":
                block = event.content_block
                blocks[event.index] = block.to_dict(warnings=False)
                calls = (_call(event.index, block),) if block.type == "tool_use" else ()
                yield Piece(has_reasoning="thinking" in block.type, calls=calls)
            elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
                yield Piece(calls=(CallPiece(event.index, arguments=event.delta.partial_json),))
            elif event.type == "content_block_delta":
                name = event.delta.type.removesuffix("_delta")
                if name in ("text", "thinking", "signature"):
                    grown = blocks.setdefault(event.index, {"type": name})
                    grown[name] = grown.get(name, "") + getattr(event.delta, name)
                    yield Piece(event.delta.text if name == "text" else "")
            elif event.type == "message_delta":
                counts |= _counts(event.usage)
                yield Piece(ending=_ENDINGS.get(event.delta.stop_reason), tokens=_tokens(counts))
            elif event.type == "message_stop":
                yield Piece(ending="complete")

    def form_of(self, model: type[BaseModel]) -> Form:
        return Form(model.__name__, model.model_json_schema())

    async def validated(self, model: type[Schema], attempt: Attempt, retries: int) -> Schema | None:
        """Without instructor, which loads OpenAI's SDK too and would take the daemon past its bound on memory."""
        complaint = None
        for _ in range(retries + 1):
            json_text = (await attempt(complaint))[0]
            try:
                return model.model_validate_json(json_text)
            except ValidationError as error:
                complaint = f"Reply with the JSON again, without these errors:\n{error}"
        return None


def _sent(given: Round) -> list[Json]:
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed()} for call in given.calls]
    blocks: list[Json] = [{"type": "text", "text": given.text}, *calls]
    # A signed block of thinking is valid only behind the very messages that it followed.
    if given.is_whole and given.echo:
        blocks = [calls.pop(0) if block["type"] == "tool_use" else block for block in given.echo["blocks"].values()]
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": result}
        | ({"is_error": True} if call.was_refused else {})
        for call, result in zip(given.calls, given.results, strict=True)
    ]
    said = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    return [{"role": "assistant", "content": said}, {"role": "user", "content": results}]


def _call(index: int, block: Any) -> CallPiece:
    """In a stream the block opens with an empty input, and the real one follows in parts."""
    return CallPiece(index, block.id or "", block.name or "", json.dumps(block.input) if block.input else "")


def _counts(usage: Any) -> Json:
    return dict(usage.to_dict(exclude_none=True, warnings=False)) if usage else {}


def _tokens(counts: Json) -> Tokens | None:
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    fresh, output, cached, written = (int(counts.get(name, 0)) for name in names)
    return Tokens(fresh + cached + written, output, cached, written) if fresh or cached or written else None
