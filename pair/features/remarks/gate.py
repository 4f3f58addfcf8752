"""The gate, through which all unasked speech goes: it scores a moment, words it and holds it until a break."""

from datetime import datetime, timedelta

from pair import events
from pair.engine.contract.triggers import Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.checking.handlers import partner_is_trusted
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.context_commands import context_of
from pair.features.remarks.events import Admitted, GateCheck, MomentSaid, Offered, Withdrawn
from pair.features.remarks.jobs import Scored, ScoreMoment, Worded, WordMoment
from pair.features.remarks.presence import presence_in
from pair.features.remarks.prompts import Case
from pair.features.remarks.ranking import rank
from pair.features.remarks.scorer import watcher_for
from pair.features.remarks.tuning import Tuning
from pair.features.remarks.verdicts import tuning_of
from pair.machines.moment import MOMENT
from pair.models.remark import PENDING, Moment, Wait, latest_moment, pending_moments, recent_remarks, repeats_of
from pair.models.run import checks_of
from pair.models.session import LIVE, Session, goal_of, sessions_in
from pair.models.setting import settings_of
from pair.models.typed_json import to_stored
from pair.place import Place
from pair.privacy.cleaning import cleaned

_SCORE_CACHED = timedelta(minutes=30)
_BETWEEN_SESSIONS = timedelta(hours=12)
# A deadline that is handled later than this was slept through, and its time to speak has passed.
_ON_TIME = timedelta(seconds=2)

routes = Routes()


@MOMENT.action
def score(moment: Moment, turn: Turn) -> None:
    """A model's score if one can be had, and the rule's until then."""
    trigger, project = _trigger(turn, moment), moment.project_id
    watcher, sorter = watcher_for(turn, project, moment.trigger), turn.unasked(turn.config.decision_model)
    moment.score, moment.scorer = trigger.score(moment.repeats), "rule"
    same = Moment.key == moment.key, Moment.trigger == moment.trigger, Moment.scorer == "watcher"
    cached = latest_moment(turn.db, moment.session_id, *same) if watcher else None
    if cached and cached.scored_at and turn.now - cached.scored_at < _SCORE_CACHED:
        moment.score, moment.scorer, moment.scored_at = cached.score, "watcher", cached.scored_at
    elif trigger.has_bar and (watcher or sorter):
        tallies = _tuning(turn, project).everywhere.items()
        verdicts = "\n".join(f"{name}: useful {t.useful}, noise {t.noise}, ignored {t.ignored}" for name, t in tallies)
        job = ScoreMoment(project, moment.id, _case(turn, moment), watcher, sorter, verdicts)
        turn.start(f"moment:{moment.id}", project, job)
        return
    turn.emit(Scored(project, moment.id))


@MOMENT.action
def word(moment: Moment, turn: Turn) -> None:
    """A model that is not trusted to score is not asked to word either."""
    model = turn.unasked(turn.config.model)
    if moment.scorer == "rule" or model is None:
        turn.emit(Worded(moment.project_id, moment.id, moment.words))
        return
    context = context_of(turn, turn.db.get_one(Session, moment.session_id), unasked=True)
    trusted, outcomes = partner_is_trusted(turn), [check.name for check in checks_of(turn.db, moment.session_id)]
    job = WordMoment(moment.project_id, moment.id, _case(turn, moment), model, context, moment.words, trusted, outcomes)
    turn.start(f"moment:{moment.id}", moment.project_id, job)


@MOMENT.action
def look_again(moment: Moment, turn: Turn) -> None:
    moment.look_at = None
    turn.emit_last(GateCheck(moment.project_id))


@MOMENT.action
def speak(moment: Moment, turn: Turn) -> None:
    moment.detail = ""
    turn.emit(MomentSaid(moment.project_id, moment.id))
    turn.emit_last(GateCheck(moment.project_id))


@MOMENT.action
def fall_short(moment: Moment, turn: Turn) -> None:
    if moment.scorer == "decision":
        moment.reason = "the decision model sorted it as noise"
    elif moment.score is None:
        moment.reason = "only a model can score it, and none did"
    else:
        moment.reason = f"its score of {moment.score} is under the bar of {moment.bar}"
    let_go(moment, turn)


@MOMENT.action
def lapse(moment: Moment, turn: Turn) -> None:
    moment.reason = f"it expired while it waited for {moment.waits_for or 'a model'}"
    let_go(moment, turn)


