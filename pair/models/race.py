"""Races and their rounds."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column
from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import Stateful
from pair.models.race_rubric import Attempt, Checked
from pair.models.race_terms import Terms
from pair.models.typed_json import TypedJson

WORKING = ("briefing", "racing", "judging", "merging", "proving")
HALTED = ("held", "blocked")
UNDECIDED = ("confirming", *WORKING, *HALTED)


class RaceNote(NamedTuple):
    """What the user has for both racers."""

    text: str
    # The round whose brief held it.
    round: int | None = None
    # The session in which it was given, and with which it is forgotten.
    session: int | None = None


class Race(Stateful, table=True):
    state: str = Field(default="", index=True)
    terms: Terms = Field(sa_column=Column("arguments", TypedJson(Terms), nullable=False))
    # By name, the label and the fingerprint of each racer that the user agreed to.
    racers: dict[str, tuple[str, str]] = Field(sa_type=JSON)
    # Of the user's environment: the variables that are no secret, and only the names of the keys.
    places: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    needed_names: list[str] = Field(default_factory=list, sa_type=JSON)
    created_at: datetime
    # When it last began to wait for the user.
    asked_at: datetime | None = None
    ended_at: datetime | None = None
    task_id: int | None = Field(default=None, foreign_key="task.id", ondelete="SET NULL")

    # The last round that it may run, and how many in a row have kept nothing.
    cap: int
    barren: int = 0
    # The check at the baseline, and at `commit`, which is the user's tree as last measured.
    baseline: Checked | None = Field(default=None, sa_column=Column(TypedJson(Checked)))
    latest: Checked | None = Field(default=None, sa_column=Column(TypedJson(Checked)))
    commit: str = ""
    # The untracked paths that the check itself makes.
    litter: list[str] = Field(default_factory=list, sa_type=JSON)
    notes: list[RaceNote] = Field(default_factory=list, sa_column=Column(TypedJson(list[RaceNote]), nullable=False))

    # How many jobs it has started. Only the last one's result counts.
    jobs: int = 0
    # Why it is held, blocked or stopped.
    reason: str = ""
    # The ids of its messages, for `pair race watch`.
    said: list[int] = Field(default_factory=list, sa_type=JSON)

    @property
    def waits_for_yes(self) -> bool:
        return self.state == "confirming" and self.baseline is not None and not self.task_id

    @property
    def untold_notes(self) -> list[RaceNote]:
        return [note for note in self.notes if note.round is None]

    @property
    def best(self) -> Checked:
        assert self.latest
        return self.latest


class Teardown(Stateful, table=True):
    """The removal of a race's worktrees and processes, which comes before it leaves a round or stops."""

    race_id: int = Field(foreign_key="race.id", ondelete="CASCADE", index=True)
    # What to report to the race once it is done: `close`, `block` or `stop`.
    next_trigger: str


class RaceRound(Stateful, table=True):
    race_id: int = Field(foreign_key="race.id", ondelete="CASCADE", index=True)
    number: int
    # The user's branch and commit when it began.
    ref: str
    base: str
    brief: str
    # By racer, the worktrees that the user took over.
    taken: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    attempts: list[Attempt] = Field(
        default_factory=list, sa_column=Column("results", TypedJson(list[Attempt]), nullable=False)
    )
    winner: str | None = None
    why: str = ""
    # Whether the winner is on the user's branch by Pair's merge, or by their own, which Pair never takes back.
    merged: bool = False
    by_user: bool = False
    proof: Checked | None = Field(default=None, sa_column=Column(TypedJson(Checked)))
    kept_at: datetime | None = None
    # Where a winner that is not merged can be found.
    branch: str | None = None
    digest: str = ""

    @property
    def outcome(self) -> str:
        """Its state in words, once it has been judged or cut short."""
        return "" if self.state == "running" else self.state.replace("_", " ")

    @property
    def winning(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.racer == self.winner), None)


def latest_race(db: Db, project: int) -> Race | None:
    return db.exec(select(Race).where(Race.project_id == project).order_by(col(Race.id).desc()).limit(1)).first()


def undecided_races(db: Db, project: int | None = None) -> list[Race]:
    races = db.exec(select(Race).where(col(Race.state).in_(UNDECIDED)))
    return [race for race in races if project in (None, race.project_id)]


def running_teardowns(db: Db, project: int) -> list[Teardown]:
    return list(db.exec(select(Teardown).where(Teardown.project_id == project, Teardown.state == "running")))


def teardown_of(db: Db, race: Race) -> Teardown | None:
    """The one that is running."""
    return db.exec(select(Teardown).where(Teardown.race_id == race.id, Teardown.state == "running")).first()


def is_stopping(db: Db, race: Race) -> bool:
    teardown = teardown_of(db, race)
    return teardown is not None and teardown.next_trigger == "stop"


def rounds_of(db: Db, race: Race) -> list[RaceRound]:
    return list(db.exec(select(RaceRound).where(RaceRound.race_id == race.id).order_by(col(RaceRound.number))))


def running_rounds(db: Db, project: int) -> list[RaceRound]:
    return list(db.exec(select(RaceRound).where(RaceRound.project_id == project, RaceRound.state == "running")))


def last_round(db: Db, race: Race) -> RaceRound | None:
    query = select(RaceRound).where(RaceRound.race_id == race.id)
    return db.exec(query.order_by(col(RaceRound.number).desc()).limit(1)).first()


def rounds_run(db: Db, race: Race) -> int:
    latest = last_round(db, race)
    return latest.number if latest else 0


def round_in_hand(db: Db, race: Race) -> int:
    """Its number. A round that is being briefed has no row yet."""
    return rounds_run(db, race) + (race.state == "briefing")


def last_kept(db: Db, project: int, *conditions: Any) -> list[tuple[Race, RaceRound]]:
    """Each race that kept something, with the last round that did. The latest first."""
    kept = RaceRound.project_id == project, col(RaceRound.kept_at).is_not(None)
    rounds = db.exec(select(RaceRound).where(*kept, *conditions).order_by(col(RaceRound.id)))
    return [(db.get_one(Race, race), one) for race, one in {one.race_id: one for one in rounds}.items()][::-1]
