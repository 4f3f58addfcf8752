"""The `same_result` trigger: the code changed, and a run did not see it.

Tests that pass as before say nothing of the kind, and nor does most output that stays the same. So it takes an unsaved
buffer, a build that is older than its source, a debug print that printed nothing, or a script that was itself changed.
"""

import posixpath
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from pair import events
from pair.engine.contract.triggers import DEALT_WITH, Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import InSession
from pair.features.alerts.watchers import is_on_each_save, quoted
from pair.features.changes.comparing import Pair, changes_in
from pair.features.changes.loose_ends import new_in
from pair.features.changes.versions import current
from pair.features.editor.actions import files_of
from pair.features.noticing.earlier_runs import EarlierRuns, last_edit, runs_the_code, saved_between
from pair.features.noticing.stale_builds import is_compiled, runs_older_build, words_of
from pair.features.remarks.events import Offered
from pair.jobs.call import Call
from pair.jobs.tested_code import folders_entered
from pair.models.remark import Moment, was_offered
from pair.models.run import Run, recent_runs
from pair.models.session import Session
from pair.models.work import touch_of, touches_of
from pair.place import Place
from pair.readers.command import steps_of
from pair.readers.locate import is_in_other_package
from pair.readers.programs import kind_of, working_steps
from pair.readers.scope import Invocation, leaves_out
from pair.workspace.file_names import is_in_other_language, is_named_as_tests, is_source, is_test_file
from pair.workspace.files import Files

Why = Literal["unsaved", "not_built", "not_reached", "no_effect"]

_WORDS: dict[Why, str] = {
    "unsaved": "{command} ran without your change at {place}: that buffer is not saved.",
    "not_built": "{command} ran without your change at {place}: it has not been built since.",
    "not_reached": "Your new print at {place} never showed: {command} gave the very same output as before.",
    "no_effect": "Your change at {place} made no difference: {command} gave the very same output as before.",
}
_FILES = 5
_INTERPRETED = re.compile(r"(?<![\w-])(?:python[\d.]*|node|ruby|lua|java|php|perl) (?!-[ce] |-m (?:pip|venv)\b)")

routes = Routes()


class _Unseen(Cause, frozen=True):
    run: int
    why: Why
    # Of the run's output.
    digest: str

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        run, touch = turn.db.get(Run, self.run), touch_of(turn.db, moment.session_id, moment.file or "")
        if run is None or touch is None:
            return DEALT_WITH
        if self.why == "unsaved":
            return None if touch.unsaved else "you have saved it"
        latest = turn.live.project_state(moment.project_id, EarlierRuns).before(run)
        if latest and latest.reading.digest != self.digest:
            return "its output has changed since"
        is_saved_again = touch.saved_at and touch.saved_at > run.at
        return DEALT_WITH if is_saved_again or _built_at(turn, run.session_id) > run.at else None


SAME_RESULT = Trigger(
    "same_result",
    "the code changed, but a run did not see it",
    [_Unseen],
    lasts=timedelta(minutes=5),
    rule_score=7,
    urgent=True,
)


class _Missed(InSession):
    run: int
    digest: str
    why: Why
    place: Place


@dataclass(frozen=True)
class _Case:
    """A run, and the user's latest edit in each file that it may have missed."""

    files: Files
    run: Invocation
    folders: tuple[str, ...]
    is_script: bool
    unsaved: list[Place]
    # Saved since the last build.
    unbuilt: list[Place]
    # Saved since the command last gave the same output, with their text at that time.
    without_effect: dict[Place, list[str]]


def _built_at(turn: Turn, session: int) -> datetime:
    """When a command last ran that may have built. What it left as it was does not depend on what had changed."""
    builds = (one.at for one in recent_runs(turn.db, session) if one.kind != "other" and not _only_runs(one))
    return next(builds, turn.db.get_one(Session, session).started_at)


def _only_runs(run: Run) -> bool:
    """Whether it is ctest or a program that was built, and so builds nothing although it runs tests."""
    steps = working_steps(run.command)
    return len(steps) == 1 and (steps[0].program == "ctest" or kind_of(run.command)[0] == "other")


