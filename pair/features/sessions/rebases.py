"""Following the commits of earlier sessions through a rebase, an amend or a reset."""

from functools import partial
from pathlib import Path

from sqlmodel import col, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.events import InProject
from pair.git import lineage
from pair.jobs.call import Call
from pair.models.entry import Entry
from pair.models.knowledge import family_of
from pair.models.work import recent_subjects
from pair.search.store import amend

routes = Routes()


class CommitsTraced(InProject):
    successors: dict[str, str]


async def trace_commits(project: int, root: Path, subjects: dict[str, str]) -> CommitsTraced:
    return CommitsTraced(project, await lineage.successors(root, subjects))


class Successors(dict[str, str]):
    """By the hash of each recent commit that is on no branch, that of its successor. Empty if it has none."""


@routes.on(events.RepositoryMoved)
def trace(turn: Turn, event: events.RepositoryMoved) -> None:
    if subjects := recent_subjects(turn.db, event.project):
        job = Call(partial(trace_commits, event.project, root_of(turn, event.project), subjects), "session")
        turn.start(f"trace:{event.project}", event.project, job)


@routes.on(CommitsTraced)
def follow(turn: Turn, event: CommitsTraced) -> None:
    known = turn.live.project_state(event.project, Successors)
    moved = {old: new for old, new in event.successors.items() if new and known.get(old) != new}
    if moved:
        moved |= {known[old]: new for old, new in moved.items() if known.get(old)}
        citing = Entry.project_id == family_of(turn.db, event.project), col(Entry.commit).in_(moved)
        for entry in turn.db.exec(select(Entry).where(*citing)).all():
            amend(turn.db, entry, commit=moved[entry.commit or ""])
    known.clear()
    known.update(event.successors)
