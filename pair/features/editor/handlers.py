"""Following the editor: the text of its buffers, the cursor, and which lines the user changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pair import events, limits
from pair.engine.live import Buffer, Client
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import Hunk
from pair.models.run import Check, Run, checks_of
from pair.models.session import Session, live_session
from pair.models.work import CHANGED_LINES, ChangedLine, Touch, touch_of, touches_of

routes = Routes()


@dataclass
class _AsSaved:
    """A file's text when one editor last read or wrote it, and the lines of its failures before they moved."""

    client: int
    lines: list[str]
    # By the check's id and its run's.
    checks: dict[tuple[int, int | None], int] = field(default_factory=dict)
    # By the run's id and the problem's index.
    problems: dict[tuple[int, int], int] = field(default_factory=dict)


class _SavedFiles(dict[str, _AsSaved]):
    pass


def texts_as_saved(turn: Turn, project: int) -> dict[str, list[str]]:
    """By file, the text of each open buffer when it was last read or written."""
    return {file: saved.lines for file, saved in turn.live.project_state(project, _SavedFiles).items()}


@routes.on(events.Activity)
def note_editor_in_use(turn: Turn, event: events.Activity) -> None:
    if turn.client:
        turn.client.active_at = turn.now


@routes.on(events.CursorAt)
def follow_cursor(turn: Turn, event: events.CursorAt) -> None:
    if event.file and (session := live_session(turn.db, event.project)):
        session.cursor_file, session.cursor_line = event.file, event.line


@routes.on(events.CursorAt, events.Pressed)
def prefer_editor_in_use(turn: Turn, event: events.CursorAt | events.Pressed) -> None:
    """Two editors may hold one file, each with its own text. The one that counts is the one before the user."""
    client = turn.client
    if client and client.cursor and (file := client.cursor[0]):
        held = turn.live.projects[event.project].buffers.get(file)
        if held and held.client != client.id and client is turn.live.editor(event.project):
            _ask_for_text(turn, event.project, file, [client])


def _ask_for_text(turn: Turn, project: int, file: str, editors: list[Client]) -> None:
    """An editor that does not hold the file ignores it."""
    for editor in editors:
        turn.send(editor, "watch", file=str(turn.live.projects[project].root / file))


@routes.on(events.SessionStarted)
def start_at_cursor(turn: Turn, event: events.SessionStarted) -> None:
    editor = turn.live.editor(event.project)
    if editor and editor.cursor:
        turn.emit(events.CursorAt(event.project, *editor.cursor))


@routes.on(events.BufferOpened)
def watch(turn: Turn, event: events.BufferOpened) -> None:
    assert turn.client
    turn.send(turn.client, "watch", file=event.path)


@routes.on(events.BufferRead)
def hold_buffer(turn: Turn, event: events.BufferRead) -> None:
    assert turn.client
    buffers = turn.live.projects[event.project].buffers
    if buffers.pop(event.file, None) and event.lines is None:
        others = [editor for editor in turn.live.attached(event.project, "nvim") if editor is not turn.client]
        _ask_for_text(turn, event.project, event.file, others)
    if event.lines is not None and sum(map(len, event.lines)) <= limits.BUFFER_BYTES:
        buffers[event.file] = Buffer(turn.client.id, event.lines)
        if len(buffers) > limits.BUFFERS_PER_PROJECT:
            del buffers[next(iter(buffers))]


@routes.on(events.Left)
def drop_buffers(turn: Turn, event: events.Left) -> None:
    if state := turn.live.projects.get(event.project):
        for file in [file for file, buffer in state.buffers.items() if buffer.client not in turn.live.clients]:
            del state.buffers[file]
            _ask_for_text(turn, event.project, file, turn.live.attached(event.project, "nvim"))


@routes.on(events.BufferChanged)
def mirror(turn: Turn, event: events.BufferChanged) -> None:
    """Apply the hunks. When they do not fit the text that is held, ask for the whole of it again."""
    assert turn.client
    state = turn.live.projects[event.project]
    buffer = state.buffers.pop(event.file, None)
    lines = _applied(buffer.lines, event.hunks) if buffer and buffer.client == turn.client.id else None
    if lines is not None:
        state.buffers[event.file] = Buffer(turn.client.id, lines)
    elif any(hunk.lines is not None for hunk in event.hunks):
        _ask_for_text(turn, event.project, event.file, [turn.client])


def _applied(before: list[str], hunks: tuple[Hunk, ...]) -> list[str] | None:
    lines = list(before)
    for hunk in hunks:
        start, added = hunk.first - 1, hunk.lines or []
        if len(added) != hunk.added or start + hunk.removed > len(lines):
            return None
        lines[start : start + hunk.removed] = added
    return lines if sum(map(len, lines)) <= limits.BUFFER_BYTES else None