@MOMENT.action
def let_go(moment: Moment, turn: Turn) -> None:
    moment.detail = ""
    turn.cancel(f"moment:{moment.id}")
    to_ledger(
        turn, moment.project_id, "quiet", f"{moment.trigger}, since {moment.reason}: {moment.headline}", moment.place
    )
    turn.emit_last(GateCheck(moment.project_id))


def _trigger(turn: Turn, moment: Moment) -> Trigger:
    return turn.live.features.triggers[moment.trigger]


def _tuning(turn: Turn, project: int) -> Tuning:
    return tuning_of(turn.db, turn.config, project, turn.now)


def _case(turn: Turn, moment: Moment) -> Case:
    goal = goal_of(turn.db, turn.db.get_one(Session, moment.session_id))
    return Case(_trigger(turn, moment).meaning, goal.text, moment.evidence, moment.detail)


def _drop(turn: Turn, moment: Moment, reason: str) -> None:
    if moment.state in PENDING:
        moment.reason = reason
        MOMENT.fire(turn, moment, "drop")


@routes.on(Offered)
def admit(turn: Turn, offer: Offered) -> None:
    trigger, pending = offer.trigger, pending_moments(turn.db, offer.project)
    moment = Moment(
        project_id=offer.project,
        session_id=offer.session,
        trigger=trigger.name,
        key=offer.key,
        failure=offer.failure,
        repeats=repeats_of(turn.db, offer.session, trigger.name, offer.failure) if offer.failure else 0,
        evidence=cleaned(offer.evidence),
        detail=cleaned(offer.detail),
        words=cleaned(offer.words),
        action=offer.action,
        quiet=offer.quiet,
        cause=to_stored(offer.cause),
        offered_at=turn.now,
        expires_at=turn.now + trigger.lasts if offer.expires else _after_hours(turn, offer.session),
    )
    twin = next((other for other in pending if other.key == offer.key), None)
    MOMENT.create(turn, moment.point_at(offer.place))
    if moment.action:
        turn.emit(Admitted(offer.project, moment.id, cleaned(offer.card_text or offer.words).partition("\n")[0]))
    if not trigger.spoken:
        _drop(turn, moment, "it is only a card in Now")
    elif twin:
        # The weightier trigger speaks for both, and between equals the newer evidence.
        lesser, greater = sorted((twin, moment), key=lambda one: _trigger(turn, one).rule_score or 0)
        which = "a newer" if greater.trigger == lesser.trigger else "the"
        _drop(turn, lesser, f"it was merged into {which} {greater.trigger}")
    turn.emit_last(GateCheck(offer.project))


def _after_hours(turn: Turn, session: int) -> datetime | None:
    """A moment with no expiry goes with its session. If that is over, the next one's greeting offers it anew."""
    return None if turn.db.get_one(Session, session).state in LIVE else turn.now + _BETWEEN_SESSIONS


@routes.on(Withdrawn)
def withdraw(turn: Turn, event: Withdrawn) -> None:
    _drop(turn, turn.db.get_one(Moment, event.moment), event.reason)


@routes.on(Scored)
def judge(turn: Turn, event: Scored) -> None:
    moment = turn.db.get(Moment, event.moment)
    if moment is None or moment.state != "scoring":
        return
    moment.bar = _tuning(turn, event.project).bar(moment.trigger) if _trigger(turn, moment).has_bar else None
    moment.sort = event.sort
    if event.sure:
        moment.scorer = "decision"
        moment.score = max(moment.score or 0, moment.bar or 0) if event.sort == "worth" else 0
    elif event.score is not None:
        moment.scorer, moment.score, moment.scored_at = "watcher", event.score, turn.now
    MOMENT.fire(turn, moment, "judge")


@routes.on(Worded)
def hold(turn: Turn, event: Worded) -> None:
    moment = turn.db.get(Moment, event.moment)
    if moment and event.text is None:
        _drop(turn, moment, "the Partner found nothing worth saying")
    elif moment and event.text and MOMENT.fire(turn, moment, "hold"):
        moment.words = cleaned(event.text)


@routes.on(MomentSaid)
def tell_its_feature(turn: Turn, event: MomentSaid) -> None:
    moment = turn.db.get_one(Moment, event.moment)
    turn.live.features.cause_of(moment).on_said(turn, moment)


