"""Stores promises, works out when each is due, reminds the user then, and carries out their answers."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from sqlmodel import col

from pair import events, limits
from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.speech import from_editor, reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.promises import wording
from pair.features.promises.events import PromiseAnswered, PromiseFound, TimeGiven
from pair.features.promises.jobs import CommitFound, TimeRead, look_for_commit, read_time
from pair.features.promises.wording import LETTERS
from pair.features.remarks.events import GateCheck, Offered, Unmuted
from pair.features.sessions.hearing import hearing_session
from pair.jobs.call import Call
from pair.language import time_phrases
from pair.language.times import When, among, spelled
from pair.machines.promise import PROMISE
from pair.machines.time_request import TIME_REQUEST
from pair.models.database import Db
from pair.models.promise import (
    OPEN,
    WAITING,
    Promise,
    TimeRequest,
    open_promises,
    open_time_requests,
    promises_of,
    promises_where,
)
from pair.models.remark import Moment, pending_moments
from pair.models.session import Session, latest_session

# Past this the user has gone home, and has only left the editor open.
_STILL_NEARBY = timedelta(hours=4)
_ON_SCREEN = timedelta(minutes=10)
_FORMS = "Friday 15:00, tomorrow, in 2 hours, next session or after the next commit"

routes = Routes()


@dataclass
class _Clock:
    """The latest time that has been written to a promise."""

    latest: datetime | None = None


def _stamp(turn: Turn) -> datetime:
    clock = turn.live.feature_state.get(_Clock)
    clock.latest = max(clock.latest or turn.now, turn.now)
    return turn.now


class _PromiseInState(Cause, frozen=True):
    promise: int
    state: str

    card = CardKind(
        "promise",
        priority=7.5,
        reversals={"promise drop": "promise undo", "promise done": "promise undo", "promise accept": "promise drop"},
    )

    def still_holds(self, db: Db, project: int) -> bool:
        promise = db.get(Promise, self.promise)
        return promise is not None and promise.state == self.state

    def hint(self, db: Db, prefix: str) -> str:
        promise = db.get_one(Promise, self.promise)
        return f" {prefix}promise {'|'.join(wording.answers_to(promise))} {promise.number}"

    def on_said(self, turn: Turn, moment: Moment) -> None:
        promise = turn.db.get_one(Promise, self.promise)
        promise.told_at, promise.tellings = _stamp(turn), promise.tellings + 1
        PROMISE.schedule(turn, promise)


PROMISE_NEWS = Trigger(
    "promise", "a promise is due, or Pair found one", [_PromiseInState], lasts=timedelta(minutes=30), has_bar=False
)


@PROMISE.action
def settle(promise: Promise, turn: Turn) -> None:
    promise.changed_at, promise.told_at, promise.tellings = _stamp(turn), None, 0
    promise.choices = []
    _close_request(turn, promise)
    turn.emit_last(GateCheck(promise.project_id))


@PROMISE.action
def bring_back(promise: Promise, turn: Turn) -> None:
    now = _stamp(turn)
    promise.due_at, promise.told_at = promise.due_at or now, None
    _offer(turn, promise)


def _offer(turn: Turn, promise: Promise) -> None:
    session, number = hearing_session(turn, promise.project_id, _STILL_NEARBY), promise.number
    key = promise.moment_key
    # A session that has not greeted yet offers it when it does.
    if not session or any(m.key == key for m in pending_moments(turn.db, session.project_id)):
        return
    news, answers = wording.news_of(promise, turn.clock), wording.answers_to(promise)
    turn.emit(
        Offered(
            promise.project_id,
            session.id,
            PROMISE_NEWS,
            _PromiseInState(promise=promise.id, state=promise.state),
            key,
            news,
            wording.provenance(promise, turn.clock),
            expires=promise.state != "due",
            action=f"promise {answers[0]} {number}",
        )
    )


@routes.on(events.Started, events.Greeting, events.Activity, events.LineSent, GateCheck)
def follow_clock(turn: Turn, event: events.Event) -> None:
    """Undo what a clock that ran ahead did to the promises, once it has been set right."""
    clock = turn.live.feature_state.get(_Clock)
    is_set_back = clock.latest is not None and clock.latest > turn.clock
    if not is_set_back and not isinstance(event, events.Started):
        return
    clock.latest = turn.clock
    for promise in promises_where(turn.db, col(Promise.state).in_(OPEN)):
        promise.changed_at = min(promise.changed_at, turn.clock)
        promise.told_at = promise.told_at and min(promise.told_at, turn.clock)
        if promise.occasion and promise.due_at:
            # Its occasion has come, whatever the clock said then.
            promise.due_at = min(promise.due_at, turn.clock)
        if not PROMISE.fire(turn, promise, "clock_set_back"):
            PROMISE.schedule(turn, promise)


@routes.on(events.Greeting)
def take_back_unseen(turn: Turn, event: events.Greeting) -> None:
    """Count a reminder as untold if it was said between sessions and brought nobody back: nobody may have seen it."""
    before = latest_session(turn.db, event.project, Session.id < event.session)
    ended_at = (before and before.ended_at) or turn.now
    for promise in promises_of(turn.db, event.project, "due"):
        if promise.told_at and ended_at <= promise.told_at < turn.now - _ON_SCREEN:
            promise.told_at, promise.tellings = None, promise.tellings - 1
            PROMISE.schedule(turn, promise)


@routes.on(events.Greeting, events.SessionClosed, Unmuted)
def offer_untold(turn: Turn, event: events.InProject) -> None:
    for promise in promises_of(turn.db, event.project, "due"):
        if promise.told_at is None:
            _offer(turn, promise)


@routes.on(events.Greeting)
def follow_session(turn: Turn, event: events.Greeting) -> None:
    for promise in promises_of(turn.db, event.project, *WAITING):
        if promise.occasion == "session":
            PROMISE.fire(turn, promise, "come_due")
        elif promise.occasion == "commit":
            # No session saw a commit that was made while Neovim was closed.
            look = partial(look_for_commit, event.project, promise.id, root_of(turn, event.project), promise.changed_at)
            turn.start(f"promise:{promise.id}:commit", event.project, Call(look, lane="promise"))


@routes.on(CommitFound)
def follow_unseen_commit(turn: Turn, event: CommitFound) -> None:
    promise = turn.db.get(Promise, event.promise)
    if promise and (promise.occasion, promise.changed_at) == ("commit", event.since):
        PROMISE.fire(turn, promise, "come_due")


@routes.on(events.Committed)
def follow_commit(turn: Turn, event: events.Committed) -> None:
    for promise in promises_of(turn.db, event.project, *WAITING):
        if promise.occasion == "commit":
            PROMISE.fire(turn, promise, "come_due")


def make_promise(turn: Turn, project: int, text: str, phrase: str, quote: str) -> None:
    """Store the user's own promise, and accept it once `phrase` has come to a clear time."""
    promise = _create(turn, project, text, "you, with /promise", quote)
    promise.is_stated = True
    _request(turn, promise, "accept", _by(phrase))


