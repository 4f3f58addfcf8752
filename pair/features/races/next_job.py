"""From a race's rows to the job that takes it further. It is the same for a new state and after a restart."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from pair.engine.effects import Job
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.checking.handlers import partner_is_trusted
from pair.features.races import environment, jobs
from pair.features.races.brief import Briefing, shortfalls
from pair.features.races.events import Faltered
from pair.features.races.merging import Merge
from pair.features.races.racers import Racer, line_up, racer_named
from pair.features.races.site import Site
from pair.features.tasks.events import TaskMoved
from pair.machines.race import RACE
from pair.models.entry import knowledge
from pair.models.project import Project
from pair.models.race import WORKING, Race, RaceRound, last_round, round_in_hand, rounds_of, teardown_of
from pair.search.constraints import touching

_CONSTRAINTS = 30


@dataclass
class Environments:
    """The environment of the user who started each race. It holds their keys, so it is never stored."""

    by_race: dict[int, dict[str, str]] = field(default_factory=dict, repr=False)


def remember_environment(turn: Turn, race: Race) -> None:
    """Have the race run its programs in the environment of the client that asked, if that client gave one."""
    if turn.client and turn.client.env:
        env = {name: value for name, value in turn.client.env.items() if "=" not in name and "\0" not in name + value}
        turn.live.feature_state.get(Environments).by_race[race.id] = env
    env = _environment(turn, race)
    race.places, race.needed_names = environment.storable(env), environment.needed_names(env)


def agreed(turn: Turn, names: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """`Race.racers`, as the config has them now."""
    return {racer.name: (racer.label, racer.fingerprint) for racer in line_up(turn.config, names)}


def site_of(turn: Turn, race: Race) -> Site:
    project, terms = turn.db.get_one(Project, race.project_id), race.terms
    # A racer may touch any file, so every constraint goes along, and the conventions that bear on the goal.
    entries = [*touching(turn.db, project.id, words=terms.goal), *knowledge(turn.db, project.family, "constraint")]
    return Site(
        project.id,
        race.id,
        f"race{race.id}-{int(race.created_at.timestamp()):x}",
        Path(project.root),
        turn.live.data,
        terms,
        turn.config.private,
        tuple(dict.fromkeys(entry.text for entry in entries))[:_CONSTRAINTS],
        _environment(turn, race),
        [folder for one in rounds_of(turn.db, race) for folder in one.taken.values()],
        race.jobs,
    )


@RACE.action
def go_on(race: Race, turn: Turn) -> None:
    """Start the job that the race's state calls for."""
    race.jobs += 1
    site, teardown = site_of(turn, race), teardown_of(turn.db, race)
    try:
        job = _teardown(turn, race, site) if teardown else _step(turn, race, site)
    except PairError as error:
        turn.emit(Faltered(site, str(error)))
        return
    if job:
        turn.start(f"race:{race.id}", race.project_id, job)
    if race.task_id and race.state in WORKING and not teardown:
        number = round_in_hand(turn.db, race)
        turn.emit(TaskMoved(race.project_id, race.task_id, f"round {number} of {race.cap}: {race.state}"))


def _environment(turn: Turn, race: Race) -> dict[str, str]:
    return turn.live.feature_state.get(Environments).by_race.get(race.id) or {**os.environ, **race.places}


def _step(turn: Turn, race: Race, site: Site) -> Job | None:
    latest, partner = last_round(turn.db, race), turn.config.model
    match race.state, latest:
        case "confirming", _ if race.baseline is None:
            return jobs.TakeBaseline(site, line_up(turn.config, site.terms.racers))
        case "briefing", _:
            return _brief(turn, race, site, latest)
        case "racing", RaceRound() as one:
            return jobs.Run(site, one.number, one.base, one.brief, _unchanged(turn, race), race.litter)
        case "judging", RaceRound() as one:
            return jobs.Judge(site, one.number, one.base, one.attempts, race.best, partner)
        case "merging", RaceRound() as one if win := _win(site, one):
            return jobs.MergeWinner(site, win)
        case "proving", _:
            return jobs.Prove(site)
    return None


def _brief(turn: Turn, race: Race, site: Site, latest: RaceRound | None) -> jobs.Brief:
    racers = line_up(turn.config, site.terms.racers)
    if changed := [name for name in race.racers if name not in _unchanged(turn, race)]:
        raise PairError(f"The config has changed {' and '.join(changed)} since you agreed to the race.")
    if lacking := [name for name in race.needed_names if name not in site.env]:
        raise PairError(
            f"The daemon restarted, and Pair stores no keys. Resume from a shell with {', '.join(lacking)}."
        )
    short = []
    if latest and latest.state in ("nothing", "disproved"):
        short = shortfalls(site.terms, latest.attempts, race.best, latest.proof)
    briefing = Briefing(site.terms, site.constraints, [note.text for note in race.untold_notes], short)
    number = latest.number + 1 if latest else 1
    return jobs.Brief(
        site, number, racers, briefing, race.commit, race.best, turn.config.model, partner_is_trusted(turn)
    )


def _unchanged(turn: Turn, race: Race) -> dict[str, Racer]:
    racers = {}
    for name, (_, fingerprint) in race.racers.items():
        with contextlib.suppress(PairError):
            if (racer := racer_named(turn.config, name)).fingerprint == fingerprint:
                racers[name] = racer
    return racers


def _win(site: Site, one: RaceRound) -> Merge | None:
    return Merge(site, one.ref, one.base, one.winning.commit) if one.winning else None


def _teardown(turn: Turn, race: Race, site: Site) -> jobs.TearDown:
    one = last_round(turn.db, race)
    if one and race.state in ("merging", "proving"):
        return jobs.TearDown(site, _win(site, one), one.merged, one.state, one.branch)
    return jobs.TearDown(site)
