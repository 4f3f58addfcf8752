"""What the daemon keeps in memory agrees with the rows, and with the editor."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import inspect

from pair import paths
from pair.models import database

_NAME = "memory agrees with the rows"


class Caches:
    def __init__(self, life):
        self._life = life

    def stepped(self):
        if self._life.daemon.service:
            rows = self._life.rows("SELECT machine, row_id, due FROM deadline")
            stored = {(machine, row): datetime.fromisoformat(due).replace(tzinfo=UTC) for machine, row, due in rows}
            kept = self._life.daemon.service.engine.deadlines
            if kept != stored:
                self._life.require(False, _NAME, f"deadlines: {set(kept.items()) ^ set(stored.items())}")

    def audited(self, project, editors):
        """This costs as much as several steps, so it is done a few times a day."""
        life, service = self._life, self._life.daemon.service
        with service.engine.reading() as db, database.reading(life.folder / "data" / paths.DATABASE) as fresh:
            for row in list(db.identity_map.values()):
                stored = fresh.get(type(row), inspect(row).identity)
                life.require(_plain(row) == _plain(stored), _NAME, f"{_plain(row)} is stored as {_plain(stored)}")
            for query, answers in list(db.info.items()):
                for arguments, kept in answers.items():
                    self._check_answer(fresh, query, arguments, kept)
        desk = service.live.projects.get(project.id)
        for file, buffer in desk.buffers.items() if desk else ():
            texts = [editor.text_of(file) for editor in editors if editor.connection.id == buffer.client]
            life.require(texts == [buffer.lines], _NAME, f"{file} is held as {buffer.lines}, and is {texts}")

    def _check_answer(self, fresh, query, arguments, kept):
        if isinstance(arguments, tuple):
            stored = query(fresh, *arguments)
            holds = _plain(kept) == _plain(stored)
        else:
            # One owner's rows. The list may still hold some that its callers are done with, but must lack none.
            since = [self._life.clock.now + timedelta(seconds=self._life.diary.seconds_set_back)]
            stored = list(query(fresh, arguments, *since[: query.__code__.co_argcount - 2]))
            holds = {row.id for row in stored} <= {row.id for row in kept}
        self._life.require(holds, _NAME, f"{query.__name__} gives {kept}, and the rows {stored}")


def _plain(value):
    """A tuple comes back from a JSON column as a list."""
    if hasattr(value, "__table__"):
        return {column.name: _plain(getattr(value, column.name)) for column in value.__table__.columns}
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    return [_plain(one) for one in value] if isinstance(value, list | tuple) else value
