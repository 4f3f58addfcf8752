"""What the runs show to be red, and what passes again. A run speaks only for the tests and the code that it ran."""

import re
from collections import defaultdict
from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.jobs.tested_code import BranchSeen, LookAtBranch
from pair.models.run import KEPT_FAILURES, Check, Run, checks_of, recent_runs, red_checks, user_test_commands
from pair.models.session import Session, chain, last_worked, live_session
from pair.models.work import commits_of, touches_of
from pair.place import Place
from pair.readers.programs import kind_of, leaves_the_code, name_of, working_steps
from pair.readers.reading import TestedCode
from pair.readers.retries import is_retry
from pair.readers.scope import Invocation, covers, in_other_packages, is_opaque, may_be_an_alias, same_command

# How mypy, ruff and pytest refuse their arguments, and how pytest says that they chose no test.
_USAGE_EXITS = (2, 4, 5)
_PYTEST_SUBTEST = re.compile(r"\.py::[\w:]+ [\[(]")
_STILL_TO_MEND = ("red", "unrun", "elsewhere")

routes = Routes()


@routes.on(events.SessionStarted)
def inherit(turn: Turn, event: events.SessionStarted) -> None:
    """A session starts with the red tests of the last one with work. One that takes over has its done facts too."""
    earlier = chain(turn.db, turn.db.get_one(Session, event.session))[:-1]
    if earlier:
        inherited = checks_of(turn.db, earlier[-1].id)
    elif before := last_worked(turn.db, event.project):
        inherited = [
            one for one in checks_of(turn.db, before.id) if one.kind == "test" and one.result in _STILL_TO_MEND
        ]
    else:
        return
    for check in inherited:
        turn.db.add(Check(**check.model_dump(exclude={"id", "session_id"}), session_id=event.session))


@routes.on(events.SessionStarted, events.RepositoryMoved)
def look_at_branch(turn: Turn, event: events.InProject) -> None:
    session = live_session(turn.db, event.project)
    checks = checks_of(turn.db, session.id) if session else []
    red_on = frozenset(check.branch for check in checks if check.result == "red" and check.branch)
    if (away := [check for check in checks if _is_away(check)]) or red_on:
        others = frozenset(check.passed_on for check in away if check.passed_on)
        job = LookAtBranch(event.project, root_of(turn, event.project), others, red_on)
        turn.start(f"branch:{event.project}", event.project, job)


def _is_away(check: Check) -> bool:
    return check.result == "elsewhere" or check.passed_on is not None


@routes.on(BranchSeen)
def come_back(turn: Turn, event: BranchSeen) -> None:
    """A red check stays behind with its branch. Back there, it is red until that takes in the one that mended it."""
    session = live_session(turn.db, event.project)
    for check in red_checks(turn.db, session.id) if session else []:
        if check.branch in event.left:
            check.result = "elsewhere"
    for check in filter(_is_away, checks_of(turn.db, session.id) if session else []):
        if check.branch == event.branch and check.passed_on in event.merged:
            check.result, check.passed_on = "green", None
        elif check.branch == event.branch:
            check.result = "red"
        elif check.passed_on == event.branch:
            check.result = "green"
    turn.emit_last(events.Changed(event.project))


def update_checks(turn: Turn, run: Run, ran: events.Ran) -> None:
    if leaves_the_code(run.command):
        return
    reading, this, code = ran.reading, Invocation(run.command, run.folder), ran.code or TestedCode()
    known = {(check.kind, check.key): check for check in checks_of(turn.db, run.session_id)}
    failing, explained = set(reading.failing), bool(reading.failing)
    unfailed: defaultdict[int | None, list[Check]] = defaultdict(list)
    for check in [one for one in known.values() if one.result != "green" and one.key not in failing]:
        there = Invocation(check.command, check.folder)
        covered = same_command(this, there) or covers(this, there, check.key if check.kind == "test" else None)
        passes = covered and reading.complete and not reading.red
        if check.kind == "test" and covered and reading.red and not ran.has_output:
            explained = True
        elif check.kind == "test":
            unfailed[_failure_to_compare(turn, check, this)].append(check)
        elif _was_a_slip(turn, check, run, passes) or (covered and failing):
            # Or its tests now say why the command fails.
            turn.db.delete(check)
        elif passes:
            _settle(turn, check, "green", code)
        elif _may_have_run_them(turn, turn.db.get(Run, check.run_id) if check.run_id else None, run, there):
            _settle(turn, check, "unrun", code)
    for run_id, tests in unfailed.items():
        for check, result in _judged(turn, tests, turn.db.get(Run, run_id) if run_id else None, run, ran):
            _settle(turn, check, result, code)
    for at, failure in enumerate(reading.failures):
        if (test := known.get(("test", failure.id))) or at < KEPT_FAILURES:
            test = test or _new_check(turn, run, "test", failure.id, failure.name)
            _fail(turn, test, run, code, failure.place, failure.message)
    if reading.red and not explained:
        commands = (check for check in known.values() if check.kind == "command")
        same = next((one for one in commands if same_command(this, Invocation(one.command, one.folder))), None)
        same = same or _new_check(turn, run, "command", run.command, name_of(run.command))
        _fail(turn, same, run, code, run.place, run.problems[0][2] if run.problems else reading.complaint)
    turn.emit_last(events.Changed(run.project_id))


