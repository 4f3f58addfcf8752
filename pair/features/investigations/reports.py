"""What a session's investigations found, for its note."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.features.investigations.handlers import Params
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import chain
from pair.models.task import finished_investigations


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    session = covered.session
    tasks = finished_investigations(db, session.project_id, chain(db, session)[0].started_at, session.ended_at)
    for task in {task.title: task for task in reversed(tasks)}.values():
        params = task.read(Params)
        name, found = params.subject or f"`{params.command}`", task.result.rstrip(".")
        text = f"Investigated {name}: {found[:1].lower()}{found[1:]}"
        yield Fact(kind="finding", subject=task.result, detail=name, place=task.place, text=text)
