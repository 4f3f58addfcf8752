"""The status that the chat's header and Neovim's statusline draw."""

from dataclasses import dataclass
from typing import Any

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, root_of
from pair.engine.turn import Turn
from pair.features.partner.tool_handlers import Pointers
from pair.features.remarks.commands import awaiting_verdict, revealable
from pair.jobs.after_commit import AfterCommit
from pair.models.approval import open_approvals
from pair.models.message import unanswered
from pair.models.plan import AGREED, steps_of
from pair.models.run import Run, latest_runs, red_checks, unnamed_red_tests
from pair.models.session import goal_of, is_ending, live_session
from pair.models.setting import settings_of
from pair.phrasing import clipped
from pair.privacy.plain import plain

_SEGMENT_CHARS = 40

routes = Routes()


@routes.on(events.ModelHeard)
def note_model(turn: Turn, event: events.ModelHeard) -> None:
    turn.live.model_down = event.down
    for project in turn.live.projects:
        turn.emit_last(events.Changed(project))


@dataclass(frozen=True)
class _StatusDue(events.InProject):
    pass


@routes.on(events.Changed)
def publish_soon(turn: Turn, event: events.Changed) -> None:
    """The status takes several queries and stores nothing, so no commit waits for it."""
    if turn.live.attached(event.project):
        turn.start(f"status:{event.project}", event.project, AfterCommit(_StatusDue(event.project)))


@routes.on(_StatusDue)
def publish(turn: Turn, event: _StatusDue) -> None:
    if clients := turn.live.attached(event.project):
        status = _status(turn, event.project)
        for client in clients:
            if client.status != status:
                client.status = status
                turn.send(client, "status", **status)


def _status(turn: Turn, project: int) -> dict[str, Any]:
    session, model = live_session(turn.db, project), turn.config.model
    ending = is_ending(turn.db, project)
    failing = len(red_checks(turn.db, session.id)) + unnamed_red_tests(turn.db, session.id) if session else 0
    green = Run.kind != "other", Run.result == "green", Run.complete
    tested = session and not failing and latest_runs(turn.db, session.id, 1, *green)
    steps, settings = steps_of(turn.db, [session.id], *AGREED) if session else [], settings_of(turn.db, project)
    waiting, held = awaiting_verdict(turn, project), revealable(turn, project)
    answers = unanswered(turn.db, project)
    pointed = [pointer.place for pointer in turn.live.project_state(project, Pointers)]
    answering = answers and ("asking" if open_approvals(turn.db, project) else "answering")
    status = {
        "project": plain(root_of(turn, project).name),
        "session": session.state if session else "ending" if ending else None,
        "goal": session and goal_of(turn.db, session).text,
        "step": next((f"{step.position}/{len(steps)} {step.text}" for step in steps if step.state == "next"), None),
        "level": "muted" if "all" in settings.muted else settings.talk_level(turn.config),
        "keys": ["useful", "noise"] * bool(waiting)
        + ["jump"] * bool(held or pointed or any(remark.place for remark in waiting)),
        "signs": [on_wire(turn, project, place) for place in [*(moment.place for moment in held), *pointed]],
        "role": answers[0].role if answers else settings.role,
        "model": model and {"name": model.model, "state": "down" if turn.live.model_down else "ready"},
        "tests": "red" if failing else "green" if tested else None,
        "failing": failing,
        "busy": "debriefing" if ending else answering or None,
    }
    return {**status, "text": _segment(status)}


def _segment(status: dict[str, Any]) -> str:
    focus = status["step"] or status["goal"] or ""
    parts = [
        "Pair",
        status["model"] and status["role"].capitalize(),
        {"red": f"✗ {status['failing']} red", "green": "✓ green"}.get(status["tests"]),
        clipped(focus, _SEGMENT_CHARS),
        status["busy"] and f"{status['busy']}…",
    ]
    return " · ".join(filter(None, parts))
