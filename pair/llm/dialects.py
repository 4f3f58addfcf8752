"""The two APIs as data in and data out: what a request holds, and what a reply or a streamed event says.

Pair speaks them itself because Anthropic's SDK alone would add 55 MB to the daemon, and because both SDKs take
keys, headers and addresses from the environment, whatever server they are pointed at.
"""

import json
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from pair.llm.calls import REFUSED, CallPiece, Json, Round, ToolSpec
from pair.llm.prompt import estimate_messages


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    stream: bool = False
    response_format: Json | None = None
    """The schema to hold the reply to, in OpenAI's form."""
    tools: tuple[ToolSpec, ...] = ()
    rounds: tuple[Round, ...] = ()
    """They follow the messages."""

    def tokens(self) -> int:
        return estimate_messages(self.messages) + sum(each.tokens() for each in self.tools + self.rounds)


@dataclass(frozen=True)
class Piece:
    """A whole reply, or one event of a stream."""

    text: str = ""
    has_reasoning: bool = False
    ending: Literal["complete", "truncated", "declined", "void", "broken"] | None = None
    calls: tuple[CallPiece, ...] = ()


class Dialect(Protocol):
    """Readers raise LookupError, TypeError or AttributeError for data of another shape."""

    def headers(self, key: str | None) -> dict[str, str]: ...

    def body(self, model: str, request: Request) -> Json: ...

    def adapt(self, complaint: str) -> bool:
        """Stop sending a parameter that the server complained of. False if there is none."""

    def read_whole(self, data: Json) -> Piece: ...

    def read_event(self, data: Json) -> Piece: ...


class OpenAIDialect:
    def __init__(self, *, is_provider: bool) -> None:
        # OpenAI's reasoning models refuse `max_tokens` and `temperature`, while local servers need both.
        self._limit = "max_completion_tokens" if is_provider else "max_tokens"
        self._sampling = {} if is_provider else {"temperature": 0.2}

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, model: str, request: Request) -> Json:
        messages = [*request.messages, *(message for each in request.rounds for message in self._messages(each))]
        body: Json = {"model": model, "messages": messages, "stream": request.stream}
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool.function()} for tool in request.tools]
        if request.response_format:
            body["response_format"] = request.response_format
        return body | {self._limit: request.max_tokens} | self._sampling

    def _messages(self, given: Round) -> list[Json]:
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | call.echo
            for call in given.calls
        ]
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": result}
            for call, result in zip(given.calls, given.results, strict=True)
        ]
        return [{"role": "assistant", "content": given.text, "tool_calls": calls}, *results]

    def adapt(self, complaint: str) -> bool:
        if self._limit == "max_tokens" and "max_completion_tokens" in complaint and "support" in complaint:
            self._limit = "max_completion_tokens"
        elif self._sampling and "temperature" in complaint:
            self._sampling = {}
        else:
            return False
        return True

    def read_whole(self, data: Json) -> Piece:
        return self._read(data["choices"][0]["message"], data["choices"][0].get("finish_reason") or "stop")

    def read_event(self, data: Json) -> Piece:
        # Events that carry only usage have no choices.
        choice = (data.get("choices") or [{}])[0]
        return self._read(choice.get("delta") or {}, choice.get("finish_reason"))

    def _read(self, message: Json, finish: str | None) -> Piece:
        content = message.get("content") or ""
        text = content if isinstance(content, str) else _text_of(content)
        has_reasoning = bool(message.get("reasoning") or message.get("reasoning_content"))
        if finish == "content_filter" or message.get("refusal"):
            return Piece(text, has_reasoning, "declined")
        if finish in ("error", "abort", "insufficient_system_resource"):
            return Piece(text, has_reasoning, "broken")
        calls = tuple(map(self._call, message.get("tool_calls") or ()))
        return Piece(text, has_reasoning, "truncated" if finish == "length" else "complete" if finish else None, calls)

    def _call(self, call: Json) -> CallPiece:
        function = call.get("function") or {}
        arguments = function.get("arguments") or ""
        return CallPiece(
            None if call.get("index") is None else int(call["index"]),
            str(call.get("id") or ""),
            str(function.get("name") or ""),
            arguments if isinstance(arguments, str) else json.dumps(arguments),
            # Gemini signs a call, and refuses the next request without the signature.
            {"extra_content": call["extra_content"]} if "extra_content" in call else {},
        )


