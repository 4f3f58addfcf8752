"""Keeping what mended each failure, and telling the user when that failure returns."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from pair import events
from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.changes.snapshots import RunSnapshotted
from pair.features.changes.unsaved_edits import files_on_disk
from pair.features.editor.actions import files_of
from pair.features.hindsight.patches import diff_lines, names_of, patches_between, texts_now
from pair.features.remarks.events import Offered
from pair.jobs.call import Call
from pair.models.changes import Code
from pair.models.database import Db
from pair.models.hindsight import Patch, Remedy, remedies_for
from pair.models.knowledge import family_of, members_of
from pair.models.remark import Moment, was_offered
from pair.models.run import UNTYPED_ROUTES, Check, Run, checks_of, recent_runs, red_checks
from pair.models.session import LIVE, Session, live_session
from pair.phrasing import clipped, listed
from pair.place import Place
from pair.privacy.private import is_private
from pair.readers.programs import is_trivial, name_of, working_steps
from pair.readers.signature import signature_of
from pair.times import when
from pair.workspace.files import Files

# Until then the user remembers what they did, and may be going back and forth on purpose.
_FRESH = timedelta(hours=1)
_MOST_MENDED = 20
_NAME_CHARS = 60

routes = Routes()


class Mended(events.InSession):
    run: int
    checks: list[int]
    changed: list[str]
    patches: list[Patch]


class Compared(events.InSession):
    check: int
    remedy: int
    # Whether the code is without what mended it then.
    is_lacking: bool


class Returned(Cause, frozen=True):
    check: int
    remedy: int

    card = CardKind("seen_before", priority=7, ends_with_session=True)

    def still_holds(self, db: Db, project: int) -> bool:
        check, remedy = db.get(Check, self.check), db.get(Remedy, self.remedy)
        return bool(check and remedy and check.result == "red" and _signature(check) == remedy.signature)

    def on_visited(self, turn: Turn, moment: Moment) -> None:
        if (remedy := turn.db.get(Remedy, self.remedy)) and remedy.patches:
            _show(turn, moment.project_id, remedy)


SEEN_BEFORE = Trigger(
    "seen_before",
    "a failure is back that was mended before",
    [Returned],
    lasts=timedelta(minutes=30),
    rule_score=8,
    urgent=True,
)


def _signature(check: Check) -> str:
    """A command's failure is the same whichever command met it."""
    return signature_of([f"{check.key if check.kind == 'test' else ''} {check.file or ''} {check.message}"])


def _remedies(db: Db, project: int, checks: Iterable[Check]) -> dict[str, Remedy]:
    found = remedies_for(db, members_of(db, family_of(db, project)), [_signature(check) for check in checks])
    return {remedy.signature: remedy for remedy in found}


def read_remedy(files: Files, red: Code, green: Code, paths: list[str], blank: Mended) -> Mended:
    patches = patches_between(files, red, green, paths)
    return replace(blank, patches=patches, changed=names_of(patches) or blank.changed)


def compare(files: Files, patches: list[Patch], blank: Compared) -> Compared:
    texts = texts_now(files, patches)
    lacking = (
        texts[one.file].is_as_before(one) or texts[one.file].lacks_all_of(one) for one in patches if one.file in texts
    )
    return replace(blank, is_lacking=any(lacking))


@routes.on(RunSnapshotted)
def read_run(turn: Turn, event: RunSnapshotted) -> None:
    checks = [check for check in checks_of(turn.db, event.session) if check.message or check.kind == "test"]
    # A failure that passes on another branch was not mended by all that differs there.
    mended = [
        one for one in checks if {one.key, one.name} & {*event.mended} and one.result == "green" and not one.passed_on
    ][:_MOST_MENDED]
    if mended and event.red:
        # What changed where it failed is the likeliest cure.
        changes = sorted(event.since_red, key=lambda change: change.file != mended[0].file)
        labels, paths = [one.label for one in changes][:4], list(dict.fromkeys(one.file for one in changes))
        blank = Mended(event.project, event.session, event.run, [one.id for one in mended], labels, [])
        read = partial(read_remedy, files_on_disk(turn, event.project), event.red, event.after, paths, blank)
        turn.start(f"remedy:{event.run}", event.project, Call(read, "session"))


