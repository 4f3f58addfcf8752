"""Tool calls in no API's spelling: what is offered, what the model calls, and what it is told back."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from pair.llm.prompt import CUT, estimate_tokens, shorten
from pair.privacy.cleaning import cleaned

if TYPE_CHECKING:
    from pair.llm.request import Request

# JSON that is not Pair's to type: a provider's own format, a JSON Schema, or a model's arguments before validation.
Json = dict[str, Any]

# What Pair and a chat template add around a call and its result.
_CALL_TOKENS = 90
_LEAST_RESULT_TOKENS = 20
_SHORT_ARGUMENT_TOKENS = 30


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values to which a structured reply holds an argument. They are no part of the prompt."""
    is_due: bool = False
    """Whether a structured reply is held to calling this tool."""

    def function(self) -> Json:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def tokens(self) -> int:
        return estimate_tokens(json.dumps(self.function()))


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be malformed."""
    echo: Json = field(default_factory=dict)
    """Opaque fields that the server wants back with the call."""
    was_refused: bool = False

    def parsed(self) -> Json | None:
        try:
            arguments = json.loads(self.arguments or "{}", strict=False)
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class CallPiece:
    """A call, or the next part of the one at `index`."""

    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    echo: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool
    calls: tuple[ToolCall, ...] = ()
    echo: Json = field(default_factory=dict, compare=False, repr=False)
    """What the server wants back with this reply, such as its reasoning. It is never shown."""
    request: "Request | None" = field(default=None, compare=False, repr=False)
    """What it replies to."""


@dataclass(frozen=True)
class Round:
    """A reply that called tools, with a result for each call."""

    text: str
    calls: tuple[ToolCall, ...]
    results: tuple[str, ...]
    echo: Json = field(default_factory=dict, compare=False, repr=False)
    is_whole: bool = False
    """Whether the reply goes back uncut, behind exactly what the model was sent."""

    def tokens(self) -> int:
        reasoning = [value for value in self.echo.values() if isinstance(value, str)]
        texts = (self.text, *reasoning, *(call.arguments for call in self.calls), *self.results)
        return sum(map(estimate_tokens, texts)) + _CALL_TOKENS * len(self.calls)


def assemble(pieces: list[CallPiece]) -> tuple[ToolCall, ...]:
    """The calls of a stream. Some servers number every call 0, or none at all, so a new id also starts a call."""
    groups: list[list[CallPiece]] = []
    latest: dict[int | None, list[CallPiece]] = {}
    for piece in pieces:
        group = latest.get(piece.index)
        if group is None or (piece.name and group[0].name and (piece.id or None) != group[0].id):
            groups.append(group := [])
            latest[piece.index] = group
        group.append(piece)
    return tuple(
        ToolCall(
            next((piece.id for piece in group if piece.id), ""),
            next((piece.name for piece in group if piece.name), ""),
            "".join(piece.arguments for piece in group),
            {name: value for piece in group for name, value in piece.echo.items()},
        )
        for group in groups
    )


def whole_round(given: Round, room: int, least_for_results: int) -> Round | None:
    """`given` within `room` tokens with its reply uncut, or None if that leaves its results too little."""
    whole = replace(given, calls=tuple(map(_well_formed, given.calls)), results=(), is_whole=True)
    room -= whole.tokens()
    results = _shared(given.results, max(room, 0))
    if room < least_for_results and (room <= 0 or results != tuple(map(cleaned, given.results))):
        return None
    return replace(whole, results=results)


def _well_formed(call: ToolCall) -> ToolCall:
    """Servers parse the arguments of past calls, and fail the whole request over one that is malformed."""
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(call.arguments), dict):
            return call
    return replace(call, arguments=json.dumps(call.parsed() or {}))


def fit_rounds(rounds: tuple[Round, ...], room: int) -> tuple[Round, ...]:
    """`rounds` masked and within `room` tokens. The oldest are cut or dropped first, and the newest always stays."""
    kept: list[Round] = []
    for given in reversed(rounds):
        least = _LEAST_RESULT_TOKENS * len(given.calls)
        bare = _without_results(given, room)
        if bare.tokens() + least > room // 2:
            bare = _without_results(given, _SHORT_ARGUMENT_TOKENS)
        if kept and bare.tokens() + least > room:
            break
        kept.append(replace(bare, results=_shared(given.results, room - bare.tokens())))
        room -= kept[-1].tokens()
    return tuple(reversed(kept))


def _without_results(given: Round, tokens: int) -> Round:
    calls = tuple(
        replace(call, arguments=json.dumps(_shortened(call.parsed() or {}, tokens), ensure_ascii=False))
        for call in given.calls
    )
    echo = {name: shorten(value, tokens) if isinstance(value, str) else value for name, value in given.echo.items()}
    return Round(shorten(given.text, tokens), calls, (), echo)


def _shortened(value: Any, tokens: int, depth: int = 8) -> Any:
    if isinstance(value, dict | list) and not depth:
        return CUT
    if isinstance(value, dict):
        return {shorten(name, tokens): _shortened(child, tokens, depth - 1) for name, child in value.items()}
    if isinstance(value, list):
        return [_shortened(child, tokens, depth - 1) for child in value[:tokens]]
    return shorten(value, tokens) if isinstance(value, str) else value


def _shared(results: tuple[str, ...], room: int) -> tuple[str, ...]:
    """Each result gets an equal share, and what a short one leaves goes to the longer ones."""
    fitted = list(results)
    for done, index in enumerate(sorted(range(len(results)), key=lambda index: len(results[index]))):
        fitted[index] = shorten(results[index], room // (len(results) - done)) or CUT
        room -= estimate_tokens(fitted[index])
    return tuple(fitted)
