"""Chat completions, through OpenAI's SDK: the API of every compatible server."""

import json
from collections.abc import AsyncGenerator, AsyncIterable
from typing import Any, ClassVar

import openai
from instructor import Mode
from openai.types.chat import ChatCompletion

from pair.llm.apis.api import ReplyFailedError, SdkOptions
from pair.llm.apis.openai_api import OpenAIApi
from pair.llm.calls import CallPiece, Json, Round
from pair.llm.request import Ending, Piece, Request
from pair.llm.usage import Tokens

_ENDINGS: dict[str, Ending] = {
    "length": "truncated",
    "content_filter": "declined",
    "error": "broken",
    "abort": "broken",
    "insufficient_system_resource": "broken",
}


class ChatCompletions(OpenAIApi):
    reply_type = ChatCompletion
    instructor_mode = Mode.JSON_SCHEMA
    optional: ClassVar = {
        "max_tokens": r"support.*max_completion_tokens|max_completion_tokens.*support",
        "temperature": r"temperature",
        "stream_options": r"stream_options",
        "strict": r"\bstrict\b|invalid schema",
        "cache_control": r"cache_control",
    }

    def __init__(self, model: str, options: SdkOptions) -> None:
        super().__init__(model, openai.AsyncOpenAI(**options).chat.completions)

    def arguments(self, request: Request) -> Json:
        messages: list[Json] = [*request.messages, *(message for each in request.rounds for message in _sent(each))]
        # Other models cache a repeated prefix by themselves. Claude behind a gateway has to be told.
        if "claude" in self.model and "cache_control" not in self.refused:
            for index in request.stable_ends() | ({len(messages) - 1} if request.tools else set()):
                part = {"type": "text", "text": messages[index]["content"], "cache_control": {"type": "ephemeral"}}
                messages[index] = messages[index] | {"content": [part]}
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        arguments = {"model": self.model, "messages": messages, limit: request.max_tokens, "temperature": 0.2}
        if request.stream:
            arguments["stream_options"] = {"include_usage": True}
        if request.tools:
            arguments["tools"] = [{"type": "function", "function": tool.function()} for tool in request.tools]
        if request.form:
            arguments["response_format"] = {"type": "json_schema", "json_schema": self.spelled(request.form)}
        return {name: value for name, value in arguments.items() if name not in self.refused}

    def read(self, reply: Any) -> Piece:
        if error := getattr(reply, "error", None):
            raise ReplyFailedError(error)
        if reply.choices == []:
            return Piece(ending="complete")
        choice = reply.choices[0]
        return _piece(choice.message, choice.finish_reason or "stop", reply.usage, {})

    async def read_stream(self, events: AsyncIterable[Any]) -> AsyncGenerator[Piece]:
        echo: Json = {}
        async for chunk in events:
            if chunk.choices:
                yield _piece(chunk.choices[0].delta, chunk.choices[0].finish_reason, chunk.usage, echo)
            else:
                yield Piece(tokens=_tokens(chunk.usage))

    def trim(self, reply: Any, json_text: str) -> None:
        reply.choices[0].message.content = json_text


def _sent(given: Round) -> list[Json]:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}} | call.echo
        for call in given.calls
    ]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": result}
        for call, result in zip(given.calls, given.results, strict=True)
    ]
    return [{"role": "assistant", "content": given.text, "tool_calls": calls} | given.echo, *results]


def _piece(message: Any, finish: str | None, usage: Any, echo: Json) -> Piece:
    """Reads a message or a stream's delta, and adds its reasoning to `echo`."""
    # The SDK's types lack the fields that other servers add.
    fields = message.to_dict(warnings=False) if message else {}
    for name in ("reasoning_content", "reasoning"):
        if isinstance(fields.get(name), str):
            echo[name] = echo.get(name, "") + fields[name]
    for detail in fields.get("reasoning_details") or ():
        _add_detail(echo.setdefault("reasoning_details", []), detail)
    content = fields.get("content") or ""
    text = content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
    ending = "declined" if fields.get("refusal") else _ENDINGS.get(finish, "complete") if finish else None
    calls = tuple(map(_call, fields.get("tool_calls") or ()))
    has_reasoning = any(echo.values()) or bool(_count(usage, "completion_tokens_details", "reasoning_tokens"))
    return Piece(text, has_reasoning, ending, calls, _tokens(usage), echo)


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams a block of reasoning in fragments, with its signature last, and wants it back as one."""
    last = details[-1] if details else {}
    field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail["type"])
    if field and all(last.get(key) == detail.get(key) for key in ("type", "index")):
        joined = (last.get(field) or "") + (detail.get(field) or "")
        last |= {key: value for key, value in detail.items() if value} | {field: joined}
    else:
        details.append(detail)


def _call(call: Json) -> CallPiece:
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


def _tokens(usage: Any) -> Tokens | None:
    if not (prompt := _count(usage, "prompt_tokens")):
        return None
    return Tokens(
        prompt,
        # Gemini counts its reasoning in the total alone.
        max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt),
        _count(usage, "prompt_tokens_details", "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"),
        _count(usage, "prompt_tokens_details", "cache_write_tokens"),
    )


def _count(usage: Any, *path: str) -> int:
    for name in path:
        usage = getattr(usage, name, None)
    return max(int(usage or 0), 0)
