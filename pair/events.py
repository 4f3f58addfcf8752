"""The events that any feature may hear, as plain data. A feature's own events and a job's result are in its folder."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pair.git.project import Location
from pair.readers.reading import Reading, TestedCode


@dataclass(frozen=True)
class Event:
    """Something that happened. A handler of a class also hears its subclasses."""


@dataclass(frozen=True)
class Started(Event):
    """The daemon is up. Work that was under way when it last stopped is taken up again."""


@dataclass(frozen=True)
class ConfigChanged(Event):
    pass


@dataclass(frozen=True)
class Connected(Event):
    """A client said hello, from a place that may be no known project yet."""

    location: Location


@dataclass(frozen=True)
class Numbered(Event):
    """A client's message that it sends again until it is acknowledged. `event` happens the first time only."""

    request: int
    event: Event


@dataclass(frozen=True)
class InProject(Event):
    project: int


@dataclass(frozen=True)
class Changed(InProject):
    """Something in the project's status may be different. Heard once, at the end of a turn."""


# From clients. `turn.client` says which.


@dataclass(frozen=True)
class Joined(InProject):
    resumed: bool


@dataclass(frozen=True)
class Left(InProject):
    pass


@dataclass(frozen=True)
class Activity(InProject):
    """The user did something."""


@dataclass(frozen=True)
class Work(Activity):
    """The user did something that makes the session worth a note."""


@dataclass(frozen=True)
class Pressed(Activity):
    """Keys or a scroll in the editor."""

    insert: bool


@dataclass(frozen=True)
class Typed(Pressed, Work):
    pass


@dataclass(frozen=True)
class Searched(Pressed, Work):
    pass


@dataclass(frozen=True)
class Composing(InProject):
    """Keys in the chat, or one of Pair's own commands. It keeps a session active, but starts none."""


@dataclass(frozen=True)
class CursorAt(InProject):
    """`file` is None outside the project and in a private file."""

    file: str | None
    line: int


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class BufferChanged(InProject):
    """Anyone's edit."""

    file: str
    hunks: tuple[Hunk, ...]

    def follow(self, line: int) -> int:
        for hunk in self.hunks:
            line = hunk.follow(line)
        return line


@dataclass(frozen=True)
class Edited(BufferChanged, Work):
    """The user's edit."""


@dataclass(frozen=True)
class Saved(Work):
    file: str


@dataclass(frozen=True)
class BufferRead(InProject):
    """A buffer's whole text, or None when the editor no longer offers it."""

    file: str
    lines: list[str] | None
    modified: bool = False


@dataclass(frozen=True)
class LineSent(InProject):
    """A chat line or, with `is_command`, the text after `:Pair`."""

    text: str
    is_command: bool = False


@dataclass(frozen=True)
class Asked(Work):
    question: str
    # For this answer alone, in place of the project's.
    role: str | None = None
    # A file, and its first and last selected lines, in place of what the editor has selected now.
    selection: tuple[str, int, int] | None = None


@dataclass(frozen=True)
class ThoughtAloud(InProject):
    """A chat line that no model is there to answer or, with `is_note`, the text of a `/note`."""

    text: str
    is_note: bool = False


@dataclass(frozen=True)
class StopAsked(InProject):
    pass


@dataclass(frozen=True)
class PlacePicked(InProject):
    file: str
    line: int
    remark: int | None = None


@dataclass(frozen=True)
class Diagnosed(InProject):
    """A buffer's errors now, each a line and a text."""

    file: str
    errors: list[tuple[int, str]]


@dataclass(frozen=True)
class Rated(InProject):
    remark: int
    verdict: str


# From shells and git.


@dataclass(frozen=True)
class CommandRunning(InProject):
    """A shell has started a command, or is done with one."""


@dataclass(frozen=True)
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
    # None until it has been looked at.
    code: TestedCode | None = None


@dataclass(frozen=True)
class RepositoryMoved(InProject):
    """HEAD may be somewhere else."""


# From machines and handlers, to each other.


@dataclass(frozen=True)
class InSession(InProject):
    session: int


@dataclass(frozen=True)
class SessionStarted(InSession):
    pass


@dataclass(frozen=True)
class NewSessionAsked(InProject):
    goal: str


@dataclass(frozen=True)
class SessionEnding(InSession):
    pass


@dataclass(frozen=True)
class DebriefWanted(InSession):
    by_model: bool = True


@dataclass(frozen=True)
class NoteStored(InSession):
    pass


@dataclass(frozen=True)
class SessionClosed(InSession):
    """It has its note, or had no work that would earn one."""


@dataclass(frozen=True)
class Greeting(InSession):
    """The session before has closed, so this one can say how things stand."""


@dataclass(frozen=True)
class BranchSwitched(InSession):
    pass


@dataclass(frozen=True)
class GoalGiven(InSession):
    """The user named the goal, or declined to."""

    text: str


@dataclass(frozen=True)
class GoalChanged(InSession):
    pass


@dataclass(frozen=True)
class RunStored(InSession):
    run: int
    ran: Ran
    started_at: datetime


@dataclass(frozen=True)
class Landed(InSession):
    """A failed test or command passes again, or there is a new commit."""


@dataclass(frozen=True)
class Committed(Landed):
    pass


@dataclass(frozen=True)
class Spoke(InProject):
    """The user's own words, for the transcript."""

    text: str


@dataclass(frozen=True)
class AnswerClosed(InProject):
    session: int | None = None


@dataclass(frozen=True)
class ModelHeard(Event):
    """A call to the Partner has worked, or has not."""

    down: bool


@dataclass(frozen=True)
class Commanded(InProject):
    name: str
    argument: str


@dataclass(frozen=True)
class Refused(InProject):
    """A line or a command was rolled back, for a reason that the user can act on."""

    line: str | None
    reason: str


@dataclass(frozen=True)
class BufferOpened(InProject):
    """An editor has a file open that Pair may read. `path` is spelled as the editor has it."""

    path: str


@dataclass(frozen=True)
class EntriesAdded(InProject):
    """The entries that recall searches have changed."""


@dataclass(frozen=True)
class Forgot(InProject):
    """Rows of the project have been forgotten, so whatever waited for one of them need wait no more."""
