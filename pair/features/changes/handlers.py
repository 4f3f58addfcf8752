"""From the reading of a session's changes to facts for its note, and following loose ends until they are gone."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlmodel import col, delete, select

from pair import events
from pair.engine.contract.facts import LookOutside
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.features.changes.diffs import LastDiffs
from pair.features.changes.jobs import ChangesRead, LooseEndsLocated, ReadChanges, locate_loose_ends
from pair.features.changes.ranking import ranked
from pair.features.changes.unsaved_edits import with_unsaved_edits
from pair.features.changes.versions import is_generated
from pair.features.changes.wording import closed_facts, open_facts
from pair.features.editor.actions import files_of
from pair.git import objects
from pair.jobs.call import Call
from pair.models.changes import Fix, FoundEnd, LooseEnd, Reading, loose_ends_of, snapshot_of
from pair.models.code_change import CodeChange
from pair.models.facts import Fact
from pair.models.note import notes_of
from pair.models.run import Run, latest_runs
from pair.models.session import Session, chain, covered_ids, goal_of, live_session
from pair.models.work import Touch, touches_of
from pair.phrasing import listed
from pair.place import Place
from pair.privacy.cleaning import cleaned_line
from pair.privacy.plain import plain
from pair.readers.programs import is_trivial
from pair.readers.scope import Invocation, runs_whole_file

MOST_CHANGES = 500
_AT_ONCE = timedelta(seconds=2)

routes = Routes()


def _in_the_code(ends: list[LooseEnd], session: Session) -> list[tuple[str, str]]:
    return [(end.file, end.key) for end in ends if end.file and end.branch in (None, session.branch)]


def before_facts(turn: Turn, session: Session) -> LookOutside | None:
    """With no starting point, as outside git, the note names the files that the editor saw change."""
    project, covered = session.project_id, chain(turn.db, session)
    start, tested = snapshot_of(turn.db, project, "start"), snapshot_of(turn.db, project, "tested")
    if start is None or start.session_id != covered[0].id:
        return None
    ids = [one.id for one in covered]
    # An ending that follows a run at once may be here before that run's snapshot.
    latest = latest_runs(turn.db, session.id, 1, Run.kind == "tests", Run.result != "stopped")
    if latest and tested and tested.run_id != latest[0].id:
        tested = None
    edits = [
        (line.timestamp, Place(touch.file, line.line))
        for touch in touches_of(turn.db, ids)
        for line in touch.changed_lines()
    ]
    edited = [place for _, place in sorted(edits, key=lambda edit: -edit[0])]
    files, open_ends = with_unsaved_edits(turn, project, ids), _in_the_code(loose_ends_of(turn.db, project), session)
    return ReadChanges(
        project,
        session.id,
        files,
        start.code,
        covered[0].started_at,
        tested.code if tested else None,
        open_ends,
        edited,
        with_diffs=turn.config.model is not None,
        ended_earlier=session.ended_at if session.ended_at and turn.clock - session.ended_at > _AT_ONCE else None,
    )


@routes.on(ChangesRead)
def keep_reading(turn: Turn, event: ChangesRead) -> None:
    session = turn.db.get(Session, event.session)
    if session is None or session.state != "ending":
        return
    covered, goal = covered_ids(turn.db, session), goal_of(turn.db, session).text or ""
    touches = touches_of(turn.db, covered)
    found = [*event.changes, *_unseen_edits(turn, session, event)]
    changes = [_with_run(turn, covered, change, event) for change in ranked(found, goal, touches)]
    facts = [
        Fact.of_change(change, "by_product" if _is_by_product(change, touches) else "change")
        for change in changes[:MOST_CHANGES]
    ]
    if more := len(changes[MOST_CHANGES:]):
        facts[-1] = facts[-1].model_copy(update={"unnamed": more})
    facts += [*_operation(event), *_loose_ends(turn, session, covered, event)]
    unsaved = [touch.file for touch in touches if touch.unsaved and touch.session_id == session.id]
    if unsaved := [file for file in unsaved if any(change.file == file for change in changes)]:
        text = f"{listed(unsaved)} {'are' if unsaved[1:] else 'is'} not saved"
        facts.append(Fact(kind="loose_end", subject=unsaved[0], detail="unsaved", text=text))
    here = {change.file for change in changes} | {touch.file for touch in touches}
    # The tests may last have run on another branch, whose own changes are simply not here.
    left = (note.facts for note in notes_of(turn.db, covered) if note.branch != session.branch)
    theirs = {(fact.change.file, fact.change.name) for sheet in left for fact in sheet.facts if fact.change}
    theirs -= {(change.file, change.name) for change in changes}
    since_tested = [one for one in event.since_tested if one.file in here and (one.file, one.name) not in theirs]
    if untested := ranked(since_tested, goal, touches):
        text = f"{listed(list(dict.fromkeys(change.label for change in untested)))} changed since the tests last ran"
        step = "save and run the tests" if any(change.file in unsaved for change in untested) else "run the tests"
        facts.append(Fact(kind="untested", subject=untested[0].label, text=text, step=step))
    if event.last_edit:
        facts.append(Fact(kind="last_edit", subject=event.last_edit[1], place=event.last_edit[0]))
    fixes = {
        fix.key: fix for fix in turn.db.exec(select(Fix).where(col(Fix.session_id).in_(covered)).order_by(col(Fix.id)))
    }
    stubs = {end.definition for end in event.made if end.kind == "stub"}
    for key, fix in fixes.items():
        # A stub or another test is hardly what mended it.
        likely = [one for one in fix.changes if one.label not in stubs and (one.kind != "test" or one.name in key)]
        names = dict.fromkeys(change.label for change in ranked(likely, goal, touches)) if fix.changes else [""]
        facts += [Fact(kind="fix", subject=name, detail=key) for name in names]
    turn.db.exec(delete(Reading).where(col(Reading.project_id) == event.project))
    turn.db.add(Reading(project_id=event.project, session_id=session.id, facts=facts))
    session.codes = session.codes | event.codes
    if event.diffs:
        turn.live.feature_state.get(LastDiffs)[event.project] = session.id, event.diffs


def _is_by_product(change: CodeChange, touches: Iterable[Touch]) -> bool:
    """A new file that Pair could not read, or a generated one, unless the user has edited or committed it."""
    is_unread = not change.size and (change.action == "added" or is_generated(change.file))
    # Notebooks and drawings are made by hand, though not in an editor of text.
    is_own = change.file.endswith((".ipynb", ".svg")) or any(touch.file == change.file for touch in touches)
    return is_unread and not (is_own or change.commits)


def _unseen_edits(turn: Turn, session: Session, event: ChangesRead) -> Iterator[CodeChange]:
    """Unsaved edits in a buffer whose text Pair never had, such as a private file's."""
    known = {*files_of(turn, event.project).buffers, *(change.file for change in event.changes)}
    for touch in touches_of(turn.db, [session.id]):
        if touch.unsaved and touch.file not in known:
            yield CodeChange(action="changed", file=plain(touch.file))


