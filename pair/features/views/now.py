"""The Now view: the goal and why, where the user was, the step, the next moves and unfinished work."""

from collections.abc import Sequence
from datetime import datetime

from pair.config import Config
from pair.engine.contract.views import MORE, Item
from pair.engine.feature import Features
from pair.features.cards.ranking import next_moves
from pair.features.debrief.fact_sheet import fact_sheet, is_uncommitted
from pair.features.debrief.wording import lines
from pair.features.goals.belief import Belief, belief_of
from pair.features.views.view import View
from pair.git.history import StatusLine
from pair.models.database import Db
from pair.models.facts import UNSETTLED
from pair.models.move import Move
from pair.models.note import last_note
from pair.models.plan import AGREED, Step, steps_of
from pair.models.run import red_checks, unnamed_red_tests
from pair.models.session import Session, chain, goal_of, last_worked, latest_session, live_session
from pair.models.trail import Trail, trails_of
from pair.models.work import touches_of
from pair.phrasing import first_few
from pair.place import Place
from pair.privacy.plain import plain
from pair.privacy.private import is_private
from pair.times import clock, duration

_RED = 5
_SUPERSEDED = 2
_EVIDENCE_LINES = 3


def now_view(
    db: Db, config: Config, features: Features, project: int, now: datetime, status: Sequence[StatusLine]
) -> View:
    latest, live = latest_session(db, project), live_session(db, project)
    if latest is None:
        return View("now", {})
    belief, moves = belief_of(db, config, project, now), next_moves(db, config, features, project, now)
    steps = steps_of(db, [live.id], *AGREED) if live else []
    trail = next((trail for trail in trails_of(db, project) if trail.is_shown(now)), None)
    sections = {
        "Goal": [_goal(belief, goal_of(db, latest).superseded, now)],
        "Step": _step(db, project, steps, moves, now),
        "Next moves": [_card(move, features) for move in moves],
        **(_where(trail, config, now) if trail else {}),
        "Unfinished": _unfinished(db, live or last_worked(db, project) or latest, steps, status),
    }
    return View("now", sections, belief, tuple(move.id for move in moves))


def _goal(belief: Belief | None, superseded: list[dict[str, str]], now: datetime) -> Item:
    replaced = [
        f"{old['by'].capitalize()} replaced “{old['text']}” ({old['basis']}) at {_at(old['at'], now)}"
        for old in superseded[::-1][:_SUPERSEDED]
    ]
    if belief is None:
        return Item("No goal", "\n".join(replaced), (f"goal{MORE}",), mark="◇")
    until = f"until {clock(belief.expires_at, now)} if idle" if belief.expires_at else "until that task ends"
    evidence = "\n".join([*belief.evidence, *replaced, f"{belief.basis} · {belief.confidence:.0%} sure · {until}"])
    if belief.basis == "inferred":
        return Item(f"A guess: {belief.text}", evidence, (f"goal {belief.text}", f"goal{MORE}", "goal none"), mark="◇")
    return Item(belief.text, evidence, (f"goal{MORE}",), mark="◆")


def _at(iso: str, now: datetime) -> str:
    return clock(datetime.fromisoformat(iso), now)


def _step(db: Db, project: int, steps: list[Step], moves: list[Move], now: datetime) -> list[Item]:
    """The plan's, or with no plan the last note's first, unless a card shows that."""
    if steps:
        return [
            Item(f"{step.position}/{len(steps)} {step.text}", "", (f"plan done {step.position}", "plan edit"), mark="→")
            for step in steps
            if step.state == "next"
        ]
    if (live := live_session(db, project)) and live.first_step:
        return [Item(live.first_step, "You said that it comes first", (f"first{MORE}",), mark="→")]
    note = last_note(db, project)
    if note is None or any(move.key == f"note:{note.id}" for move in moves):
        return []
    evidence = f"First in the note of {clock(note.ended_at, now)}"
    return [Item(note.step, evidence, ("jump first",) * bool(note.place) + (f"first{MORE}",), note.place, "→")]


def _card(move: Move, features: Features) -> Item:
    lines = move.evidence.splitlines()
    most = len(lines) if features.card_of(move).shows_all_evidence else _EVIDENCE_LINES
    evidence = [*lines[:most], *["…"] * bool(lines[most:]), f"Runs /{move.action}"]
    actions = tuple(f"move {verb} {move.number}" for verb in ("take", "decline", "change"))
    return Item(move.text, "\n".join(evidence), actions, move.place, str(move.number))


def _where(trail: Trail, config: Config, now: datetime) -> dict[str, list[Item]]:
    items = [
        Item(plain(f"{_at(at, now)} {file}:{line}"), place=Place(file, line), mark="±", code=tuple(code))
        for file, line, at, code in trail.edits
        if not is_private(file, config.private)
    ]
    items += [Item(f"Red then: {first_few(trail.red)}", mark="✗")] * bool(trail.red)
    away = duration(((trail.back_at or now) - trail.left_at).total_seconds())
    return {f"Where you were ({away} away)": items}


def _unfinished(db: Db, session: Session, steps: list[Step], status: Sequence[StatusLine]) -> list[Item]:
    red = red_checks(db, session.id)
    items = [
        Item(
            plain(f"{check.name} fails{f', in {check.place}' if check.place else ''}"),
            check.message,
            (f"investigate #{check.id}",),
            check.place,
            "✗",
        )
        for check in red[:_RED]
    ]
    more = len(red[_RED:]) + unnamed_red_tests(db, session.id)
    items += [Item(f"{more} more fail", actions=("quickfix",), mark="✗")] * bool(more)
    items += [Item(line.text, mark="○") for line in lines(fact_sheet(db, session).of(*UNSETTLED), _RED)]
    items += [
        Item(f"{step.position}/{len(steps)} {step.text}", actions=(f"plan done {step.position}",), mark="○")
        for step in steps
        if step.state == "open"
    ]
    return items + _loose_files(db, session if session.worked_at else last_worked(db, session.project_id), status)


def _loose_files(db: Db, session: Session | None, status: Sequence[StatusLine]) -> list[Item]:
    if session is None:
        return []
    covered = [one.id for one in chain(db, session)]
    touches = [touch for touch in touches_of(db, covered) if touch.edited_at]
    unsaved = [plain(touch.file) for touch in touches if touch.unsaved and touch.session_id == session.id]
    saved = [plain(touch.file) for touch in touches if touch.saved_at and is_uncommitted(touch.file, status)]
    items = [Item(f"Not saved: {first_few(unsaved)}", mark="○")] * bool(unsaved and not session.ended_at)
    changed = list(dict.fromkeys(saved))
    return items + [Item(f"Saved, with no commit since: {first_few(changed)}", mark="○")] * bool(changed)
