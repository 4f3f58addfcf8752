"""A meeting's brief and its notes, and the meetings to come, from rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from sqlmodel import col, select

from pair.engine.contract.views import Item
from pair.features.debrief.listing import open_lines
from pair.features.knowledge.entries import standing
from pair.features.meetings.occurrence import name_of
from pair.features.promises.wording import due_soon, item_of, time_of
from pair.language.times import spelled
from pair.models.database import Db
from pair.models.entry import open_questions
from pair.models.knowledge import Proposal, family_of
from pair.models.meeting import COMING, Meeting, latest_meetings, meetings_in
from pair.models.note import last_note
from pair.models.plan import Step, steps_of
from pair.models.project import Project
from pair.models.promise import Promise, promises_where
from pair.models.run import Check, red_checks
from pair.models.session import Session, chain, latest_session
from pair.models.work import Commit
from pair.search.terms import terms

STAND_UP = "Stand-up"
_SHOWN = 5
_REMEMBERED = 500
# They say what kind of meeting it is, and not what it is about.
_GENERIC = frozenset(
    terms(
        "meeting sync weekly daily monthly biweekly standup stand review call team check chat session update planning"
    )
)


@dataclass(frozen=True)
class Brief:
    title: str
    starts_at: datetime | None
    since: datetime
    # Whether `since` is when the last meeting of this name began.
    met_before: bool
    done: list[str]
    open: list[str]
    promises: list[str]
    decisions: list[str]

    def text(self, now: datetime, shown: int | None = _SHOWN) -> str:
        """Of each part the first `shown` lines, or with None all."""

        def lines(mark: str, texts: list[str]) -> list[str]:
            more = len(texts) - len(texts[:shown])
            marked = [f"{mark}{text}" for text in texts[:shown]]
            return [*marked, f"  and {more} more"] if more else marked

        heading = f"{self.title}, {spelled(self.starts_at, now)}" if self.starts_at else self.title
        since = f"the last one, {spelled(self.since, now)}" if self.met_before else spelled(self.since, now)
        return "\n".join(
            [
                f"{heading}. Since {since}:",
                *(lines("✓ ", self.done) or ["Pair has seen nothing finished."]),
                *lines("○ ", self.open),
                *lines("", self.promises),
                *lines("", self.decisions),
            ]
        )


def brief_of(
    db: Db,
    project: int,
    now: datetime,
    title: str,
    starts_at: datetime | None = None,
    previous_at: datetime | None = None,
    *,
    successors: Mapping[str, str] = {},
) -> Brief:
    """`previous_at` is the calendar's word on the last meeting of this name. `successors` renames rebased commits."""
    held = latest_meetings(db, project, _REMEMBERED, col(Meeting.began_at).is_not(None), Meeting.state != "dropped")
    namesakes = (one for one in held if one.ended_at and name_of(one.title) == name_of(title))
    begun = [min(one.starts_at, one.began_at or now) for one in namesakes if one.starts_at != starts_at]
    last = max((at for at in (previous_at, *begun) if at and at < min(now, starts_at or now)), default=None)
    since = last or _last_working_day(db, project, now)
    if db.get(Project, project) is None:
        return Brief(title, starts_at, since, last is not None, [], [], [], [])
    about = set(terms(title)) - _GENERIC
    decided = standing(db, family_of(db, project), "decision")[::-1]
    made_in = db.exec(select(Proposal.slot, Meeting.title).join(Meeting).where(col(Proposal.slot).is_not(None)))
    its_own = {slot for slot, held_as in made_in if name_of(held_as) == name_of(title)}
    shared = {one.slot: len(about.intersection(one.terms.split())) + (one.slot in its_own) for one in decided}
    matching = sorted((one for one in decided if shared[one.slot]), key=lambda one: -shared[one.slot])
    return Brief(
        title,
        starts_at,
        since,
        last is not None,
        _done(db, project, since, successors),
        _open(db, project),
        [item_of(promise, now).text for promise in due_soon(db, project, now)],
        [f"Decision {one.number}: {one.text}" for one in matching],
    )


def _last_working_day(db: Db, project: int, now: datetime) -> datetime:
    """The start of the last day with work before today. On a Monday that is usually Friday, as a stand-up needs."""
    today = datetime.combine(now.astimezone().date(), time()).astimezone(UTC)
    before = latest_session(db, project, col(Session.worked_at).is_not(None), Session.started_at < today)
    day = (before.started_at if before else now - timedelta(days=1)).astimezone().date()
    return datetime.combine(day, time()).astimezone(UTC)


