"""Offering the last note's unfinished goal and open steps, and taking them up with `/resume`."""

from dataclasses import dataclass

from sqlmodel import select

from pair import events
from pair.engine.contract.forget import FORGOTTEN
from pair.engine.routes import Routes
from pair.engine.speech import announce, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.plans.steps import PlanEdited, plan_listing, set_steps
from pair.models.database import Db
from pair.models.note import StoredNote, last_note
from pair.models.plan import AGREED, steps_of
from pair.models.session import Goal, Session, covered_ids, goal_of, live_session
from pair.models.work import touches_of

routes = Routes()


@dataclass(frozen=True)
class Unfinished:
    goal: str | None
    steps: tuple[str, ...]

    def __str__(self) -> str:
        steps = f"open step{'s' if self.steps[1:] else ''}: {'; '.join(self.steps)}" if self.steps else ""
        return f"Unfinished: {', with the '.join(filter(None, [self.goal, steps]))}"


class _Resumed(events.InProject):
    work: Unfinished


class _GoalIsSet(events.InSession):
    steps: tuple[str, ...]


def _was_stated(db: Db, note: StoredNote) -> bool:
    """A goal that the branch or the board gave comes back by itself."""
    goal = goal_of(db, db.get_one(Session, note.session_id))
    stated = [old.text for old in goal.superseded if old.basis == "stated"]
    return note.goal in stated or (goal.state == "stated" and goal.text == note.goal)


def unfinished_in(db: Db, note: StoredNote) -> Unfinished | None:
    """A goal is taken for finished when its work is committed, and nothing is open or was said to come next."""
    steps = tuple(fact.subject for fact in note.facts.of("step_open") if fact.subject != FORGOTTEN)
    goal = note.goal if note.goal != FORGOTTEN else None
    is_committed = note.facts.of("commit") and all(
        fact.change.commits for fact in note.facts.of("change") if fact.change
    )
    is_open = note.body.open or note.body.first.by_user or not is_committed
    return Unfinished(goal, steps) if steps or (goal and is_open and _was_stated(db, note)) else None


def not_taken_up(db: Db, note: StoredNote) -> Unfinished | None:
    work, live = unfinished_in(db, note), live_session(db, note.project_id)
    if work is None or live is None:
        return work
    has_goal = work.goal in (None, goal_of(db, live).text)
    return None if has_goal and (steps_of(db, [live.id], *AGREED) or not work.steps) else work


def offer(turn: Turn, note: StoredNote) -> None:
    if work := not_taken_up(turn.db, note):
        say(turn, note.project_id, f"{work}.", "goal", actions="r or /resume takes it up")


def _is_new(db: Db, goal: Goal) -> bool:
    """Whether the user has just stated it, perhaps for the branch that they go to, and has not worked on it yet."""
    earlier = select(Goal.id).where(Goal.project_id == goal.project_id, Goal.id < goal.id, Goal.text == goal.text)
    if goal.state != "stated" or goal.set_at is None or db.exec(earlier.limit(1)).first():
        return False
    return not any(touch.edited_at and touch.edited_at >= goal.set_at for touch in touches_of(db, [goal.session_id]))


def take_up_on_switch(turn: Turn, session: Session, note: StoredNote) -> None:
    """A goal that is new gives way only to one that the session left on this branch."""
    goal, work = goal_of(turn.db, session), not_taken_up(turn.db, note)
    if note.session_id in covered_ids(turn.db, session):
        if note.goal and note.goal != goal.text and (goal.state == "stated" or _was_stated(turn.db, note)):
            # Its steps were put aside with it, and come back with it.
            turn.emit(events.GoalGiven(session.project_id, session.id, note.goal))
    elif work and not _is_new(turn.db, goal) and _was_stated(turn.db, note):
        turn.emit(_Resumed(session.project_id, work))
    else:
        offer(turn, note)


@routes.command("resume", shortcut="r")
def resume(turn: Turn, project: int, argument: str) -> None:
    """Take up the goal and the open steps of the last note. In the chat, `r` does."""
    if argument:
        raise PairError("Say /resume with nothing after it.")
    note = last_note(turn.db, project)
    work = (unfinished_in(turn.db, note) or Unfinished(note.goal, ())) if note else None
    if work is None or (work.goal in (None, FORGOTTEN) and not work.steps):
        raise PairError("The last note has no goal or step to take up. /goal TEXT sets a goal.")
    turn.emit(events.Activity(project))
    turn.emit(_Resumed(project, work))


@routes.on(_Resumed)
def take_up_goal(turn: Turn, event: _Resumed) -> None:
    session = live_session(turn.db, event.project)
    assert session, "activity has opened one"
    if event.work.goal and (event.work.goal != goal_of(turn.db, session).text or not event.work.steps):
        turn.emit(events.GoalGiven(event.project, session.id, event.work.goal))
    if event.work.steps:
        turn.emit(PlanEdited(event.project, session.id))
        turn.emit(_GoalIsSet(event.project, session.id, event.work.steps))


@routes.on(_GoalIsSet)
def take_up_steps(turn: Turn, event: _GoalIsSet) -> None:
    """Steps that the session has already stay, after them."""
    own = [step.text for step in steps_of(turn.db, [event.session], *AGREED) if step.text not in event.steps]
    set_steps(turn, event.project, event.session, (*event.steps, *own))
    announce(turn, event.project, plan_listing(steps_of(turn.db, [event.session], *AGREED)))
