"""A tool: what the model is told of it, the arguments it takes, the code that runs, and the files it works on."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from pair.llm.calls import ToolSpec
from pair.llm.prompt import Prompt
from pair.place import Place
from pair.tools.paths import offered
from pair.workspace.files import Files

Arguments = TypeVar("Arguments", bound=BaseModel)


@dataclass(frozen=True)
class Workbench:
    """The files that tools work on. A subclass may follow an editor's changes, and tell the user what is looked at."""

    at_start: Files

    async def files(self) -> Files:
        return self.at_start

    def note_read(self, place: Place) -> None:
        pass

    def note_search(self, pattern: str, path: str) -> None:
        pass

    async def path_choices(self, shown: str) -> dict[str, list[str]]:
        """The `choices` of a tool whose `path` must exist."""
        return {"path": await asyncio.to_thread(offered, await self.files(), shown)}


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    description: str
    """Say here what each argument means: a model without tool calling sees only this and their names."""
    arguments: type[Arguments]
    run: Callable[[Arguments], Awaitable[str]]
    """Returns text for the model, which the client masks and cuts to fit. Raises PairError to refuse."""
    most_calls: int | None = None
    """In one conversation. A call that was refused does not count."""
    choices: Callable[[str], Awaitable[dict[str, list[str]]]] | None = None
    """From all that the model has been shown, the values to offer for an argument, where it has no tool calling."""
    due: Callable[[Prompt], Awaitable[dict[str, list[str]]]] | None = None
    """The arguments with which such a model must call this tool before all else. Empty when it need not."""
    review: Callable[[bool], Awaitable[str | None]] | None = None
    """Called when the model has answered, with whether it may still work on. If so, any text returned goes to it."""

    def spec(self) -> ToolSpec:
        schema = _untitled(self.arguments.model_json_schema())
        schema.pop("description", None)
        return ToolSpec(self.name, self.description, schema)


def _untitled(schema: Any) -> Any:
    """pydantic's titles repeat the names, and a small window has no room for that."""
    if isinstance(schema, list):
        return [_untitled(child) for child in schema]
    if not isinstance(schema, dict):
        return schema
    return {key: _untitled(child) for key, child in schema.items() if key != "title" or not isinstance(child, str)}
