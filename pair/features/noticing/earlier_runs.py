"""What each command printed when it last ran, and the text that it ran on. It is kept in memory only."""

from dataclasses import dataclass, field
from datetime import datetime

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.models.run import Run
from pair.models.work import Touch, touches_of
from pair.place import Place
from pair.readers.programs import working_steps
from pair.readers.reading import Reading
from pair.readers.scope import Invocation
from pair.workspace.file_names import is_source

_COMMANDS = 20

routes = Routes()


@dataclass(frozen=True)
class EarlierRun:
    began: datetime
    reading: Reading
    texts: dict[str, list[str]]


@dataclass
class EarlierRuns:
    by_command: dict[Invocation, EarlierRun] = field(default_factory=dict)
    # Each open file as the editor first had it.
    first_texts: dict[str, list[str]] = field(default_factory=dict)

    def before(self, run: Run) -> EarlierRun | None:
        return self.by_command.get(Invocation(run.command, run.folder))

    def text_before(self, run: Run, file: str) -> list[str] | None:
        earlier = self.before(run)
        return (earlier.texts if earlier and file in earlier.texts else self.first_texts).get(file)


def runs_the_code(run: Run) -> bool:
    """Whether it came to an end, and did more than look around or use git."""
    return run.result != "stopped" and any(step.program != "git" for step in working_steps(run.command))


def saved_between(turn: Turn, session: int, since: datetime, until: datetime) -> list[Touch]:
    """The source files that the user edited and last saved in that time, the latest edited first."""
    edited = (touch for touch in touches_of(turn.db, [session]) if touch.edited_at and is_source(touch.file))
    return [touch for touch in edited if touch.saved_at and since <= touch.saved_at <= until]


def last_edit(touch: Touch) -> Place:
    return Place(touch.file, next((changed.line for changed in touch.changed_lines()), 1))


@routes.on(events.BufferRead)
def keep_first_text(turn: Turn, event: events.BufferRead) -> None:
    state, texts = turn.live.project_state(event.project, EarlierRuns), turn.live.projects[event.project].texts()
    state.first_texts = {file: state.first_texts.get(file, lines) for file, lines in texts.items()}


@routes.on(events.RunStored)
def keep_run(turn: Turn, event: events.RunStored) -> None:
    run, project = turn.db.get_one(Run, event.run), turn.live.projects.get(event.project)
    if project and event.ran.has_output and runs_the_code(run):
        kept, command = project.feature_state.get(EarlierRuns).by_command, Invocation(run.command, run.folder)
        kept.pop(command, None)
        kept[command] = EarlierRun(event.started_at, event.ran.reading, project.texts())
        if len(kept) > _COMMANDS:
            del kept[next(iter(kept))]
