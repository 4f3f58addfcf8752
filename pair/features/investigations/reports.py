"""What a session's investigations found, for its note."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.features.investigations.handlers import Params
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.run import checks_of
from pair.models.session import chain
from pair.models.task import finished_investigations


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    """Once a test passes again, the note says after which change, and what had broken it is no news."""
    session = covered.session
    passing = {check.key for check in checks_of(db, session.id) if check.result == "green"}
    tasks = finished_investigations(db, session.project_id, chain(db, session)[0].started_at, session.ended_at)
    for task in {task.title: task for task in reversed(tasks)}.values():
        params = task.read(Params)
        if params.test and params.test[0] in passing:
            continue
        name, found = params.subject or f"`{params.command}`", task.result.rstrip(".")
        text = f"Investigated {name}: {found[:1].lower()}{found[1:]}"
        yield Fact(kind="finding", subject=task.result, detail=name, place=task.place, text=text)
