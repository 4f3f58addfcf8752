"""Promises as Pair lists them, from rows alone."""

from datetime import datetime, timedelta

from pair.engine.contract.views import MORE, Item
from pair.language.times import spelled
from pair.models.database import Db
from pair.models.promise import WAITING, Promise, promises_of

LETTERS = "abcd"
_SOON = timedelta(hours=24)
_OCCASIONS = {"session": "next session", "commit": "after the next commit"}


def due_soon(db: Db, project: int, now: datetime) -> list[Promise]:
    """Those that are due, or will be within a day. It goes by the clock, since no state changes with no daemon."""
    kept = promises_of(db, project, "due", *WAITING)
    return sorted((one for one in kept if one.due_at and one.due_at <= now + _SOON), key=lambda one: one.due_at or now)


def item_of(promise: Promise, now: datetime, mark: str = "·") -> Item:
    actions = tuple(f"promise {verb} {promise.number}{MORE if verb == 'edit' else ''}" for verb in answers_to(promise))
    return Item(f"{promise.title}, {standing(promise, now)}", provenance(promise, now), actions, mark=mark)


def answers_to(promise: Promise) -> tuple[str, ...]:
    return ("accept", "edit", "drop") if promise.state == "proposed" else ("done", "defer", "edit", "drop")


def news_of(promise: Promise, now: datetime) -> str:
    """What Pair says of one that has come due, or that it has found in the user's words."""
    if promise.state == "due":
        return f"Promise {promise.number} is due ({time_of(promise, now)}): {promise}."
    return f"Keep this as a promise? {promise}, {time_of(promise, now)}."


def time_of(promise: Promise, now: datetime) -> str:
    if promise.due_at:
        return spelled(promise.due_at, now)
    request = promise.open_request
    if request and request.state == "reading" and request.phrase:
        return request.phrase
    return _OCCASIONS.get(promise.occasion) or " or ".join(spelled(at, now) for at in promise.options) or "no time yet"


def standing(promise: Promise, now: datetime) -> str:
    if promise.state == "proposed":
        return f"{time_of(promise, now)} (proposed)"
    if promise.due_at and promise.due_at <= now:
        return f"due since {time_of(promise, now)}"
    return time_of(promise, now) + (" (deferred)" if promise.state == "deferred" else "")


def provenance(promise: Promise, now: datetime) -> str:
    quote = "" if promise.is_stated else f": “{promise.quote}”"
    return f"From {promise.source}, {spelled(promise.created_at, now)}{quote}"
