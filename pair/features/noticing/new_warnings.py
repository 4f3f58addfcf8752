"""The `new_warning` trigger.

A compiler says nothing of a file that it does not compile again. So a warning that the last build lacked is new only if
that build is known to have looked at the file, or if the warning is about something that the user has changed.
"""

import posixpath
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pair import events
from pair.engine.contract.triggers import Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.watchers import has_spoken_lately, is_on_each_save, quoted
from pair.features.editor.actions import lines_in_editor
from pair.features.noticing.earlier_runs import EarlierRuns, runs_the_code
from pair.features.remarks.events import Offered
from pair.models.remark import Moment
from pair.models.run import Run
from pair.models.work import touch_of
from pair.phrasing import clipped, sentence
from pair.readers.reading import Reading, Warned
from pair.readers.scope import Invocation

# Half-written code warns all the time, and a watcher builds it at each save.
_PASSING = timedelta(minutes=3)
_MESSAGE_CHARS = 140
_LISTED = 10
_NAME = re.compile(r"[‘'`](\w+)[’'`]")

routes = Routes()


@dataclass
class _Warnings:
    """By their keys."""

    # Those that are no news, and since when each new one has stood that Pair has not spoken of.
    known: set[str] = field(default_factory=set)
    unspoken: dict[str, datetime] = field(default_factory=dict)
    # Those of the latest run of each command that warns.
    latest: dict[Invocation, set[str]] = field(default_factory=dict)


class _Warning(Cause, frozen=True):
    key: str

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        if not any(self.key in keys for keys in turn.live.project_state(moment.project_id, _Warnings).latest.values()):
            return "it no longer warns"
        touch = touch_of(turn.db, moment.session_id, moment.file or "")
        lines = touch.changed_lines() if touch else []
        is_rewritten = any(one.line == moment.line and one.timestamp > moment.offered_at.timestamp() for one in lines)
        return "you have changed that line" if is_rewritten else None


NEW_WARNING = Trigger(
    "new_warning",
    "a build warns in a file that the user edited, and did not before",
    [_Warning],
    lasts=timedelta(minutes=10),
    rule_score=6,
)


@routes.on(events.RunStored)
def compare_warnings(turn: Turn, event: events.RunStored) -> None:
    run, state = turn.db.get_one(Run, event.run), turn.live.project_state(event.project, _Warnings)
    command, warnings = Invocation(run.command, run.folder), event.ran.reading.warnings
    if not (event.ran.has_output and runs_the_code(run) and _was_built(event.ran.reading)):
        return
    for warning in warnings:
        if warning.key not in state.known and _is_new(turn, run, warning):
            state.unspoken[warning.key] = turn.now
    keys = {warning.key for warning in warnings}
    for mended in (state.latest.pop(command, set()) - keys) & state.unspoken.keys():
        del state.unspoken[mended]
        state.known.discard(mended)
    state.known |= keys
    if keys:
        state.latest[command] = keys
    due = [warning for warning in warnings if warning.key in state.unspoken]
    if is_on_each_save(run):
        due = [warning for warning in due if turn.now - state.unspoken[warning.key] >= _PASSING]
    if due and not has_spoken_lately(turn, run, [NEW_WARNING]):
        _offer(turn, run, due)
        for warning in due:
            del state.unspoken[warning.key]


def _was_built(reading: Reading) -> bool:
    """An error matters more than a warning, and ends a build before it has seen all."""
    return not reading.red or bool(reading.failures)


def _is_new(turn: Turn, run: Run, warning: Warned) -> bool:
    file, earlier = warning.place.file, turn.live.project_state(run.project_id, EarlierRuns)
    touch, before = touch_of(turn.db, run.session_id, file), earlier.before(run)
    if touch is None or touch.edited_at is None:
        return False
    then, now = earlier.text_before(run, file), lines_in_editor(turn, run.project_id, file)
    if before and _was_built(before.reading):
        has_warned = any(other.place.file == file for other in before.reading.warnings)
        was_named = posixpath.basename(file) in f"{run.command} {before.reading.excerpt}"
        # It was edited ahead of that build, which therefore compiled it.
        had_changed = then != earlier.first_texts.get(file)
        if warning.is_repeated or has_warned or was_named or had_changed:
            return True
    if then is None or now is None:
        return False
    changed = {line.strip() for line in then} ^ {line.strip() for line in now}
    is_on_a_new_line = any(line.strip() in changed for line in now[warning.place.line - 1 : warning.place.line])
    words = set(re.findall(r"\w+", "\n".join(changed)))
    return is_on_a_new_line or not words.isdisjoint(_NAME.findall(warning.message)[:1])


def _offer(turn: Turn, run: Run, warnings: list[Warned]) -> None:
    first, more = warnings[0], len(warnings) - 1
    words = f"{quoted(run)} has a new warning, in {first.place}: {sentence(clipped(first.message, _MESSAGE_CHARS))}"
    words += f" {more} more {'is' if more == 1 else 'are'} new too." if more else ""
    evidence = "\n".join([words, *(f"{one.place}: {one.message}" for one in warnings[1:_LISTED])])
    cause, key = _Warning(key=first.key), f"warning:{first.key}"
    turn.emit(Offered(run.project_id, run.session_id, NEW_WARNING, cause, key, words, evidence, first.place))
