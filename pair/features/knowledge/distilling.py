"""Having the Partner read an ended session's chat for decisions and other knowledge worth keeping."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.events import EntriesAdded
from pair.features.checking.handlers import partner_is_trusted
from pair.features.knowledge.entries import cite_work, keep
from pair.features.knowledge.jobs import Distil, Distilled
from pair.features.knowledge.prompts import Said
from pair.features.ledger.handlers import to_ledger
from pair.features.promises.events import PromiseFound
from pair.language import time_phrases
from pair.language.findings import promised_in
from pair.machines.distillation import DISTILLATION
from pair.models.entry import entry_by_id, lines_of
from pair.models.knowledge import Distillation, distillation_of, family_of, pending_distillations
from pair.models.session import Session
from pair.search.store import Draft, session_key

routes = Routes()


@DISTILLATION.action
def read(distillation: Distillation, turn: Turn) -> None:
    assert turn.config.model
    distillation.attempts, distillation.attempted_at = distillation.attempts + 1, turn.clock
    project, session = distillation.project_id, distillation.session_id
    chat = _chat(turn, project, session)
    job = Distil(project, session, turn.config.model, partner_is_trusted(turn), root_of(turn, project), chat)
    turn.start(f"distillation:{distillation.id}", project, job)


@DISTILLATION.action
def stop_reading(distillation: Distillation, turn: Turn) -> None:
    turn.cancel(f"distillation:{distillation.id}")


@DISTILLATION.action
def stand_aside(distillation: Distillation, turn: Turn) -> None:
    distillation.attempts, distillation.attempted_at = distillation.attempts - 1, turn.clock
    stop_reading(distillation, turn)


@DISTILLATION.action
def give_up(distillation: Distillation, turn: Turn) -> None:
    to_ledger(turn, distillation.project_id, "quiet", "a session's chat was not distilled, since no model could be had")


def _chat(turn: Turn, project: int, session: int) -> list[Said]:
    """From the index, which has neither commands nor recalled text."""
    family = family_of(turn.db, project)
    lines = sorted(lines_of(turn.db, family, session_key(turn.db, family, session)), key=lambda line: line.at)
    return [Said(line.id, line.speaker or "", line.text) for line in lines if line.kind == "chat"]


@routes.on(events.SessionClosed)
def begin(turn: Turn, event: events.SessionClosed) -> None:
    is_due = turn.unasked(turn.config.model) and not distillation_of(turn.db, event.session)
    if is_due and any(said.speaker == "you" for said in _chat(turn, event.project, event.session)):
        distillation = DISTILLATION.create(turn, Distillation(project_id=event.project, session_id=event.session))
        DISTILLATION.fire(turn, distillation, "try")


@routes.on(events.DebriefWanted)
def give_way(turn: Turn, event: events.DebriefWanted) -> None:
    """A local server answers one request at a time, and somebody waits for the debrief."""
    for distillation in pending_distillations(turn.db) if event.by_model else ():
        DISTILLATION.fire(turn, distillation, "give_way")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for distillation in pending_distillations(turn.db):
        if DISTILLATION.fire(turn, distillation, "fail"):
            DISTILLATION.fire(turn, distillation, "try")


@routes.on(Distilled)
def store(turn: Turn, event: Distilled) -> None:
    distillation = distillation_of(turn.db, event.session)
    if distillation is None or not DISTILLATION.fire(turn, distillation, "fail" if event.fault else "finish"):
        return
    family = family_of(turn.db, event.project)
    for finding in event.findings:
        turns = [line for cite in finding.cites if (line := entry_by_id(turn.db, family, cite))]
        if len(turns) < len(finding.cites) or finding.quote not in turns[0].text:
            continue
        if finding.kind == "promise":
            # What the rules can see was proposed when it was said.
            if not promised_in(finding.quote):
                turn.emit(
                    PromiseFound(event.project, *time_phrases.split(finding.text), None, "the chat", finding.quote)
                )
            continue
        last = turns[-1]
        draft = Draft(id="", session=last.session, at=last.at, goal=last.goal, author=event.author, **vars(finding))
        if (kept := keep(turn.db, family, draft)).is_new:
            to_ledger(turn, event.project, "learned", f"{finding.kind} {kept.entry.number}: {finding.text}")
            turn.emit_last(EntriesAdded(event.project))
    cite_work(turn.db, turn.db.get_one(Session, event.session))
