"""Telling the editor where the red tests fail, so that each message sits on its line."""

from collections import defaultdict
from typing import NamedTuple

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.models.run import Run, checks_of, red_checks
from pair.models.session import last_worked, live_session

routes = Routes()


class _Shown(NamedTuple):
    line: int
    text: str
    neotest: bool


class _Sent(dict[str, tuple[int, list[_Shown]]]):
    """By file, the editor that has failures to show in it, and which."""


def _failures(turn: Turn, project: int) -> dict[str, list[_Shown]]:
    """A failure is at its own place, and at each line of the project on the way there."""
    session = live_session(turn.db, project) or last_worked(turn.db, project)
    found: defaultdict[str, dict[_Shown, None]] = defaultdict(dict)
    tests = [check for check in (red_checks(turn.db, session.id) if session else []) if check.kind == "test"]
    for run_id in {check.run_id for check in tests if check.run_id}:
        run = turn.db.get_one(Run, run_id)
        its_own = [check for check in tests if check.run_id == run_id]
        # The run's places do not say whose they are, so a message tells only while all who had it still fail.
        messages = {check.message for check in its_own}
        messages -= {check.message for check in checks_of(turn.db, its_own[0].session_id) if check.result != "red"}
        places = [(*check.place, check.message) for check in its_own if check.place]
        for file, line, message in (*places, *(problem for problem in run.problems if problem[2] in messages)):
            found[file][_Shown(line, message or "A test fails here.", run.route == "neotest")] = None
    return {file: sorted(shown) for file, shown in found.items()}


@routes.on(events.Changed, events.BufferRead, events.BufferChanged)
def send_failures(turn: Turn, event: events.Changed | events.BufferRead | events.BufferChanged) -> None:
    state = turn.live.projects.get(event.project)
    if state is None or not state.buffers:
        return
    sent = state.feature_state.get(_Sent)
    # The editor draws nothing while it has edits to send, so each new text gets its failures again.
    renewed = None if isinstance(event, events.Changed) else event.file
    if isinstance(event, events.BufferChanged) and renewed not in sent:
        return
    failures = _failures(turn, event.project)
    for file in sorted(state.buffers.keys() & {*failures, *sent}):
        client, shown = turn.live.clients.get(state.buffers[file].client), failures.get(file, [])
        if client and (file == renewed or sent.get(file) != (client.id, shown)):
            turn.send(client, "failures", file=str(state.root / file), failures=[one._asdict() for one in shown])
            sent[file] = client.id, shown
