"""Keeping each branch's last five edits with their code, and finding what others have changed in those files since."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.changes.unsaved_edits import with_unsaved_buffers
from pair.features.changes.versions import versions_in
from pair.features.debrief.events import LeftWorkRead
from pair.features.sessions.events import Rested
from pair.git import history
from pair.jobs.call import Call
from pair.models.changes import Code, snapshot_of
from pair.models.note import last_note
from pair.models.session import Session, covered_ids, current_branch, latest_session
from pair.models.trail import Trail, TrailEdit, trail_on, trails_of
from pair.models.work import Touch, touches_of
from pair.place import Place
from pair.privacy.cleaning import cleaned_line
from pair.privacy.private import is_private
from pair.workspace.change import Change
from pair.workspace.files import Files, shown, split

_PLACES = 5
# A formatter or a substitution changes many places at once, and would crowd out what was typed.
_PLACES_AN_EDIT = 2
_LINES_A_PLACE = 4
# Changed lines this close together are one place.
_GAP_LINES = 2

routes = Routes()


class _Span(NamedTuple):
    timestamp: float
    number: int
    file: str
    first: int
    last: int

    def with_code(self, lines: Sequence[str], before: Sequence[str] | None = None) -> TrailEdit:
        """Blank lines are left out. `before` is the file as the session found it, if that is known."""
        written = {at: line for at, line in enumerate(lines[self.first - 1 : self.last], self.first) if line.strip()}
        first, code = min(written, default=self.first), list(written.values())[:_LINES_A_PLACE]
        at = datetime.fromtimestamp(self.timestamp, UTC).isoformat()
        is_undone = before is not None and not any(
            new.start - _GAP_LINES <= self.last and self.first <= new.stop + _GAP_LINES
            for _, new in Change(self.file, 1, list(before), list(lines)).hunks()
        )
        return TrailEdit(self.file, first, at, [] if is_undone else code, is_undone)


def _spans_in(touch: Touch, since: float) -> list[_Span]:
    spans: list[_Span] = []
    for line, number, timestamp in sorted(line for line in touch.changed_lines() if line.timestamp > since):
        if spans and line - (last := spans[-1]).last <= _GAP_LINES:
            spans[-1] = _Span(*max(last[:2], (timestamp, number)), touch.file, last.first, line)
        else:
            spans.append(_Span(timestamp, number, touch.file, line, line))
    return spans


def _touches(turn: Turn, session: Session) -> list[Touch]:
    # An earlier session's lines have not followed this one's edits, so only a file's latest touch is of use.
    latest = {touch.file: touch for touch in touches_of(turn.db, covered_ids(turn.db, session))[::-1]}
    return [touch for touch in latest.values() if not is_private(touch.file, turn.config.private)]


def _last_spans(turn: Turn, project: int, branch: str | None, touches: Sequence[Touch]) -> list[_Span]:
    """Edits from before another branch was left are that branch's."""
    others = [trail.left_at.timestamp() for trail in trails_of(turn.db, project) if trail.branch != branch]
    return spans_since(touches, max(others, default=0))


def spans_since(touches: Sequence[Touch], since: float) -> list[_Span]:
    """The last places that were edited, the oldest first."""
    spans = sorted(span for touch in touches for span in _spans_in(touch, since))
    by_edit = groupby(spans, lambda span: (span.timestamp, span.number))
    return [span for _, of_one in by_edit for span in islice(of_one, _PLACES_AN_EDIT)][-_PLACES:]


def _new_trail(turn: Turn, session: Session, branch: str | None, edits: list[TrailEdit], left_at: datetime) -> Trail:
    """The branch's earlier edits fill it up. An earlier trail stays only while Now still shows it."""
    before = trail_on(turn.db, session.project_id, branch)
    older = [
        old
        for old in (before.places() if before else [])
        if old.at < edits[0].at
        and not any(old.file == new.file and abs(old.line - new.line) <= _GAP_LINES for new in edits)
    ]
    for earlier in trails_of(turn.db, session.project_id):
        if earlier.branch == branch and (earlier.back_at is None or not earlier.is_shown(turn.now)):
            turn.db.delete(earlier)
    places = [*older, *edits][-_PLACES:]
    trail = Trail(project_id=session.project_id, session_id=session.id, branch=branch, left_at=left_at, edits=places)
    turn.db.add(trail)
    turn.db.flush()
    return trail


class TrailRead(InProject):
    """`trail` is None when the branch has none."""

    trail: int | None
    edits: list[TrailEdit]
    head: str
    commits_since: list[tuple[str, str, str]]
    # Whether the user waits for the return screen.
    asked: bool
    # Where the last note's first step is. It is looked for only for that screen.
    first: Place | None = None


