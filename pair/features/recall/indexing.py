"""Making an ended session searchable: all that was said, planned, changed, broken and found in it."""

from collections.abc import Iterator
from dataclasses import replace

from sqlmodel import col, select

from pair.engine.contract.forget import FORGOTTEN
from pair.features.debrief.listing import by_file
from pair.models.database import Db
from pair.models.entry import connection_of, entry_by_id
from pair.models.knowledge import family_of, recalled_answers
from pair.models.message import Answer, Message
from pair.models.note import notes_of
from pair.models.plan import AGREED, steps_of
from pair.models.run import checks_of
from pair.models.session import Session, goal_of
from pair.models.task import finished_investigations
from pair.models.thought import thoughts_of
from pair.models.work import commits_of
from pair.search.store import Draft, add_lines, rows_with_ids, session_key
from pair.search.wording import NO_MATCH


def index(db: Db, session: Session) -> int:
    """Add what is missing, and return how much that was. A note that has been rewritten replaces the old one."""
    family = family_of(db, session.project_id)
    key, goal = session_key(db, family, session.id), goal_of(db, session).text
    blank = Draft(
        id=key, kind="", session=key, at=session.started_at, text="", goal=None if goal == FORGOTTEN else goal
    )
    lines = [*_conversation(db, session, blank), *_thoughts(db, session, blank), *_work(db, session, blank)]
    lines += _results(db, session, blank)
    # A look around, with only the branch's goal to show for it, would crowd the matches.
    if goal and (lines or session.worked_at):
        lines.insert(0, replace(blank, id=f"{key}:goal", kind="goal", text=goal))
    indexed = entry_by_id(db, family, f"{key}:note")
    if indexed and any(line.id == indexed.id and line.text != indexed.text for line in lines):
        db.delete(indexed)
    known = rows_with_ids(connection_of(db), family, [line.id for line in lines])
    return add_lines(db, family, [line for line in lines if line.id not in known and line.text != FORGOTTEN])


def _conversation(db: Db, session: Session, blank: Draft) -> Iterator[Draft]:
    """Questions and their answers. Commands, cards and greetings have no `Answer` row."""
    answers = db.exec(select(Answer).where(Answer.session_id == session.id).order_by(col(Answer.id))).all()
    if not answers:
        return
    messages = db.exec(select(Message).where(Message.session_id == session.id).order_by(col(Message.id))).all()
    spoken = [message for message in messages if message.speaker == "you" and message.surface != "none"]
    given_at = {message.extras.get("stream"): message.at for message in messages}
    recalled, at = recalled_answers(db, session.id), session.started_at
    for answer in answers:
        if asking := next((message for message in spoken if message.text.endswith(answer.question)), None):
            spoken, at = spoken[spoken.index(asking) + 1 :], asking.at
        # A question that only searched would be the best match for itself ever after.
        if answer.only_matches and answer.question.rstrip().endswith("?"):
            continue
        line = replace(blank, kind="chat", at=at)
        yield replace(line, id=f"{blank.id}:q{answer.id}", speaker="you", text=answer.question)
        if answer.state == "given" and answer.id not in recalled and answer.text != NO_MATCH:
            said_at = given_at.get(answer.id, at)
            yield replace(line, id=f"{blank.id}:a{answer.id}", speaker="pair", text=answer.text, at=said_at)


def _thoughts(db: Db, session: Session, blank: Draft) -> Iterator[Draft]:
    for thought in thoughts_of(db, session.id):
        yield replace(
            blank, id=f"{blank.id}:n{thought.id}", kind="chat", at=thought.at, speaker="you", text=thought.text
        )


def _work(db: Db, session: Session, blank: Draft) -> Iterator[Draft]:
    """The plan, the errors that were met, and what investigations found."""
    steps = [step for step in steps_of(db, [session.id], *AGREED) if step.text != FORGOTTEN]
    if steps:
        yield replace(blank, id=f"{blank.id}:plan", kind="plan", text="\n".join(map(str, steps)))
    for check in checks_of(db, session.id):
        if check.message not in ("", FORGOTTEN) and check.result_at >= session.started_at:
            text = f"{check.name}: {check.message}"
            yield replace(blank, id=f"{blank.id}:e{check.id}", kind="error", at=check.result_at, text=text)
    for task in finished_investigations(db, session.project_id, session.started_at, session.ended_at):
        if task.result != FORGOTTEN:
            text = f"{task.title.removeprefix('investigate ')}: {task.result}"
            yield replace(blank, id=f"{blank.id}:i{task.id}", kind="finding", at=task.ended_at or blank.at, text=text)


def _results(db: Db, session: Session, blank: Draft) -> Iterator[Draft]:
    # Until the debrief has asked git for the last time, a commit may yet turn out to be amended or undone.
    for commit in reversed(commits_of(db, [session.id])) if session.state != "ending" else ():
        line = replace(blank, id=f"{blank.id}:c{commit.hash[:12]}", kind="commit", at=commit.noticed_at)
        yield replace(line, text=commit.subject, commit=commit.hash)
    # A session inherits the checks of the one that it takes over from.
    since = (check for check in checks_of(db, session.id) if check.result_at >= session.started_at)
    for check in (check for check in since if check.kind == "test" and check.result == "green"):
        name = check.key if check.name in check.key else check.name
        yield replace(blank, id=f"{blank.id}:t{check.id}", kind="test", at=check.result_at, text=name)
    if session.state != "ending" and (notes := notes_of(db, [session.id])):
        blank = replace(blank, at=notes[-1].ended_at)
        yield replace(blank, id=f"{blank.id}:note", kind="note", text="\n".join(note.text for note in notes))
        for number, changes in enumerate(lines for note in notes for lines in by_file(note.facts).values()):
            yield replace(blank, id=f"{blank.id}:f{number}", kind="change", text="\n".join(changes))
