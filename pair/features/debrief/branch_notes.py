"""Writing a note for a branch at the moment that a session leaves it."""

from collections.abc import Iterator
from functools import partial

from pair.engine.routes import Routes
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.features.changes.handlers import MOST_CHANGES
from pair.features.changes.left_branch import LeftWork, read_left_work
from pair.features.changes.ranking import ranked
from pair.features.changes.unsaved_edits import files_on_disk
from pair.features.changes.wording import open_facts
from pair.features.debrief.events import LeftWorkRead
from pair.features.debrief.fact_sheet import fact_sheet, numbered
from pair.features.debrief.storing import store_note, without_other_branches
from pair.features.debrief.wording import own_note
from pair.features.sessions.events import BranchLeft
from pair.jobs.call import Call
from pair.models.changes import LooseEnd, loose_ends_of, snapshot_of
from pair.models.facts import Fact, FactSheet
from pair.models.run import checks_of
from pair.models.session import LIVE, Session, covered_ids
from pair.models.work import commits_of, touches_of
from pair.place import Place

# The other kinds of fact are about the checkout, which is another branch's by now.
_LASTING = (
    *("goal", "step_done", "step_open", "commit", "number", "race"),
    *("test_fixed", "test_red", "command_fixed", "command_red"),
)

routes = Routes()


@routes.on(BranchLeft)
def read_work(turn: Turn, event: BranchLeft) -> None:
    """The facts are taken now, since the goal and the plan are about to follow the new branch."""
    session = turn.db.get_one(Session, event.session)
    covered, start = covered_ids(turn.db, session), snapshot_of(turn.db, event.project, "start")
    if start is None or start.session_id != covered[0]:
        return
    commits = [commit.hash for commit in commits_of(turn.db, covered) if not commit.folder]
    work = partial(read_left_work, files_on_disk(turn, event.project), start.code, event.branch, commits)
    read = partial(LeftWorkRead, event.project, session.id, event.branch, tuple(_facts_on(turn, session, event.branch)))
    turn.start(f"left:{session.id}:{event.branch}", event.project, Call(lambda: read(work()), "session"))


def _facts_on(turn: Turn, session: Session, branch: str) -> Iterator[Fact]:
    """What is red may have followed the switch already, so each check goes by the branch on which it failed."""
    failed_on = {check.name: check.branch for check in checks_of(turn.db, session.id)}
    for fact in fact_sheet(turn.live.features, turn.db, session).facts:
        is_red = fact.kind in ("test_red", "command_red")
        if fact.kind == "test_elsewhere" and failed_on.get(fact.subject) == branch:
            yield fact.model_copy(update={"kind": "test_red"})
        elif fact.kind in _LASTING and not (is_red and failed_on.get(fact.subject) == session.branch):
            yield fact


@routes.on(LeftWorkRead)
def write_note(turn: Turn, event: LeftWorkRead) -> None:
    """A branch on which nothing changed keeps the note that it had."""
    session, work = turn.db.get(Session, event.session), event.work
    if session is None or session.state not in (*LIVE, "ending") or work is None or not work.changes:
        return
    here = {commit[:7] for commit in work.commits}
    facts = [fact for fact in event.facts if fact.kind != "commit" or fact.detail in here]
    facts += _in_the_code(turn, session, event, work)
    sheet = without_other_branches(turn, session, event.branch, numbered(turn.db, session, facts))
    stored = store_note(turn, session, event.branch, sheet, own_note(sheet), _codes(sheet, work))
    session.first_step, session.worked_at = "", session.worked_at or turn.now
    step = f" First there: {stored.step}." if stored.leaves_work else ""
    say(turn, event.project, f"{event.branch} keeps its own note, for when you are back.{step}")


def _in_the_code(turn: Turn, session: Session, event: LeftWorkRead, work: LeftWork) -> Iterator[Fact]:
    goal = next((fact.subject for fact in event.facts if fact.kind == "goal"), "")
    changes = ranked(work.changes, goal, touches_of(turn.db, covered_ids(turn.db, session)))
    yield from map(Fact.of_change, changes[:MOST_CHANGES])
    if last := next((change for change in changes if change.action != "removed"), None):
        yield Fact(kind="last_edit", subject=last.label if last.name else "", place=Place(last.file, last.line))
    yield Fact(kind="changes_read", subject="")
    yield from open_facts(_loose_ends(turn, session, event.branch, work))
    if work.stash:
        if all(end.key != work.stash for end in loose_ends_of(turn.db, session.project_id)):
            turn.db.add(LooseEnd(project_id=event.project, session_id=session.id, kind="stash", key=work.stash, line=1))
        yield Fact(kind="loose_end", subject=work.stash, detail="stash", text="the uncommitted work is in the stash")


def _loose_ends(turn: Turn, session: Session, branch: str, work: LeftWork) -> list[LooseEnd]:
    """The branch's own, with rows for those that this session made."""
    ends = {(end.file, end.key): end for end in loose_ends_of(turn.db, session.project_id) if end.branch == branch}
    for found in work.made:
        if known := ends.get((found.file, found.key)):
            turn.db.delete(known)
        made = LooseEnd(project_id=session.project_id, session_id=session.id, branch=branch, **vars(found))
        ends[found.file, found.key] = made
        turn.db.add(made)
    return [end for end in ends.values() if end.line and end.file]


def _codes(sheet: FactSheet, work: LeftWork) -> dict[str, str]:
    places = (fact.place for fact in sheet.facts if fact.place)
    return {
        str(place): line.strip()
        for place in places
        for line in work.lines.get(place.file, [])[place.line - 1 : place.line]
    }
