"""Following an agent's turn, from the user's request to its stop."""

from datetime import datetime, timedelta

from pair import events, limits
from pair.engine.contract.triggers import GateRule
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.agents.events import AboutAgent, AgentEdited, AgentHeard, AgentStopped
from pair.features.editor.actions import tell_editors
from pair.features.remarks.events import GateCheck
from pair.features.sessions.handlers import session_for_agent
from pair.features.suggestions.ownership import mark_written
from pair.machines.agent_turn import AGENT_TURN
from pair.models.agent_turn import AgentTurn, working_turns
from pair.models.authorship import net
from pair.models.remark import Moment
from pair.models.session import Session
from pair.models.suggestion import ownerships_in
from pair.models.work import touch_of
from pair.readers.programs import is_trivial

_KEPT_RUNS = 20

routes = Routes()


class QuietWhileAgentsWork(GateRule):
    """What the user set up themselves, such as a promise, is still said."""

    def holds_back(self, turn: Turn, moment: Moment) -> str | None:
        working = working_turns(turn.db, moment.project_id)
        return (
            f"{working[0].agent} to stop" if working and turn.live.features.triggers[moment.trigger].has_bar else None
        )


def _working(turn: Turn, event: AboutAgent) -> AgentTurn | None:
    working = working_turns(turn.db, event.project)
    return next((work for work in working if (work.agent, work.key) == (event.agent, event.key)), None)


def _keep_company(turn: Turn, work: AgentTurn) -> None:
    """A working agent holds the session, as a running command does."""
    if state := turn.live.projects.get(work.project_id):
        (state.running.add if work.state == "working" else state.running.discard)(f"agent {work.id}")
        turn.emit(events.CommandRunning(work.project_id))


@AGENT_TURN.action
def let_go(work: AgentTurn, turn: Turn) -> None:
    _keep_company(turn, work)
    turn.emit_last(GateCheck(work.project_id))


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for project in turn.live.projects:
        for work in working_turns(turn.db, project):
            _keep_company(turn, work)


@routes.on(AgentHeard)
def hear(turn: Turn, event: AgentHeard) -> None:
    session = session_for_agent(turn, event.project)
    if work := _working(turn, event):
        work.heard_at = turn.now
        AGENT_TURN.schedule(turn, work)
    else:
        work = AgentTurn(
            project_id=event.project, session_id=session.id, agent=event.agent, key=event.key, heard_at=turn.now
        )
        _keep_company(turn, AGENT_TURN.create(turn, work))


@routes.on(AgentEdited)
def record_edit(turn: Turn, event: AgentEdited) -> None:
    work, edit = _working(turn, event), event.edit
    assert work
    if event.since and _user_saved(turn, work, edit.file, event.since):
        return
    turn.db.get_one(Session, work.session_id).worked_at = turn.now
    work.changes, work.since_run = net([*work.changes, *edit.changes]), net([*work.since_run, *edit.changes])
    if edit.lines is not None:
        mark_written(turn, work, edit.file, edit.lines, edit.written, edit.removed)
    if edit.lines:
        tell_editors(turn, event.project, edit.file)
    turn.emit(events.FileWritten(event.project, edit.file))
    turn.emit_last(events.Changed(event.project))


def _user_saved(turn: Turn, work: AgentTurn, file: str, since: datetime) -> bool:
    touch = touch_of(turn.db, work.session_id, file)
    return bool(touch and touch.saved_at and touch.saved_at >= since)


@routes.on(events.RunStored)
def record_run(turn: Turn, event: events.RunStored) -> None:
    its_turns = [work for work in working_turns(turn.db, event.project) if work.agent == event.ran.author]
    if its_turns and not is_trivial(event.ran.command):
        # The hook that reported the run was heard just before it.
        work = max(its_turns, key=lambda work: work.heard_at)
        work.runs = [*work.runs, event.run][-_KEPT_RUNS:]
        turn.db.get_one(Session, work.session_id).worked_at = turn.now
        if event.ran.reading.kind != "other" and not event.ran.reading.interrupted:
            work.since_run = []


@routes.on(AgentStopped)
def stop(turn: Turn, event: AgentStopped) -> None:
    if work := _working(turn, event):
        work.heard_at = turn.now
        AGENT_TURN.fire(turn, work, "stop")


@routes.on(events.SessionStarted)
def drop_old_marks(turn: Turn, event: events.SessionStarted) -> None:
    """For a user who never reviews, they would grow without end, and each edit follows those of its file."""
    for row in list(ownerships_in(turn.db, event.project)):
        if row.turn_id and turn.now - turn.db.get_one(AgentTurn, row.turn_id).heard_at > timedelta(
            limits.AGENT_MARK_DAYS
        ):
            turn.db.delete(row)


@routes.on(events.SessionEnding)
def cut(turn: Turn, event: events.SessionEnding) -> None:
    for work in list(working_turns(turn.db, event.project)):
        AGENT_TURN.fire(turn, work, "cut")
