"""What the client needs of an API."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable
from types import ModuleType
from typing import Any, ClassVar, TypedDict, TypeVar

import httpx2
from pydantic import BaseModel

from pair.llm.calls import Json
from pair.llm.request import Form, Piece, Request

Schema = TypeVar("Schema", bound=BaseModel)
# It takes what was wrong with the last reply, if any, and gives the JSON in the next one and the SDK's object for it.
Attempt = Callable[[str | None], Awaitable[tuple[str, Any]]]


class SdkOptions(TypedDict):
    """The arguments that both SDKs' clients take."""

    base_url: str
    default_query: dict[str, str]
    http_client: httpx2.AsyncClient
    timeout: httpx2.Timeout
    max_retries: int
    api_key: str


class ReplyFailedError(Exception):
    """A reply that began with HTTP 200 holds an error, for which the SDK raises nothing."""

    def __init__(self, body: object) -> None:
        super().__init__()
        self.body = body


class Api(ABC):
    """Readers raise LookupError, TypeError, ValueError or AttributeError for data of another shape."""

    sdk: ClassVar[ModuleType]
    reply_type: ClassVar[Any]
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
    def form_of(self, model: type[BaseModel]) -> Form:
        """`model` as a request's form."""

    @abstractmethod
    async def validated(self, model: type[Schema], attempt: Attempt, retries: int) -> Schema | None:
        """The first reply that `model` validates, or None once the retries are used up."""
