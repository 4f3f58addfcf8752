"""What the debrief, the Now view and `/forget` get from this feature."""

from collections.abc import Iterator
from pathlib import Path

from sqlmodel import col, delete, select

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.forget import Copies, SessionRows
from pair.engine.contract.views import Item, Section, Viewing
from pair.features.changes.wording import open_facts
from pair.models.changes import Fix, Reading, Snapshot, loose_ends_of
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.project import Project
from pair.privacy.patterns import patterns_in
from pair.privacy.private import is_private

_SHOWN = 5


def facts(db: Db, covered: CoveredWork) -> list[Fact]:
    reading = db.exec(select(Reading).where(Reading.session_id == covered.session.id)).first()
    return [Fact(kind="changes_read", subject=""), *reading.facts] if reading else []


def loose_ends_here(view: Viewing) -> list[Fact]:
    """Those that are open on this branch."""
    branch = view.session().branch
    ends = [
        end for end in loose_ends_of(view.db, view.project) if end.line and end.file and end.branch in (None, branch)
    ]
    private = patterns_in(Path(view.db.get_one(Project, view.project).root), view.config.private) if ends else ()
    return open_facts([end for end in ends if not is_private(end.file, private)])


def in_now(view: Viewing) -> Iterator[Section]:
    found = loose_ends_here(view)
    yield Section("Unfinished", 520, [Item(fact.text, place=fact.place, mark="○") for fact in found[:_SHOWN]])


def erase(db: Db, going: SessionRows) -> Copies:
    """Later snapshots hold the code that the session wrote, and later notes repeat its loose ends."""
    project = going.session.project_id
    ends = [end for end in loose_ends_of(db, project) if end.session_id == going.session.id]
    said = [text for fact in open_facts(ends) for text in (fact.text, fact.step)]
    for table in (Snapshot, Reading, Fix):
        db.exec(delete(table).where(col(table.project_id) == project))
    return Copies(everywhere=[*said, *(end.words for end in ends), *(end.definition for end in ends)])
