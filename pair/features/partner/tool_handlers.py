"""The engine's side of an answer's tools."""

from dataclasses import dataclass
from datetime import datetime
from typing import Unpack

from pair import events
from pair.engine.contract.tools import Aside, CommandRun, FilesWanted, Looked, Pointed, TestsWanted
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, say
from pair.engine.turn import Turn
from pair.features.editor.actions import files_of
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.jobs import job_key
from pair.models.message import Answer
from pair.models.run import user_test_commands
from pair.models.setting import settings_of
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.readers.scope import Invocation
from pair.tools.trying import UserTests
from pair.wire import Extras

routes = Routes()


@dataclass(frozen=True)
class Pointer:
    place: Place
    note: str
    at: datetime


class Pointers(list[Pointer]):
    """The places that the Partner pointed at in its last answer, and that the user has not jumped to yet."""


def say_during(turn: Turn, answer_id: int, text: str, kind: str = "say", **extras: Unpack[Extras]) -> None:
    """Say what an answer's tool does, in the chat and wherever the question was asked."""
    answer = turn.db.get_one(Answer, answer_id)
    extras["during"] = answer.id
    say(turn, answer.project_id, text, kind, answer.surface, session=answer.session_id, **extras)


@routes.on(FilesWanted)
def hand_files(turn: Turn, event: FilesWanted) -> None:
    turn.resume(job_key(event.answer), files_of(turn, event.project))


@routes.on(Looked)
def record_read(turn: Turn, event: Looked) -> None:
    to_ledger(turn, event.project, "read", f"{event.what}, for a question", event.place)


@routes.on(Aside)
def say_aside(turn: Turn, event: Aside) -> None:
    say_during(turn, event.answer, event.line)


@routes.on(Pointed)
def point(turn: Turn, event: Pointed) -> None:
    """The cursor stays where it is. The place gets a sign, and the user's jump goes there."""
    words = f"{event.place}: {event.note}" if event.note else str(event.place)
    say_during(turn, event.answer, f"→ {words}", place=on_wire(turn, event.project, event.place), actions=":Pair jump")
    to_ledger(turn, event.project, "said", f"pointed at {words}", event.place)
    if state := turn.live.projects.get(event.project):
        state.feature_state.get(Pointers).append(Pointer(event.place, cleaned(event.note), turn.now))
        turn.emit_last(events.Changed(event.project))


@routes.on(events.Asked, events.SessionEnding)
def drop_pointers(turn: Turn, event: events.InProject) -> None:
    turn.live.project_state(event.project, Pointers).clear()


def user_tests(turn: Turn, project: int) -> UserTests:
    commands = [Invocation(*found) for found in user_test_commands(turn.db, project)]
    return UserTests(commands, settings_of(turn.db, project).setup, turn.config.try_changes)


@routes.on(TestsWanted)
def hand_tests(turn: Turn, event: TestsWanted) -> None:
    turn.resume(job_key(event.answer), user_tests(turn, event.project))


@routes.on(CommandRun)
def tell_run(turn: Turn, event: CommandRun) -> None:
    turn.db.get_one(Answer, event.answer).commands += 1
    where = "" if event.folder == "." else f" (in {event.folder})"
    say_during(turn, event.answer, f"$ {event.command}{where}", "command")
    to_ledger(turn, event.project, "ran", f"for a question: {event.command}{where}")
