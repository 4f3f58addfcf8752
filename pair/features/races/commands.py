"""`/race`, which `pair race` also sends."""

import contextlib
import os
import shlex
from collections.abc import Callable

from pair import events, limits
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.races.announcements import tell
from pair.features.races.events import HandedOver, RaceStopAsked
from pair.features.races.handlers import ask_for_task
from pair.features.races.jobs import HandOver
from pair.features.races.next_job import Environments, agreed, go_on, remember_environment, site_of
from pair.features.races.wording import NO_RACE, Spelling, in_chat, in_shell, standing, status_text
from pair.features.tasks.events import TaskApproved
from pair.machines.race import RACE
from pair.models.race import (
    HALTED,
    Race,
    RaceNote,
    is_stopping,
    last_round,
    latest_race,
    rounds_run,
    teardown_of,
    undecided_races,
)
from pair.models.session import latest_session
from pair.models.setting import settings_of
from pair.models.task import Task
from pair.privacy.cleaning import cleaned

_USAGE = '/race start "GOAL" --check "CMD" --racer A --racer B'

routes = Routes()


def how_to_answer(turn: Turn, project: int) -> str | None:
    """What to tell a user who types a bare yes while a race waits to start."""
    waits = any(race.waits_for_yes for race in undecided_races(turn.db, project))
    return "Say /race yes to start the race, or /race stop." if waits else None


def _spelling(turn: Turn) -> Spelling:
    return in_shell if turn.client and turn.client.kind == "cli" else in_chat


def _current(turn: Turn, project: int) -> Race:
    race = next(iter(undecided_races(turn.db, project)), None)
    if race is None:
        raise PairError("No race is under way.")
    if is_stopping(turn.db, race):
        raise PairError("The race is stopping.")
    return race


def _start(turn: Turn, project: int, rest: str) -> None:
    # Late, so that a daemon with no race does not hold click.
    from pair.features.races.arguments import terms_in

    terms = terms_in(rest)
    for race in undecided_races(turn.db, project):
        raise PairError(f'The race for "{race.terms.title}" is still {race.state}. {_spelling(turn)("stop")} ends it.')
    racers = agreed(turn, terms.racers)
    if terms.setup is None:
        terms = terms.model_copy(update={"setup": settings_of(turn.db, project).setup})
    race = Race(project_id=project, terms=terms, racers=racers, cap=terms.rounds, created_at=turn.now)
    remember_environment(turn, RACE.create(turn, race))
    tell(turn, race, "Running the check in an untouched worktree, for the baseline…")
    go_on(race, turn)
    if turn.client and turn.client.kind == "cli":
        # A chat is owed the question or the refusal. `pair race` follows the rows, and so outlasts a daemon.
        turn.owed.discard("race")


def _yes(turn: Turn, project: int, rest: str) -> None:
    race = _current(turn, project)
    if not race.waits_for_yes:
        raise PairError(f"There is nothing to agree to. {standing(turn.db, race, _spelling(turn))}")
    ask_for_task(turn, race)


def _status(turn: Turn, project: int, rest: str) -> None:
    race = latest_race(turn.db, project)
    reply(turn, project, status_text(turn.db, race) if race else f"{NO_RACE} {_USAGE} starts one.", "card")


def _watch(turn: Turn, project: int, rest: str) -> None:
    """Show the status, and take the watcher's environment if the race's keys went with an earlier daemon."""
    for race in undecided_races(turn.db, project):
        if turn.client and turn.client.env:
            env = {**os.environ, **turn.client.env, **race.places}
            turn.live.feature_state.get(Environments).by_race.setdefault(race.id, env)
    if not turn.client or turn.client.kind != "cli":
        _status(turn, project, rest)


def _note(turn: Turn, project: int, rest: str) -> None:
    race, text = _current(turn, project), cleaned(_unquoted(rest)).strip()
    if not 0 < len(text) <= limits.COMMAND_CHARS:
        raise PairError(f"Put the note after the command, in at most {limits.COMMAND_CHARS:,} characters.")
    session = latest_session(turn.db, project)
    race.notes = [*race.notes, RaceNote(text, session=session.id if session else None)]
    reply(turn, project, "Both racers get that in the next brief.")


def _takeover(turn: Turn, project: int, rest: str) -> None:
    race, name = _current(turn, project), _unquoted(rest)
    one = last_round(turn.db, race)
    if name not in race.racers:
        raise PairError(f"Name the racer to take over: {' or '.join(race.racers)}.")
    if race.state != "racing" or teardown_of(turn.db, race) or one is None:
        raise PairError(f"A racer can be taken over only while it races. {standing(turn.db, race, _spelling(turn))}")
    site = site_of(turn, race)
    one.taken = {**one.taken, name: str(site.lane(one.number, name).top)}
    turn.start(f"race:{race.id}:{name}", project, HandOver(site, one.number, name))
    go_on(race, turn)


def _stop(turn: Turn, project: int, rest: str) -> None:
    turn.emit(RaceStopAsked(project, _current(turn, project).id))


def _resume(turn: Turn, project: int, rest: str) -> None:
    from pair.features.races.arguments import rounds_in

    race, more = _current(turn, project), rounds_in(rest)
    task = turn.db.get(Task, race.task_id) if race.task_id else None
    if race.state not in HALTED or task is None or task.state != "blocked":
        how = standing(turn.db, race, _spelling(turn))
        raise PairError(f"Only a race that is held or blocked can be resumed. {how}")
    agreed(turn, race.terms.racers)
    if more:
        race.cap = rounds_run(turn.db, race) + more
    turn.emit(TaskApproved(project, task.id))


def _unquoted(text: str) -> str:
    """Quotation marks around the whole are the user's habit from the shell. An apostrophe within is no such mark."""
    with contextlib.suppress(ValueError):
        if text.startswith(("'", '"')) and len(words := shlex.split(text)) == 1:
            return words[0]
    return text


_VERBS: dict[str, Callable[[Turn, int, str], None]] = {
    "start": _start,
    "yes": _yes,
    "status": _status,
    "watch": _watch,
    "note": _note,
    "takeover": _takeover,
    "stop": _stop,
    "resume": _resume,
}


@routes.command("race", "[start GOAL OPTIONS|yes|status|note TEXT|takeover RACER|stop|resume]", choices=_VERBS)
def race_command(turn: Turn, project: int, argument: str) -> None:
    """Race two coding agents against a check, and keep the measured winner. The options are `pair race start`'s."""
    verb, *rest = argument.split(maxsplit=1) or ["status"]
    if verb.lower() not in _VERBS:
        raise PairError(f"Say {_USAGE}, or /race with one of: {', '.join(list(_VERBS)[1:])}.")
    _VERBS[verb.lower()](turn, project, "".join(rest))


@routes.on(HandedOver)
def hand_over(turn: Turn, event: HandedOver) -> None:
    folder = shlex.quote(str(event.folder))
    reply(
        turn,
        event.site.project,
        f"{event.racer} is stopped, and its worktree is yours: {folder}\n"
        "It is on no branch. `git worktree remove` deletes it when you are done.\n"
        f"If there is another round, {event.racer} starts it in a new worktree.",
    )


@routes.on(events.Started)
def take_up(turn: Turn, event: events.Started) -> None:
    for race in undecided_races(turn.db):
        go_on(race, turn)
