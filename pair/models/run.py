"""Runs, and what they have shown to be red or green."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import Column
from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import Placed
from pair.models.query_cache import cached_rows
from pair.models.session import InSession
from pair.models.typed_json import TypedJson
from pair.phrasing import clipped, one_line, tally
from pair.place import Place
from pair.readers.reading import Measure

# How much of its command a run shows, so that a long one does not bury the outcome.
_SHOWN_CHARS = 160
# The routes of the commands that Pair starts. They are read like any other, but are not the user's activity.
OWN_ROUTES = ("save", "race", "routine", "rerun")
# A watcher's cycle is the user's run, but they did not type it just now, and its command would never end.
# neotest does not say what command it ran.
# The user neither typed nor agreed to what a coding agent ran.
UNTYPED_ROUTES = (*OWN_ROUTES, "watch", "neotest", "agent")
# Of one run, the failures that are kept by name. The rest are counted.
KEPT_FAILURES = 200
_TEST_RUNS = 500
_RECENT_RUNS = 30


class Run(InSession, table=True):
    """A command that ended, as read. Its output is not kept, beyond a masked excerpt."""

    at: datetime
    command: str
    folder: str
    exit: int
    route: str
    # The name of the shell that read the command. Empty when that is not known.
    shell: str = ""
    # The coding agent that ran it. Empty for the user and for Pair.
    author: str = ""
    kind: str
    # `red`, `green`, or `stopped` for one that was interrupted.
    result: str
    complete: bool
    passed: int | None
    failed: int | None
    # Those that were skipped or expected to fail.
    skipped: int = 0
    # The runner or compiler whose output it is.
    tool: str = ""
    signature: str
    excerpt: str
    failing: list[str] = Field(default_factory=list, sa_type=JSON)
    # Each is (file, line, message).
    problems: list[tuple[str, int, str]] = Field(default_factory=list, sa_type=JSON)
    measures: list[Measure] = Field(default_factory=list, sa_column=Column(TypedJson(list[Measure]), nullable=False))

    @property
    def place(self) -> Place | None:
        """The first that it names."""
        return Place(*self.problems[0][:2]) if self.problems else None

    @property
    def mark(self) -> str:
        is_green = self.result == "green" and self.complete and not self.exit
        return "✗" if self.result == "red" else "✓" if is_green else "·"

    @property
    def outcome(self) -> str:
        green = "no result" if not self.complete else f"exit {self.exit}" if self.exit else "ok"
        uncounted = {"red": f"exit {self.exit}", "green": green, "stopped": "interrupted"}
        return tally(self.failed, self.passed) or uncounted[self.result]

    def __str__(self) -> str:
        return (
            f"{clipped(one_line(self.command), _SHOWN_CHARS)} ({self.outcome}{self.author and f', by {self.author}'})"
        )


class Check(InSession, Placed, table=True):
    """A test or a command that has failed, and the latest that is known of it."""

    # `test` or `command`.
    kind: str
    key: str
    name: str
    # `red` or `green`, or one of these when it is not known to be either:
    # - `unlisted`: a later red run does not list it.
    # - `skipped`, `removed`, or `missing` when only a run's counts show that it may be one of those.
    # - `unrun`: tests have passed under a command, such as an alias, that may or may not have run it.
    # - `elsewhere`: it is red on its branch, and the branch that is checked out has other code.
    result: str = "red"
    result_at: datetime
    # Where it last failed.
    command: str = ""
    folder: str = "."
    run_id: int | None = Field(default=None, foreign_key="run.id", ondelete="SET NULL", index=True)
    message: str = ""
    # The masked code at its place, by which that line is found again.
    code: str = ""
    branch: str | None = None
    # Another branch on which it has passed since, and which its own has not taken in.
    passed_on: str | None = None
    # The file that defined the test when it failed, and how many marks to skip it there were then.
    defined_in: str | None = None
    skip_marks: int = 0


def latest_runs(db: Db, session: int, count: int, *conditions: Any) -> list[Run]:
    """Newest first."""
    query = select(Run).where(Run.session_id == session, *conditions)
    return list(db.exec(query.order_by(col(Run.id).desc()).limit(count)))


def recent_runs(db: Db, session: int) -> list[Run]:
    """The latest 30, newest first."""
    kept = _cached_runs(db, session)
    del kept[:-_RECENT_RUNS]
    return kept[::-1]


@cached_rows(Run.session_id)
def _cached_runs(db: Db, session: int) -> list[Run]:
    return latest_runs(db, session, _RECENT_RUNS)[::-1]


def shell_of(db: Db, project: int, command: str) -> str | None:
    """The shell in which the user last ran `command`. Empty when that is not known, and None if they never did."""
    theirs = Run.project_id == project, Run.command == command, col(Run.route).not_in(UNTYPED_ROUTES)
    run = db.exec(select(Run).where(*theirs).order_by(col(Run.id).desc()).limit(1)).first()
    if run is None:
        return None
    # `pair run` has no shell, and quotes its words for `sh`.
    return run.shell or ("sh" if run.route == "run" else "")


def user_test_commands(db: Db, project: int) -> list[tuple[str, str]]:
    """The latest different ones, each with its folder."""
    query = select(Run.command, Run.folder).where(
        Run.project_id == project, Run.kind == "tests", col(Run.route).not_in(UNTYPED_ROUTES)
    )
    return list(
        dict.fromkeys(
            (command, folder) for command, folder in db.exec(query.order_by(col(Run.id).desc()).limit(_TEST_RUNS))
        )
    )


def user_test_runs(db: Db, project: int) -> list[Run]:
    """The latest run of each test command that the user has started, a watcher's too. Newest first."""
    theirs = Run.project_id == project, Run.kind == "tests", col(Run.route).not_in((*OWN_ROUTES, "neotest", "agent"))
    latest = select(Run.id, Run.command, Run.folder).where(*theirs, Run.tool != "").order_by(col(Run.id).desc())
    ids = {(command, folder): id_ for id_, command, folder in db.exec(latest.limit(_TEST_RUNS)).all()[::-1]}
    return [db.get_one(Run, id_) for id_ in sorted(ids.values(), reverse=True)[:_RECENT_RUNS]]


