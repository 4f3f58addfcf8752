"""Facts for the debrief: each file with a change of Pair's that the user kept."""

from collections.abc import Iterator

from pair.engine.contract.facts import Covered
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.suggestion import standing_changes
from pair.privacy.plain import plain


def facts(db: Db, covered: Covered) -> Iterator[Fact]:
    kept = standing_changes(db, covered.sessions)
    for file in dict.fromkeys(one.file for one in kept):
        there = [one for one in kept if one.file == file]
        yield Fact(
            kind="change_kept",
            subject=plain(file),
            detail="; ".join(one.title for one in there),
            place=there[0].change.place,
        )
