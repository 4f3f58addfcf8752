"""Making a note's row: one for each branch that a session worked on."""

from collections.abc import Mapping

from pair.engine.turn import Turn
from pair.features.debrief.fact_sheet import edited_files
from pair.features.debrief.own_step import put_first
from pair.models.facts import Fact, FactSheet
from pair.models.note import StoredNote, note_on, notes_of
from pair.models.note_body import Note
from pair.models.project import Project
from pair.models.run import checks_of
from pair.models.session import Session, chain, covered_ids
from pair.times import duration

_DAY_ENDS_AT_HOUR = 15


def heading(turn: Turn, session: Session) -> str:
    part_of_day = "Day's" if (session.ended_at or turn.now).astimezone().hour >= _DAY_ENDS_AT_HOUR else "Session's"
    seconds = sum(covered.active_seconds for covered in chain(turn.db, session))
    return f"{part_of_day} end: {duration(seconds)} in {turn.db.get_one(Project, session.project_id).name}."


def store_note(
    turn: Turn, session: Session, branch: str | None, sheet: FactSheet, note: Note, codes: Mapping[str, str]
) -> StoredNote:
    """It replaces one that the session wrote when it left that branch earlier."""
    red = [
        check
        for check in checks_of(turn.db, session.id)
        if check.result == "red" or (check.result == "elsewhere" and check.branch == branch)
    ]
    shows_it = next((check for check in red if check.place == note.place), red[0] if red else None)
    stored = StoredNote(
        project_id=session.project_id,
        session_id=session.id,
        branch=branch,
        ended_at=session.ended_at or turn.now,
        heading=heading(turn, session),
        body=note,
        facts=sheet,
        file=note.place and note.place.file,
        line=note.place and note.place.line,
        code=codes.get(str(note.place), ""),
        run_id=shows_it.run_id if shows_it else None,
    )
    stored.set_body(note)
    before = note_on(turn.db, session.project_id, branch)
    if session.first_step:
        put_first(stored, session.first_step, codes)
    elif before and before.body.first.by_user and not _changes_code(sheet, since=before):
        stored.file, stored.line, stored.code = before.file, before.line, before.code
        stored.set_body(note.model_copy(update={"first": before.body.first, "place": before.place}))
    if before and before.session_id == session.id:
        turn.db.delete(before)
    turn.db.add(stored)
    turn.db.flush()
    return stored


def _changes_code(sheet: FactSheet, since: StoredNote) -> bool:
    """A session that took over from another has that one's changes too, and they are no news."""

    def changes(facts: FactSheet) -> set[tuple[object, ...]]:
        found = (fact.change for fact in facts.of("change"))
        return {(one.file, one.name, one.value, one.size) for one in found if one and one.is_code}

    return bool(changes(sheet) - changes(since.facts)) or any(one.detail != "discarded" for one in edited_files(sheet))


def _notes_elsewhere(turn: Turn, session: Session, branch: str | None) -> list[StoredNote]:
    """The latest note that the session, or one that it took over from, left on each other branch. Oldest first."""
    notes = notes_of(turn.db, covered_ids(turn.db, session))
    return list({note.branch: note for note in notes if note.branch and branch and note.branch != branch}.values())


def without_other_branches(turn: Turn, session: Session, branch: str | None, sheet: FactSheet) -> FactSheet:
    """Leave out the goal and the results that another branch's note tells. A commit that this one has too stays."""
    others = _notes_elsewhere(turn, session, branch)
    told = {(fact.kind, fact.subject, fact.detail) for note in others for fact in note.facts.facts}
    here = {commit[:7] for fact in sheet.of("change") if fact.change for commit in fact.change.commits}
    own = note_on(turn.db, session.project_id, branch) if others else None

    def is_theirs(fact: Fact) -> bool:
        if fact.kind == "goal" and own and own.goal == fact.subject:
            return False
        if (fact.kind, fact.detail) == ("loose_end", "stash"):
            return any(f" {note.branch}: " in fact.text for note in others)
        is_result = fact.standing == "done" and not fact.change and fact.detail not in here
        may_be = is_result or fact.kind in ("goal", "step_open", "test_elsewhere")
        return may_be and (fact.kind.replace("_elsewhere", "_red"), fact.subject, fact.detail) in told

    return FactSheet(project=sheet.project, facts=tuple(fact for fact in sheet.facts if not is_theirs(fact)))