@routes.on(events.RunStored)
def look(turn: Turn, event: events.RunStored) -> None:
    run, began = turn.db.get_one(Run, event.run), event.started_at
    if run.author or is_on_each_save(run) or event.ran.reading.idle or not runs_the_code(run):
        return
    touches = touches_of(turn.db, [event.session]) if run.kind != "other" or _is_program(run) else []
    unsaved = [one for one in touches if one.unsaved and one.edited_at and one.edited_at <= began]
    since_built = saved_between(turn, event.session, _built_at(turn, event.session), began)
    case = _Case(
        files_of(turn, event.project),
        Invocation(run.command, run.folder),
        folders_entered(event.ran),
        run.kind == "other" and run.result == "green",
        [last_edit(touch) for touch in unsaved if _may_use(run, touch.file)][:_FILES],
        [last_edit(touch) for touch in since_built if is_compiled(touch.file)][:_FILES],
        _without_effect(turn, run, event),
    )
    if case.unsaved or case.unbuilt or case.without_effect:
        missed = partial(_Missed, event.project, event.session, run.id, event.ran.reading.digest)
        turn.start(f"same:{event.project}", event.project, Call(lambda: (why := _why(case)) and missed(*why)))


def _may_use(run: Run, file: str) -> bool:
    """Whether, going by its name, the run would have read the file."""
    if not is_source(file) or is_in_other_language(file, run.tool):
        return False
    if run.kind == "other":
        return not is_test_file(file) or file in run.command
    return not (is_named_as_tests(file) and leaves_out(Invocation(run.command, run.folder), file))


def _is_program(run: Run) -> bool:
    """Whether the line starts some of the project's code, unlike `curl` or `npm install`."""
    is_task = any(step.arguments[:1] in (("run",), ("start",)) for step in steps_of(run.command))
    words = [word for word in words_of(run.command)[:2] if "://" not in word]
    return is_task or bool(_INTERPRETED.search(run.command)) or any(is_source(one) or one[:2] == "./" for one in words)


def _without_effect(turn: Turn, run: Run, event: events.RunStored) -> dict[Place, list[str]]:
    earlier, digest = turn.live.project_state(event.project, EarlierRuns), event.ran.reading.digest
    before, could_print = earlier.before(run), run.failing or (run.kind == "other" and _is_program(run))
    if not (before and digest and could_print) or before.reading.digest != digest:
        return {}
    saved = saved_between(turn, event.session, before.began, event.started_at)[:_FILES]
    return {last_edit(one): text for one in saved if (text := earlier.text_before(run, one.file))}


def _why(case: _Case) -> tuple[Why, Place] | None:
    """It blocks."""
    on_disk = replace(case.files, buffers={})

    def changes_code(pair: Pair) -> bool:
        return any(change.is_code for change in changes_in([pair]))

    for place in (one for one in case.unsaved if not is_in_other_package(on_disk.root, one.file, case.folders)):
        if changes_code(Pair(place.file, current(on_disk, place.file), current(case.files, place.file))):
            return "unsaved", place
    for place in case.unbuilt:
        if runs_older_build(on_disk.root, case.run, place.file):
            return "not_built", place
    named = {posixpath.normpath(f"{case.run.folder}/{word}") for word in words_of(case.run.command)[:2]}
    for place, text in case.without_effect.items():
        file = place.file
        pair = Pair(file, current(replace(on_disk, buffers={file: text}), file), current(on_disk, file))
        if prints := [end for end in new_in(pair) if end.kind == "debug_print"]:
            return "not_reached", Place(file, prints[0].line)
        if case.is_script and file in named and not is_test_file(file) and changes_code(pair):
            return "no_effect", place
    return None


@routes.on(_Missed)
def offer(turn: Turn, event: _Missed) -> None:
    run, touch = turn.db.get(Run, event.run), touch_of(turn.db, event.session, event.place.file)
    if run is None or touch is None:
        return
    # Output that stays the same may be just what the user wants, so they hear of that once for a command.
    key = f"same:{run.command}" if event.why == "no_effect" else f"same:{event.why}:{touch.file}:{touch.saved_at}"
    if not was_offered(turn.db, event.session, key):
        words = _WORDS[event.why].format(command=quoted(run), place=event.place)
        cause, evidence = _Unseen(run=run.id, why=event.why, digest=event.digest), f"{words}\nThe run: {run}"
        turn.emit(Offered(event.project, event.session, SAME_RESULT, cause, key, words, evidence, event.place))
