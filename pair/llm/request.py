"""What is sent to a model and the pieces that come back, in no API's spelling."""

from dataclasses import dataclass, field
from typing import Literal

from pair.llm.calls import CallPiece, Json, Round, ToolSpec
from pair.llm.prompt import estimate_messages
from pair.llm.usage import Tokens

Ending = Literal["complete", "truncated", "declined", "void", "broken"]


@dataclass(frozen=True)
class Form:
    """What to hold a reply to."""

    name: str
    schema: Json
    is_strict: bool = False
    """Whether the schema is in OpenAI's strict subset."""


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    stream: bool = False
    form: Form | None = None
    tools: tuple[ToolSpec, ...] = ()
    rounds: tuple[Round, ...] = ()
    """They follow the messages."""

    def tokens(self) -> int:
        return estimate_messages(self.messages) + sum(each.tokens() for each in self.tools + self.rounds)

    def text(self) -> str:
        """The messages and the tools' results."""
        results = [result for each in self.rounds for result in each.results]
        return "\n".join([*(message["content"] for message in self.messages), *results])

    def stable_ends(self) -> set[int]:
        """The indexes of the messages that end a prefix worth caching: the instructions, and the chat so far."""
        return {0, len(self.messages) - 2} if len(self.messages) > 1 else set()


@dataclass(frozen=True)
class Piece:
    """A whole reply, or one event of a stream."""

    text: str = ""
    has_reasoning: bool = False
    ending: Ending | None = None
    calls: tuple[CallPiece, ...] = ()
    tokens: Tokens | None = None
    """The server's count so far."""
    echo: Json = field(default_factory=dict)
    """What the server wants back with this reply, such as its reasoning."""
