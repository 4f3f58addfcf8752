"""The standup: every project's notes since a day, as what is done, what is open and what is next."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time

from sqlmodel import col, func, select

from pair.engine.contract.forget import FORGOTTEN
from pair.features.debrief.listing import done_lines, open_lines
from pair.models.database import Db
from pair.models.note import StoredNote
from pair.models.project import Project
from pair.models.run import red_checks
from pair.models.session import Session, goal_of
from pair.models.work import commits_of
from pair.phrasing import listed
from pair.privacy.cleaning import cleaned
from pair.privacy.plain import plain

# Code that is quoted already, or a word. What stands in square brackets belongs to it, as in a test's name.
_WORD = re.compile(r"""`[^`]*`|(?:\[[^\]`]*\]|[^\s`",;]|[,;](?=[^\s`"]))+""")
# What Markdown would take for emphasis, a tag or a link.
_MARKUP = re.compile(r"(?!`).*(?:[*<\[~]|\b_)")


@dataclass
class BranchWork:
    """The work on one branch of one project. What is open and next is as its latest note has it."""

    project: str
    root: str
    branch: str | None
    goal: str | None = None
    done: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    next: str | None = None


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min).astimezone()


def last_working_day(db: Db, today: date) -> date:
    """The last day before `today` with work in any project, or else `today`."""
    latest = db.exec(select(func.max(Session.worked_at)).where(col(Session.worked_at) < _start_of(today))).one()
    return latest.astimezone().date() if latest else today


def work_since(db: Db, day: date) -> list[BranchWork]:
    found: dict[tuple[int, str | None], BranchWork] = {}
    # The open lines that only list what was red, which a running session knows better.
    red_lines: set[str] = set()

    def work_of(session: Session, branch: str | None) -> BranchWork:
        project = db.get_one(Project, session.project_id)
        work = found.setdefault((project.id, branch), BranchWork(project.name, project.root, branch))
        if branch == session.branch and (goal := goal_of(db, session).text) not in (None, FORGOTTEN):
            work.goal = goal
        return work

    worked = select(Session).where(col(Session.worked_at) >= _start_of(day)).order_by(col(Session.id))
    for session in db.exec(worked).all():
        for note in db.exec(select(StoredNote).where(StoredNote.session_id == session.id)).all():
            _add_note(work_of(session, note.branch), note)
            red = {fact.id for fact in note.facts.of("test_red", "command_red")}
            red_lines.update(cleaned(line.text) for line in open_lines(note) if line.cites and red >= {*line.cites})
        if session.state != "noted":
            _add_unnoted(db, work_of(session, session.branch), session, red_lines)
    for work in found.values():
        work.done = list(dict.fromkeys(line for line in work.done if FORGOTTEN not in line))
    return sorted(found.values(), key=lambda work: (work.project, work.root))


def _add_note(work: BranchWork, note: StoredNote) -> None:
    work.goal = work.goal if note.goal in (None, FORGOTTEN) else note.goal
    work.done += [cleaned(line.text) for line in done_lines(note)]
    work.open = [cleaned(line.text) for line in open_lines(note) if FORGOTTEN not in line.text]
    work.next = note.step if note.leaves_work and note.step != FORGOTTEN else None


def _add_unnoted(db: Db, work: BranchWork, session: Session, red_lines: set[str]) -> None:
    """A session that is still running has no note, but its commits, its red tests and the user's step are known."""
    work.done += [f'Committed "{commit.subject}"' for commit in reversed(commits_of(db, [session.id]))]
    if red := [check.name for check in red_checks(db, session.id)]:
        others = [line for line in work.open if line not in red_lines]
        work.open = [*others, f"{listed(red)} still {'fail' if red[1:] else 'fails'}"]
    work.next = session.first_step or work.next


def as_markdown(work: list[BranchWork], since: date) -> str:
    day = f"{since:%A} {since.isoformat()}"
    if not work:
        return f"No work since {day}."
    return plain("\n\n".join([f"Since {day}:", *map(_section, work)]))


def _section(work: BranchWork) -> str:
    title = f"**{_as_text(work.project)}**" + (f" ({_as_text(work.branch)})" if work.branch else "")
    items = [*(f"Done: {line}" for line in work.done), *(f"Open: {line}" for line in work.open)]
    if work.next:
        items.append(f"Next: {work.next}")
    heading = f"{title}: {_as_text(work.goal)}" if work.goal else title
    return "\n".join([heading, *(f"- {_as_text(item)}" for item in items or ["In progress"])])


def _as_text(words: str) -> str:
    """With backticks around a word such as `__init__()` or `List<T>`, so that it is pasted as it is."""
    return _WORD.sub(lambda word: f"`{word[0]}`" if _MARKUP.match(word[0]) else word[0], words)
