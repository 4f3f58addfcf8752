"""Stores what each job of a race reports, and moves the race on: brief, race, judge, merge, prove, tear down."""

from dataclasses import dataclass

from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import Work
from pair.features.ledger.handlers import to_ledger
from pair.features.races import digest, events
from pair.features.races.announcements import close_round, halt, tell
from pair.features.races.jobs import TearDown
from pair.features.races.next_job import agreed, go_on, remember_environment
from pair.features.tasks.events import TaskAsked
from pair.machines.race import IN_ROUND, RACE, a_winner_waits, at_the_cap, goal_is_met
from pair.machines.raceround import RACE_ROUND
from pair.machines.teardown import TEARDOWN
from pair.models import race_rubric
from pair.models.race import (
    HALTED,
    UNDECIDED,
    WORKING,
    Race,
    RaceRound,
    Teardown,
    is_stopping,
    last_round,
    rounds_run,
    teardown_of,
)
from pair.models.session import live_session
from pair.models.setting import settings_of
from pair.models.task import Task, why_no_room
from pair.phrasing import counted
from pair.privacy.cleaning import cleaned

routes = Routes()


@dataclass(frozen=True)
class RaceTask:
    race: int


def ask_for_task(turn: Turn, race: Race) -> None:
    """Queue the task that runs the race, now that the user has said yes."""
    authority = f"race start {race.terms.model_copy(update={'yes': True}).line()}"
    turn.emit(TaskAsked(race.project_id, f"race: {race.terms.title}", authority, RaceTask(race.id)))


@RACE.action
def hold_at_cap(race: Race, turn: Turn) -> None:
    race.reason = f"It has run its {counted(race.cap, 'round')}."
    halt(race, turn)


@RACE.action
def hold_barren(race: Race, turn: Turn) -> None:
    race.reason = "Two rounds in a row kept nothing."
    halt(race, turn)


@RACE.action
def lapse(race: Race, turn: Turn) -> None:
    _leave(turn, race, "stop", "It had no answer from you.")


def _leave(turn: Turn, race: Race, trigger: str, reason: str = "") -> None:
    """Tear down what the race has made, and then fire `trigger`."""
    if earlier := teardown_of(turn.db, race):
        TEARDOWN.fire(turn, earlier, "replace")
    TEARDOWN.create(turn, Teardown(project_id=race.project_id, race_id=race.id, next_trigger=trigger))
    race.reason = cleaned(reason)
    go_on(race, turn)


def _awaiting(turn: Turn, event: events.Stepped, *states: str) -> Race | None:
    """The race, unless the result is late. One that was forgotten while it ran is still torn down."""
    race = turn.db.get(Race, event.site.race)
    if race is None:
        turn.start(f"race:{event.site.race}", event.site.project, TearDown(event.site))
        return None
    return race if race.jobs == event.site.job and race.state in states and not teardown_of(turn.db, race) else None


def _round(turn: Turn, race: Race) -> RaceRound:
    one = last_round(turn.db, race)
    assert one
    return one


def _take(race: Race, measure: events.Measure) -> None:
    race.commit, race.latest, race.litter = measure.commit, measure.check, measure.litter


@routes.on(events.Baselined)
def ask(turn: Turn, event: events.Baselined) -> None:
    race = _awaiting(turn, event, "confirming")
    if race is None or race.baseline:
        return
    if reason := why_no_room(turn.db, race.project_id):
        _leave(turn, race, "stop", reason)
    else:
        terms, settings = race.terms, settings_of(turn.db, race.project_id)
        _take(race, event.measure)
        race.baseline, race.asked_at, settings.setup = race.latest, turn.now, terms.setup or ""
        turn.db.add(settings)
        tell(turn, race, digest.question(race, event.protected, event.warnings), "card")
        RACE.schedule(turn, race)
        if terms.yes:
            ask_for_task(turn, race)
        elif not turn.client or turn.client.kind != "cli":
            tell(turn, race, "/race yes starts it, and /race stop drops it.")


def _run(turn: Turn, task: Task) -> None:
    """Set the race going, after the yes or a resume. A restart finds it working already, and leaves it so."""
    race = turn.db.get(Race, task.read(RaceTask).race)
    if race is None or teardown_of(turn.db, race) or race.state not in ("confirming", *HALTED):
        return
    if race.state in HALTED:
        _renew(turn, race)
    race.task_id, race.reason = task.id, ""
    if live_session(turn.db, task.project_id) and turn.client:
        turn.emit(Work(task.project_id))
    RACE.fire(turn, race, "run")


def _renew(turn: Turn, race: Race) -> None:
    """Resuming agrees to the racers as the config has them now, and gives a race at its cap its rounds again."""
    remember_environment(turn, race)
    race.barren, before = 0, race.racers
    if at_the_cap(race, turn) and not a_winner_waits(race, turn):
        race.cap += race.terms.rounds
    try:
        race.racers = agreed(turn, race.terms.racers)
    except PairError:
        # The briefing says why, and blocks.
        return
    changed = [f" {name} is now {label}." for name, (label, mark) in race.racers.items() if mark != before[name][1]]
    tell(turn, race, f"The race goes on, up to round {race.cap}.{''.join(changed)}")


def _adopt_task(turn: Turn, task: Task) -> None:
    race = turn.db.get_one(Race, task.read(RaceTask).race)
    race.task_id = task.id
    RACE.schedule(turn, race)