def _done(db: Db, project: int, since: datetime, successors: Mapping[str, str]) -> list[str]:
    """The steps, commits, promises and checks finished since then, each kind newest first."""
    sessions = select(Session.id).where(Session.project_id == project, Session.active_at >= since - timedelta(days=1))
    commits = select(Commit).where(col(Commit.session_id).in_(sessions), Commit.noticed_at >= since)
    checks = select(Check).where(col(Check.session_id).in_(sessions), Check.result_at >= since)
    latest = {check.key: check for check in db.exec(checks.order_by(col(Check.result_at)))}
    steps = select(Step).where(col(Step.session_id).in_(sessions), col(Step.done_at) >= since, Step.state == "done")
    kept = promises_where(db, Promise.project_id == project, Promise.state == "completed", Promise.changed_at >= since)
    return list(
        dict.fromkeys(
            [
                *(step.text for step in db.exec(steps.order_by(col(Step.id).desc()))),
                *(_cited(one, successors) for one in db.exec(commits.order_by(col(Commit.id).desc()))),
                *(f"{one} (promise {one.number})" for one in reversed(kept)),
                *(f"{check.name} passes" for check in reversed(latest.values()) if check.result == "green"),
            ]
        )
    )


def _cited(commit: Commit, successors: Mapping[str, str]) -> str:
    now = successors.get(commit.hash, commit.hash)
    return f"{commit.subject} (commit {now[:7]})" if now else f"{commit.subject} (since squashed, reworded or undone)"


def _open(db: Db, project: int) -> list[str]:
    """What the last session with work in it left open, and the open questions."""
    session, note = latest_session(db, project, col(Session.worked_at).is_not(None)), last_note(db, project)
    lines = []
    if session and note and session.state == "noted":
        lines += [line.text for line in open_lines(note)]
    elif session:
        lines += [f"{check.name} fails" for check in red_checks(db, session.id)]
        lines += [step.text for step in steps_of(db, [one.id for one in chain(db, session)], "next", "open")]
    questions = open_questions(db, family_of(db, project))[::-1]
    return [*lines, *(f"Question {question.number}: {question.text}" for question in questions)]


def findings_of(db: Db, meeting: Meeting) -> dict[int, Proposal | Promise]:
    """What was found in the meeting and waits for an answer, by number. Answering one renumbers no other."""
    proposals = db.exec(select(Proposal).where(Proposal.meeting_id == meeting.id).order_by(col(Proposal.id)))
    rows: list[Proposal | Promise] = [*proposals, *promises_where(db, Promise.meeting_id == meeting.id)]
    return {number: row for number, row in enumerate(rows, 1) if row.state in ("waiting", "proposed")}


def answers_to_notes(prefix: str) -> str:
    return f"{prefix}meeting accept N…|all · {prefix}meeting drop N…|all"


def notes_text(meeting: Meeting, findings: dict[int, Proposal | Promise], now: datetime) -> str:
    lines = [f"From {meeting.title}, for you to accept:" if findings else f"{meeting.title} has nothing new to keep."]
    for number, row in findings.items():
        if isinstance(row, Promise):
            lines += [f"{number} Commitment: {row}, {time_of(row, now)}", f"    {row.source}"]
        else:
            lines += [f"{number} {row.kind.capitalize()}: {row.text}", f"    {row.source}"]
    return "\n".join(filter(None, [*lines, meeting.trouble]))


def with_findings(db: Db, project: int) -> list[Meeting]:
    """The recent meetings whose notes wait for an answer, newest first."""
    return [one for one in latest_meetings(db, project, _SHOWN, Meeting.state == "noted") if findings_of(db, one)]


def next_meeting(meetings: Sequence[Meeting], now: datetime, title: str = "") -> Meeting | None:
    """The one that is on, or else the next. With `title`, the first of that name."""
    ahead = [one for one in meetings if one.ends_at is None or one.ends_at > now]
    named = [one for one in ahead if not title or name_of(one.title) == name_of(title)]
    return min(named, key=lambda one: (one.state != "running", one.starts_at), default=None)


def meeting_items(db: Db, project: int, now: datetime) -> list[Item]:
    """The meeting that is on, notes that wait for an answer, and the meetings of the next two days."""
    ahead = [one for one in meetings_in(db, project, "running", *COMING) if not one.ends_at or one.ends_at > now]
    running = [
        Item(
            f"{one.title} is on" + (f", until {spelled(one.ends_at, now)}" if one.ends_at else ""),
            f"Chat lines{f' and {one.transcript}' if one.transcript else ''} are its record",
            ("meeting end", "meeting cancel"),
        )
        for one in ahead
        if one.state == "running"
    ]
    notes = [
        Item(f"The notes of {one.title} wait for you", f"{len(findings_of(db, one))} found", ("meeting notes",))
        for one in with_findings(db, project)
    ]
    coming = [
        Item(f"{one.title}, {spelled(one.starts_at, now)}", "From your calendar", (f"meeting brief {one.title}",))
        for one in ahead
        if one.state != "running"
    ]
    return [*running, *notes, *coming]