def _with_run(turn: Turn, covered: list[int], change: CodeChange, event: ChangesRead) -> CodeChange:
    """Says of a new test whether the latest test run had it."""
    if (change.kind, change.action) != ("test", "added"):
        return change
    tested = snapshot_of(turn.db, event.project, "tested")
    is_newer = any(other.file == change.file and other.name in ("", change.name) for other in event.since_tested)
    run = turn.db.get(Run, tested.run_id) if tested and tested.session_id in covered and not is_newer else None
    if run is None:
        return change.model_copy(update={"has_run": False})
    is_skipped = any(end.kind == "skipped_test" and end.definition == change.label for end in event.made)
    is_known = run.complete and not is_skipped and runs_whole_file(Invocation(run.command, run.folder), change.file)
    return change.model_copy(update={"has_run": True}) if is_known else change


def _operation(event: ChangesRead) -> Iterator[Fact]:
    files = [end.file for end in event.conflicts]
    place = next((Place(end.file, end.line) for end in event.conflicts if end.line), None)
    conflicts = f"{'conflicts' if files[1:] else 'a conflict'} in {listed(files)}" if files else ""
    if event.operation:
        text = f"a {event.operation} is under way" + (f", with {conflicts}" if files else "")
        step = f"resolve the conflict and finish the {event.operation}" if files else f"finish the {event.operation}"
        yield Fact(kind="conflict", subject=event.operation, detail=event.operation, place=place, text=text, step=step)
    elif files:
        text = f"there {'are' if files[1:] else 'is'} {conflicts}"
        yield Fact(
            kind="conflict", subject=files[0], detail="conflict", place=place, text=text, step="resolve the conflict"
        )


