"""Putting the cursor back on the first step, once, and going to places on request."""

from datetime import timedelta
from functools import partial

from pair import events
from pair.engine.live import Client
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, reply, root_of, say
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.changes.unsaved_edits import with_unsaved_buffers
from pair.features.editor.actions import editor_for, fill_quickfix, jump
from pair.features.pickup.trail import TrailRead
from pair.features.remarks.events import FirstStepWanted
from pair.jobs.call import Call
from pair.models.note import StoredNote, last_note, note_on
from pair.models.run import Run, checks_of
from pair.models.session import Session, live_session
from pair.models.work import touches_of
from pair.place import Place

# A pick-up that comes late does not pull the cursor away while the user is at work.
_AT_WORK = timedelta(minutes=5)

routes = Routes()


class PlaceFound(InProject):
    """`place` is None when the file is gone."""

    note: int
    editor: int
    place: Place | None
    asked: bool


@routes.on(events.Joined, events.Greeting)
def pick_up(turn: Turn, event: events.InProject) -> None:
    """Each Neovim has one chance, when it opens or, if a debrief was under way then, when that is done."""
    session = live_session(turn.db, event.project)
    if session is None or session.greeted_at is None:
        return
    for editor in turn.live.attached(event.project, "nvim"):
        opened_at, editor.opened_at = editor.opened_at, None
        note = last_note(turn.db, event.project) if opened_at and editor.purpose == "edit" else None
        if note is None or opened_at is None:
            continue
        # Work on another branch since then makes it a return, however soon it comes.
        latest = note_on(turn.db, event.project, None) or note
        is_back = latest is not note and (note.picked_up_at or note.ended_at) <= latest.ended_at
        long_enough = opened_at - note.ended_at >= timedelta(minutes=turn.config.pick_up_after_minutes)
        is_due = is_back or (long_enough and not note.picked_up_at)
        # A second Neovim, opened in the middle of the day's editing, is no morning.
        if is_due and (opened_at <= session.greeted_at or not touches_of(turn.db, [session.id])):
            note.picked_up_at = turn.now
            _find(turn, note, editor, asked=False)


@routes.on(events.BranchSwitched)
def pick_up_branch(turn: Turn, event: events.BranchSwitched) -> None:
    note = note_on(turn.db, event.project, turn.db.get_one(Session, event.session).branch)
    editor = turn.live.editor(event.project)
    if note and editor and editor.purpose == "edit":
        note.picked_up_at = turn.now
        _find(turn, note, editor, asked=False)


def _find(turn: Turn, note: StoredNote, editor: Client, asked: bool) -> None:
    if note.place is None:
        say(turn, note.project_id, f"First: {note.step}.", surface="nvim", editor=editor)
        return
    session, place, code = live_session(turn.db, note.project_id), note.place, note.code
    files = with_unsaved_buffers(turn, note.project_id, [session.id] if session else [])
    found = partial(PlaceFound, note.project_id, note.id, editor.id, asked=asked)
    # The file may have changed overnight, so the place is found again by its code.
    turn.start(f"pickup:{editor.id}", note.project_id, Call(lambda: found(files.find(place, code)), "session"))


@routes.on(PlaceFound)
def go_there(turn: Turn, event: PlaceFound) -> None:
    note, editor = turn.db.get(StoredNote, event.note), turn.live.clients.get(event.editor)
    if note is None or editor is None:
        return
    if event.place is None:
        text = f"First: {note.step}. Its file, {note.file}, is gone."
        say(turn, event.project, text, surface="nvim", editor=editor)
        return
    if note.place != event.place:
        _move_failure(turn, note, event.place)
    if note.run_id and (run := turn.db.get(Run, note.run_id)):
        # The step's place may only be that of the last edit.
        checks = checks_of(turn.db, note.session_id)
        if run.problems or any((check.run_id, check.file) == (run.id, note.file) for check in checks):
            fill_quickfix(turn, editor, run, [(*event.place, note.step)], show=False)
    step = f"First: {note.step}, in {event.place}."
    elsewhere = editor.file not in (None, root_of(turn, event.project) / event.place.file)
    busy = editor.active_at is not None and turn.now - editor.active_at < _AT_WORK
    if event.asked or not (elsewhere or busy):
        jump(turn, event.project, editor, event.place, step)
    else:
        place = on_wire(turn, event.project, event.place)
        say(turn, event.project, f"{step} :Pair jump goes there.", surface="nvim", editor=editor, place=place)


@routes.on(TrailRead)
def follow_place(turn: Turn, event: TrailRead) -> None:
    """So that Enter on the return screen goes to where the step's code is now."""
    note = last_note(turn.db, event.project)
    if note and event.first and note.file == event.first.file and note.place != event.first:
        _move_failure(turn, note, event.first)
        note.line = event.first.line


def _move_failure(turn: Turn, note: StoredNote, place: Place) -> None:
    """The file changed where no editor saw it, so the quickfix list and today's note would name the old line."""
    session = live_session(turn.db, note.project_id)
    for check in checks_of(turn.db, session.id) if session else ():
        if (check.place, check.run_id) == (note.place, note.run_id):
            check.line = place.line
    if note.run_id and (run := turn.db.get(Run, note.run_id)):
        run.problems = [
            (file, place.line if (file, line) == note.place else line, text) for file, line, text in run.problems
        ]


@routes.on(FirstStepWanted)
def go_to_first_step(turn: Turn, event: FirstStepWanted) -> None:
    project, editor = event.project, editor_for(turn, event.project)
    if note := last_note(turn.db, project):
        _find(turn, note, editor, asked=True)
    else:
        reply(turn, project, "There is nowhere to jump to yet.")
