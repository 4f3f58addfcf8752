"""`/promise`, and the chat lines that make a promise or give its time."""

import re
from datetime import timedelta

from pair import events, limits
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.promises.events import PromiseAnswered, PromiseFound, TimeGiven
from pair.features.promises.handlers import make_promise
from pair.features.promises.wording import LETTERS, item_of
from pair.language import time_phrases
from pair.language.findings import promised_in
from pair.models.promise import (
    OPEN,
    Promise,
    TimeRequest,
    open_promises,
    open_time_requests,
    promises_of,
    promises_where,
)
from pair.privacy.cleaning import cleaned, cleaned_line

# A longer line is a paste.
_SEARCHED_CHARS = 1000
_ANSWER = re.compile(r"(accept|done|defer|edit|drop|undo)(?:\s+#?([0-9]{1,9})[.:,]?)?(?:\s+(.*))?", re.IGNORECASE)
_ANSWERS = {"accept": ("proposed",), "undo": ("completed", "dismissed")}
_ASKING_FOR = timedelta(minutes=10)
_ANSWER_CHARS = 60
_PICK = re.compile(rf"(?:[{LETTERS}]|am|pm)[.)]?", re.IGNORECASE)

routes = Routes()


def claim_line(turn: Turn, project: int, text: str) -> TimeGiven | None:
    """Take a chat line as the time of a promise that Pair has just asked about."""
    if len(text) <= _ANSWER_CHARS and (_PICK.fullmatch(text) or time_phrases.is_only_a_time(text)):
        asked_lately = TimeRequest.state == "asked", TimeRequest.at > turn.now - _ASKING_FOR
        if asked := open_time_requests(turn.db, TimeRequest.project_id == project, *asked_lately):
            return TimeGiven(project, asked[-1].promise_id, text)
    return None


@routes.on(events.Asked, events.ThoughtAloud)
def look_for_promise(turn: Turn, event: events.Asked | events.ThoughtAloud) -> None:
    line = event.question if isinstance(event, events.Asked) else event.text
    if len(line) <= _SEARCHED_CHARS and (found := promised_in(cleaned(line))):
        turn.emit(PromiseFound(event.project, *time_phrases.split(found.text), None, "the chat", found.source.text))


def _chosen(turn: Turn, project: int, answer: str, number: str | None) -> Promise:
    """The promise of that number. With none, the only one that it could be."""
    states = _ANSWERS.get(answer, OPEN)
    if number:
        found = promises_where(turn.db, Promise.project_id == project, Promise.number == int(number))
        if not found:
            raise PairError(f"There is no promise {number}. /promise lists them.")
        if found[0].state not in states:
            raise PairError(f"Promise {number} is {found[0].state}, and {answer} is for one that is {_either(states)}.")
        return found[0]
    candidates = promises_of(turn.db, project, *states)
    candidates = [promise for promise in candidates if promise.state == "due"] or candidates
    if len(candidates) != 1:
        raise PairError(f"Say /promise {answer} N. /promise lists the numbers.")
    return candidates[0]


def _either(states: tuple[str, ...]) -> str:
    return "open" if states == OPEN else " or ".join(states)


def _list(turn: Turn, project: int) -> None:
    items = [item_of(promise, turn.now) for promise in open_promises(turn.db, project)]
    if not items:
        reply(turn, project, "No promise is open. /promise send the schema by Friday 15:00 makes one.")
        return
    text = "\n".join(f"{item.text}\n    {item.evidence}" for item in items)
    reply(turn, project, text, "card", actions="/promise accept|done|defer|edit|drop N")


@routes.command(
    "promise",
    "[TEXT | accept|done|defer|edit|drop|undo N]",
    choices=["accept", "done", "defer", "edit", "drop", "undo"],
)
def promise_command(turn: Turn, project: int, argument: str) -> None:
    """Make a promise that comes back when it is due, list the open ones, or answer one."""
    if len(argument) > limits.PROMISE_CHARS:
        raise PairError(f"A promise has at most {limits.PROMISE_CHARS} characters, and this has {len(argument):,}.")
    said = cleaned_line(argument)
    if said.lower() in ("", "list"):
        _list(turn, project)
    elif answered := _as_answer(said):
        answer, number, rest = answered
        turn.emit(PromiseAnswered(project, _chosen(turn, project, answer, number).id, answer, rest))
    else:
        text, phrase = time_phrases.split(said)
        if not text:
            raise PairError("Promise what? Say, for example, /promise send the schema by Friday 15:00.")
        if len(open_promises(turn.db, project)) >= limits.OPEN_PROMISES:
            raise PairError(f"{limits.OPEN_PROMISES} promises are open already. /promise drop N drops one.")
        make_promise(turn, project, text, phrase, said)


def _as_answer(said: str) -> tuple[str, str | None, str] | None:
    """`drop the old table by Friday` and `drop 3 tables` are promises, though they begin like an answer."""
    if not (found := _ANSWER.fullmatch(said)):
        return None
    answer, number, rest = found[1].lower(), found[2], found[3] or ""
    if answer in ("done", "drop", "undo"):
        if re.fullmatch(r"[0-9, ]+", rest):
            raise PairError(f"Say /promise {answer} N, with one number.")
        return None if rest else (answer, number, "")
    return (answer, number, rest) if number or not rest or time_phrases.is_only_a_time(rest) else None