def _failure_to_compare(turn: Turn, check: Check, this: Invocation) -> int | None:
    """The run in which the test last failed. If an alias hides what that ran, one that failed alike under `this`."""
    last = turn.db.get(Run, check.run_id) if check.run_id else None
    there = Invocation(check.command, check.folder)
    if last is None or not is_opaque(there) or same_command(this, there):
        return check.run_id
    for earlier in recent_runs(turn.db, check.session_id):
        is_alike = earlier.signature == last.signature and check.key in earlier.failing
        if is_alike and covers(this, Invocation(earlier.command, earlier.folder), check.key):
            return earlier.id
    return check.run_id


def _judged(turn: Turn, tests: list[Check], failed: Run | None, run: Run, ran: events.Ran) -> list[tuple[Check, str]]:
    """What `run` shows of tests that it does not list as failing, and that last failed together in `failed`."""
    reading, code, passing = ran.reading, ran.code or TestedCode(), set(ran.reading.passing)
    red = failed or tests[0]
    this, there = Invocation(run.command, run.folder), Invocation(red.command, red.folder)
    is_as_wide = same_command(this, there) or covers(this, there)
    is_unclear = _may_have_run_them(turn, failed, run, there)
    is_part = reading.only_files is not None
    judged, silent = [], []
    for check in tests:
        covered = is_as_wide or covers(this, there, check.key) or (is_unclear and _ran_all(check, failed, run, code))
        if reading.only_files is not None:
            covered = (covered or is_unclear) and check.key.partition(" ")[0] in reading.only_files
        is_apart = in_other_packages(this, there) or check.key in code.in_other_packages
        # neotest gives one result for all the cases of a parametrized test.
        if passing & {check.key, check.key.partition("[")[0]} and not is_apart:
            judged.append((check, "green"))
        elif (covered or is_unclear) and (absence := _absence(check, code)):
            judged.append((check, absence))
        elif covered and reading.complete and (reading.failing or not reading.red):
            silent.append(check)
        elif is_unclear and check.result == "red" and not (is_part or is_apart):
            judged.append((check, "unrun"))
    is_cut_short = len(reading.failing) < min(KEPT_FAILURES, run.failed or 0)
    if is_cut_short and (failed is None or (run.failed or 0) >= (failed.failed or 0)):
        return judged
    skipped = sum(result == "skipped" for _, result in judged)
    # A cycle of a few files has fewer tests than the run in which they failed.
    by_counts = _by_counts(silent, failed, run, code, skipped) if failed and not is_part else None
    return [*judged, *((check, by_counts or ("unlisted" if reading.red else "green")) for check in silent)]


def _by_counts(silent: list[Check], failed: Run, run: Run, code: TestedCode, known_skipped: int) -> str | None:
    """Each mended test adds one to those that pass. If the two runs' counts lack that, what became of `silent`."""
    if run.passed is None or failed.passed is None or (failed.failed or 0) < len(failed.failing):
        return None
    this, there = Invocation(run.command, run.folder), Invocation(failed.command, failed.folder)
    is_same = same_command(this, there)
    # A test counts once for all its subtests. pytest counts it as passed when only those, or its teardown, fail.
    mended = {check.key.partition(" (")[0] for check in silent if not _PYTEST_SUBTEST.search(check.key)}
    due = len(mended) - failed.excerpt.count("ERROR at teardown")
    newly_failing = max(0, (run.failed or 0) - (failed.failed or 0) + len(silent)) if run.failing else 0
    passed_before = failed.passed if is_same or covers(this, there) else 0
    gained = run.passed + newly_failing - passed_before
    more_skipped = (run.skipped - failed.skipped if is_same and failed.complete else 0) - known_skipped
    if gained < due:
        return "skipped" if gained <= 0 and more_skipped >= due else "missing"
    return "missing" if more_skipped > 0 and not all(code.definitions.get(one.key) for one in silent) else None