@routes.on(PromiseFound)
def propose(turn: Turn, event: PromiseFound) -> None:
    known = open_promises(turn.db, event.project)
    answered = promises_where(turn.db, Promise.meeting_id == event.meeting) if event.meeting else []
    same = event.text.casefold(), event.owner
    is_known = any((one.text.casefold(), one.owner) == same for one in (*known, *answered))
    if is_known or len(known) >= limits.OPEN_PROMISES:
        return
    promise = _create(turn, event.project, event.text, event.source, event.quote)
    promise.owner, promise.meeting_id, promise.phrase = event.owner, event.meeting, event.phrase
    if event.when:
        _take_time(promise, event.when)
    else:
        _read_time(turn, _new_request(turn, promise, None, event.phrase))


def _create(turn: Turn, project: int, text: str, source: str, quote: str) -> Promise:
    session = latest_session(turn.db, project)
    promise = Promise(
        project_id=project,
        session_id=session.id if session else None,
        number=Promise.next_number(turn.db, project),
        text=text,
        source=source,
        quote=quote,
        created_at=turn.now,
        changed_at=turn.now,
    )
    return PROMISE.create(turn, promise)


def _take_time(promise: Promise, when: When) -> bool:
    """Give the promise this time. If it is unclear, only note the choices, and return False."""
    if when.occasion or len(when.times) == 1:
        promise.occasion, promise.due_at = when.occasion, next(iter(when.times), None)
        return True
    promise.choices = [at.timestamp() for at in when.times[: len(LETTERS)]]
    return False


def _close_request(turn: Turn, promise: Promise) -> None:
    if request := promise.open_request:
        TIME_REQUEST.fire(turn, request, "close")


def _new_request(turn: Turn, promise: Promise, answer: str | None, phrase: str) -> TimeRequest:
    _close_request(turn, promise)
    row = TimeRequest(project_id=promise.project_id, promise_id=promise.id, answer=answer, phrase=phrase, at=turn.now)
    return TIME_REQUEST.create(turn, row)


def _request(turn: Turn, promise: Promise, trigger: str, phrase: str) -> None:
    """Fire `trigger` once `phrase` has been read. A letter picks one of the times that Pair offered."""
    if time_phrases.is_only_a_time(span := f"in {phrase}") and not time_phrases.is_only_a_time(phrase):
        phrase = span
    if chosen := _picked(promise, phrase):
        turn.emit(TimeRead(promise.project_id, _new_request(turn, promise, trigger, "").id, When((chosen,))))
    elif phrase and not time_phrases.is_only_a_time(phrase):
        raise PairError(f"I cannot read “{phrase[:60]}” as a time. Try {_FORMS}.")
    elif phrase:
        _read_time(turn, _new_request(turn, promise, trigger, time_phrases.split(phrase).when))
    else:
        _ask(turn, promise, _new_request(turn, promise, trigger, ""))