@routes.on(GateCheck)
def advance(turn: Turn, event: GateCheck) -> None:
    """Take one step. Each step asks for another check, until nothing is left to do."""
    for moment in pending_moments(turn.db, event.project):
        if reason := turn.live.features.cause_of(moment).reason_to_drop(turn, moment):
            _drop(turn, moment, reason)
    pending = pending_moments(turn.db, event.project)
    if not pending:
        return
    if muted := [moment for moment in pending if settings_of(turn.db, event.project).mutes(moment.trigger)]:
        _drop(turn, muted[0], "you muted it")
        return
    ranked = _ranked(turn, pending)
    offered = [moment for moment in ranked if moment.state == "offered"]
    if offered and not any(moment.state in ("scoring", "wording") for moment in pending):
        MOMENT.fire(turn, offered[0], "score")
        turn.emit_last(event)
    else:
        _say_or_wait(turn, event.project, [moment for moment in ranked if moment.state == "held"])


def _ranked(turn: Turn, pending: list[Moment]) -> list[Moment]:
    project = pending[0].project_id
    cursor = turn.db.get_one(Session, pending[0].session_id).cursor
    tuning, insert = _tuning(turn, project), presence_in(turn, project).insert

    def worth(moment: Moment) -> float:
        trigger = _trigger(turn, moment)
        left = moment.expires_at - turn.now if moment.expires_at else timedelta.max
        score = moment.score or trigger.score(moment.repeats)
        bonus = sum(rule.rank_bonus(turn, moment) for rule in turn.live.features.gate_rules)
        return rank(trigger, score, moment.place, cursor, left, insert, tuning.kept(trigger.name), bonus)

    return sorted(pending, key=worth, reverse=True)


def _budget_at(turn: Turn, moment: Moment) -> datetime:
    project = moment.project_id
    if not _trigger(turn, moment).waits_for_budget:
        return turn.now
    shown = [remark.shown_at for remark in recent_remarks(turn.db, project, turn.now)]
    return _tuning(turn, project).budget.free_at(shown, turn.now)


def _say_or_wait(turn: Turn, project: int, held: list[Moment]) -> None:
    has_client = bool(turn.live.attached(project))
    earliest = turn.now if turn.clock - turn.now <= _ON_TIME else turn.clock
    rules = turn.live.features.gate_rules
    for moment in held:
        if moment.quiet and MOMENT.fire(turn, moment, "say"):
            return
        if obstacle := next(filter(None, (rule.holds_back(turn, moment) for rule in rules)), None):
            moment.waits_for, moment.look_at = obstacle, None
            MOMENT.schedule(turn, moment)
            continue
        urgent, patient = _trigger(turn, moment).urgent, any(rule.needs_long_break(turn, moment) for rule in rules)
        budget_at = _budget_at(turn, moment)
        due = max(presence_in(turn, project).ready_at(urgent, turn.now, patient), budget_at, earliest)
        if has_client and due <= turn.now:
            MOMENT.fire(turn, moment, "say")
            return
        waits_for = Wait.CLIENT if not has_client else Wait.BUDGET if budget_at > turn.now else Wait.BREAK
        if waits_for != moment.waits_for:
            turn.emit_last(events.Changed(project))
            if waits_for == Wait.BUDGET:
                to_ledger(turn, project, "held", f"{moment.trigger}, for the budget: {moment.headline}", moment.place)
        moment.waits_for, moment.look_at = waits_for, due if has_client else None
        MOMENT.schedule(turn, moment)


def reveal(turn: Turn, moment: Moment) -> None:
    """Say a held remark now, because the user asked for it. The budget still holds."""
    if _budget_at(turn, moment) <= turn.now:
        MOMENT.fire(turn, moment, "say")


@routes.on(events.BufferChanged)
def follow_text(turn: Turn, event: events.BufferChanged) -> None:
    for moment in pending_moments(turn.db, event.project):
        if moment.file == event.file and (line := event.follow(moment.line)) != moment.line:
            moment.words = Place(event.file, moment.line).renamed(moment.words, Place(event.file, line))
            moment.line = line
            turn.emit_last(events.Changed(event.project))


@routes.on(events.SessionEnding)
def drop_all(turn: Turn, event: events.SessionEnding) -> None:
    for moment in pending_moments(turn.db, event.project):
        _drop(turn, moment, "the session ended")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for session in sessions_in(turn.db, *LIVE):
        for moment in pending_moments(turn.db, session.project_id):
            MOMENT.fire(turn, moment, "restart")
        turn.emit_last(GateCheck(session.project_id))


@routes.on(events.ConfigChanged)
def reconsider(turn: Turn, event: events.ConfigChanged) -> None:
    for project in turn.live.projects:
        turn.emit_last(GateCheck(project))
