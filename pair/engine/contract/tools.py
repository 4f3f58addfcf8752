"""The tools that a feature gives the Partner, and their access to the project's files and to the engine."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from pair.config import DriveConfig
from pair.engine.effects import World
from pair.events import InProject
from pair.llm.prompt import Prompt
from pair.phrasing import first_few
from pair.place import Place
from pair.tools.tool import Tool, Workbench
from pair.tools.trying import UserTests
from pair.workspace.files import Files


class AboutAnswer(InProject):
    """An event from the job that writes one of the Partner's answers."""

    answer: int


class FilesWanted(AboutAnswer):
    """A tool asks for the project's files, with the editor's unsaved text."""


class Looked(AboutAnswer):
    """A tool has read `what`, which goes in the ledger."""

    what: str
    place: Place | None = None


class Aside(AboutAnswer):
    """A line for the user on what the answer's tools are doing."""

    line: str


class Pointed(AboutAnswer):
    place: Place
    note: str


class TestsWanted(AboutAnswer):
    """A tool asks which test commands the user has run, since those need no approval."""


class ApprovalWanted(AboutAnswer):
    command: str
    # The model's code that the command would run, in words, and its diff if the user has not been shown that.
    code: str = ""
    diff: str = ""


class CommandRun(AboutAnswer):
    """The Partner ran a command. Unlike a run of the user's, it turns no test red or green."""

    command: str
    folder: str


@dataclass(frozen=True)
class ToolAccess(Workbench):
    """What the tools of one answer can use. They tell the engine with `world.report`, and ask it with `world.ask`."""

    project: int
    answer: int
    world: World
    drive: DriveConfig | None = None
    """The bounds of this answer, if it is a Driver's."""
    unapproved_edits: set[str] = field(default_factory=set)
    """The files that the Driver has edited since the user last let tests run its code."""

    async def files(self) -> Files:
        """With the buffers as they are at this moment."""
        return await self.world.ask(FilesWanted(self.project, self.answer), Files)

    def tell(self, line: str) -> None:
        self.world.report(Aside(self.project, self.answer, line))

    def note_read(self, place: Place) -> None:
        self.world.report(Looked(self.project, self.answer, place.file, place))

    def note_point(self, place: Place, note: str) -> None:
        self.world.report(Pointed(self.project, self.answer, place, note))

    def note_search(self, pattern: str, path: str) -> None:
        where = "" if path == "." else f" in {path}"
        self.tell(f"Searched for `{pattern}`{where}")
        self.world.report(Looked(self.project, self.answer, f"a search for {pattern}{where}"))

    def note_run(self, command: str, folder: str) -> None:
        self.world.report(CommandRun(self.project, self.answer, command, folder))

    async def user_tests(self) -> UserTests:
        return await self.world.ask(TestsWanted(self.project, self.answer), UserTests)

    async def approves(self, command: str, code: str = "", diff: str = "") -> bool:
        return await self.world.ask(ApprovalWanted(self.project, self.answer, command, code, diff), bool, of_user=True)

    async def approves_on_edits(self, command: str) -> bool:
        edited = first_few(sorted(self.unapproved_edits))
        if edited and await self.approves(command, f"the model's edits to {edited}"):
            self.unapproved_edits.clear()
        return not self.unapproved_edits


@dataclass(frozen=True)
class RoleTool:
    """A tool that the Partner has in `role` and in each role after it. It is built anew for each answer."""

    role: str
    # The model is shown those of a lower rank first.
    rank: int
    build: Callable[[ToolAccess], Tool[Any]]


# Given the prompt of a question, returns it with whatever the feature has to add.
AddToPrompt = Callable[[ToolAccess, Prompt], Awaitable[Prompt]]
