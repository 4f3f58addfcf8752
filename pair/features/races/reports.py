"""Races in the Working view and in the debrief."""

from collections.abc import Iterator

from sqlmodel import col

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.views import Item, Section, Viewing
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.race import RaceRound, last_kept, latest_race
from pair.models.race_rubric import meets
from pair.models.race_terms import number
from pair.models.session import Session, latest_session


def in_working(view: Viewing) -> Iterator[Section]:
    race = latest_race(view.db, view.project)
    if race and race.waits_for_yes:
        actions = "race status", "race yes", "race stop"
        item = Item(f"Start the race? {race.terms.goal}", f"Check: `{race.terms.check}`", actions, mark="?")
        yield Section("Needs you", 120, [item])


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    yield from dict.fromkeys(_merged(db, covered.session, covered.sessions[0]))


def _merged(db: Db, session: Session, first: int) -> Iterator[Fact]:
    """What races have merged and proved since the note before this one. A race needs no session, and outlasts them."""
    earlier = latest_session(db, session.project_id, Session.id < first, Session.state == "noted")
    since = [col(RaceRound.kept_at) > earlier.ended_at] if earlier else []
    until = [col(RaceRound.kept_at) <= session.ended_at] if session.ended_at else []
    for race, kept in last_kept(db, session.project_id, *since, *until):
        before, after = race.baseline, kept.proof
        assert before and after
        if meets(race.terms, after):
            yield Fact(kind="race", subject=race.terms.goal)
        elif before.passes:
            yield Fact(
                kind="number",
                subject=f"the race's metric went from {number(before.metric)} to {number(after.metric)}",
                detail=race.terms.check,
            )
        else:
            yield Fact(
                kind="number",
                subject=f"a race made the check pass, with its metric at {number(after.metric)}",
                detail=race.terms.check,
            )
