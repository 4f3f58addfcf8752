"""Keeping the lines that the user thinks aloud, and hearing their next step or `where was I?` in the chat."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import col, select

from pair import events
from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.forget import FORGOTTEN
from pair.engine.routes import Routes
from pair.engine.speech import command_prefix, on_wire, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.partner.answers import MODEL_SET_UP
from pair.features.thoughts.lines import asks_where_i_was, is_question, next_step_in
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import goal_of, live_session
from pair.models.thought import Thought, last_thoughts, thoughts_of
from pair.phrasing import clipped, one_line
from pair.privacy.cleaning import cleaned
from pair.search.past_questions import looks_back
from pair.times import clock
from pair.wire import CardRow

_LISTED = 10
_SHOWN_CHARS = 300

routes = Routes()


def claim_line(turn: Turn, project: int, text: str) -> events.Event | None:
    if asks_where_i_was(text):
        return events.Commanded(project, "back", "")
    if step := next_step_in(text):
        return events.Commanded(project, "first", step)
    if looks_back(text) and is_question(text):
        return events.Asked(project, text)
    session = live_session(turn.db, project)
    if turn.config.model or (session and goal_of(turn.db, session).state == "asking"):
        return None
    return events.ThoughtAloud(project, text)


@routes.on(events.ThoughtAloud)
def keep(turn: Turn, event: events.ThoughtAloud) -> None:
    session = live_session(turn.db, event.project)
    assert session, "the line was activity, which opens a session"
    thought = Thought(
        project_id=event.project,
        session_id=session.id,
        at=turn.now,
        text=cleaned(event.text),
        branch=session.branch,
        is_note=event.is_note,
    )
    if event.is_note:
        thought.point_at(session.cursor)
        words = f"Kept, at {thought.place}." if thought.place else "Kept."
    elif turn.db.exec(select(Thought.id).where(~col(Thought.is_note)).limit(1)).first() is None:
        words = f"Kept for when you come back. No model is set up to answer it. {MODEL_SET_UP}"
    else:
        words = "Kept. An answer would need a model." if is_question(event.text) else "Kept."
    turn.db.add(thought)
    if _is_asked(thought):
        turn.emit(events.Work(event.project))
    reply(turn, event.project, words)


def _is_asked(thought: Thought) -> bool:
    """A question is work, and earns the session a note, though no model is there to answer it."""
    return not thought.is_note and is_question(thought.text)


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    asked = [thought for thought in reversed(thoughts_of(db, covered.session.id)) if _is_asked(thought)]
    for thought in asked[:_LISTED]:
        yield Fact(kind="asked", subject=thought.text[:_SHOWN_CHARS])


def _line_of(thought: Thought, now: datetime) -> str:
    line = f"{clock(thought.at, now)} {clipped(one_line(thought.text), _SHOWN_CHARS)}"
    return f"{line} ({thought.place})" if thought.place else line


@routes.command("note", "[TEXT]")
def note(turn: Turn, project: int, text: str) -> None:
    """Keep a line for when you come back, with the cursor's place. With no text, list the latest."""
    if text:
        turn.emit(events.Activity(project))
        turn.emit(events.ThoughtAloud(project, text, is_note=True))
    elif kept := last_thoughts(turn.db, project, _LISTED, Thought.text != FORGOTTEN):
        rows: list[CardRow | None] = [one.place and {"place": on_wire(turn, project, one.place)} for one in kept]
        reply(turn, project, "\n".join(_line_of(one, turn.now) for one in kept), "card", rows=rows)
    else:
        raise PairError(f"Nothing is kept yet. {command_prefix(turn)}note TEXT keeps a line.")