@routes.on(events.BufferChanged)
def track_lines(turn: Turn, event: events.BufferChanged) -> None:
    session = live_session(turn.db, event.project)
    if session is None:
        return
    by_user = isinstance(event, events.Edited)
    touch = _touch(turn, session, event.file) if by_user else touch_of(turn.db, session.id, event.file)
    if touch:
        lines = {changed.line: changed for changed in touch.changed_lines()}
        session.edits += by_user
        for hunk in event.hunks:
            lines = {hunk.follow(line): changed for line, changed in lines.items()}
            if by_user:
                fresh = range(hunk.first, hunk.first + min(max(hunk.added, 1), CHANGED_LINES))
                lines |= {line: ChangedLine(line, session.edits, turn.now.timestamp()) for line in fresh}
        moved = [ChangedLine(line, changed.edit, changed.timestamp) for line, changed in lines.items()]
        touch.lines = sorted(moved, key=lambda changed: (-changed.edit, changed.line))[:CHANGED_LINES]
        if by_user:
            touch.edited_at, touch.unsaved = turn.now, True
    if any(hunk.added != hunk.removed for hunk in event.hunks):
        _follow_failures(turn, session, event)


def _follow_failures(turn: Turn, session: Session, event: events.BufferChanged) -> None:
    """The note and the quickfix list name a failure's place as it is now."""
    saved = turn.live.project_state(event.project, _SavedFiles).get(event.file) or _AsSaved(0, [])
    checks = checks_of(turn.db, session.id)
    for check in checks:
        if check.file == event.file:
            saved.checks.setdefault((check.id, check.run_id), check.line)
            check.line = event.follow(check.line)
    for run in _red_runs(turn, checks):
        for index, (file, line, _) in enumerate(run.problems):
            if file == event.file:
                saved.problems.setdefault((run.id, index), line)
        run.problems = [
            (file, event.follow(line) if file == event.file else line, text) for file, line, text in run.problems
        ]


def _red_runs(turn: Turn, checks: Sequence[Check]) -> list[Run]:
    red = {check.run_id for check in checks if check.result == "red" and check.run_id}
    return list(filter(None, (turn.db.get(Run, run) for run in red)))


@routes.on(events.BufferRead)
def put_failures_back(turn: Turn, event: events.BufferRead) -> None:
    """Edits that are thrown away take with them the moves that they caused."""
    assert turn.client
    if event.modified:
        return
    saved = turn.live.project_state(event.project, _SavedFiles).get(event.file)
    is_back = saved and (saved.client, saved.lines) == (turn.client.id, event.lines)
    if saved and is_back and (saved.checks or saved.problems) and (session := live_session(turn.db, event.project)):
        checks = checks_of(turn.db, session.id)
        for check in checks:
            check.line = saved.checks.get((check.id, check.run_id), check.line)
        for run in _red_runs(turn, checks):
            run.problems = [
                (file, saved.problems.get((run.id, index), line), text)
                for index, (file, line, text) in enumerate(run.problems)
            ]
    _keep_as_saved(turn, event.project, event.file)


def _keep_as_saved(turn: Turn, project: int, file: str) -> None:
    if state := turn.live.projects.get(project):
        files = state.feature_state.get(_SavedFiles)
        for closed in files.keys() - state.buffers.keys():
            del files[closed]
        if buffer := state.buffers.get(file):
            files[file] = _AsSaved(buffer.client, buffer.lines)


@routes.on(events.Saved)
def note_save(turn: Turn, event: events.Saved) -> None:
    _keep_as_saved(turn, event.project, event.file)
    if session := live_session(turn.db, event.project):
        touch = _touch(turn, session, event.file)
        touch.saved_at, touch.unsaved = turn.now, False


@routes.on(events.BufferRead)
def note_discarded_buffer(turn: Turn, event: events.BufferRead) -> None:
    session = None if event.modified else live_session(turn.db, event.project)
    if session and (touch := touch_of(turn.db, session.id, event.file)):
        touch.unsaved = False


@routes.on(events.Left)
def note_discarded_editor(turn: Turn, event: events.Left) -> None:
    if not turn.live.attached(event.project, "nvim") and (session := live_session(turn.db, event.project)):
        for touch in touches_of(turn.db, [session.id]):
            touch.unsaved = False


def _touch(turn: Turn, session: Session, file: str) -> Touch:
    touch = touch_of(turn.db, session.id, file) or Touch(
        project_id=session.project_id, session_id=session.id, file=file
    )
    turn.db.add(touch)
    return touch
