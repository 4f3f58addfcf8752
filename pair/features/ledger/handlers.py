"""Writing down what Pair does, and listing it with `/today`."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, reply
from pair.engine.turn import Turn
from pair.models import ledger
from pair.models.ledger import Booking
from pair.models.run import OWN_ROUTES, Run
from pair.models.session import latest_session, live_session
from pair.phrasing import clipped
from pair.place import Place
from pair.privacy.cleaning import cleaned_line
from pair.wire import CardRow

_LINE_CHARS = 300
NOTHING_YET = "Nothing in the ledger today."

routes = Routes()


def to_ledger(
    turn: Turn, project: int, kind: str, text: str, place: Place | None = None, remark: int | None = None
) -> None:
    session = live_session(turn.db, project) or latest_session(turn.db, project)
    booking = Booking(
        project_id=project,
        session_id=session.id if session else None,
        at=turn.now,
        kind=kind,
        text=clipped(cleaned_line(text), _LINE_CHARS),
        remark_id=remark,
    )
    turn.db.add(booking.point_at(place))


@routes.on(events.SessionStarted)
def prune(turn: Turn, event: events.SessionStarted) -> None:
    ledger.prune(turn.db, turn.now)


@routes.on(events.RunStored)
def record_own_run(turn: Turn, event: events.RunStored) -> None:
    if event.ran.route in OWN_ROUTES:
        run = turn.db.get_one(Run, event.run)
        when = "on save" if run.route == "save" else f"in a {run.route}"
        to_ledger(turn, event.project, "ran", f"{when}: {run}", run.place)


@routes.command("today")
def today(turn: Turn, project: int, argument: str) -> None:
    """List what Pair said and did today, and what it kept quiet about."""
    bookings = ledger.bookings_of_day(turn.db, project, turn.now)
    rows: list[CardRow | None] = [
        {"place": on_wire(turn, project, booking.place), "remark": booking.remark_id} for booking in bookings
    ]
    reply(turn, project, "\n".join(map(line_of, bookings)) or NOTHING_YET, "card", rows=rows or None)


def line_of(booking: Booking) -> str:
    return f"{booking.at.astimezone():%H:%M} {booking.kind:8} {booking.text}"
