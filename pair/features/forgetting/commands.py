"""`/forget`: what it names, asking first, and leaving the engine with nothing that points at a row that is gone."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from sqlmodel import col, select

from pair import events
from pair.engine.contract.forget import FORGOTTEN
from pair.engine.effects import Arm
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.forgetting import erasing
from pair.features.forgetting.projects import project_named, remembered
from pair.features.forgetting.striking import project_tables
from pair.machines.forgetting import FORGETTING
from pair.models.entry import Entry, connection_of, entry_by_id, entry_by_number, knowledge
from pair.models.knowledge import Forgetting, family_of, members_of
from pair.models.project import Project
from pair.models.query_cache import clear_query_cache
from pair.models.session import LIVE, Session, latest_session, sessions_in
from pair.models.strike import PendingStrike, Strike
from pair.models.thought import Thought, last_thoughts
from pair.phrasing import counted
from pair.privacy.plain import plain
from pair.search.commit_search import commit_named
from pair.search.store import own_prefix, own_session_id, session_key
from pair.times import clock

_USAGE = (
    "Say /forget N for an entry, /forget note, /forget commit HASH, /forget session [DATE|ID], "
    "or /forget project [NUMBER|FOLDER]."
)

routes = Routes()


@dataclass(frozen=True)
class _Deleted:
    summary: str
    strikes: list[Strike]


class _WorkStopped(events.InProject):
    """What was under way has stopped, so the rows can go. `forget` deletes them, and says what went."""

    family: int
    forget: Callable[[], _Deleted]


@routes.command(
    "forget",
    "N | note | commit HASH | session [DATE|ID] | project [NUMBER|FOLDER]",
    choices=["note", "commit", "session", "project"],
)
def forget(turn: Turn, project: int, argument: str) -> None:
    """Forget an entry, your last kept line, a commit, a session or a project for good. The last two ask first."""
    words, family = argument.split(), family_of(turn.db, project)
    is_sure = "--yes" in words
    going = None
    parts = sorted((feature.forget for feature in turn.live.features), key=lambda part: part.rank)
    first, *rest = [word for word in words if word != "--yes"] or [""]
    if is_project := first.lower() == "project":
        other = project_named(turn.live.features, turn.db, " ".join(rest)) if rest else None
        family, name = (other.id, f"the project in {plain(other.root)}") if other else (family, "this project")
        warning = f"This forgets every session, note and piece of knowledge of {name} and its worktrees"
        target, action = f"project {other.id}" if other else "project", partial(_forget_project, turn, family, name)
    elif first.lower() == "session":
        key, began = _session_named(turn, project, " ".join(rest))
        name, own = f"the session of {began.astimezone():%Y-%m-%d %H:%M}", own_session_id(turn.db, family, key)
        count = sum(entry.session == key for entry in knowledge(turn.db, family))
        session = turn.db.get(Session, own) if own else None
        is_live = session and session.state in LIVE
        warning = f"This forgets {name}{', which is running' if is_live else ''}: its chat, its runs, its note"
        warning += f" and {counted(count, 'piece')} of knowledge" if count else ""
        if session:
            going = erasing.rows_of_session(turn.live.features, turn.db, session)
            warning = ". ".join([warning, *(sentence for part in parts for sentence in part.warning(going))])
        target, action = f"session {key}", partial(_forget_session, turn, family, key, name)
    elif first.lower() == "note" and not rest:
        target, warning = "", ""
        action = partial(_forget_thought, turn, _last_thought(turn, project))
    else:
        target, warning = "", ""
        named, words = (_commit_named, rest) if first.lower() == "commit" else (_entry_named, [first, *rest])
        action = partial(_forget_entry, turn, named(turn, family, " ".join(words)))
    if warning and not is_sure:
        reply(turn, project, f"{warning}. It cannot be undone.", actions=f"/forget {target} --yes")
        return
    members = members_of(turn.db, family)
    # An answer on its way may have been shown what is to go.
    stops: list[events.Event] = [events.StopAsked(member) for member in members]
    if is_project:
        stops += [stop for member in members for part in parts for stop in part.stop_project(turn.db, member)]
    elif going:
        stops += [stop for part in parts for stop in part.stop(going)]
    for stop in stops:
        turn.emit(stop)
    turn.emit_last(_WorkStopped(project, family, action))


def _entry_named(turn: Turn, family: int, name: str) -> Entry:
    number = name.lstrip("#")
    entry = entry_by_number(turn.db, family, int(number)) if number.isdecimal() and len(number) < 10 else None
    if entry := entry or entry_by_id(turn.db, family, name) or commit_named(connection_of(turn.db), family, name):
        return entry
    raise PairError(f"There is no such entry. {_USAGE}" if name else _USAGE)


def _commit_named(turn: Turn, family: int, name: str) -> Entry:
    if commit := commit_named(connection_of(turn.db), family, name.lower()):
        return commit
    raise PairError("Recall has no such commit. Give at least 7 characters of its hash, as /recall shows it.")


def _last_thought(turn: Turn, project: int) -> Thought:
    if found := last_thoughts(turn.db, project, 1, Thought.text != FORGOTTEN):
        return found[0]
    raise PairError("No line of yours is kept here.")


def _session_named(turn: Turn, project: int, name: str) -> tuple[str, datetime]:
    """Its key and its beginning. With no name, the one that is running, or else the latest."""
    family = family_of(turn.db, project)
    if not name and (latest := latest_session(turn.db, project)):
        return session_key(turn.db, family, latest.id), latest.started_at
    query = "SELECT session, first_at FROM recall_session WHERE project_id = ?"
    indexed = connection_of(turn.db).execute(query, (family,))
    began = {entry.session: entry.at for entry in knowledge(turn.db, family)}
    began |= {key: datetime.fromisoformat(at).replace(tzinfo=UTC) for key, at in indexed}
    origin = own_prefix(turn.db, family)
    own = select(Session.id, Session.started_at).where(col(Session.project_id).in_(members_of(turn.db, family)))
    began |= {f"{origin}{number}": at for number, at in turn.db.exec(own)}
    found = [key for key in (name, f"{origin}{name}") if key in began][:1]
    found = found or [key for key, at in began.items() if at.astimezone().date().isoformat() == name]
    if not found:
        raise PairError("There is no such session. Name it by its date, as in 2026-10-20, or by its id.")
    if found[1:]:
        listed = ", ".join(
            f"{key} ({began[key].astimezone():%H:%M})" for key in sorted(found, key=began.__getitem__)[:20]
        )
        raise PairError(f"That day has {len(found)} sessions. Name one by its id: {listed}.")
    return found[0], began[found[0]]


def _forget_entry(turn: Turn, entry: Entry) -> _Deleted:
    label = entry.number or (entry.kind == "commit" and (entry.commit or "")[:7])
    name = f"{entry.kind.capitalize()} {label}" if label else f"That {entry.kind} entry"
    strikes, alike = erasing.forget_entry(turn.live.features, turn.db, entry, turn.now)
    numbers = ", ".join(str(other.number) for other in alike)
    staying = f" Its words are also in these entries, which stay: {numbers}." if alike else ""
    return _Deleted(f"{name} is forgotten.{staying}", strikes)


def _forget_thought(turn: Turn, thought: Thought) -> _Deleted:
    summary = f"Your line of {clock(thought.at, turn.now)} is forgotten."
    return _Deleted(summary, erasing.forget_thought(turn.db, thought))


def _forget_session(turn: Turn, family: int, key: str, name: str) -> _Deleted:
    if own := own_session_id(turn.db, family, key):
        turn.cancel(f"debrief:{own}")
    strikes = erasing.forget_session(turn.live.features, turn.db, family, key)
    return _Deleted(f"{name.capitalize()} is forgotten.", strikes)


def _forget_project(turn: Turn, family: int, name: str) -> _Deleted:
    members = members_of(turn.db, family)
    for session in sessions_in(turn.db, "ending", "unnoted"):
        if session.project_id in members:
            turn.cancel(f"debrief:{session.id}")
    erasing.forget_project(turn.db, family, turn.now)
    root = turn.db.get_one(Project, family).root
    others = [
        f" Another repository that was in its folder is still remembered: /forget project {other.id} forgets that."
        for other in remembered(turn.live.features, turn.db)
        if other.root == root
    ]
    return _Deleted(f"{name[0].upper()}{name[1:]} is forgotten.{''.join(others)}", [])


@routes.on(_WorkStopped)
def erase(turn: Turn, event: _WorkStopped) -> None:
    if turn.closing:
        # What the stopping set off still expects its rows.
        turn.emit_last(event)
        return
    turn.journal.write(turn.db)
    deleted = event.forget()
    turn.db.flush()
    clear_query_cache(turn.db)
    _drop_orphans(turn)
    for member in members_of(turn.db, event.family):
        turn.emit_last(events.Changed(member))
        turn.emit(events.Forgot(member))
    forgetting = FORGETTING.create(turn, Forgetting(project_id=event.project, summary=deleted.summary))
    for strike in deleted.strikes:
        turn.db.add(PendingStrike(project_id=event.project, forgetting_id=forgetting.id, strike=strike))
    FORGETTING.fire(turn, forgetting, "scrub")


def _drop_orphans(turn: Turn) -> None:
    """Deadlines, jobs and traces of rows that are gone."""
    connection = connection_of(turn.db)
    for table in project_tables(connection):
        orphaned = f'machine = ? AND row_id NOT IN (SELECT rowid FROM "{table}")'
        for (row_id,) in connection.execute(f"SELECT row_id FROM deadline WHERE {orphaned}", (table,)).fetchall():
            turn.effects.append(Arm(table, row_id, None))
            turn.cancel(f"{table}:{row_id}")
        for pointing in ("deadline", "transition"):
            connection.execute(f"DELETE FROM {pointing} WHERE {orphaned}", (table,))
