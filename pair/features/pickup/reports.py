"""Where the user was and what comes first, in the Now view."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pair.engine.contract.views import MORE, Item, Section, Viewing
from pair.features.cards.ranking import next_moves
from pair.features.pickup.triggers import FirstStep
from pair.models.note import last_note
from pair.models.plan import AGREED, steps_of
from pair.models.project import Project
from pair.models.session import live_session
from pair.models.trail import Trail, trails_of
from pair.phrasing import first_few
from pair.place import Place
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.private import is_private
from pair.times import clock, duration


def in_now(view: Viewing) -> Iterator[Section]:
    yield Section("Step", 210, _first_step(view))
    if trail := next((trail for trail in trails_of(view.db, view.project) if trail.is_shown(view.now)), None):
        yield _where(view, trail)


def _first_step(view: Viewing) -> list[Item]:
    """The step that the user or the last note put first, unless there is a plan or a card shows that step."""
    live, note = live_session(view.db, view.project), last_note(view.db, view.project)
    if live and steps_of(view.db, [live.id], *AGREED):
        return []
    if live and live.first_step:
        return [Item(live.first_step, "You said that it comes first", (f"first{MORE}",), mark="→")]
    moves = next_moves(view.db, view.config, view.features, view.project, view.now)
    if note is None or any(isinstance(view.features.cause_of(move), FirstStep) for move in moves):
        return []
    actions = ("jump first", f"first{MORE}") if note.place else (f"first{MORE}",)
    return [Item(note.step, f"First in the note of {clock(note.ended_at, view.now)}", actions, note.place, "→")]


def _where(view: Viewing, trail: Trail) -> Section:
    now, root = view.now, Path(view.db.get_one(Project, view.project).root)
    private = patterns_in(root, view.config.private)
    items = [
        Item(plain(f"{_at(at, now)} {file}:{line}"), place=Place(file, line), mark="±", code=tuple(code))
        for file, line, at, code in trail.edits
        if not is_private(file, private)
    ]
    if trail.red:
        items.append(Item(f"Red then: {first_few(trail.red)}", mark="✗"))
    away = duration(((trail.back_at or now) - trail.left_at).total_seconds())
    return Section(f"Where you were ({away} away)", 400, items)


def _at(iso: str, now: datetime) -> str:
    return clock(datetime.fromisoformat(iso), now)
