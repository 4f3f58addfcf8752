"""The events that any feature may hear, as plain data. A feature's own events and a job's result are in its folder."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, dataclass_transform

from pair.git.project import Location
from pair.readers.reading import Reading, TestedCode


@dataclass_transform(frozen_default=True)
class Event:
    """Something that happened. Each subclass is a frozen dataclass. A handler of a class also hears its subclasses."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class Started(Event):
    """The daemon is up. Work that was under way when it last stopped is taken up again."""


class ConfigChanged(Event):
    pass


class Connected(Event):
    """A client said hello, from a place that may be no known project yet."""

    location: Location


class Numbered(Event):
    """A client's message that it sends again until it is acknowledged. `event` happens the first time only."""

    request: int
    event: Event


class InProject(Event):
    project: int


class Changed(InProject):
    """Something in the project's status may be different. Heard once, at the end of a turn."""


# From clients. `turn.client` says which.


class Joined(InProject):
    resumed: bool


class Left(InProject):
    pass


class Activity(InProject):
    """The user did something."""


class Work(Activity):
    """The user did something that makes the session worth a note."""


class Pressed(Activity):
    """Keys or a scroll in the editor."""

    insert: bool


class Typed(Pressed, Work):
    pass


class Searched(Pressed, Work):
    pass


class Composing(InProject):
    """Keys in the chat, or one of Pair's own commands. It keeps a session active, but starts none."""


class CursorAt(InProject):
    """`file` is None outside the project and in a private file."""

    file: str | None
    line: int


class CursorMoved(CursorAt, Activity):
    pass


class Hunk(NamedTuple):
    """`removed` lines from `first` on gave way to `added` new ones, which are `lines` if Pair may read them."""

    first: int
    removed: int
    added: int
    lines: list[str] | None = None

    def follow(self, line: int) -> int:
        """Where the text of `line` is after this hunk. A line that is gone yields to the nearest one left."""
        if line >= self.first + self.removed:
            return line + self.added - self.removed
        return line if line < self.first else min(line, self.first + max(self.added - 1, 0))


class BufferChanged(InProject):
    """Anyone's edit."""

    file: str
    hunks: tuple[Hunk, ...]

    def follow(self, line: int) -> int:
        for hunk in self.hunks:
            line = hunk.follow(line)
        return line


class Edited(BufferChanged, Work):
    """The user's edit."""


class Saved(Work):
    file: str


class BufferRead(InProject):
    """A buffer's whole text, or None when the editor no longer offers it."""

    file: str
    lines: list[str] | None
    modified: bool = False


class LineSent(InProject):
    """A chat line or, with `is_command`, the text after `:Pair`."""

    text: str
    is_command: bool = False


class Asked(Work):
    question: str
    # For this answer alone, in place of the project's.
    role: str | None = None
    # A file, and its first and last selected lines, in place of what the editor has selected now.
    selection: tuple[str, int, int] | None = None


class ThoughtAloud(InProject):
    """A chat line that no model is there to answer or, with `is_note`, the text of a `/note`."""

    text: str
    is_note: bool = False


class StopAsked(InProject):
    pass


class PlacePicked(InProject):
    file: str
    line: int
    remark: int | None = None


class Diagnosed(InProject):
    """A buffer's errors now, each a line and a text."""

    file: str
    errors: list[tuple[int, str]]


class Rated(InProject):
    remark: int
    verdict: str


# From shells and git.


class CommandRunning(InProject):
    """A shell has started a command, or is done with one."""


class Ran(InProject):
    """A command ended. It and its reading are already masked."""

    command: str
    folder: str
    exit: int
    reading: Reading
    route: str
    has_output: bool
    seconds: float | None = None
    hidden: bool = False
    shell: str = ""
    # The coding agent that ran it. Empty for the user and for Pair.
    author: str = ""
    # None until it has been looked at.
    code: TestedCode | None = None


class FileWritten(InProject):
    """A coding agent has changed a file on disk."""

    file: str


class RepositoryMoved(InProject):
    """HEAD may be somewhere else."""


# From machines and handlers, to each other.


class InSession(InProject):
    session: int


class SessionStarted(InSession):
    pass


class NewSessionAsked(InProject):
    goal: str


class SessionEnding(InSession):
    pass


class DebriefWanted(InSession):
    by_model: bool = True


class NoteStored(InSession):
    pass


class SessionClosed(InSession):
    """It has its note, or had no work that would earn one."""


class Greeting(InSession):
    """The session before has closed, so this one can say how things stand."""


class BranchSwitched(InSession):
    pass


class GoalGiven(InSession):
    """The user named the goal, or declined to."""

    text: str


class GoalChanged(InSession):
    pass


class RunStored(InSession):
    run: int
    ran: Ran
    started_at: datetime


class Landed(InSession):
    """A failed test or command passes again, or there is a new commit."""


class Committed(Landed):
    pass


class Spoke(InProject):
    """The user's own words, for the transcript."""

    text: str


class AnswerClosed(InProject):
    session: int | None = None


class ModelHeard(Event):
    """A call to the Partner has worked, or has not."""

    down: bool


class Commanded(InProject):
    name: str
    argument: str


class Refused(InProject):
    """A line or a command was rolled back, for a reason that the user can act on."""

    line: str | None
    reason: str


class BufferOpened(InProject):
    """An editor has a file open that Pair may read. `path` is spelled as the editor has it."""

    path: str


class EntriesAdded(InProject):
    """The entries that recall searches have changed."""


class Forgot(InProject):
    """Rows of the project have been forgotten, so whatever waited for one of them need wait no more."""
