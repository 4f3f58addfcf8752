"""Having the Partner propose steps for the goal, and checking which steps the work has finished."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.checking.handlers import partner_is_trusted
from pair.features.debrief.fact_sheet import fact_sheet
from pair.features.debrief.wording import describe
from pair.features.editor.actions import files_of
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.context_commands import context_of
from pair.features.plans.jobs import AboutPlan, CheckPlan, PlanChecked, PlanProposed, ProposePlan
from pair.features.plans.step_evidence import names_any, plainly_done_by
from pair.features.plans.steps import PlanEdited, StepsFinished, set_steps, swap_steps
from pair.features.plans.triggers import PLAN_NEWS, StepsDone, StepsProposed
from pair.features.remarks.events import GateCheck, Offered
from pair.features.runs.reports import unfinished_tests
from pair.machines.plan import PLAN, current, open_steps
from pair.models.changes import snapshot_of
from pair.models.facts import Fact
from pair.models.plan import AGREED, Plan, Step, plan_of, steps_of
from pair.models.remark import pending_moments
from pair.models.session import LIVE, Session, goal_of, sessions_in
from pair.models.setting import settings_of
from pair.privacy.cleaning import cleaned

_FACTS = 30

routes = Routes()


class ProposalWanted(AboutPlan):
    pass


@PLAN.action
def ask_for_steps(plan: Plan, turn: Turn) -> None:
    assert turn.config.model
    plan.asked_at = turn.clock
    context = context_of(turn, turn.db.get_one(Session, plan.session_id), unasked=True)
    turn.start(f"plan:{plan.id}", plan.project_id, ProposePlan(_about(plan), turn.config.model, context))


@PLAN.action
def check(plan: Plan, turn: Turn) -> None:
    """What the steps plainly name is settled at once, and the Partner is asked about the rest."""
    plan.asked_at = turn.clock
    done, finished = _done_facts(turn, plan), _finish_plainly(turn, plan)
    rest = {step.position: step.text for step in open_steps(turn, plan) if step.id not in finished}
    trusted = partner_is_trusted(turn)
    model = turn.unasked(turn.config.model)
    if model and trusted is not False and rest and done:
        red, files = unfinished_tests(turn.db, plan.session_id), files_of(turn, plan.project_id)
        start = snapshot_of(turn.db, plan.project_id, "start")
        code = start.code if start and "changes" not in settings_of(turn.db, plan.project_id).sources_off else None
        job = CheckPlan(_about(plan), model, trusted, rest, done[:_FACTS], red[:_FACTS], files, code)
        turn.start(f"plan:{plan.id}", plan.project_id, job)
    else:
        turn.emit(PlanChecked(**vars(_about(plan))))


@PLAN.action
def check_one_last_time(plan: Plan, turn: Turn) -> None:
    _finish_plainly(turn, plan, quietly=True)


@PLAN.action
def stop_asking(plan: Plan, turn: Turn) -> None:
    turn.cancel(f"plan:{plan.id}")


def _about(plan: Plan) -> AboutPlan:
    return AboutPlan(plan.project_id, plan.session_id, plan.revision)


def _done_facts(turn: Turn, plan: Plan) -> list[Fact]:
    sheet = fact_sheet(turn.live.features, turn.db, turn.db.get_one(Session, plan.session_id))
    return [fact for fact in sheet.standing("done") if fact.kind != "step_done"]


def _finish_plainly(turn: Turn, plan: Plan, quietly: bool = False) -> dict[int, str]:
    done, unfinished = _done_facts(turn, plan), unfinished_tests(turn.db, plan.session_id)
    finished = {}
    for step in open_steps(turn, plan):
        allowed = [fact for fact in done if describe(fact) not in step.ruled_out]
        if fact := plainly_done_by(step.text, allowed, unfinished):
            finished[step.id] = describe(fact)
    _finish(turn, plan, finished, quietly)
    return finished


def _finish(turn: Turn, plan: Plan, finished: dict[int, str], quietly: bool = False) -> None:
    if not finished:
        return
    turn.emit(StepsFinished(plan.project_id, plan.session_id, finished))
    if quietly:
        return
    # A line that is still held gives way to one that tells its steps too.
    held = [StepsDone.of(moment) for moment in pending_moments(turn.db, plan.project_id) if moment.key == "plan:done"]
    told = [*(step for line in held if line.revision == plan.revision for step in line.steps), *finished]
    steps = [turn.db.get_one(Step, step) for step in told]
    coming = [step.text for step in open_steps(turn, plan) if step.id not in finished]
    after = f"next: {coming[0]}" if coming else "that was the last step"
    words = f"done: {', '.join(step.text for step in steps)}; {after}"
    evidence = "\n".join(f"Step {step.position}: {finished.get(step.id, step.done_by)}." for step in steps)
    cause = StepsDone(revision=plan.revision, steps=told)
    turn.emit(Offered(plan.project_id, plan.session_id, PLAN_NEWS, cause, "plan:done", words, evidence))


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
    swap_steps(turn, event.project, event.session)
    if has_its_own:
        PLAN.fire(turn, plan, "finish")
    else:
        turn.emit_last(ProposalWanted(event.project, event.session, plan.revision))
    turn.emit_last(GateCheck(event.project))


@routes.on(ProposalWanted)
def propose(turn: Turn, event: ProposalWanted) -> None:
    """The user's steps may have come in this same turn, as when `/plan a; b` begins a session that has a goal."""
    if (plan := plan_of(turn.db, event.session)).revision == event.revision:
        PLAN.fire(turn, plan, "propose")


@routes.on(PlanEdited)
def yield_to_user(turn: Turn, event: PlanEdited) -> None:
    plan = plan_of(turn.db, event.session)
    plan.revision += 1
    PLAN.fire(turn, plan, "finish")
    turn.emit_last(GateCheck(event.project))


@routes.on(PlanProposed)
def offer_proposal(turn: Turn, event: PlanProposed) -> None:
    plan = _if_current(turn, event)
    if plan and not event.steps:
        to_ledger(turn, event.project, "plan", f"no steps proposed: {event.fault or 'the Partner gave fewer than two'}")
    elif plan:
        texts = tuple(cleaned(step) for step in event.steps)
        listed = " · ".join(f"{number} {text}" for number, text in enumerate(texts, 1))
        words, evidence = f"Steps: {listed}", f"The goal: {plan.goal}"
        set_steps(turn, event.project, event.session, texts, proposed=True)
        key, cause = "plan:proposal", StepsProposed(revision=plan.revision)
        turn.emit(Offered(event.project, event.session, PLAN_NEWS, cause, key, words, evidence, expires=False))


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
            for step in open_steps(turn, plan)
            for position, fact in event.claims
            if position == step.position
            and describe(fact) in still_done - set(step.ruled_out)
            and not names_any(step.text, unfinished)
        }
        _finish(turn, plan, finished)


@routes.on(GateCheck)
def check_plan(turn: Turn, event: GateCheck) -> None:
    for plan in current(turn.db, event.project):
        PLAN.fire(turn, plan, "check")


@routes.on(events.SessionEnding)
def close(turn: Turn, event: events.SessionEnding) -> None:
    PLAN.fire(turn, plan_of(turn.db, event.session), "close")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for session in sessions_in(turn.db, *LIVE):
        PLAN.fire(turn, plan_of(turn.db, session.id), "restart")
