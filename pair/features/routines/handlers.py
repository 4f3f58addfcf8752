"""Looks for routines after the user's runs, proposes those found, and confirms the user's answers."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from pair import events, paths
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.events import Offered
from pair.features.routines.jobs import RunsMined, mine_runs
from pair.features.routines.learning import actions_of, card_of, name_for
from pair.features.routines.triggers import ROUTINE_FOUND, ProposedRoutine
from pair.jobs.call import Call
from pair.machines.routine import ROUTINE, is_whole
from pair.models.routine import Routine, digest, routines_of
from pair.models.run import UNTYPED_ROUTES
from pair.models.session import Session, live_session
from pair.readers.programs import is_trivial
from pair.readers.scope import Invocation

_NEWS_FOR = timedelta(days=14)
_QUOTED_WORDS = 14
_CITED = 5

routes = Routes()


@dataclass
class _Awaited:
    """The commands that could complete a sequence, as of the last look at that session."""

    session: int | None = None
    commands: frozenset[Invocation] = frozenset()


@ROUTINE.action
def seal(routine: Routine, turn: Turn) -> None:
    routine.seal = digest(routine.invocations)
    _show(turn, routine, f"It runs only when you say /routine run {routine.name}.")


@ROUTINE.action
def ask_again(routine: Routine, turn: Turn) -> None:
    routine.seal, routine.corrected_at, routine.told_at = "", turn.now, turn.now
    _show(turn, routine, "It does not run until you accept it as it is now.")


@ROUTINE.action
def shelve(routine: Routine, turn: Turn) -> None:
    routine.seal = ""
    reply(turn, routine.project_id, f"Routine {routine.name} is declined. It will not run, or be proposed again.")


@ROUTINE.action
def erase(routine: Routine, turn: Turn) -> None:
    reply(turn, routine.project_id, f"Routine {routine.name} is forgotten. Its runs stay with their sessions.")
    routine.name, routine.steps, routine.cites, routine.seal, routine.forgotten_at = "", [], [], "", turn.now


def _show(turn: Turn, routine: Routine, closing: str) -> None:
    actions = " · ".join(f"/{action}" for action in actions_of(routine)[:2])
    reply(turn, routine.project_id, f"{card_of(routine)}\n{closing}", "card", actions=actions)


def _mine(turn: Turn, event: events.InSession, is_over: bool) -> None:
    job = Call(partial(mine_runs, turn.live.data / paths.DATABASE, event.project, event.session, is_over))
    turn.start(f"routines:{event.project}", event.project, job)


@routes.on(events.RunStored)
def mine_after_run(turn: Turn, event: events.RunStored) -> None:
    """Look for a routine again, but only after a command that could complete a sequence. Most runs cost nothing."""
    ran = event.ran
    if ran.route in UNTYPED_ROUTES or ran.reading.red or is_trivial(ran.command):
        return
    awaited = turn.live.project_state(event.project, _Awaited)
    if awaited.session != event.session or Invocation(ran.command, ran.folder) in awaited.commands:
        _mine(turn, event, is_over=False)


@routes.on(events.SessionEnding)
def mine_at_end(turn: Turn, event: events.SessionEnding) -> None:
    if turn.db.get_one(Session, event.session).worked_at:
        _mine(turn, event, is_over=True)


@routes.on(RunsMined)
def propose(turn: Turn, event: RunsMined) -> None:
    awaited = turn.live.project_state(event.project, _Awaited)
    awaited.session, awaited.commands = event.session, event.awaited
    found, known = event.found, routines_of(turn.db, event.project)
    # The user may have had a session forgotten while the job read it.
    if found is None or not all(turn.db.get(Session, session) for session in found.sessions):
        return
    routine = Routine(
        project_id=event.project,
        name=name_for(found.steps, {other.name for other in known}),
        steps=list(found.steps),
        learned=[digest([step]) for step in found.steps],
        cites=[(session, at.isoformat()) for session, at in sorted(found.sessions.items())[-_CITED:]],
        proposed_at=turn.now,
    )
    ROUTINE.create(turn, routine)
    to_ledger(turn, event.project, "suggest", f"the routine {routine.name}")
    _offer(turn, routine)


def _offer(turn: Turn, routine: Routine) -> None:
    session = live_session(turn.db, routine.project_id)
    if session is None:
        return
    commands = ", then ".join(f"`{step.command}`" for step in routine.invocations)
    is_short = len(commands.split()) <= _QUOTED_WORDS and len(commands) <= 10 * _QUOTED_WORDS
    is_quoted = is_short and is_whole(routine, turn)
    commands = commands if is_quoted else f"the same {len(routine.steps)} commands"
    noticed = f"You ran {commands} in {len(routine.cites)} sessions."
    turn.emit(
        Offered(
            routine.project_id,
            session.id,
            ROUTINE_FOUND,
            ProposedRoutine(routine=routine.id, name=routine.name, is_quoted=is_quoted),
            f"routine:{routine.id}",
            noticed,
            card_of(routine),
            action=actions_of(routine)[0],
        )
    )


@routes.on(events.Greeting)
def offer_untold(turn: Turn, event: events.Greeting) -> None:
    proposed = routines_of(turn.db, event.project, "proposed")
    if untold := [one for one in proposed if one.told_at is None and turn.now - one.proposed_at < _NEWS_FOR]:
        _offer(turn, untold[0])
