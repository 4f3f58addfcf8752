"""The `plan` machine: what Pair is doing about a session's steps.

Invariants:
- A proposal or a check that was begun before the user's latest change is dropped, so the user's steps always win.
- After a landing the steps are checked at the next break. Their states never wait for budget; only the line does.
- A model's claim finishes a step only if it cites a done fact that is about that step.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pair import events
from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.debrief.fact_sheet import fact_sheet, unfinished_tests
from pair.features.debrief.wording import describe
from pair.features.ledger.handlers import book
from pair.features.partner.context_commands import context_of
from pair.features.plans.jobs import AboutPlan, CheckPlan, PlanChecked, PlanProposed, ProposePlan
from pair.features.plans.step_evidence import may_be_done_by, plainly_done_by
from pair.features.remarks import events as gate
from pair.features.remarks.presence import presence_in
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.plan import AGREED, Plan, Step, plan_of, steps_of
from pair.models.remark import pending_moments
from pair.models.session import LIVE, Session, goal_of, live_session, sessions_in
from pair.models.setting import settings_of
from pair.privacy.cleaning import cleaned

_PATIENCE = timedelta(minutes=15)
_FACTS = 30
_BUSY = ["proposing", "landed", "checking"]

routes = Routes()


@dataclass(frozen=True)
class ProposalWanted(AboutPlan):
    pass


def may_propose(plan: Plan, turn: Turn) -> bool:
    wanted = turn.config.plan and not settings_of(turn.db, plan.project_id).mutes("plan")
    return wanted and plan.goal is not None and turn.config.model is not None


def has_open_steps(plan: Plan, turn: Turn) -> bool:
    return bool(_open_steps(turn, plan))


def is_at_a_break(plan: Plan, turn: Turn) -> bool:
    return next_break(plan, turn) <= turn.now


def next_break(plan: Plan, turn: Turn) -> datetime:
    """at the next break"""
    return presence_in(turn, plan.project_id).ready_at(False, turn.now)


def waited_long_enough(plan: Plan, turn: Turn) -> datetime | None:
    """15 minutes after the Partner was asked"""
    return plan.asked_at and plan.asked_at + _PATIENCE


def ask_for_steps(plan: Plan, turn: Turn) -> None:
    assert turn.config.model
    plan.asked_at = turn.clock
    context = context_of(turn, turn.db.get_one(Session, plan.session_id), unasked=True)
    turn.start(f"plan:{plan.id}", plan.project_id, ProposePlan(_about(plan), turn.config.model, context))


def check(plan: Plan, turn: Turn) -> None:
    """What the steps plainly name is settled at once, and the Partner is asked about the rest."""
    plan.asked_at = turn.clock
    session = turn.db.get_one(Session, plan.session_id)
    done, finished = _done_facts(turn, plan), _finish_plainly(turn, plan)
    rest = {step.position: step.text for step in _open_steps(turn, plan) if step.id not in finished}
    if turn.config.model and rest and done:
        job = CheckPlan(_about(plan), turn.config.model, context_of(turn, session, unasked=True), rest, done[:_FACTS])
        turn.start(f"plan:{plan.id}", plan.project_id, job)
    else:
        turn.emit(PlanChecked(**vars(_about(plan))))


def check_one_last_time(plan: Plan, turn: Turn) -> None:
    _finish_plainly(turn, plan, quietly=True)


def stop_asking(plan: Plan, turn: Turn) -> None:
    turn.cancel(f"plan:{plan.id}")


def _current(db: Db, project: int) -> list[Plan]:
    session = live_session(db, project)
    return [plan_of(db, session.id)] if session else []


PLAN = Lifecycle(
    "plan",
    Plan,
    states={
        "settled": "There is nothing to do about the steps, if there are any.",
        "proposing": "The Partner is thinking of steps for the goal.",
        "landed": "Something has landed, and the check waits for a break.",
        "checking": "The steps are being held against the facts.",
    },
    edges=[
        Edge("propose", ["settled", *_BUSY], "proposing", guard=may_propose, then=ask_for_steps),
        Edge("propose", _BUSY, "settled", then=stop_asking),
        Edge("land", ["settled", "checking"], "landed", guard=has_open_steps, then=stop_asking),
        Edge("check", ["landed"], "checking", guard=is_at_a_break, then=check),
        Edge("check", ["landed"], None),
        Edge("finish", ["proposing", "checking"], "settled", then=stop_asking),
        Edge("restart", ["proposing"], None, guard=may_propose, then=ask_for_steps),
        Edge("restart", ["checking"], "landed"),
        Edge("close", ["landed"], "settled", then=check_one_last_time),
        Edge("close", ["proposing", "checking"], "settled", then=stop_asking),
    ],
    timeouts=[
        Timeout("check", ["landed"], next_break),
        Timeout("finish", ["proposing", "checking"], waited_long_enough),
    ],
    current=_current,
)


def _about(plan: Plan) -> AboutPlan:
    return AboutPlan(plan.project_id, plan.session_id, plan.revision)


def _open_steps(turn: Turn, plan: Plan) -> list[Step]:
    return steps_of(turn.db, [plan.session_id], "open", "next")


def _done_facts(turn: Turn, plan: Plan) -> list[Fact]:
    sheet = fact_sheet(turn.db, turn.db.get_one(Session, plan.session_id))
    return [fact for fact in sheet.standing("done") if fact.kind != "step_done"]


def _finish_plainly(turn: Turn, plan: Plan, quietly: bool = False) -> dict[int, str]:
    done, unfinished = _done_facts(turn, plan), unfinished_tests(turn.db, plan.session_id)
    finished = {
        step.id: describe(fact)
        for step in _open_steps(turn, plan)
        if (
            fact := plainly_done_by(
                step.text, [fact for fact in done if describe(fact) not in step.ruled_out], unfinished
            )
        )
    }
    _finish(turn, plan, finished, quietly)
    return finished


def _finish(turn: Turn, plan: Plan, finished: dict[int, str], quietly: bool = False) -> None:
    if not finished:
        return
    turn.emit(gate.StepsFinished(plan.project_id, plan.session_id, finished))
    if quietly:
        return
    # A line that is still held gives way to one that tells its steps too.
    held = [moment for moment in pending_moments(turn.db, plan.project_id) if moment.key == "plan:done"]
    told = [*(step for moment in held for step in moment.cause["steps"]), *finished]
    steps = [turn.db.get_one(Step, step) for step in told]
    coming = [step.text for step in _open_steps(turn, plan) if step.id not in finished]
    after = f"next: {coming[0]}" if coming else "that was the last step"
    words = f"done: {', '.join(step.text for step in steps)}; {after}"
    evidence = "\n".join(f"Step {step.position}: {finished.get(step.id, step.done_by)}." for step in steps)
    cause = {"revision": plan.revision, "steps": told}
    turn.emit(gate.Offered(plan.project_id, plan.session_id, "plan", "plan:done", words, evidence, cause=cause))


def _if_current(turn: Turn, event: AboutPlan) -> Plan | None:
    plan = plan_of(turn.db, event.session) if turn.db.get(Session, event.session) else None
    return plan if plan and plan.revision == event.revision and PLAN.fire(turn, plan, "finish") else None


@routes.on(events.SessionStarted)
def begin(turn: Turn, event: events.SessionStarted) -> None:
    PLAN.create(turn, Plan(project_id=event.project, session_id=event.session))


@routes.on(events.GoalChanged)
def follow_goal(turn: Turn, event: events.GoalChanged) -> None:
    """Steps go and come back with their goal. Those that were set with none stay, until the user states one."""
    plan, goal = plan_of(turn.db, event.session), goal_of(turn.db, turn.db.get_one(Session, event.session))
    plan.goal = goal.text
    standing = steps_of(turn.db, [event.session], *AGREED)
    has_its_own = any(step.goal == goal.text for step in steps_of(turn.db, [event.session], "shelved"))
    if standing and not has_its_own and all(step.goal is None for step in standing):
        for step in standing if goal.state == "stated" else ():
            step.goal = goal.text
        return
    plan.revision += 1
    turn.emit(gate.StepsSwapped(event.project, event.session))
    if has_its_own:
        PLAN.fire(turn, plan, "finish")
    else:
        turn.emit_last(ProposalWanted(event.project, event.session, plan.revision))
    turn.emit_last(gate.Stirred(event.project))


@routes.on(ProposalWanted)
def propose(turn: Turn, event: ProposalWanted) -> None:
    """The user's steps may have come in this same turn, as when `/plan a; b` begins a session that has a goal."""
    if (plan := plan_of(turn.db, event.session)).revision == event.revision:
        PLAN.fire(turn, plan, "propose")


