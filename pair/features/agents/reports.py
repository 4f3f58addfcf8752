"""Agents in the Now view, the status and the debrief."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlmodel import col, select

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.status import Status
from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.turn import Turn
from pair.features.changes.ranking import ranked
from pair.features.debrief.change_wording import change_lines, worth_telling
from pair.models.agent_turn import AgentTurn, turns_of, working_turns
from pair.models.authorship import changes_by_agent
from pair.models.changes import snapshot_of
from pair.models.code_change import CodeChange
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.run import Run, recent_runs
from pair.models.session import Session, covered_ids
from pair.models.suggestion import unread_lines
from pair.models.work import commits_of, touches_of
from pair.phrasing import clipped, counted, first_few, listed, one_line
from pair.place import Place
from pair.privacy.plain import plain
from pair.readers.programs import is_trivial
from pair.times import clock

_CHANGE_LINES = 3
_SESSIONS_BACK = 20
_SHOWN_RUNS = 3
_RUN_CHARS = 160
_STATES = {"working": "is at work, last heard at", "stopped": "stopped at", "silent": "fell silent at"}


def _as_facts(changes: Sequence[CodeChange]) -> list[Fact]:
    return [Fact.of_change(change) for change in ranked(changes, "", ())]


def changes_in_words(changes: Sequence[CodeChange], room: int) -> list[str]:
    """At most `room` lines, and one more that counts the rest."""
    facts = worth_telling(_as_facts(changes))
    lines = change_lines(facts, room)
    more = len(facts) - sum(len(line.cites) for line in lines)
    return [*(line.text for line in lines), *([f"and {counted(more, 'more change')}"] if more else [])]


def facts(db: Db, covered: CoveredWork) -> list[Fact]:
    """Where the session has no starting point to compare with, as outside git, the agents' own edits stand in."""
    start = snapshot_of(db, covered.session.project_id, "start")
    if start and start.session_id == covered.sessions[0]:
        return []
    return _as_facts([one for its in changes_by_agent(turns_of(db, covered.sessions)).values() for one in its])


def fill_status(turn: Turn, project: int, status: Status) -> None:
    status.agents = list(dict.fromkeys(work.agent for work in working_turns(turn.db, project)))
    status.unread = sum(one.size for one in unread_lines(turn.db, project))


def in_now(view: Viewing) -> Iterator[Section]:
    """A card for each agent's latest turn that did something, and what is left to read of all turns."""
    turns = turns_of(view.db, covered_ids(view.db, with_work(view.db, view.session())))
    latest = {work.agent: work for work in turns if work.changes or work.runs}
    items = [_card(view.db, work, view.now) for work in sorted(latest.values(), key=lambda work: -work.id)]
    if unread := unread_lines(view.db, view.project):
        count, files = sum(one.size for one in unread), list(dict.fromkeys(plain(one.file) for one in unread))
        agents = listed(list(dict.fromkeys(one.author for one in unread)))
        text = f"You have not read {counted(count, 'line')} by {agents}, in {first_few(files)}"
        items.append(Item(text, actions=("review", "own all"), place=Place(unread[0].file, unread[0].line), mark="○"))
    yield Section("Agents", 250, items)


def _card(db: Db, work: AgentTurn, now: datetime) -> Item:
    runs = [run for number in work.runs if (run := db.get(Run, number))]
    # Each command's latest run, and tests and builds before the rest.
    last = sorted({run.command: run for run in runs}.values(), key=lambda run: (run.kind != "other", run.id))
    lines = changes_in_words(work.changes, _CHANGE_LINES)
    for run in sorted(last[-_SHOWN_RUNS:], key=lambda run: run.id):
        lines.append(f"{run.mark} {clipped(one_line(run.command), _RUN_CHARS)} ({run.outcome})")
    if more := len(last[:-_SHOWN_RUNS]):
        lines.append(f"and {counted(more, 'other command')}")
    if since := [change for change in ranked(work.since_run, "", ()) if change.is_code]:
        named = [one for one in since if one.name or not any(other.name and other.file == one.file for other in since)]
        has_run = any(run.kind != "other" and run.result != "stopped" for run in runs)
        changed = listed(list(dict.fromkeys(change.label for change in named)))
        lines.append(f"Changed since its last test or build: {changed}" if has_run else "It ran no test or build")
    place = next(
        (fact.place for fact in _as_facts(work.changes) if fact.change and fact.change.action != "removed"), None
    )
    text = f"{work.agent} {_STATES.get(work.state, 'was last heard at')} {clock(work.heard_at, now)}"
    return Item(text, "\n".join(lines), place=place, mark="◆")


def with_work(db: Db, session: Session) -> Session:
    """The latest session up to this one that changed or ran something. Asking and looking around do not count."""
    earlier = select(Session).where(Session.project_id == session.project_id, Session.id <= session.id)
    earlier = earlier.where(col(Session.worked_at).is_not(None)).order_by(col(Session.id).desc())
    for one in db.exec(earlier.limit(_SESSIONS_BACK)).all():
        ids = [one.id]
        is_changed = touches_of(db, ids) or commits_of(db, ids) or any(work.changes for work in turns_of(db, ids))
        if is_changed or any(not is_trivial(run.command) for run in recent_runs(db, one.id)):
            return one
    return session
