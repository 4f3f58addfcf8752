"""Entries that an agent or a meeting proposes, which wait for the user's `/proposal yes`."""

from datetime import timedelta

from pair import events
from pair.engine.contract.triggers import Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.speech import reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.knowledge.commands import keep_stated, paragraph
from pair.features.knowledge.entries import standing
from pair.features.knowledge.events import EntryFound, EntryProposed, ProposalAnswered
from pair.features.knowledge.statements import reason_in
from pair.features.remarks.events import Offered, Withdrawn
from pair.machines.proposal import PROPOSAL
from pair.models.database import Db
from pair.models.knowledge import Proposal, family_of, waiting_proposals
from pair.models.remark import pending_moments
from pair.models.session import live_session
from pair.phrasing import folded

_WAITING = 10


class _Proposed(Cause, frozen=True):
    number: int = 0

    def hint(self, db: Db, prefix: str) -> str:
        return f"\n·· {_choices(self.number or 'N', prefix)}"


ENTRY_PROPOSED = Trigger(
    "proposal", "another agent proposes an entry", [_Proposed], lasts=timedelta(hours=1), has_bar=False
)

routes = Routes()


@PROPOSAL.action
def keep(proposal: Proposal, turn: Turn) -> None:
    quote = f"/proposal yes {proposal.number}, to an agent's proposal: {proposal.text}"
    if proposal.source:
        quote = f"{proposal.quote} ({proposal.source})"
    proposal.slot = keep_stated(turn, proposal.project_id, proposal.kind, proposal.text, quote, proposal.reason).slot
    let_go(proposal, turn)


@PROPOSAL.action
def let_go(proposal: Proposal, turn: Turn) -> None:
    proposal.text, proposal.reason, proposal.quote = "", None, ""
    for moment in pending_moments(turn.db, proposal.project_id):
        if moment.key == f"proposal:{proposal.id}":
            turn.emit(Withdrawn(proposal.project_id, moment.id, "you have dealt with it"))


def _described(proposal: Proposal) -> str:
    """All that a yes would keep."""
    reason = f"\nReason: {proposal.reason}" if proposal.reason and proposal.reason not in proposal.text else ""
    return (
        f"Proposal {proposal.number}, a {proposal.kind} from {proposal.source or 'an agent'}: {proposal.text}{reason}"
    )


def _choices(number: object = "N", prefix: str = "/") -> str:
    return f"{prefix}proposal yes {number} · {prefix}proposal no {number}"


def _is_known(turn: Turn, project: int, kind: str, text: str) -> bool:
    known = standing(turn.db, family_of(turn.db, project), kind)
    waiting = waiting_proposals(turn.db, project)
    return folded(text) in (*(folded(entry.text) for entry in known), *(folded(other.text) for other in waiting))


@routes.on(EntryFound)
def admit_finding(turn: Turn, event: EntryFound) -> None:
    if not _is_known(turn, event.project, event.kind, event.text):
        proposal = Proposal(
            project_id=event.project,
            number=Proposal.next_number(turn.db, event.project),
            kind=event.kind,
            text=event.text,
            proposed_at=turn.now,
            meeting_id=event.meeting,
            source=event.source,
            quote=event.quote,
        )
        PROPOSAL.create(turn, proposal)


@routes.on(ProposalAnswered)
def take_answer(turn: Turn, event: ProposalAnswered) -> None:
    PROPOSAL.fire(turn, turn.db.get_one(Proposal, event.proposal), "accept" if event.accepted else "decline")


@routes.on(EntryProposed)
def admit(turn: Turn, event: EntryProposed) -> None:
    text, waiting = paragraph(event.text), waiting_proposals(turn.db, event.project)
    reason = paragraph(event.reason or "") or (reason_in(text) if event.kind == "rejection" else None)
    if not text:
        raise PairError("A proposal needs some words.")
    if event.kind == "rejection" and not reason:
        raise PairError("A rejection needs its reason.")
    if _is_known(turn, event.project, event.kind, text):
        raise PairError("That is kept already, or waits for the user's yes.")
    if sum(not other.meeting_id for other in waiting) >= _WAITING:
        raise PairError(f"{_WAITING} proposals wait for the user already.")
    number = Proposal.next_number(turn.db, event.project)
    proposal = PROPOSAL.create(
        turn,
        Proposal(
            project_id=event.project, number=number, kind=event.kind, text=text, reason=reason, proposed_at=turn.now
        ),
    )
    if session := live_session(turn.db, event.project):
        words, evidence = _described(proposal), "An agent proposed it through `pair mcp`."
        key = f"proposal:{proposal.id}"
        turn.emit(Offered(event.project, session.id, ENTRY_PROPOSED, _Proposed(number=number), key, words, evidence))


@routes.on(events.Greeting)
def head_session(turn: Turn, event: events.Greeting) -> None:
    if waiting := [one for one in waiting_proposals(turn.db, event.project) if not one.meeting_id]:
        say(turn, event.project, "\n".join(map(_described, waiting)), actions=_choices())


@routes.command("proposal", "[yes|no N]", choices=["yes", "no"])
def answer(turn: Turn, project: int, argument: str) -> None:
    """List the entries that other agents or meetings have proposed, or accept or decline one."""
    waiting, words = waiting_proposals(turn.db, project), set(argument.lower().split())
    if not waiting:
        reply(turn, project, "No proposal is waiting.")
        return
    if not words:
        reply(turn, project, "\n".join(map(_described, waiting)), actions=_choices())
        return
    # The number is never implied: an agent could slip another proposal in ahead of the yes.
    chosen = [one for one in waiting if words in ({"yes", str(one.number)}, {"no", str(one.number)})]
    if not chosen:
        raise PairError(
            f"Say {_choices().replace('·', 'or')}. Waiting: {', '.join(str(one.number) for one in waiting)}."
        )
    PROPOSAL.fire(turn, chosen[0], "accept" if "yes" in words else "decline")
    if "no" in words:
        reply(turn, project, f"Proposal {chosen[0].number} is declined.")
