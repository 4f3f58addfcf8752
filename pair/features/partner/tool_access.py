"""What an answer's tools can reach: the project's files as they are now, and the engine."""

from dataclasses import dataclass, field

from pair.engine.effects import World
from pair.events import InProject
from pair.place import Place
from pair.readers.scope import Invocation
from pair.workspace.files import Files


def job_key(answer: int) -> str:
    """A handler replies to a tool's `world.ask` with `turn.resume(job_key(event.answer), reply)`."""
    return f"answer:{answer}"


@dataclass(frozen=True)
class AboutAnswer(InProject):
    answer: int


@dataclass(frozen=True)
class FilesWanted(AboutAnswer):
    pass


@dataclass(frozen=True)
class FileRead(AboutAnswer):
    place: Place


@dataclass(frozen=True)
class Pointed(AboutAnswer):
    place: Place
    note: str


@dataclass(frozen=True)
class FilesSearched(AboutAnswer):
    pattern: str
    path: str


@dataclass(frozen=True)
class TestsWanted(AboutAnswer):
    pass


@dataclass(frozen=True)
class ApprovalWanted(AboutAnswer):
    command: str


@dataclass(frozen=True)
class CommandRun(AboutAnswer):
    """Pair's own, so it is no run of the user's: neither activity nor work, and nothing turns red or green by it."""

    command: str
    folder: str


@dataclass(frozen=True)
class Reach:
    """One answer's. A tool tells the engine with `world.report`, and waits for its reply with `world.ask`."""

    project: int
    answer: int
    world: World
    shown: Files
    """The files as they were when the prompt was made."""
    read: dict[str, list[str]] = field(default_factory=dict)
    """Each file that the model has read since, as it last saw it: masked."""

    async def files(self) -> Files:
        """With the buffers as they are at this moment."""
        return await self.world.ask(FilesWanted(self.project, self.answer), Files)

    def note_read(self, place: Place, lines: list[str]) -> None:
        self.read[place.file] = lines
        self.world.report(FileRead(self.project, self.answer, place))

    def note_point(self, place: Place, note: str) -> None:
        self.world.report(Pointed(self.project, self.answer, place, note))

    def note_search(self, pattern: str, path: str) -> None:
        self.world.report(FilesSearched(self.project, self.answer, pattern, path))

    def note_run(self, command: str, folder: str) -> None:
        self.world.report(CommandRun(self.project, self.answer, command, folder))

    async def user_tests(self) -> list[Invocation]:
        return await self.world.ask(TestsWanted(self.project, self.answer), list)

    async def approves(self, command: str) -> bool:
        return await self.world.ask(ApprovalWanted(self.project, self.answer, command), bool, of_user=True)