def _with_code_now(files: Files, edits: list[TrailEdit], spans: list[_Span], start: Code | None) -> list[TrailEdit]:
    """The edits that `spans` made get their code. Older ones are found again by theirs."""
    fresh = {(span.file, span.first): span for span in spans}
    versions = versions_in(files, start, {span.file for span in spans}) if start and spans else {}
    before = {file: shown(split(version.text)) for file, version in versions.items() if version.text}
    found = []
    for edit in edits:
        place = files.find(Place(edit.file, edit.line), edit.code[0].strip() if edit.code else "")
        if place is None:
            found.append(edit._replace(is_gone=True))
        elif edit.code:
            found.append(edit._replace(line=place.line, is_gone=False))
        elif span := fresh.get((edit.file, edit.line)):
            found.append(span.with_code(files.lines(edit.file) or [], before.get(edit.file)))
        else:
            found.append(edit)
    return found


async def read_trail(
    kept: TrailRead, files: Files, spans: list[_Span], start: Code | None, first_code: str
) -> TrailRead:
    first = kept.first and await asyncio.to_thread(files.find, kept.first, first_code)
    edits = await asyncio.to_thread(_with_code_now, files, kept.edits, spans, start)
    head = kept.head or await history.head(files.root)
    commits = await history.by_others(files.root, head, [edit.file for edit in edits]) if head and edits else []
    since = [(cleaned_line(author), cleaned_line(subject), file) for author, subject, file in commits]
    return replace(kept, edits=edits, head=head, commits_since=since, first=first)


def _read(turn: Turn, project: int, trail: Trail | None, spans: list[_Span], asked: bool) -> None:
    note = last_note(turn.db, project) if asked else None
    kept = TrailRead(project, None, [], "", [], asked, note.place if note else None)
    if trail:
        kept = replace(kept, trail=trail.id, edits=trail.places(), head=trail.head)
    session = latest_session(turn.db, project)
    files = with_unsaved_buffers(turn, project, [session.id] if session else [])
    start = snapshot_of(turn.db, project, "start")
    is_ours = start and session and start.session_id in covered_ids(turn.db, session)
    work = partial(read_trail, kept, files, spans, start.code if start and is_ours else None, note.code if note else "")
    job = Call(work, "card" if asked else "session", lambda reason: kept)
    turn.start(f"trail:{kept.trail}:{asked}:{len(spans)}", project, job)


def update_trail(turn: Turn, project: int, session: Session | None, asked: bool) -> None:
    """Take in the edits of `session`. `asked` means that the user is here, and waits for the return screen."""
    trail = trail_on(turn.db, project, current_branch(turn.db, project))
    touches = _touches(turn, session) if session else []
    spans = _last_spans(turn, project, session.branch, touches) if session else []
    if session and spans:
        trail = _new_trail(turn, session, session.branch, [span.with_code([]) for span in spans], session.active_at)
    if trail and asked:
        trail.back_at = trail.back_at or turn.now
    # The disk does not have an edit that was never saved, and its lines there are other code.
    standing = {touch.file for touch in touches if touch.is_on_disk or touch.unsaved}
    if spans or asked:
        _read(turn, project, trail, [span for span in spans if span.file in standing], asked)


@routes.on(Rested, events.SessionEnding)
def keep_trail(turn: Turn, event: events.InSession) -> None:
    session = turn.db.get_one(Session, event.session)
    trail = trail_on(turn.db, event.project, session.branch)
    if session.worked_at and not (trail and trail.left_at == session.active_at and trail.back_at is None):
        update_trail(turn, event.project, session, asked=False)


@routes.on(events.Greeting, events.BranchSwitched, events.RepositoryMoved)
def look_again(turn: Turn, event: events.InProject) -> None:
    """A pull may have moved the places, and brought the commits of others."""
    if trail := trail_on(turn.db, event.project, current_branch(turn.db, event.project)):
        trail.back_at = trail.back_at or (turn.now if isinstance(event, events.BranchSwitched) else None)
        if trail.head or not isinstance(event, events.RepositoryMoved):
            _read(turn, event.project, trail, [], asked=False)


@routes.on(LeftWorkRead)
def keep_left_trail(turn: Turn, event: LeftWorkRead) -> None:
    """Edits that were carried along to the new branch are not in what was left."""
    session, work = turn.db.get(Session, event.session), event.work
    if session is None or work is None:
        return
    touches = [touch for touch in _touches(turn, session) if touch.file in work.lines]
    if spans := _last_spans(turn, event.project, event.branch, touches):
        edits = [span.with_code(work.lines[span.file], work.lines_before.get(span.file)) for span in spans]
        _new_trail(turn, session, event.branch, edits, turn.now).head = work.head


@routes.on(TrailRead)
def fill_in(turn: Turn, event: TrailRead) -> None:
    trail = turn.db.get(Trail, event.trail) if event.trail else None
    # A session may have been forgotten meanwhile, and its edits with it.
    if trail and trail.project_id == event.project and len(trail.edits) == len(event.edits):
        trail.edits = [
            new if new.code else old._replace(is_gone=new.is_gone)
            for old, new in zip(trail.places(), event.edits, strict=True)
        ]
        trail.head, trail.commits_since = event.head, event.commits_since
        turn.emit_last(events.Changed(event.project))
