"""What the client needs of an API."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable
from types import ModuleType
from typing import Any, ClassVar

from pair.llm.calls import Json
from pair.llm.request import Piece, Request


class ReplyFailedError(Exception):
    """A reply that began with HTTP 200 holds an error, for which the SDK raises nothing."""

    def __init__(self, body: object) -> None:
        super().__init__()
        self.body = body


class Api(ABC):
    """Readers raise LookupError, TypeError, ValueError or AttributeError for data of another shape."""

    sdk: ClassVar[ModuleType]
    reply_type: ClassVar[Any]
    instructor_mode: ClassVar[tuple[str, str]]
    """instructor's names for the provider, and for the way that a structured reply is asked of it."""
    optional: ClassVar[dict[str, str]]
    """Each parameter that a request can do without, with the pattern of a server's complaint about it."""

    def __init__(self, model: str, endpoint: Any) -> None:
        self.model = model
        self.endpoint = endpoint
        """The SDK's resource, whose `create` sends a request."""
        self.refused: set[str] = set()
        """The optional parameters that this server does not take."""

    @abstractmethod
    def arguments(self, request: Request) -> Json:
        """The arguments of `endpoint.create`."""

    @abstractmethod
    def read(self, reply: Any) -> Piece:
        """The content of the SDK's whole reply."""

    @abstractmethod
    def read_stream(self, events: AsyncIterable[Any]) -> AsyncGenerator[Piece]:
        """The content of the SDK's stream."""

    @abstractmethod
    def trim(self, reply: Any, json_text: str) -> None:
        """Leave only `json_text` in the SDK's reply, since instructor takes neither reasoning nor a fence."""

    def schema(self, request: Request) -> Json:
        """The request's schema, strict unless the server has refused that."""
        return {key: value for key, value in (request.schema or {}).items() if key not in self.refused}
