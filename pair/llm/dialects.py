"""The two APIs as data in and data out: what a request holds, and what a reply or a streamed event says.

Pair speaks them itself because Anthropic's SDK alone would add 55 MB to the daemon, and because both SDKs take
keys, headers and addresses from the environment, whatever server they are pointed at.
"""

import json
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    stream: bool = False
    response_format: Json | None = None
    """The schema to hold the reply to, in OpenAI's form."""


@dataclass(frozen=True)
class Piece:
    """A whole reply, or one event of a stream."""

    text: str = ""
    has_reasoning: bool = False
    ending: Literal["complete", "truncated", "declined"] | None = None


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
        body: Json = {"model": model, "messages": request.messages, "stream": request.stream}
        if request.response_format:
            body["response_format"] = request.response_format
        return body | {self._limit: request.max_tokens} | self._sampling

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
        return Piece(text, has_reasoning, "truncated" if finish == "length" else "complete" if finish else None)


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
        if request.response_format:
            schema = _narrow(request.response_format["json_schema"]["schema"])
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return body

    def adapt(self, complaint: str) -> bool:
        """Nothing that is sent here is optional."""
        return False

    def read_whole(self, data: Json) -> Piece:
        has_reasoning = any("thinking" in block["type"] for block in data["content"])
        return self._ending(_text_of(data["content"]), has_reasoning, data.get("stop_reason"))

    def read_event(self, data: Json) -> Piece:
        delta = data.get("delta") or {}
        if data["type"] == "message_delta" and delta.get("stop_reason"):
            return self._ending("", False, delta["stop_reason"])
        return Piece(_text_of([delta]), has_reasoning=delta.get("type") == "thinking_delta")

    def _ending(self, text: str, has_reasoning: bool, reason: str | None) -> Piece:
        if reason in ("max_tokens", "model_context_window_exceeded"):
            return Piece(text, has_reasoning, "truncated")
        return Piece(text, has_reasoning, "declined" if reason == "refusal" else "complete")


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
