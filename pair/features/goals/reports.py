"""The goal, for the debrief and the Now view, and why Pair believes it."""

from collections.abc import Iterator
from datetime import datetime

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.views import MORE, Item, Section, Viewing
from pair.features.goals.belief import Belief, belief_of
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import ReplacedGoal, goal_of, latest_session
from pair.times import clock

_SUPERSEDED = 2


def in_now(view: Viewing) -> Iterator[Section]:
    belief = belief_of(view.db, view.config, view.project, view.now)
    latest = latest_session(view.db, view.project)
    item = _goal(belief, goal_of(view.db, latest).superseded if latest else [], view.now)
    yield Section("Goal", 100, [item], goal=belief.as_json() if belief else None)


def _goal(belief: Belief | None, superseded: list[ReplacedGoal], now: datetime) -> Item:
    replaced = [_replaced(old, now) for old in superseded[::-1][:_SUPERSEDED]]
    if belief is None:
        return Item("No goal", "\n".join(replaced), (f"goal{MORE}",), mark="◇")
    doubt = ["If that is not it, /goal TEXT sets yours"] if belief.basis == "observed" else []
    evidence = "\n".join([*belief.evidence, *replaced, *doubt])
    if belief.basis == "inferred":
        return Item(f"A guess: {belief.text}", evidence, (f"goal {belief.text}", f"goal{MORE}", "goal none"), mark="◇")
    return Item(belief.text, evidence, (f"goal{MORE}",), mark="◆")


def _replaced(old: ReplacedGoal, now: datetime) -> str:
    what = f"my guess “{old.text}”" if old.basis == "inferred" else f"“{old.text}”"
    return f"{old.by.capitalize()} replaced {what} at {clock(old.at, now)}"


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    if goal := goal_of(db, covered.session).text:
        yield Fact(kind="goal", subject=goal)
