"""Keeping what each test run passed, and having the marks of the open test files drawn."""

from dataclasses import dataclass, field

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.marks.evidence import SeenRun
from pair.features.marks.jobs import LookAtTests, TestsLookedAt
from pair.features.marks.results import OpenFile
from pair.jobs.after_commit import AfterCommit
from pair.models.marks import KEPT_PASSES, MarkedFile, Passes, marked_files, passes_after, prune_passes
from pair.models.run import Run, red_checks
from pair.models.session import last_worked, live_session
from pair.models.work import touches_of
from pair.readers.programs import leaves_the_code
from pair.readers.scope import Invocation
from pair.workspace.file_names import is_source, is_test_file

routes = Routes()


class MarksDue(events.InProject):
    pass


@dataclass
class _Drawn:
    # By file, the text whose marks the editor has. An edit replaces a buffer's list, so `is` compares them.
    texts: dict[str, list[str]] = field(default_factory=dict)
    # The files that have had a mark.
    marked: set[str] = field(default_factory=set)


def _may_hold_tests(file: str) -> bool:
    return file.endswith(".rs") or (is_test_file(file) and is_source(file))


def _look_soon(turn: Turn, project: int) -> None:
    turn.start(f"marks:{project}", project, AfterCommit(MarksDue(project)))


@routes.on(events.RunStored)
def keep_passes(turn: Turn, event: events.RunStored) -> None:
    reading = event.ran.reading
    ran_other_code = event.ran.route == "race" or leaves_the_code(event.ran.command)
    if reading.kind != "tests" or reading.interrupted or ran_other_code:
        return
    passes = Passes(
        project_id=event.project,
        session_id=event.session,
        run_id=event.run,
        started_at=event.started_at,
        passing=list(reading.passing[:KEPT_PASSES]),
        whole_files=None if reading.whole_files is None else list(reading.whole_files[:KEPT_PASSES]),
    )
    turn.db.add(passes)
    turn.live.project_state(event.project, _Drawn).texts.clear()
    _look_soon(turn, event.project)


@routes.on(events.Saved, events.RepositoryMoved, events.Forgot)
def draw_all_again(turn: Turn, event: events.InProject) -> None:
    drawn = turn.live.project_state(event.project, _Drawn)
    # The first marks may be on their way, from a run that is now forgotten.
    if drawn.marked or isinstance(event, events.Forgot):
        drawn.texts.clear()
        _look_soon(turn, event.project)


@routes.on(events.BufferRead, events.BufferChanged)
def draw_new_text(turn: Turn, event: events.BufferRead | events.BufferChanged) -> None:
    if _may_hold_tests(event.file):
        _look_soon(turn, event.project)
    elif isinstance(event, events.BufferRead):
        # It may have been read again because another program changed it.
        draw_all_again(turn, event)


@routes.on(MarksDue)
def look(turn: Turn, event: MarksDue) -> None:
    state = turn.live.projects.get(event.project)
    session = live_session(turn.db, event.project) or last_worked(turn.db, event.project)
    if state is None or session is None:
        return
    prune_passes(turn.db, event.project)
    drawn = state.feature_state.get(_Drawn)
    drawn.texts = {file: lines for file, lines in state.texts().items() if drawn.texts.get(file) is lines}
    due = [file for file in state.buffers if file not in drawn.texts and _may_hold_tests(file)]
    if not due:
        return
    rows = marked_files(turn.db, event.project, due)
    files = [_as_open(file, state.buffers[file].lines, rows.get(file)) for file in due]
    runs = [_seen(*pair) for pair in passes_after(turn.db, event.project, min(file.up_to_run for file in files))]
    if runs or rows or drawn.marked:
        red = [check.key for check in red_checks(turn.db, session.id)]
        touched = [touch.file for touch in touches_of(turn.db, [session.id])]
        job = LookAtTests(event.project, state.root, turn.config.private, files, runs, red, touched)
        turn.start(f"marks:{event.project}", event.project, job)


def _as_open(file: str, lines: list[str], row: MarkedFile | None) -> OpenFile:
    return OpenFile(file, lines, row.up_to_run, row.results) if row else OpenFile(file, lines, 0, {})


def _seen(passes: Passes, run: Run) -> SeenRun:
    names_all_failures = len(run.failing) >= (run.failed or 0) and (run.result == "green" or bool(run.failing))
    return SeenRun(
        id=run.id,
        invocation=Invocation(run.command, run.folder),
        tool=run.tool,
        by_neotest=run.route == "neotest",
        started_at=passes.started_at,
        passing=passes.passing,
        failing=run.failing,
        whole_files=passes.whole_files if run.complete and names_all_failures else [],
        count=(run.passed or 0) + (run.failed or 0),
    )


@routes.on(TestsLookedAt)
def draw(turn: Turn, event: TestsLookedAt) -> None:
    state = turn.live.projects.get(event.project)
    if state is None:
        return
    drawn = state.feature_state.get(_Drawn)
    for before, marks in event.files:
        if passes_after(turn.db, event.project, marks.up_to_run):
            continue  # A later run has asked for a look of its own.
        if marks.up_to_run > before.up_to_run and (run := turn.db.get(Run, marks.up_to_run)):
            row = marked_files(turn.db, event.project, [before.name]).get(before.name)
            row = row or MarkedFile(project_id=event.project, session_id=run.session_id, file=before.name)
            row.session_id, row.up_to_run, row.results = run.session_id, run.id, marks.results
            turn.db.add(row)
        buffer = state.buffers.get(before.name)
        if buffer and buffer.lines is before.lines and (client := turn.live.clients.get(buffer.client)):
            drawn.texts[before.name] = buffer.lines
            if marks.marks or before.name in drawn.marked:
                drawn.marked.add(before.name)
                tests = [mark._asdict() for mark in marks.marks]
                turn.send(client, "test_marks", file=str(state.root / before.name), tests=tests)
