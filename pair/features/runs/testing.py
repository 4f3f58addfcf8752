"""`/test`: running the tests that the change touches, with the user's own command, and offering that on save."""

from datetime import timedelta
from functools import partial

from pair import events
from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.engine.routes import Routes
from pair.engine.speech import command_prefix, reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.remarks.events import GateCheck, Offered
from pair.features.runs.on_save import configured_folders
from pair.features.runs.rerun import RerunFailed, start_run
from pair.features.runs.touched_tests import changed_files, command_of, is_for, saved_files, touched_tests
from pair.jobs.call import Call
from pair.models.database import Db
from pair.models.remark import Moment, latest_moment, was_offered
from pair.models.run import UNTYPED_ROUTES, Run, recent_runs, user_test_runs
from pair.models.session import live_session
from pair.models.setting import settings_of
from pair.models.work import touches_of
from pair.phrasing import listed
from pair.readers.one_shot import TESTS, TestCommand
from pair.readers.scope import Invocation
from pair.workspace.files import Files

_PASSES_BEFORE_OFFER = 3
_SLOWEST_ON_SAVE_SECONDS = 60
_OFFER = "test-on-save"

routes = Routes()


class TestsChosen(events.InProject):
    command: TestCommand
    tests: list[str]
    # Why all tests run, if the user did not ask for that.
    why_all: str = ""


class OnSaveOffer(Cause, frozen=True):
    run: int

    card = CardKind("test_on_save", priority=4, reversals={"test on-save": "test off"})

    def still_holds(self, db: Db, project: int) -> bool:
        return settings_of(db, project).on_save_run(db) is None and db.get(Run, self.run) is not None

    def on_said(self, turn: Turn, moment: Moment) -> None:
        settings = settings_of(turn.db, moment.project_id)
        settings.on_save_offered = True
        turn.db.add(settings)

    def hint(self, db: Db, prefix: str) -> str:
        return f": {prefix}test on-save"


TEST_ON_SAVE = Trigger(
    "test_on_save",
    "the user's test command has passed, and could run on each save",
    [OnSaveOffer],
    lasts=timedelta(minutes=10),
    rule_score=6,
)


def _usable(turn: Turn, project: int) -> list[tuple[Run, TestCommand]]:
    """Newest first."""
    return [(run, command) for run in user_test_runs(turn.db, project) if (command := command_of(run))]


async def _choose(project: int, files: Files, saved: list[str], commands: list[TestCommand]) -> TestsChosen:
    changed = await changed_files(files.root, saved)
    fitting = (command for file in changed for command in commands if is_for(command, file))
    command = next(fitting, commands[0])
    if TESTS not in command.line:
        return TestsChosen(project, command, [])
    if tests := await touched_tests(files, changed, command):
        return TestsChosen(project, command, tests)
    changed = [file for file in changed if is_for(command, file)]
    why = f"No test names or imports {listed(changed)}" if changed else "No code has changed"
    return TestsChosen(project, command, [], f"{why}, so all tests run. ")


@routes.command("test", "[all|on-save|off]", choices=("all", "on-save", "off"))
def test(turn: Turn, project: int, argument: str) -> None:
    """Run the tests that your change touches, or all, with the command that you run here. Or have that done on save."""
    if argument not in ("", "all", "on-save", "off"):
        raise PairError(f"{command_prefix(turn)}test takes all, on-save, off or nothing.")
    if argument == "off":
        return _stop_on_save(turn, project)
    usable = _usable(turn, project)
    if not usable:
        raise PairError("Pair knows no test command that it can run here. Run yours in :terminal or by `pair run`.")
    if argument == "on-save":
        return _start_on_save(turn, project, usable)
    if argument == "all":
        return turn.emit(TestsChosen(project, usable[0][1], []))
    files = Files(root_of(turn, project), turn.config.private, {})
    choose = partial(_choose, project, files, saved_files(turn.db, project), [command for _, command in usable])
    return turn.start(f"rerun:{project}", project, Call(choose, "session", partial(RerunFailed, project)))


@routes.on(TestsChosen)
def run_chosen(turn: Turn, event: TestsChosen) -> None:
    command, session = event.command, live_session(turn.db, event.project)
    unsaved = [touch.file for touch in touches_of(turn.db, [session.id] if session else []) if touch.unsaved]
    why = event.why_all + (f"Your edits in {listed(unsaved)} are not saved. " if unsaved else "")
    start_run(turn, event.project, Invocation(command.on(event.tests), command.folder), command.shell, why)


def _what_runs(command: TestCommand) -> str:
    where = "" if command.folder == "." else f" in {command.folder}"
    which = " for the tests that your change touches" if TESTS in command.line else ""
    return f"`{command.line.replace(f' {TESTS}', '')}`{where}{which}"


def _start_on_save(turn: Turn, project: int, usable: list[tuple[Run, TestCommand]]) -> None:
    """The command is fixed now, so that nothing that the user types later comes to run unasked."""
    session, settings = live_session(turn.db, project), settings_of(turn.db, project)
    offer = latest_moment(turn.db, session.id, Moment.key == _OFFER) if session else None
    offered = turn.db.get(Run, OnSaveOffer.of(offer).run) if offer and not settings.on_save_run_id else None
    as_offered = (one for one in usable if offered and one[1] == command_of(offered))
    run, command = next(as_offered, usable[0])
    settings.on_save_run_id, settings.on_save_offered = run.id, True
    turn.db.add(settings)
    text = f"Each save now runs {_what_runs(command)}. {command_prefix(turn)}test off stops that."
    reply(turn, project, text + _config_wins(turn, project))
    turn.emit_last(GateCheck(project))


def _stop_on_save(turn: Turn, project: int) -> None:
    settings = settings_of(turn.db, project)
    settings.on_save_run_id, settings.on_save_offered = None, True
    turn.db.add(settings)
    turn.cancel(f"on-save:{project}")
    reply(turn, project, f"{command_prefix(turn)}test on-save is off." + _config_wins(turn, project))


def _config_wins(turn: Turn, project: int) -> str:
    return " The config's testOnSave still holds in its folders." if configured_folders(turn, project) else ""


@routes.on(events.RunStored)
def offer_on_save(turn: Turn, event: events.RunStored) -> None:
    """When `/test` has passed, or the user has kept typing one command that passes. A watcher already does this."""
    ran = event.ran
    if ran.reading.kind != "tests" or ran.reading.red or not ran.reading.complete:
        return
    if (ran.seconds or 0) > _SLOWEST_ON_SAVE_SECONDS or settings_of(turn.db, event.project).on_save_offered:
        return
    if was_offered(turn.db, event.session, _OFFER) or configured_folders(turn, event.project):
        return
    same = (run for run in recent_runs(turn.db, event.session) if (run.command, run.result) == (ran.command, "green"))
    is_habit = ran.route not in UNTYPED_ROUTES and len(list(same)) >= _PASSES_BEFORE_OFFER
    if not (ran.route == "rerun" or is_habit) or not saved_files(turn.db, event.project):
        return
    for run, command in _usable(turn, event.project):
        if run.route != "watch" and (command.tool, command.folder) == (ran.reading.tool, ran.folder):
            words = f"Your tests pass. Each save could run {_what_runs(command)}"
            cause, action = OnSaveOffer(run=run.id), "test on-save"
            turn.emit(Offered(event.project, event.session, TEST_ON_SAVE, cause, _OFFER, words, words, action=action))
            return