@routes.on(gate.PlanEdited)
def yield_to_user(turn: Turn, event: gate.PlanEdited) -> None:
    plan = plan_of(turn.db, event.session)
    plan.revision += 1
    PLAN.fire(turn, plan, "finish")
    turn.emit_last(gate.Stirred(event.project))


@routes.on(PlanProposed)
def offer_proposal(turn: Turn, event: PlanProposed) -> None:
    plan = _if_current(turn, event)
    if plan and not event.steps:
        book(turn, event.project, "plan", f"no steps proposed: {event.fault or 'the Partner gave fewer than two'}")
    elif plan:
        texts = tuple(cleaned(step) for step in event.steps)
        listed = " · ".join(f"{number} {text}" for number, text in enumerate(texts, 1))
        words, evidence = f"Steps: {listed}\n·· p edits the steps · /plan off drops them", f"The goal: {plan.goal}"
        turn.emit(gate.StepsSet(event.project, event.session, texts, proposed=True))
        turn.emit(
            gate.Offered(
                event.project,
                event.session,
                "plan",
                "plan:proposal",
                words,
                evidence,
                cause={"revision": plan.revision},
                expires=False,
            )
        )


@routes.on(events.Landed)
def land(turn: Turn, event: events.Landed) -> None:
    PLAN.fire(turn, plan_of(turn.db, event.session), "land")


@routes.on(PlanChecked)
def weigh_claims(turn: Turn, event: PlanChecked) -> None:
    if (plan := _if_current(turn, event)) and event.claims:
        still_done = {describe(fact) for fact in _done_facts(turn, plan)}
        unfinished = unfinished_tests(turn.db, plan.session_id)
        finished = {
            step.id: describe(fact)
            for step in _open_steps(turn, plan)
            for position, fact in event.claims
            if position == step.position
            and describe(fact) in still_done - set(step.ruled_out)
            and may_be_done_by(step.text, fact, unfinished)
        }
        _finish(turn, plan, finished)


@routes.on(gate.Stirred)
def check_causes(turn: Turn, event: gate.Stirred) -> None:
    for plan in _current(turn.db, event.project):
        for moment in pending_moments(turn.db, event.project):
            if moment.trigger == "plan" and moment.cause["revision"] != plan.revision:
                turn.emit(gate.Withdrawn(event.project, moment.id, "the plan changed"))
        PLAN.fire(turn, plan, "check")


@routes.on(events.SessionEnding)
def close(turn: Turn, event: events.SessionEnding) -> None:
    PLAN.fire(turn, plan_of(turn.db, event.session), "close")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for session in sessions_in(turn.db, *LIVE):
        PLAN.fire(turn, plan_of(turn.db, session.id), "restart")