@routes.on(events.Briefed)
def start_round(turn: Turn, event: events.Briefed) -> None:
    if race := _awaiting(turn, event, "briefing"):
        number = rounds_run(turn.db, race) + 1
        if event.measure:
            _take(race, event.measure)
        told = race.untold_notes[: event.notes]
        race.notes = [note._replace(round=number) if note in told else note for note in race.notes]
        one = RaceRound(
            project_id=race.project_id,
            race_id=race.id,
            number=number,
            ref=event.ref,
            base=event.base,
            brief=event.brief,
        )
        RACE_ROUND.create(turn, one)
        tell(turn, race, f"Round {number} of {race.cap}: {' and '.join(race.racers)} are racing.")
        RACE.fire(turn, race, "race")


@routes.on(events.Overtaken)
def concede(turn: Turn, event: events.Overtaken) -> None:
    if race := _awaiting(turn, event, "briefing"):
        _take(race, event.measure)
        _leave(turn, race, "close", f"Your own commit {race.commit[:7]} meets it.")


@routes.on(events.Raced)
def collect(turn: Turn, event: events.Raced) -> None:
    if race := _awaiting(turn, event, "racing"):
        _round(turn, race).attempts = list(event.attempts)
        RACE.fire(turn, race, "judge")


@routes.on(events.Judged)
def decide(turn: Turn, event: events.Judged) -> None:
    if race := _awaiting(turn, event, "judging"):
        one, verdict = _round(turn, race), race_rubric.judge(race.terms, event.attempts, race.best)
        one.attempts, one.why = list(event.attempts), verdict.why
        if verdict.winner:
            one.winner = verdict.winner.racer
            RACE_ROUND.fire(turn, one, "win")
            RACE.fire(turn, race, "merge")
        else:
            race.barren += 1
            RACE_ROUND.fire(turn, one, "lose")
            _leave(turn, race, "close")


@routes.on(events.MergeTried)
def note_merge(turn: Turn, event: events.MergeTried) -> None:
    if race := _awaiting(turn, event, "merging"):
        one, obstacle = _round(turn, race), event.obstacle
        if obstacle is None:
            one.merged, one.by_user = event.by_pair, not event.by_pair
            RACE.fire(turn, race, "prove")
        elif obstacle.moved and one.branch:
            # The user knew of the branch, and has resumed without merging it.
            RACE_ROUND.fire(turn, one, "pass_over")
            _leave(turn, race, "close")
        else:
            way_out = "Merge it yourself, or resume to race on from there."
            way_out = way_out if obstacle.moved else "Once your tree is clean, resuming merges it."
            _leave(turn, race, "block", f"Nothing was merged, since {obstacle.reason}. {way_out}")


@routes.on(events.Proved)
def note_proof(turn: Turn, event: events.Proved) -> None:
    if race := _awaiting(turn, event, "proving"):
        one, terms = _round(turn, race), race.terms
        assert one.winning
        one.proof = event.check
        tell(turn, race, digest.proof(terms, event.check), "card")
        if race_rubric.shortfall(terms, event.check, race.best):
            race.barren += 1
            RACE_ROUND.fire(turn, one, "disprove")
        else:
            RACE_ROUND.fire(turn, one, "keep")
            one.kept_at, race.barren = turn.now, 0
            race.commit, race.latest = one.winning.commit, one.proof
            # Tests that were red in the session are known to pass now.
            turn.emit(event.ran)
            to_ledger(turn, race.project_id, "ran", f"merged {one.winner}'s {race.commit[:7]}, for: {terms.title}")
        _leave(turn, race, "close")


@routes.on(events.Faltered)
def falter(turn: Turn, event: events.Faltered) -> None:
    if race := _awaiting(turn, event, "confirming", *WORKING):
        _leave(turn, race, "stop" if race.state == "confirming" else "block", event.reason)


@routes.on(events.RaceStopAsked)
def stop(turn: Turn, event: events.RaceStopAsked) -> None:
    _leave(turn, turn.db.get_one(Race, event.race), "stop")


def _stop_with_task(turn: Turn, task: Task) -> None:
    race = turn.db.get(Race, task.read(RaceTask).race)
    if race and race.task_id == task.id and race.state in UNDECIDED and not is_stopping(turn.db, race):
        _leave(turn, race, "stop")


RACE_TASK = TaskKind(
    name="race",
    params=RaceTask,
    recovery="resume",
    on_queued=_adopt_task,
    start=_run,
    clean_up=_stop_with_task,
    actions=["race status"],
)


@routes.on(events.TornDown)
def leave(turn: Turn, event: events.TornDown) -> None:
    race = turn.db.get(Race, event.site.race)
    teardown = teardown_of(turn.db, race) if race and race.jobs == event.site.job else None
    if race is None or teardown is None:
        return
    TEARDOWN.fire(turn, teardown, "finish")
    trigger = teardown.next_trigger
    if event.trouble:
        race.reason = cleaned(f"{race.reason} {event.trouble}".strip())
        trigger = "block" if trigger == "close" and not goal_is_met(race, turn) else trigger
    if race.state in IN_ROUND:
        one = _round(turn, race)
        RACE_ROUND.fire(turn, one, "cut")
        one.branch = event.branch
        one.merged = one.merged and (one.state == "kept" or bool(event.trouble))
        if one.state in ("kept", "disproved", "nothing") or (one.winner and not one.digest):
            close_round(turn, race, one)
    RACE.fire(turn, race, trigger)
