"""Keeping the index up with the sessions that end, and `/recall`."""

from collections.abc import Sequence
from functools import partial

from pair import events, paths
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import EntriesAdded
from pair.features.debrief.events import NoteRewritten
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.jobs import job_key
from pair.features.recall.answers import AnswerFromRecall, ArchiveWanted
from pair.features.recall.indexing import index
from pair.features.recall.jobs import Archive, Embed, Recalled, SearchFailed
from pair.jobs.call import Call
from pair.machines.answer import ANSWER
from pair.models.entry import connection_of
from pair.models.knowledge import Recollection, family_of
from pair.models.message import Answer, Message
from pair.models.session import LIVE, Session
from pair.privacy.cleaning import cleaned
from pair.search.commit_search import commit_named
from pair.search.store import rows_with_ids

routes = Routes()


def archive_of(turn: Turn, project: int) -> Archive:
    file, family = turn.live.data / paths.DATABASE, family_of(turn.db, project)
    return Archive(project, file, family, turn.config.recall.meaning, root_of(turn, project))


def not_forgotten(turn: Turn, project: int, entries: Sequence[str]) -> set[str]:
    """The ids that still name an entry or a commit. The user may have forgotten one while a search ran."""
    connection, family = connection_of(turn.db), family_of(turn.db, project)
    stored = rows_with_ids(connection, family, entries)
    return {name for name in entries if name in stored or commit_named(connection, family, name)}


def note_shown(turn: Turn, message: Message, entries: list[str], query: str = "") -> None:
    """Have `message` forgotten with any of those entries."""
    project, session = message.project_id, message.session_id
    turn.db.add(
        Recollection(project_id=project, session_id=session, query=query, entries=entries, message_id=message.id)
    )


@routes.on(events.SessionEnding, events.SessionClosed, NoteRewritten)
def index_session(turn: Turn, event: events.InSession) -> None:
    """In the transaction that ends the session, so that no crash can come between the two."""
    session = turn.db.get_one(Session, event.session)
    if index(turn.db, session):
        turn.emit_last(EntriesAdded(event.project))


@routes.on(events.AnswerClosed)
def index_late_answer(turn: Turn, event: events.AnswerClosed) -> None:
    session = turn.db.get(Session, event.session) if event.session else None
    if session and session.state not in LIVE and index(turn.db, session):
        turn.emit_last(EntriesAdded(event.project))


@routes.on(EntriesAdded, events.SessionStarted)
def embed(turn: Turn, event: events.InProject) -> None:
    """A new session takes up what a crash or a failed download left undone."""
    if turn.config.recall.meaning:
        archive = archive_of(turn, event.project)
        turn.start(f"embed:{archive.family}", event.project, Embed(archive))


@routes.on(events.SessionStarted, events.RepositoryMoved)
def read_history(turn: Turn, event: events.InProject) -> None:
    """When it fails, the log says why and the next commit tries again."""
    archive = archive_of(turn, event.project)
    turn.start(f"history:{archive.family}", event.project, Call(archive.read_history))


@routes.on(events.ConfigChanged)
def embed_when_switched_on(turn: Turn, event: events.ConfigChanged) -> None:
    for project in turn.live.projects:
        turn.emit_last(EntriesAdded(project))


@routes.command("recall", "WORDS")
def recall(turn: Turn, project: int, words: str) -> None:
    """Search this project's earlier sessions and its knowledge."""
    if not words:
        raise PairError("Recall what? Put the words after the command.")
    # Each search has a key of its own, so that a second one does not cancel the first.
    key = f"recall:{turn.client and turn.client.id}:{turn.now.timestamp()}:{hash(words)}"
    search = partial(archive_of(turn, project).recall, cleaned(words))
    turn.start(key, project, Call(search, "card", partial(SearchFailed, project)))


@routes.on(Recalled)
def record(turn: Turn, event: Recalled) -> None:
    query, count = cleaned(event.query), len(event.entries)
    if not_forgotten(turn, event.project, event.entries) != set(event.entries):
        if event.answer is None:
            recall(turn, event.project, query)
        return
    to_ledger(turn, event.project, "recalled", f"{count or 'no'} {'match' if count == 1 else 'matches'} for: {query}")
    if event.answer is None:
        note_shown(turn, reply(turn, event.project, event.text, "card"), list(event.entries), query)
    elif answer := turn.db.get(Answer, event.answer):
        owner = {"project_id": event.project, "session_id": answer.session_id}
        turn.db.add(Recollection(**owner, query=query, entries=list(event.entries), answer_id=answer.id))


@routes.on(ArchiveWanted)
def hand_archive(turn: Turn, event: ArchiveWanted) -> None:
    turn.resume(job_key(event.answer), archive_of(turn, event.project))


@routes.on(SearchFailed)
def explain(turn: Turn, event: SearchFailed) -> None:
    reply(turn, event.project, f"The search failed: {event.reason}", "error")


@ANSWER.action
def look_up(answer: Answer, turn: Turn) -> None:
    answer.starts, answer.started_at = answer.starts + 1, turn.clock
    answer.only_matches = True
    told = turn.db.get_one(Session, answer.session_id).edits_told
    job = AnswerFromRecall(archive_of(turn, answer.project_id), answer.id, answer.question, told)
    turn.start(job_key(answer.id), answer.project_id, job)
