"""Proposals in the Working view, knowledge in the Memory view, and a session's decisions for its note."""

from collections.abc import Iterator
from datetime import datetime

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.views import MORE, Item, Section, Viewing
from pair.features.knowledge.entries import age, standing
from pair.models.database import Db
from pair.models.entry import Entry, knowledge
from pair.models.facts import Fact
from pair.models.knowledge import family_of, waiting_proposals
from pair.search.store import session_key


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    family = family_of(db, covered.session.project_id)
    sessions = {session_key(db, family, session) for session in covered.sessions}
    for entry in reversed(standing(db, family, "decision")):
        if entry.session in sessions:
            yield Fact(kind="decision", subject=entry.text)


def in_working(view: Viewing) -> Iterator[Section]:
    for one in waiting_proposals(view.db, view.project):
        evidence = f"From {one.source or 'an agent'}" + (f"\nReason: {one.reason}" if one.reason else "")
        actions = f"proposal yes {one.number}", f"proposal no {one.number}"
        item = Item(f"Proposal {one.number}, a {one.kind}: {one.text}", evidence, actions, mark="?")
        yield Section("Needs you", 130, [item])


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Knowledge", 100, items(view.db, view.project, view.now))


def items(db: Db, project: int, now: datetime) -> list[Item]:
    """All of the project's knowledge, newest first."""
    entries = knowledge(db, family_of(db, project))
    numbers = {entry.id: entry.number for entry in entries}
    return [_item(entry, numbers.get(entry.superseded_by or ""), now) for entry in reversed(entries)]


def _item(entry: Entry, superseded_by: int | None, now: datetime) -> Item:
    state, actions = f", superseded by {superseded_by}" if superseded_by else "", [f"source {entry.number}"]
    if entry.kind == "question" and not entry.closed_at:
        state = f", {age(entry.at, now)}"
        actions.append(f"close {entry.number}{MORE}")
    if not entry.superseded_by and not entry.closed_at:
        actions.append(f"correct {entry.number}{MORE}")
    sources = [
        f"{entry.at.astimezone().date()}{f', by {entry.author}' if entry.author else ''}",
        entry.quote and f"“{entry.quote}”",
        entry.commit and f"commit {entry.commit[:12]}",
        entry.section,
    ]
    text = f"{entry.kind.capitalize()} {entry.number}{state}: {entry.paragraph}"
    return Item(text, "; ".join(filter(None, sources)), (*actions, f"forget {entry.number}"))
