"""Whether the user has since done what a note put first, so that Now need not ask for it any more."""

from pair.models.changes import loose_ends_of
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.note import StoredNote
from pair.models.run import Run, checks_of, latest_runs
from pair.models.session import newest_session
from pair.models.work import commits_of, touches_of


def is_settled(db: Db, note: StoredNote) -> bool:
    session = newest_session(db, note.project_id)
    if session is None or session.id == note.session_id:
        return False
    facts = [fact for fact in note.facts.facts if fact.id in note.body.first.cites]
    return bool(facts) and all(_is_gone(db, note.project_id, session.id, fact) for fact in facts)


def _is_gone(db: Db, project: int, session: int, fact: Fact) -> bool:
    match fact.kind:
        case "test_red" | "command_red" | "test_unrun" | "command_unrun":
            passing = (check for check in checks_of(db, session) if check.result == "green")
            return any(check.key == fact.detail if fact.detail else check.name == fact.subject for check in passing)
        case "unfinished" | "conflict" if fact.place:
            ends = [end for end in loose_ends_of(db, project) if (end.file, end.kind) == (fact.place.file, fact.detail)]
            named = [end for end in ends if fact.subject in (end.definition, end.file)]
            return bool(named) and all(end.line is None for end in named)
        case "untested":
            return bool(latest_runs(db, session, 1, Run.kind == "tests", Run.complete))
        case "change" | "changed" | "status":
            return bool(commits_of(db, [session]))
        case "last_edit" | "cursor":
            return any(touch.edited_at for touch in touches_of(db, [session]))
        case _:
            return False
