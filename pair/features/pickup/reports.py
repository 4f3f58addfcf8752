"""The return screen and what comes first, in the Now view."""

from collections.abc import Iterator

from pair.engine.contract.views import MORE, Item, Section, Viewing
from pair.features.cards.ranking import next_moves
from pair.features.pickup.back import sections
from pair.features.pickup.settled_step import is_settled
from pair.features.pickup.triggers import FirstStep
from pair.models.note import last_note
from pair.models.plan import AGREED, steps_of
from pair.models.session import current_branch, live_session
from pair.models.trail import trails_of
from pair.times import clock


def in_now(view: Viewing) -> Iterator[Section]:
    """The return screen is on top until the session has work of its own, and for a while after any absence."""
    live, branch = live_session(view.db, view.project), current_branch(view.db, view.project)
    trails = [trail for trail in trails_of(view.db, view.project) if trail.branch == branch]
    shown = next((trail for trail in trails if trail.is_shown(view.now)), None)
    is_starting = live is None or live.worked_at is None
    if shown or is_starting:
        yield from sections(view, shown)
    if not is_starting:
        yield Section("Step", 210, _first_step(view))


def _first_step(view: Viewing) -> list[Item]:
    """The step that the user or the last note put first, unless there is a plan or a card shows that step."""
    live, note = live_session(view.db, view.project), last_note(view.db, view.project)
    if live and steps_of(view.db, [live.id], *AGREED):
        return []
    if live and live.first_step:
        return [Item(live.first_step, "You said that it comes first", (f"first{MORE}",), mark="→")]
    moves = next_moves(view.db, view.config, view.features, view.project, view.now)
    if note is None or is_settled(view.db, note):
        return []
    if any(isinstance(view.features.cause_of(move), FirstStep) for move in moves):
        return []
    actions = ("jump first", f"first{MORE}") if note.place else (f"first{MORE}",)
    return [Item(note.step, f"First in the note of {clock(note.ended_at, view.now)}", actions, note.place, "→")]