def _loose_ends(turn: Turn, session: Session, covered: list[int], event: ChangesRead) -> list[Fact]:
    """Bring the rows up to date, and word those that are open here and those that this session has closed."""
    renamed = {change.old_file: change.file for change in event.changes if change.old_file and not change.name}
    stashes = [
        FoundEnd(kind="stash", key=commit, line=1, words=cleaned_line(message))
        for commit, message in event.stashes.items()
        if commit not in event.old_stashes
    ]
    made = {(end.file, end.key): end for end in (*event.made, *stashes)}
    ends = []
    still_stashed = {end.session_id for end in loose_ends_of(turn.db, event.project) if end.key in event.stashes}
    for end in list(loose_ends_of(turn.db, event.project)):
        is_here = end.kind == "stash" or end.branch in (None, session.branch)
        if is_here:
            end.file = renamed.get(end.file, end.file)
            stash_line = 1 if end.key in event.stashes else None
            end.line = event.located.get((end.file, end.key), end.line) if end.file else stash_line
        if is_here and (
            (end.file, end.key) in made
            or (end.line is None and end.session_id in covered)
            or (end.closed_in and end.closed_in not in covered)
        ):
            turn.db.delete(end)
        elif is_here:
            # What a stash or a rebase has taken out of the files is not done.
            is_away = end.file and (stashes or event.operation or end.session_id in still_stashed)
            end.closed_in = None if end.line or is_away else end.closed_in or session.id
            ends.append(end)
    for found in made.values():
        ends.append(LooseEnd(project_id=event.project, session_id=session.id, branch=session.branch, **vars(found)))
        turn.db.add(ends[-1])
    removed = {(change.file, change.label) for change in event.changes if change.action == "removed"}
    return [
        *open_facts([end for end in ends if end.line]),
        *closed_facts([end for end in ends if end.closed_in], removed),
    ]


@routes.on(events.Saved, events.FileWritten, events.Greeting, events.RunStored, events.BranchSwitched, events.Committed)
def look_for_loose_ends(turn: Turn, event: events.InProject) -> None:
    """So that Now drops one as soon as it is gone."""
    session = live_session(turn.db, event.project)
    wanted = _in_the_code(loose_ends_of(turn.db, event.project), session) if session else []
    if isinstance(event, events.Saved | events.FileWritten) and all(path != event.file for path, _ in wanted):
        return
    if session and wanted and not (isinstance(event, events.RunStored) and is_trivial(event.ran.command)):
        files = with_unsaved_edits(turn, event.project, [session.id])
        turn.start(
            f"loose-ends:{event.project}",
            event.project,
            Call(partial(locate_loose_ends, event.project, files, wanted), lane="card"),
        )


@routes.on(events.RepositoryMoved)
def look_for_stashes(turn: Turn, event: events.RepositoryMoved) -> None:
    """So that the return screen drops one as soon as it is popped."""
    if keys := [end.key for end in loose_ends_of(turn.db, event.project) if end.kind == "stash" and end.line]:
        work = partial(_locate_stashes, event.project, root_of(turn, event.project), keys)
        turn.start(f"stashes:{event.project}", event.project, Call(work, lane="card"))


def _locate_stashes(project: int, root: Path, keys: list[str]) -> LooseEndsLocated:
    stashes = objects.head_and_stashes(root)[1]
    return LooseEndsLocated(project, {("", key): 1 if key in stashes else None for key in keys})


@routes.on(LooseEndsLocated)
def move_loose_ends(turn: Turn, event: LooseEndsLocated) -> None:
    for end in loose_ends_of(turn.db, event.project):
        end.line = event.located.get((end.file, end.key), end.line)
    turn.emit_last(events.Changed(event.project))