def _picked(promise: Promise, answer: str) -> datetime | None:
    answer = answer.lower().strip(".)")
    if answer in ("am", "pm"):
        return next((at for at in promise.options if (at.astimezone().hour >= 12) == (answer == "pm")), None)
    return dict(zip(LETTERS, promise.options, strict=False)).get(answer)


def _read_time(turn: Turn, request: TimeRequest) -> None:
    ids = request.project_id, request.id
    read = partial(read_time, *ids, request.phrase, request.at)
    job = Call(read, lane="promise", on_failure=lambda reason: TimeRead(*ids, When(trouble=reason)))
    turn.start(f"promise:{request.promise_id}", request.project_id, job)


def _ask(turn: Turn, promise: Promise, request: TimeRequest, trouble: str = "") -> None:
    TIME_REQUEST.fire(turn, request, "ask")
    request.at, command = turn.now, f"/promise {request.answer} {promise.number}"
    options = [f"{letter}) {spelled(at, turn.now)}" for letter, at in zip(LETTERS, promise.options, strict=False)]
    question = f"Which do you mean: {' or '.join(options)}?" if options else f"When? For example {_FORMS}."
    answer = f"{command} {'|'.join(LETTERS[: len(options)]) or 'WHEN'}"
    actions = answer if from_editor(turn) else f"{answer} · or just type the answer"
    text = " ".join(filter(None, (f"{promise.title}.", trouble, question)))
    reply(turn, promise.project_id, text, actions=actions)


@routes.on(TimeRead)
def set_time(turn: Turn, event: TimeRead) -> None:
    request = turn.db.get(TimeRequest, event.request)
    if request is None or request.state != "reading":
        return
    promise = turn.db.get_one(Promise, request.promise_id)
    if request.answer is None:
        TIME_REQUEST.fire(turn, request, "close")
        _take_time(promise, event.when)
        _offer(turn, promise)
        return
    narrowed = among(promise.options, event.when)
    if not _take_time(promise, When(tuple(narrowed)) if narrowed else event.when):
        _ask(turn, promise, request, event.when.trouble)
        return
    promise.phrase = request.phrase
    TIME_REQUEST.fire(turn, request, "close")
    PROMISE.fire(turn, promise, request.answer)
    _confirm(turn, promise, f" I read “{promise.phrase}” that way." if promise.phrase and promise.due_at else "")


def _confirm(turn: Turn, promise: Promise, reading: str = "") -> None:
    reply(turn, promise.project_id, f"{promise.title}, {wording.standing(promise, turn.now)}.{reading}")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for request in open_time_requests(turn.db, TimeRequest.state == "reading"):
        _read_time(turn, request)


@routes.on(TimeGiven)
def take_answer(turn: Turn, event: TimeGiven) -> None:
    promise = turn.db.get_one(Promise, event.promise)
    request = promise.open_request
    assert request and request.answer
    _request(turn, promise, request.answer, event.text)


@routes.on(PromiseAnswered)
def carry_out_answer(turn: Turn, event: PromiseAnswered) -> None:
    promise, answer, rest = turn.db.get_one(Promise, event.promise), event.answer, event.rest
    request = promise.open_request
    if answer == "accept" and not rest and request and request.state == "reading":
        rest = _by(request.phrase)
    if answer in ("done", "drop"):
        PROMISE.fire(turn, promise, answer)
        text = f"Promise {promise.number} is {'done' if answer == 'done' else 'dropped'}: {promise}."
        reply(turn, promise.project_id, text, actions=f"/promise undo {promise.number}")
    elif answer == "edit":
        _edit(turn, promise, rest)
    elif answer != "defer" and not rest and PROMISE.fire(turn, promise, answer):
        _confirm(turn, promise)
    else:
        _request(turn, promise, answer, re.sub(r"(?i)^to ", "", re.sub(r"(?i)^for ", "in ", rest)))


def _edit(turn: Turn, promise: Promise, rest: str) -> None:
    if not rest:
        raise PairError(f"Say /promise edit {promise.number} and the new words, the new time, or both.")
    text, phrase = ("", rest) if _picked(promise, rest) else time_phrases.split(rest)
    if text:
        session = latest_session(turn.db, promise.project_id)
        promise.text, promise.reworded_in = text, session.id if session else None
    if not phrase and PROMISE.fire(turn, promise, "edit"):
        _confirm(turn, promise)
    else:
        _request(turn, promise, "edit" if promise.has_time else "accept", _by(phrase))


def _by(phrase: str) -> str:
    """A bare hour is a time only after a preposition."""
    return phrase if not phrase or time_phrases.is_only_a_time(phrase) else f"by {phrase}"