def measured_runs(db: Db, sessions: Iterable[int]) -> list[Run]:
    query = select(Run).where(col(Run.session_id).in_(list(sessions)), col(Run.measures) != [])
    return list(db.exec(query.order_by(col(Run.id))))


def checks_of(db: Db, session: int) -> list[Check]:
    """The latest news first."""
    return sorted(_cached_checks(db, session), key=lambda check: check.result_at, reverse=True)


@cached_rows(Check.session_id)
def _cached_checks(db: Db, session: int) -> Iterable[Check]:
    return db.exec(select(Check).where(Check.session_id == session).order_by(col(Check.id)))


def red_checks(db: Db, session: int) -> list[Check]:
    return [check for check in checks_of(db, session) if check.result == "red"]


def author_of(db: Db, check: Check) -> str:
    """The agent in whose run it last failed, if any."""
    run = db.get(Run, check.run_id) if check.run_id else None
    return run.author if run else ""


def unnamed_red_tests(db: Db, session: int) -> int:
    """How many more tests fail, by the runner's count, than Pair has a name for."""
    tests = [check for check in checks_of(db, session) if check.kind == "test"]
    red = [check for check in tests if check.result == "red"]
    runs = filter(None, (db.get(Run, run) for run in {check.run_id for check in red} if run))
    counts = (
        (run.failed or 0) - sum(check.result != "red" and check.run_id == run.id for check in tests)
        for run in runs
        if (run.failed or 0) > len(run.failing)
    )
    return max(0, max(counts, default=0) - len(red))


def red_checks_like(db: Db, session: int, signature: str) -> list[Check]:
    """The checks that are still red, and whose last run failed with this signature. Oldest first."""
    red = red_checks(db, session)
    runs = (db.get(Run, run) for run in {check.run_id for check in red} if run)
    alike = {run.id for run in runs if run and run.signature == signature}
    return sorted((check for check in red if check.run_id in alike), key=lambda check: check.id)
