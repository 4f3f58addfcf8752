"""Setting, finishing and reopening a plan's steps, and `/plan`."""

import re

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, draft_command, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import InSession
from pair.features.debrief.fact_sheet import fact_sheet
from pair.features.debrief.wording import describe
from pair.features.ledger.handlers import to_ledger
from pair.machines.step import STANDING, STEP, current
from pair.models.plan import AGREED, Step, plan_of, steps_of
from pair.models.session import Session, live_session
from pair.privacy.cleaning import cleaned

_MOST_STEPS = 12
_STEP_CHARS = 200
# What can only be meant as steps' numbers. Taken for a step of its own, it would replace the plan.
_MARK = re.compile(r"(?:[\W\d]|steps?|and|all)*")
_GUESSED_VERBS = ("show", "list", "status", "next", "help", "on", "clear", "reset", "drop")

routes = Routes()


class PlanEdited(InSession):
    """The user changed the plan."""


class StepsFinished(InSession):
    """Each step's id, with the fact that finishes it in Pair's words."""

    facts: dict[int, str]


class PlanCommanded(events.InProject):
    argument: str


@STEP.action
def book_done(step: Step, turn: Turn) -> None:
    step.done_at = turn.now
    to_ledger(turn, step.project_id, "plan", f"step {step.position} is done ({step.done_by}): {step.text}")


@STEP.action
def reopen(step: Step, turn: Turn) -> None:
    """The user's word beats every fact there is so far."""
    known = fact_sheet(turn.live.features, turn.db, turn.db.get_one(Session, step.session_id)).standing("done")
    step.done_by, step.ruled_out = "", [describe(fact) for fact in known]
    to_ledger(turn, step.project_id, "plan", f"step {step.position} is open again: {step.text}")


def _line_up(turn: Turn, session: int) -> None:
    for index, step in enumerate(steps_of(turn.db, [session], "open", "next")):
        STEP.fire(turn, step, "give_way" if index else "come_up")


def agree_to_steps(turn: Turn, session: int) -> None:
    for step in steps_of(turn.db, [session], "proposed"):
        STEP.fire(turn, step, "agree")
    _line_up(turn, session)


def set_steps(turn: Turn, project: int, session: int, texts: tuple[str, ...], proposed: bool = False) -> None:
    """Replace the steps. One whose text is unchanged stays done. Proposed ones become the plan once they are said."""
    before = steps_of(turn.db, [session], *STANDING)
    goal = plan_of(turn.db, session).goal
    unclaimed = {step.text.casefold(): step for step in before}
    for position, text in enumerate(texts, 1):
        if step := unclaimed.pop(text.casefold(), None):
            step.position, step.text, step.goal = position, text, goal
        else:
            STEP.create(turn, Step(project_id=project, session_id=session, position=position, text=text, goal=goal))
    for step in unclaimed.values():
        is_another_goals = texts and step.goal != goal and step.state in AGREED
        STEP.fire(turn, step, "shelve" if is_another_goals else "drop")
    if not proposed:
        agree_to_steps(turn, session)
    if texts or before:
        what = "proposed" if proposed else "set" if texts else "dropped"
        to_ledger(turn, project, "plan", f"steps {what}: {'; '.join(texts or [step.text for step in before])}")
    turn.emit_last(events.Changed(project))


def swap_steps(turn: Turn, project: int, session: int) -> None:
    """Put the old goal's steps aside, and bring back any that the new goal had."""
    goal = plan_of(turn.db, session).goal
    returning = [step for step in steps_of(turn.db, [session], "shelved") if step.goal == goal]
    for step in steps_of(turn.db, [session], *STANDING):
        STEP.fire(turn, step, "drop" if step.state == "proposed" else "shelve")
    for step in returning:
        STEP.fire(turn, step, "restore")
    _line_up(turn, session)
    if returning:
        to_ledger(turn, project, "plan", f"steps back: {'; '.join(step.text for step in returning)}")
    turn.emit_last(events.Changed(project))


@routes.on(StepsFinished)
def finish(turn: Turn, event: StepsFinished) -> None:
    for step in steps_of(turn.db, [event.session], "open", "next"):
        step.done_by = event.facts.get(step.id, "")
        STEP.fire(turn, step, "finish")
    _line_up(turn, event.session)


@routes.command(
    "plan", "[STEP; STEP… | off | edit | done N | undo N]", choices=["off", "edit", "done", "undo"], shortcut="(p)"
)
def plan(turn: Turn, project: int, argument: str) -> None:
    """Show the steps, set your own, drop them, or mark one. In the chat, `p` edits them."""
    words = argument.lower().split()
    if words in ([], ["p"], ["edit"]):
        _show(turn, project, editing=bool(words))
    else:
        turn.emit(events.Activity(project))
        turn.emit(PlanCommanded(project, argument))


def plan_listing(steps: list[Step], title: str = "Plan:") -> str:
    return "\n".join([title, *map(str, steps)]) if steps else ""


def _show(turn: Turn, project: int, editing: bool) -> None:
    steps = current(turn.db, project)
    if editing:
        draft_command(turn, project, f"plan {'; '.join(step.text for step in steps)}")
    elif steps and steps[0].state == "proposed":
        reply(turn, project, plan_listing(steps, "Proposed, and not the plan yet:"), actions="p edits the steps")
    else:
        reply(turn, project, plan_listing(steps) or "There are no steps. /plan a; b; c sets your own.")


@routes.on(PlanCommanded)
def edit(turn: Turn, event: PlanCommanded) -> None:
    session = live_session(turn.db, event.project)
    assert session, "the command was activity, which opens a session"
    verb, *rest = event.argument.lower().split()
    if verb in _GUESSED_VERBS and not rest:
        raise PairError("/plan shows the steps, /plan off drops them, and /plan a; b; c sets your own.")
    turn.emit(PlanEdited(event.project, session.id))
    if verb in ("done", "undo") and _MARK.fullmatch(" ".join(rest)):
        _mark(turn, session, verb, rest)
    else:
        set_steps(turn, event.project, session.id, () if [verb, *rest] == ["off"] else _texts(event.argument))
    announce(turn, event.project, plan_listing(steps_of(turn.db, [session.id], *AGREED)) or "The steps are dropped.")


def _texts(argument: str) -> tuple[str, ...]:
    tidied = (" ".join(text.split()) for text in cleaned(argument).replace("\n", ";").split(";"))
    texts = tuple({text.casefold(): text for text in tidied if text}.values())
    if not 0 < len(texts) <= _MOST_STEPS or max(map(len, texts)) > _STEP_CHARS:
        raise PairError(
            f"A plan has 1 to {_MOST_STEPS} steps of at most {_STEP_CHARS} characters, with ; between them."
        )
    return texts


def _mark(turn: Turn, session: Session, verb: str, number: list[str]) -> None:
    agree_to_steps(turn, session.id)
    steps = steps_of(turn.db, [session.id], *AGREED)
    step = next((step for step in steps if [str(step.position)] == number), None)
    if step is None:
        raise PairError(f"Say /plan {verb} N, with N from 1 to {len(steps)}." if steps else "There are no steps.")
    if verb == "done":
        finish(turn, StepsFinished(session.project_id, session.id, {step.id: "you said so"}))
    else:
        STEP.fire(turn, step, "undo")
        _line_up(turn, session.id)
