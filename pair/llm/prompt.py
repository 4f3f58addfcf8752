"""What a model is sent, and fitting it to the model's window: servers cut what is too long without a word."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from pair.privacy.cleaning import cleaned
from pair.privacy.masking import mask

T = TypeVar("T")
Role = Literal["user", "assistant"]

CUT = "[cut to fit]"

# What a chat template adds around each message.
_MESSAGE_TOKENS = 8
# Each match counts as one token: a few letters, a run of indentation, or any other single character.
# Letters after a digit are those of a hash, and form no word.
_TOKEN = re.compile(r"(?<=[0-9])[a-z]| ?[A-Z]?[a-z]{1,4}| ?[A-Z]{1,2}| {2,8}|.", re.DOTALL)
_LONGEST_TOKEN_CHARS = 8


@dataclass(frozen=True)
class Part:
    """A titled piece of context. A higher rank is less important, and is cut or dropped first."""

    title: str
    text: str
    rank: int
    is_stable: bool = False
    """Whether it seldom changes. It then goes ahead of the history, where a server can cache it."""

    def render(self) -> str:
        return f"## {self.title}\n{self.text}\n\n"


@dataclass(frozen=True)
class Prompt:
    system: str
    request: str
    parts: tuple[Part, ...] = ()
    history: tuple[tuple[Role, str], ...] = ()

    def messages(self) -> list[dict[str, str]]:
        """The chat messages, exactly as they are sent."""
        turns: list[tuple[str, str]] = [("system", self.system), ("user", self._rendered(is_stable=True).rstrip())]
        turns += [*self.history, ("user", self._rendered(is_stable=False) + self.request)]
        messages: list[dict[str, str]] = []
        for role, text in turns:
            # Many chat templates refuse an empty message, or two in a row of one role.
            if messages and messages[-1]["role"] == role:
                messages[-1]["content"] += f"\n\n{text}"
            elif text:
                messages.append({"role": role, "content": text})
        return messages

    def _rendered(self, *, is_stable: bool) -> str:
        return "".join(part.render() for part in self.parts if part.is_stable == is_stable)


def estimate_tokens(text: str) -> int:
    """A count that errs high. A character beyond ASCII adds half a token for each further byte."""
    return _TOKEN.subn("", text)[1] + math.ceil((len(text.encode(errors="replace")) - len(text)) / 2)


def estimate_messages(messages: list[dict[str, str]]) -> int:
    return sum(estimate_tokens(message["content"]) + _MESSAGE_TOKENS for message in messages)


def in_batches(items: Iterable[T], text_of: Callable[[T], str], room_tokens: int, most: int) -> Iterator[list[T]]:
    """`items` in order, as many to a call as fit `room_tokens`, and no more than `most`."""
    batch: list[T] = []
    tokens = 0
    for item in items:
        size = estimate_tokens(text_of(item))
        if batch and (tokens + size > room_tokens or len(batch) == most):
            yield batch
            batch, tokens = [], 0
        batch.append(item)
        tokens += size
    if batch:
        yield batch


def reply_room(window_tokens: int, reply_tokens: int) -> int:
    """The tokens kept for the reply, which never gets more than half of the window."""
    return min(reply_tokens, window_tokens // 2)


def fit(prompt: Prompt, window_tokens: int, reply_tokens: int) -> Prompt:
    """`prompt` masked, and shortened until the reply fits too. Fitting the result again changes nothing.

    The oldest history goes first, then the least important parts, then the end of the request.
    """
    room = window_tokens - reply_room(window_tokens, reply_tokens) - 3 * _MESSAGE_TOKENS
    system, request = cleaned(prompt.system), cleaned(prompt.request)
    # Instructions too long for the window must still leave room for the question.
    system = _cut(system, room - min(_cost(request, room), room // 2), within_line=True)
    room -= estimate_tokens(system)
    if _cost(request, room) > room:
        return Prompt(system, _cut(request, room, within_line=True))
    room -= estimate_tokens(request)

    kept: dict[int, Part] = {}
    is_full = False
    for index, given in sorted(enumerate(prompt.parts), key=lambda numbered: numbered[1].rank):
        part = replace(given, title=cleaned(given.title), text=cleaned(given.text))
        heading = estimate_tokens(replace(part, text="").render())
        text = _cut(part.text, room - heading, within_line=False)
        if text:
            kept[index] = replace(part, text=text)
            room -= heading + estimate_tokens(text)
        # A part of which not even one line fits leaves its room to the lesser ones.
        is_full = is_full or text != part.text
        if text and text != part.text:
            break
    parts = tuple(kept[index] for index in sorted(kept))
    return Prompt(system, request, parts, () if is_full else _newest(prompt.history, room))


def shorten(text: str, tokens: int) -> str:
    """`text` masked, and cut to at most `tokens`."""
    return _cut(cleaned(text), tokens, within_line=True)


def _cost(text: str, room: int) -> int:
    """The estimate, exact as far as `room`. A huge text is not read to its end."""
    return estimate_tokens(text[: (max(room, 0) + 1) * _LONGEST_TOKEN_CHARS])


def _cut(text: str, room: int, *, within_line: bool) -> str:
    """`text` if it fits. Otherwise its first lines and a mark that says so, or nothing."""
    if _cost(text, room) <= room:
        return text
    room -= estimate_tokens(f"\n{CUT}")
    ends = range(1, min(len(text), max(room, 0) * _LONGEST_TOKEN_CHARS) + 1)
    chars = bisect_right(ends, room, key=lambda end: estimate_tokens(text[:end]))
    head = text[: chars + 1].rpartition("\n")[0]
    if within_line and len(head) < chars // 2:
        head = text[:chars]
        # Half a line may read as a secret where the whole did not, and must not grow when it is masked again.
        while head != mask(head):
            head = head[: len(head) * 9 // 10]
    return f"{head}\n{CUT}" if head.strip() else ""


def _newest(history: tuple[tuple[Role, str], ...], room: int) -> tuple[tuple[Role, str], ...]:
    kept: list[tuple[Role, str]] = []
    for role, given in reversed(history):
        text = cleaned(given)
        room -= _cost(text, room) + _MESSAGE_TOKENS
        if room < 0:
            break
        kept.append((role, text))
    # Anthropic and several chat templates want the user to speak first.
    while kept and kept[-1][0] == "assistant":
        kept.pop()
    return tuple(reversed(kept))
