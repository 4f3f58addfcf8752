"""Putting together the facts that the features know about a session."""

from collections.abc import Mapping, Sequence

from pair.engine.contract.facts import CoveredWork
from pair.engine.feature import Features
from pair.git.history import StatusLine
from pair.models.authorship import with_authors
from pair.models.database import Db
from pair.models.facts import Fact, FactSheet, Kind
from pair.models.project import Project
from pair.models.run import latest_runs
from pair.models.session import Session, covered_ids
from pair.readers.programs import is_trivial

# The order of the sheet. All other kinds, which are about tests and commands, stand together at `test_red`.
_ORDER: tuple[Kind, ...] = (
    *("goal", "step_done", "step_open", "test_red", "number", "race", "commit", "change_kept"),
    *("conflict", "unfinished", "untested", "loose_end", "loose_end_closed"),
    *("change", "by_product", "fix", "last_edit", "changes_read"),
    *("changed", "status", "ran", "asked", "searched", "cursor"),
)


def fact_sheet(
    features: Features, db: Db, session: Session, status: Sequence[StatusLine] = (), codes: Mapping[str, str] = {}
) -> FactSheet:
    covered = CoveredWork(session, covered_ids(db, session), status, codes)
    found = [fact for feature in features if feature.facts for fact in feature.facts(db, covered)]
    return numbered(db, session, found)


def numbered(db: Db, session: Session, found: Sequence[Fact]) -> FactSheet:
    found = sorted(
        with_authors(db, session, found),
        key=lambda fact: _ORDER.index(fact.kind if fact.kind in _ORDER else "test_red"),
    )
    facts = tuple(fact.model_copy(update={"id": f"f{number}"}) for number, fact in enumerate(found, 1))
    return FactSheet(project=db.get_one(Project, session.project_id).name, facts=facts)


def has_nothing_new(db: Db, session: Session, sheet: FactSheet) -> bool:
    """Whether the user only read, searched, asked or looked around, and so left the work as the last note has it."""
    ran = any(not is_trivial(run.command) for run in latest_runs(db, session.id, 100))
    return not (ran or sheet.standing("done") or edited_files(sheet) or sheet.of("step_open", "conflict"))


def edited_files(sheet: FactSheet) -> list[Fact]:
    """What the editor saw change. Where the changes themselves were read, only edits that were thrown away count."""
    return [fact for fact in sheet.of("changed") if fact.detail == "discarded" or not sheet.of("changes_read")]
