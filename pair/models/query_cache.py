"""Answers that nearly every event asks for, kept between events for as long as the rows behind them stand.

A query through the ORM costs about half a millisecond, and an event has five. Nobody has to say that an answer is out
of date: the database session's own events drop it. A deletion or a bulk update drops the answers from its table,
and from those that refer to it, since cascades change rows that the session does not hear of.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Table, UpdateBase, event
from sqlalchemy.orm import ORMExecuteState, Session, object_session

from pair.models.database import Db

P = ParamSpec("P")
T = TypeVar("T")

_MOST_ANSWERS = 64
# By table: what to do when a row of it is added.
_on_add: dict[type, list[Callable[[Db, Any], None]]] = defaultdict(list)
# By table: the queries that read it.
_readers: dict[Table, set[object]] = defaultdict(set)


def cached_query(*columns: Any) -> Callable[[Callable[Concatenate[Db, P], T]], Callable[Concatenate[Db, P], T]]:
    """Keep a query's answers until one of `columns` is set, or a row joins one of their tables.

    Rows in an answer are the session's own objects, so their other columns are always current.
    """

    def decorate(query: Callable[Concatenate[Db, P], T]) -> Callable[Concatenate[Db, P], T]:
        def drop(db: Db, row: object) -> None:
            db.info.pop(query, None)

        def on_set(row: object, *_: object) -> None:
            if db := object_session(row):
                db.info.pop(query, None)

        for column in columns:
            event.listen(column, "set", on_set)
            _on_add[column.class_].append(drop)
            _readers[column.class_.__table__].add(query)

        @wraps(query)
        def ask(db: Db, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return _answer(db, query, (*args, *kwargs.items()), lambda: query(db, *args, **kwargs))

        return ask

    return decorate


def cached_rows(owner: Any) -> Callable[[Callable[..., Iterable[T]]], Callable[..., list[T]]]:
    """Read the rows of one `owner`, such as a project, once. Each row that is added for it joins the list's end.

    Arguments after the owner count for that first reading alone. The caller takes out the rows that it is done with.
    """

    def decorate(query: Callable[..., Iterable[T]]) -> Callable[..., list[T]]:
        def join(db: Db, row: T) -> None:
            if (rows := db.info.get(query, {}).get(getattr(row, owner.key))) is not None:
                rows.append(row)

        _on_add[owner.class_].append(join)
        _readers[owner.class_.__table__].add(query)

        @wraps(query)
        def ask(db: Db, key: int, *args: object) -> list[T]:
            rows = _answer(db, query, key, lambda: list(query(db, key, *args)))
            if rows and rows[-1] in db.new:
                # It has no id until then.
                db.flush()
            return rows

        return ask

    return decorate


def clear_query_cache(db: Db) -> None:
    """Have every row read afresh, after a rollback or a change that went past the ORM."""
    db.expunge_all()
    db.info.clear()


def _answer(db: Db, query: object, key: Hashable, find: Callable[[], T]) -> T:
    if db.deleted:
        db.flush()
    answers: dict[Hashable, T] = db.info.get(query, {})
    if key not in answers:
        # The query may flush, and so drop what was there.
        found = find()
        answers = db.info.setdefault(query, {})
        if len(answers) >= _MOST_ANSWERS:
            del answers[next(iter(answers))]
        answers[key] = found
    return answers[key]


@event.listens_for(Db, "transient_to_pending")
def _added(db: Db, row: object) -> None:
    for follow in _on_add.get(type(row), ()):
        follow(db, row)


@event.listens_for(Db, "persistent_to_deleted")
def _deleted(db: Db, row: Any) -> None:
    _drop_answers(db, row.__table__)


@event.listens_for(Db, "do_orm_execute")
def _executed(execution: ORMExecuteState) -> None:
    statement = execution.statement
    if isinstance(statement, UpdateBase):
        _drop_answers(execution.session, statement.entity_description["table"])
    elif not execution.is_select:
        execution.session.info.clear()


def _drop_answers(db: Session, changed: Table) -> None:
    for table, queries in _readers.items():
        for query in queries if changed in _with_parents(table) else ():
            db.info.pop(query, None)


@cache
def _with_parents(table: Table) -> list[Table]:
    """It, and the tables from which a cascade can reach it."""
    found = [table]
    for one in found:
        found += {key.column.table for key in one.foreign_keys}.difference(found)
    return found
