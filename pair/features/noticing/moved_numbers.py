"""The `number_moved` trigger. A number has moved when it is a quarter away from all of its latest values."""

import re
from datetime import timedelta
from itertools import pairwise

from sqlmodel import col, select

from pair import events
from pair.engine.contract.triggers import Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.watchers import has_spoken_lately, quoted
from pair.features.noticing.earlier_runs import last_edit, saved_between
from pair.features.remarks.events import Offered
from pair.models.database import Db
from pair.models.remark import Moment, latest_moment
from pair.models.run import Run
from pair.phrasing import counted
from pair.readers.numbers import Move, moved
from pair.readers.reading import Measure
from pair.workspace.file_names import is_test_file

_COMPARED_RUNS = 4
_REMEMBERED_RUNS = 20
_FOR_MEASURING = re.compile(r"(?i)bench|perf|profil|timeit|load.?test|\b(wrk|ab|hey|k6)\b")
# How long a tool says that it took, which goes by its caches and the network.
_OF_A_TOOL = re.compile(r"(?i)\b(done|finished|buil[dt]|compil\w+|ready|packages?|resolved|installed|target)\b")
_LEAST_CASUAL_SECONDS = 1.0
_LISTED = 10

routes = Routes()


class _Moved(Cause, frozen=True):
    before: int
    after: int
    label: str

    def still_holds(self, db: Db, project: int) -> bool:
        before, after = db.get(Run, self.before), db.get(Run, self.after)
        if before is None or after is None:
            return False
        return any(move.label == self.label for move in moved(before.measures, _measured_like(db, after)[0].measures))


NUMBER_MOVED = Trigger(
    "number_moved",
    "a benchmark or other labelled number moved by a quarter or more",
    [_Moved],
    lasts=timedelta(minutes=10),
    rule_score=6,
)


def _measured_like(db: Db, run: Run) -> list[Run]:
    """The project's latest runs of that command which gave numbers, newest first."""
    same = Run.project_id == run.project_id, Run.command == run.command, Run.folder == run.folder, Run.measures != []
    return list(db.exec(select(Run).where(*same).order_by(col(Run.id).desc()).limit(_REMEMBERED_RUNS + 1)))


@routes.on(events.RunStored)
def compare_numbers(turn: Turn, event: events.RunStored) -> None:
    run = turn.db.get_one(Run, event.run)
    history = _measured_like(turn.db, run)[1:] if run.measures else []
    earlier = [one for one in history if one.session_id == run.session_id][:_COMPARED_RUNS]
    # With no change to the code that is measured, a move is the machine's or the dice's.
    saved = saved_between(turn, event.session, earlier[0].at, event.started_at) if earlier else []
    if run.kind != "tests":
        saved = [touch for touch in saved if not is_test_file(touch.file) or touch.file in run.command]
    if not saved or has_spoken_lately(turn, run, [NUMBER_MOVED]):
        return
    key = f"number:{run.folder}:{run.command}"
    if told := latest_moment(turn.db, event.session, Moment.key == key):
        earlier = [one for one in earlier if one.id >= _Moved.of(told).after]
    candidates = ((measure, _move_of(measure, run, earlier)) for measure in run.measures)
    moves = [move for measure, move in candidates if move and _stands_out(measure, history)]
    if not moves:
        return
    first, *others = sorted(moves, key=lambda move: (move.better, -move.size))
    place, verdict = last_edit(saved[0]), "Better" if first.better else "Worse"
    words = f"{verdict} since your change at {place}: {first.text}, in {quoted(run)}."
    words += f" {counted(len(others), 'other number')} moved too." if others else ""
    evidence = "\n".join([words, *(move.text for move in others[:_LISTED])])
    cause = _Moved(before=earlier[0].id, after=run.id, label=first.label)
    turn.emit(Offered(event.project, event.session, NUMBER_MOVED, cause, key, words, evidence, place))


def _move_of(measure: Measure, run: Run, earlier: list[Run]) -> Move | None:
    """Its move from the latest of `earlier`, if it has moved the same way from them all."""
    had_it = [one for one in earlier if any(other.label == measure.label for other in one.measures)]
    moves = [move for one in had_it for move in moved(one.measures, [measure])]
    if not moves or had_it[0] is not earlier[0] or [move.better for move in moves] != [moves[0].better] * len(had_it):
        return None
    if not measure.is_casual or _FOR_MEASURING.search(run.command):
        return moves[0]
    # A first run is slow for its cold caches.
    is_warm = len(moves) > 1 or not moves[0].better
    is_long = moves[0].seconds >= _LEAST_CASUAL_SECONDS
    return moves[0] if is_warm and is_long and not _OF_A_TOOL.search(measure.label) else None


def _stands_out(measure: Measure, history: list[Run]) -> bool:
    """A number that has swung both ways is noisy. It must then be twice or half of all that it has lately been."""
    values = [other for one in history for other in one.measures if other.label == measure.label]
    swings = {move.better for new, old in pairwise(values) for move in moved([old], [new])}
    if swings != {True, False}:
        return True
    return all(_has_doubled(old, measure) for old in values) or all(_has_doubled(measure, old) for old in values)


def _has_doubled(old: Measure, new: Measure) -> bool:
    return any(move.size >= 1 for move in moved([old], [new]))
