"""Keeping knowledge by the rules of its kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pair.features.knowledge import statements
from pair.models.database import Db
from pair.models.entry import Entry, entry_by_id, knowledge
from pair.models.knowledge import family_of
from pair.models.session import Session
from pair.models.work import commits_of, touches_of
from pair.phrasing import folded
from pair.search import store
from pair.search.store import Draft
from pair.search.terms import terms

_DIFF_FILES = 3


@dataclass(frozen=True)
class Kept:
    entry: Entry
    is_new: bool = True
    superseded: Entry | None = None
    # The words that it had before it was rewritten.
    was: str | None = None


def standing(db: Db, family: int, *kinds: str) -> list[Entry]:
    """Without superseded decisions and closed questions."""
    return [entry for entry in knowledge(db, family, *kinds) if not entry.superseded_by and not entry.closed_at]


def keep(db: Db, family: int, draft: Draft, replaces: Entry | None = None) -> Kept:
    """Store `draft`, whose id is made here. A later decision supersedes, and any other later version rewrites."""
    peers, words = standing(db, family, draft.kind), folded(draft.text).rstrip(".")
    twin = next((peer for peer in peers if folded(peer.text).rstrip(".") == words), None)
    if twin and replaces in (None, twin):
        return Kept(twin, is_new=False)
    if replaces is None and draft.kind in ("decision", "convention"):
        replaces = statements.replaced_by(draft.text, peers)
    draft = replace(
        draft,
        # With the time, so that the user can return to a choice that they gave up earlier in the session.
        id=store.knowledge_id(draft.session, draft.kind, f"{draft.text} {draft.at.timestamp()}"),
        section=statements.section_in(draft.quote or draft.text),
    )
    # Distilling can come late, after the user has said something newer.
    is_stale = replaces is not None and replaces.at > draft.at
    if replaces and draft.kind != "decision":
        was = replaces.text
        if not is_stale:
            store.rewrite(db, replaces, draft)
        return Kept(replaces, is_new=not is_stale, was=was)
    entry, is_new = (twin, False) if twin else store.add_knowledge(db, family, draft)
    if replaces and replaces is not entry:
        store.supersede(db, *((entry, replaces) if is_stale else (replaces, entry)))
    return Kept(entry, is_new, None if is_stale else replaces)


def cite_work(db: Db, session: Session) -> None:
    """Have each decision of an ended session cite the commit that carried it out or, with none, the diff."""
    family = family_of(db, session.project_id)
    key = store.session_key(db, family, session.id)
    decisions = [entry for entry in knowledge(db, family, "decision") if entry.session == key and not entry.commit]
    if not decisions:
        return
    commits, touches = commits_of(db, [session.id])[::-1], touches_of(db, [session.id])
    for entry in decisions:
        # What came after it was given up carried out its successor.
        later = entry_by_id(db, family, entry.superseded_by) if entry.superseded_by else None
        its = [commit for commit in commits if not later or commit.noticed_at < later.at]
        own = set(terms(entry.text))
        fits = [(len(own.intersection(terms(commit.subject))), commit.noticed_at >= entry.at) for commit in its]
        edited = [touch.file for touch in touches if touch.edited_at and (not later or touch.edited_at < later.at)]
        if any(map(any, fits)):
            store.amend(db, entry, commit=its[fits.index(max(fits))].hash)
        elif edited and not commits and not entry.section:
            store.amend(db, entry, section=f"that session's uncommitted diff of {', '.join(edited[:_DIFF_FILES])}")


def age(at: datetime, now: datetime) -> str:
    days = (now.astimezone().date() - at.astimezone().date()).days
    return "from today" if days < 1 else "1 day old" if days == 1 else f"{days} days old"


def questions_listed(questions: Sequence[Entry], now: datetime) -> str:
    return "\n".join(f"Open question {entry.number}, {age(entry.at, now)}: {entry.text}" for entry in questions)
