"""The cards for what the user left unfinished, when they come back."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.failure_triggers import RedChecks
from pair.features.pickup.triggers import UNFINISHED_WORK, FirstStep
from pair.features.remarks.events import Offered
from pair.features.sessions.events import Woke
from pair.models.note import last_note
from pair.models.run import red_checks
from pair.models.session import current_branch
from pair.models.trail import AWAY, trail_on
from pair.times import clock

routes = Routes()


@routes.on(Woke)
def note_return(turn: Turn, event: Woke) -> None:
    trail = trail_on(turn.db, event.project, current_branch(turn.db, event.project))
    if trail and trail.back_at is None:
        trail.back_at = turn.now
    if event.away >= AWAY:
        offer_red(turn, event)


@routes.on(events.Greeting)
def offer_red(turn: Turn, event: events.InSession) -> None:
    for check in red_checks(turn.db, event.session)[:1]:
        evidence = f"Red since {clock(check.result_at, turn.clock)}{f': {check.message}' if check.message else ''}"
        turn.emit(
            Offered(
                event.project,
                event.session,
                UNFINISHED_WORK,
                RedChecks(checks=[check.id]),
                key=f"unfinished:{check.id}",
                words=f"{check.name} is still red.",
                evidence=evidence,
                place=check.place,
                card_text=f"Find what broke {check.name}",
                action=f"investigate #{check.id}",
            )
        )


@routes.on(events.Greeting)
def offer_first_step(turn: Turn, event: events.Greeting) -> None:
    if (note := last_note(turn.db, event.project)) and note.place:
        turn.emit(
            Offered(
                event.project,
                event.session,
                UNFINISHED_WORK,
                FirstStep(note=(note.id, note.step)),
                key=f"note:{note.id}",
                words=f"First: {note.step}",
                evidence=f"From the note of {clock(note.ended_at, turn.clock)}",
                place=note.place,
                action="jump first",
            )
        )
