"""Facts for the debrief: the commits, and what is not committed."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.work import commits_of
from pair.privacy.cleaning import cleaned

_STATUS_LINES = 20


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    for commit in commits_of(db, covered.sessions):
        subject = f"{commit.folder}: {commit.subject}" if commit.folder else commit.subject
        yield Fact(kind="commit", subject=subject, detail=commit.hash[:7])
    for change in covered.status[:_STATUS_LINES]:
        yield Fact(kind="status", subject=cleaned(f"{change.code} {change.file}"))