class AnthropicDialect:
    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, model: str, request: Request) -> Json:
        body: Json = {"model": model, "max_tokens": request.max_tokens, "stream": request.stream, "messages": []}
        for message in request.messages:
            if message["role"] == "system":
                body["system"] = message["content"]
            else:
                body["messages"].append(message)
        body["messages"] += [message for each in request.rounds for message in self._messages(each)]
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        if request.response_format:
            schema = _narrow(request.response_format["json_schema"]["schema"])
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return body

    def _messages(self, given: Round) -> list[Json]:
        said = [{"type": "text", "text": given.text}] if given.text else []
        calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed()} for call in given.calls]
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": result}
            | ({"is_error": True} if result.startswith(REFUSED) else {})
            for call, result in zip(given.calls, given.results, strict=True)
        ]
        return [{"role": "assistant", "content": [*said, *calls]}, {"role": "user", "content": results}]

    def adapt(self, complaint: str) -> bool:
        """Nothing that is sent here is optional."""
        return False

    def read_whole(self, data: Json) -> Piece:
        has_reasoning = any("thinking" in block["type"] for block in data["content"])
        calls = tuple(
            CallPiece(index, str(block["id"]), str(block["name"]), json.dumps(block["input"]))
            for index, block in enumerate(data["content"])
            if block["type"] == "tool_use"
        )
        return replace(self._ending(_text_of(data["content"]), has_reasoning, data.get("stop_reason")), calls=calls)

    def read_event(self, data: Json) -> Piece:
        delta = data.get("delta") or {}
        if data["type"] == "message_stop" or (data["type"] == "message_delta" and delta.get("stop_reason")):
            return self._ending("", False, delta.get("stop_reason"))
        if (block := data.get("content_block") or {}).get("type") == "tool_use":
            # The block opens with an empty input, and the real one follows in parts.
            given = json.dumps(block["input"]) if block.get("input") else ""
            return Piece(calls=(CallPiece(int(data["index"]), str(block["id"]), str(block["name"]), given),))
        if delta.get("type") == "input_json_delta":
            return Piece(calls=(CallPiece(int(data["index"]), arguments=str(delta["partial_json"])),))
        return Piece(_text_of([delta]), has_reasoning=delta.get("type") == "thinking_delta")

    def _ending(self, text: str, has_reasoning: bool, reason: str | None) -> Piece:
        if reason in ("max_tokens", "model_context_window_exceeded"):
            return Piece(text, has_reasoning, "truncated")
        if reason == "schema_enforcement_failed":
            return Piece(text, has_reasoning, "void")
        return Piece(text, has_reasoning, "declined" if reason == "refusal" else "complete")


def dialect_of(api: str, *, is_provider: bool) -> Dialect:
    return AnthropicDialect() if api == "anthropic" else OpenAIDialect(is_provider=is_provider)


def _text_of(blocks: list[Json]) -> str:
    return "".join(block["text"] for block in blocks if block.get("type") in ("text", "text_delta"))


def _narrow(schema: Json) -> Json:
    """`schema` in the subset that Anthropic enforces. Other limits are described, and validation holds them."""
    narrow: Json = {}
    limits: Json = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            narrow[keyword] = {name: _narrow(child) for name, child in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            narrow[keyword.replace("oneOf", "anyOf")] = [_narrow(child) for child in value]
        elif keyword == "items" and isinstance(value, dict):
            narrow[keyword] = _narrow(value)
        elif keyword in ("type", "enum", "const", "required", "$ref", "title", "description"):
            narrow[keyword] = value
        elif keyword != "additionalProperties":
            limits[keyword] = value
    if schema.get("type") == "object":
        narrow["additionalProperties"] = False
    if limits:
        narrow["description"] = f"{schema.get('description', '')} {json.dumps(limits)}".strip()
    return narrow
