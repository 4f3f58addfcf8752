"""The `leftover` trigger, and `/leftover`: a debugging aid from this session has been staged or committed."""

from collections.abc import Awaitable, Callable, Iterator
from datetime import timedelta
from functools import partial

from pair import events
from pair.engine.contract.sources import Watch
from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.engine.live import Live
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import InProject, InSession
from pair.features.changes.unsaved_edits import with_unsaved_buffers
from pair.features.editor.actions import editor_for, files_of
from pair.features.noticing.staged_aids import Leftover, leftovers_in, removal_of
from pair.features.remarks.events import GateCheck, Offered
from pair.features.sessions.commits import git_files
from pair.features.suggestions.commands import ready
from pair.features.suggestions.events import Suggested
from pair.jobs.call import Call
from pair.models.changes import FoundEnd, LooseEnd, loose_ends_of, snapshot_of
from pair.models.database import Db
from pair.models.move import standing_moves
from pair.models.remark import recent_remarks, was_offered
from pair.models.session import Session, chain, live_session
from pair.models.suggestion import on_offer
from pair.phrasing import clipped
from pair.place import Place
from pair.workspace.change import Change

_NAMES = {"debug_print": "debug print", "breakpoint": "breakpoint", "focused_test": "focused test"}
_CODE_CHARS = 60

routes = Routes()


class _Left(Cause, frozen=True):
    file: str
    key: str
    # Of its line.
    digest: str
    is_removable: bool = False
    # How many more were found with it.
    others: int = 0

    card = CardKind("leftover", priority=7, ends_with_session=True)

    def hint(self, db: Db, prefix: str) -> str:
        removal = f" {prefix}leftover takes it out." if self.is_removable else ""
        return removal + (f" {prefix}now has {self.others} more." if self.others else "")

    def still_holds(self, db: Db, project: int) -> bool:
        return any((end.file, end.key) == (self.file, self.key) and end.line for end in loose_ends_of(db, project))


LEFTOVER = Trigger(
    "leftover",
    "a debug print, a breakpoint or a focused test from this session is staged or committed",
    [_Left],
    lasts=timedelta(minutes=30),
    rule_score=8,
    urgent=True,
)


class _IndexWritten(InProject):
    pass


class _IndexRead(InSession):
    found: list[Leftover]


class _RemovalReady(InProject):
    change: Change
    # The one that told of it, which has then proved useful.
    remark: int | None


class _RemovalOffered(InProject):
    pass


def indexes(live: Live) -> Iterator[Watch]:
    for project in live.projects:
        yield Watch(_IndexWritten(project), git_files(live, project, "index"))


@routes.on(_IndexWritten, events.Committed)
def look(turn: Turn, event: InProject) -> None:
    session, start = live_session(turn.db, event.project), snapshot_of(turn.db, event.project, "start")
    covered = chain(turn.db, session) if session else []
    if session and start and start.session_id == covered[0].id:
        files = with_unsaved_buffers(turn, event.project, [session.id])
        find = partial(leftovers_in, files, start.code, covered[0].git_mark, covered[0].started_at)
        turn.start(f"leftovers:{event.project}", event.project, Call(partial(_read, event.project, session.id, find)))


async def _read(project: int, session: int, find: Callable[[], Awaitable[list[Leftover]]]) -> _IndexRead:
    return _IndexRead(project, session, await find())


@routes.on(_IndexRead)
def offer(turn: Turn, event: _IndexRead) -> None:
    """One remark speaks for all that are new, and each has its card."""
    session = live_session(turn.db, event.project)
    if session is None or session.id != event.session:
        return
    _keep_as_loose_ends(turn, session, event.found)
    news = [one for one in event.found if not was_offered(turn.db, session.id, _key(one.end))]
    for one in news:
        end, place = one.end, Place(one.end.file, one.end.line or 1)
        state = f"went into commit {one.commit[:7]}" if one.commit else "is staged"
        code = f": `{clipped(end.words, _CODE_CHARS)}`" if end.words else ""
        fact = f"A {_NAMES[end.kind]} {state}, at {place}{code}."
        cause = _Left(
            file=end.file, key=end.key, digest=one.digest, is_removable=one.is_removable, others=len(news) - 1
        )
        turn.emit(
            Offered(
                event.project,
                session.id,
                LEFTOVER,
                cause,
                _key(end),
                fact,
                fact,
                place,
                action=f"leftover {place}" if one.is_removable else "",
                card_text=f"Take out the {'focus' if end.kind == 'focused_test' else _NAMES[end.kind]}{code}",
                quiet=one is not news[0],
            )
        )
    turn.emit_last(GateCheck(event.project))
    turn.emit_last(events.Changed(event.project))


def _key(end: FoundEnd) -> str:
    return f"leftover:{end.file}:{end.key}"


def _keep_as_loose_ends(turn: Turn, session: Session, found: list[Leftover]) -> None:
    """As rows, they show in Now and are followed until they are gone. One that is unstaged waits for the note."""
    unlisted = {(one.end.file, one.end.key): one.end for one in found}
    for end in list(loose_ends_of(turn.db, session.project_id)):
        if end.branch not in (None, session.branch):
            continue
        if same := unlisted.pop((end.file, end.key), None):
            end.line = same.line
        elif end.session_id == session.id and was_offered(turn.db, session.id, _key(end)):
            turn.db.delete(end)
    for new in unlisted.values():
        turn.db.add(LooseEnd(project_id=session.project_id, session_id=session.id, branch=session.branch, **vars(new)))


@routes.command("leftover", "[FILE:LINE]")
def remove(turn: Turn, project: int, place: str) -> None:
    """Take a debug print, breakpoint or test's focus that is staged or committed out of Neovim's buffer."""
    cards = [move for move in standing_moves(turn.db, project, turn.now)[::-1] if move.trigger == LEFTOVER.name]
    cards = [move for move in cards if _Left.of(move).still_holds(turn.db, project)]
    if not place:
        first = next((move for move in cards if move.state == "open"), cards[0] if cards else None)
        if first is None:
            raise PairError("I know of no leftover that is staged or committed, and safe to take out.")
        # So that its card is taken too.
        turn.emit(events.Commanded(project, "leftover", first.action.partition(" ")[2]))
        return
    card = next((move for move in cards if move.action == f"leftover {place}"), None)
    if card is None or card.place is None:
        raise PairError(f"I know of no leftover at {place}. /now shows those that stand.")
    editor_for(turn, project)
    removal = partial(removal_of, files_of(turn, project), card.place, _Left.of(card).digest)
    told = next((one.id for one in recent_remarks(turn.db, project, turn.now) if one.moment_id == card.moment_id), None)
    job = Call(lambda: _RemovalReady(project, removal(), told), "change", partial(events.Refused, project, None))
    turn.start(f"leftover:{project}:{place}", project, job)


@routes.on(_RemovalReady)
def suggest(turn: Turn, event: _RemovalReady) -> None:
    turn.emit(Suggested(event.project, event.change, "take out a leftover", "leftover", event.remark))
    turn.emit(_RemovalOffered(event.project))


@routes.on(_RemovalOffered)
def take(turn: Turn, event: _RemovalOffered) -> None:
    """The user has said yes already, so it is not shown first."""
    for suggestion in on_offer(turn.db, event.project):
        if suggestion.origin == "leftover" and suggestion.shown_at is None:
            suggestion.shown_at = turn.now
            ready(turn, suggestion)
