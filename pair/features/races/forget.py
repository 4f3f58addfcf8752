"""Forgetting a session takes the races that began in it, and the notes that it gave any race."""

from collections.abc import Iterator

from sqlmodel import col, select, update

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.events import Event
from pair.features.races.events import RaceStopAsked
from pair.models.database import Db
from pair.models.entry import connection_of
from pair.models.knowledge import family_of
from pair.models.machine import Row
from pair.models.race import Race
from pair.models.session import Session
from pair.models.setting import Settings
from pair.models.task import Task
from pair.search.commit_index import forget_commits


def _rows(db: Db, session: Session) -> list[Row]:
    """With their tasks, since a race that was resumed later has a task of that later time."""
    races = db.exec(select(Race).where(Race.project_id == session.project_id))
    begun = [race for race in races if session.covers(race.created_at)]
    return [*begun, *db.exec(select(Task).where(col(Task.id).in_([race.task_id for race in begun])))]


def _stop(going: SessionRows) -> Iterator[Event]:
    """Until the user's yes, a race has no task that would stop it."""
    for race in going.of(Race):
        if race.state == "confirming" and race.task_id is None:
            yield RaceStopAsked(race.project_id, race.id)


def _erase(db: Db, going: SessionRows) -> Copies:
    races = going.of(Race)
    setups = col(Settings.setup).in_([race.terms.setup for race in races])
    db.exec(update(Settings).where(col(Settings.project_id) == going.session.project_id, setups).values(setup=""))
    # A winner's commit has the race's title, and need not be among the session's own.
    titles = {race.commit: race.terms.title for race in races if race.commit}
    forget_commits(connection_of(db), family_of(db, going.session.project_id), titles, [])
    words = [text for race in races for text in (race.terms.goal, f"Check: `{race.terms.check}`")]
    for race in db.exec(select(Race).where(Race.project_id == going.session.project_id)):
        words += [note.text for note in race.notes if note.session == going.session.id]
        race.notes = [note for note in race.notes if note.session != going.session.id]
    return Copies(words)


FORGET = Forget(rows=_rows, stop=_stop, erase=_erase)