def _may_have_run_them(turn: Turn, failed: Run | None, run: Run, there: Invocation) -> bool:
    """Whether `run` is a green test run, and an alias or a script hides what it or `failed` chose."""
    this = Invocation(run.command, run.folder)
    if failed is None or run.result != "green" or not run.complete or in_other_packages(this, there):
        return False
    if not (is_opaque(this) or is_opaque(there)) or not (failed.kind == "tests" or may_be_an_alias(there)):
        return False
    return run.kind == "tests" or may_be_an_alias(this) or this in user_test_commands(turn.db, run.project_id)


def _ran_all(check: Check, failed: Run | None, run: Run, code: TestedCode) -> bool:
    """Whether `run` counts as many tests as the whole project defines."""
    if failed is None or failed.tool != run.tool or not code.tests or check.key in code.not_rerun:
        return False
    return (run.passed or 0) + run.skipped >= max(code.tests, (failed.passed or 0) + (failed.failed or 0))


def _absence(check: Check, code: TestedCode) -> str | None:
    """What the source says of a test whose definition was found when it failed."""
    if check.defined_in is None or check.key not in code.definitions:
        return None
    definition = code.definitions[check.key]
    return "removed" if definition is None else "skipped" if definition.skip_marks > check.skip_marks else None


def _settle(turn: Turn, check: Check, result: str, code: TestedCode) -> None:
    is_on_another = bool(code.branch and check.branch and code.branch != check.branch)
    if _is_stashed(turn, check, code):
        return
    if check.branch in code.lacks or (is_on_another and result in ("removed", "missing")):
        check.result = "elsewhere"
        return
    check.result = result
    if result == "green":
        check.result_at, check.code, check.passed_on = turn.now, "", code.branch if is_on_another else None
        turn.emit_last(events.Landed(check.project_id, check.session_id))


def _is_stashed(turn: Turn, check: Check, code: TestedCode) -> bool:
    """Whether the code that failed has been put in the stash, and nothing written since."""
    # Git cuts a time down to its second.
    if code.stashed_at is None or code.stashed_at + timedelta(seconds=1) <= check.result_at:
        return False
    saves = [touch.saved_at for touch in touches_of(turn.db, [check.session_id]) if touch.saved_at]
    commits = [commit.noticed_at for commit in commits_of(turn.db, [check.session_id])]
    return all(at <= max(code.stashed_at, check.result_at) for at in (*saves, *commits))


def _was_a_slip(turn: Turn, check: Check, run: Run, passes: bool) -> bool:
    """Whether the user has since typed what they meant. `passes` says that `run` is green and covers the check."""
    failed = turn.db.get(Run, check.run_id) if check.run_id else None
    if failed is None:
        return False
    this, there = Invocation(run.command, run.folder), Invocation(failed.command, failed.folder)
    # A line that named a file which does not exist would still fail, however green a wider one is.
    reached_the_code = failed.problems or not (failed.excerpt or failed.exit in _USAGE_EXITS)
    if passes and not reached_the_code and not same_command(this, there):
        return True
    before, after = ([step[:2] for step in working_steps(one.command)] for one in (failed, run))
    if failed.folder != run.folder or (passes and before == after):
        return False
    chose_no_tests = (failed.passed, failed.failed) == (0, 0) and not failed.problems
    if chose_no_tests and (run.passed or run.failed) and kind_of(failed.command) == kind_of(run.command):
        return True
    return is_retry(run.command, run.result == "green", failed.command, failed.excerpt)


@routes.on(events.Committed)
def settle_commit(turn: Turn, event: events.Committed) -> None:
    """A commit that failed in a shell may be made next through a plugin."""
    for check in red_checks(turn.db, event.session):
        if check.kind == "command" and is_retry("git commit", True, check.command, ""):
            turn.db.delete(check)
            turn.emit_last(events.Changed(event.project))


def _new_check(turn: Turn, run: Run, kind: str, key: str, name: str) -> Check:
    return Check(
        project_id=run.project_id, session_id=run.session_id, kind=kind, key=key, name=name, result_at=turn.now
    )


def _may_fail_as_before(check: Check, run: Run, message: str) -> bool:
    """Whether its earlier place holds if `run` gives none. A summary line may have cut a test's message short."""
    is_alike = check.message.startswith(message.removesuffix("...")) if check.kind == "test" else not run.excerpt
    return is_alike and check.result != "green"


def _fail(turn: Turn, check: Check, run: Run, code: TestedCode, place: Place | None, message: str) -> None:
    if not _may_fail_as_before(check, run, message):
        check.file = None
    check.result, check.result_at, check.message = "red", turn.now, message
    check.command, check.folder, check.run_id = run.command, run.folder, run.id
    check.branch, check.passed_on, check.code = code.branch, None, code.codes.get(str(place), "")
    check.defined_in, check.skip_marks = code.definitions.get(check.key) or (None, 0)
    turn.db.add(check.point_at(place))