@routes.on(Mended)
def keep(turn: Turn, event: Mended) -> None:
    checks = [check for check in checks_of(turn.db, event.session) if check.id in event.checks and check.run_id]
    if not checks:
        return
    for old in _remedies(turn.db, event.project, checks).values():
        turn.db.delete(old)
    between = (run for run in recent_runs(turn.db, event.session) if (checks[0].run_id or 0) < run.id < event.run)
    commands = list(dict.fromkeys(run.command for run in between if _may_have_helped(run)))[:2][::-1]
    for signature, check in {_signature(check): check for check in checks}.items():
        turn.db.add(
            Remedy(
                project_id=event.project,
                session_id=event.session,
                signature=signature,
                at=check.result_at,
                branch=check.branch,
                name=check.name,
                changed=event.changed,
                patches=event.patches,
                commands=commands,
            )
        )


def _may_have_helped(run: Run) -> bool:
    is_own_work = run.kind != "tests" and run.result == "green" and run.route not in UNTYPED_ROUTES
    return (
        is_own_work
        and not is_trivial(run.command)
        and any(step.program != "git" for step in working_steps(run.command))
    )


@routes.on(events.RunStored)
def look_back(turn: Turn, event: events.RunStored) -> None:
    failed = [check for check in red_checks(turn.db, event.session) if check.run_id == event.run]
    remedies = _remedies(turn.db, event.project, failed) if failed else {}
    for check in failed:
        remedy = remedies.get(_signature(check))
        if remedy and not _is_fresh(turn, remedy, check):
            if not was_offered(turn.db, event.session, _key(remedy)):
                blank = Compared(event.project, event.session, check.id, remedy.id, False)
                look = partial(compare, files_on_disk(turn, event.project), remedy.patches, blank)
                turn.start(f"seen:{event.project}", event.project, Call(look, "session"))
            return


def _is_fresh(turn: Turn, remedy: Remedy, check: Check) -> bool:
    return (remedy.session_id, remedy.branch) == (check.session_id, check.branch) and turn.now - remedy.at < _FRESH


def _key(remedy: Remedy) -> str:
    return f"seen:{remedy.signature}"


@routes.on(Compared)
def offer(turn: Turn, event: Compared) -> None:
    cause, session = Returned(check=event.check, remedy=event.remedy), turn.db.get(Session, event.session)
    if session is None or session.state not in LIVE or not cause.still_holds(turn.db, event.project):
        return
    check, remedy = turn.db.get_one(Check, event.check), turn.db.get_one(Remedy, event.remedy)
    # A compiler has the same words for many slips. With the old fix in place, this is another one.
    if check.kind == "command" and remedy.changed and not event.is_lacking:
        return
    words = _story(turn, remedy, check.branch) + (" This code lacks that change." if event.is_lacking else "")
    patch = next((patch for patch in remedy.patches if event.is_lacking), None)
    turn.emit(
        Offered(
            event.project,
            event.session,
            SEEN_BEFORE,
            cause,
            _key(remedy),
            words + (" Jump for the diff." if remedy.patches else ""),
            f"{words}\nThe failure: {check.message}",
            check.place or (Place(patch.file, patch.line) if patch else None),
            action="fixed" if remedy.patches else "",
            card_text=f"See what fixed {clipped(check.name, _NAME_CHARS)} before",
        )
    )


def _story(turn: Turn, remedy: Remedy, branch: str | None) -> str:
    on = f", on {remedy.branch}" if remedy.branch not in (None, branch) else ""
    ran = " and ".join(f"`{clipped(name_of(command), _NAME_CHARS)}`" for command in remedy.commands)
    if remedy.changed:
        after = f"after a change to {listed(remedy.changed, 2)}"
    else:
        after = f"after {ran}, with no change to the code" if ran else "with no change to the code"
    return f"{clipped(remedy.name, _NAME_CHARS)} failed this way {when(remedy.at, turn.now)}{on}, and passed {after}."


def _show(turn: Turn, project: int, remedy: Remedy) -> None:
    private = files_of(turn, project).private
    diff = diff_lines(patch for patch in remedy.patches if not is_private(patch.file, private))
    ran = [f"Also run in between: {command}" for command in remedy.commands if remedy.changed]
    reply(turn, project, "\n".join([_story(turn, remedy, None), *diff, *ran]), "diff")


@routes.command("fixed")
def fixed(turn: Turn, project: int, argument: str) -> None:
    """Show what mended it the last time that a test or build failed as it does now."""
    session = live_session(turn.db, project)
    red = sorted(red_checks(turn.db, session.id) if session else [], key=lambda check: -(check.run_id or 0))
    remedies = _remedies(turn.db, project, red)
    known = [remedies[_signature(check)] for check in red if _signature(check) in remedies]
    if not known:
        raise PairError("I have not seen what is red now fail this way before." if red else "Nothing is red.")
    _show(turn, project, known[0])
