"""Knowledge by hand, its sources, and the open questions at the head of a session."""

import re
from functools import partial

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import EntriesAdded
from pair.features.knowledge.entries import Kept, cite_work, keep, questions_listed
from pair.features.knowledge.jobs import AuthorFound, find_author
from pair.features.knowledge.statements import reason_in
from pair.features.recall.handlers import note_shown
from pair.jobs.call import Call
from pair.models.entry import Entry, cited_by, entry_by_id, entry_by_number, open_questions
from pair.models.knowledge import family_of
from pair.models.session import LIVE, Session, goal_of, latest_session
from pair.privacy.cleaning import cleaned_line
from pair.search import store, wording

ENTRY_CHARS = 2000
_GREETED_QUESTIONS = 10
_REPLACES = re.compile(r"replaces\s+#?([0-9]+)(?::\s*|\s*$)(.*)", re.IGNORECASE | re.DOTALL)

routes = Routes()


def paragraph(text: str) -> str:
    """`text` as an entry holds it."""
    words = cleaned_line(text)
    if len(words) > ENTRY_CHARS:
        raise PairError(
            f"An entry is one paragraph of at most {ENTRY_CHARS:,} characters, and this has {len(words):,}."
        )
    return words


def numbered(turn: Turn, project: int, number: str) -> Entry:
    if not re.fullmatch(r"#?[0-9]{1,9}", number):
        raise PairError("Give an entry's number. `pair memory` lists them.")
    entry = entry_by_number(turn.db, family_of(turn.db, project), int(number.lstrip("#")))
    if entry is None:
        raise PairError(f"There is no entry {number}. `pair memory` lists them.")
    return entry


def _state(turn: Turn, project: int, command: str, kind: str, argument: str) -> None:
    replacing = _REPLACES.fullmatch(argument)
    text = paragraph(replacing[2] if replacing else argument)
    if not text:
        raise PairError(f"Put the {kind} after the command.")
    reason = reason_in(text) if kind == "rejection" else None
    replaces = numbered(turn, project, replacing[1]) if replacing else None
    keep_stated(turn, project, kind, text, f"/{command} {paragraph(argument)}", reason, replaces)


@routes.command("decide", "[replaces N:] TEXT")
def decide(turn: Turn, project: int, text: str) -> None:
    """Keep a decision. It may supersede an earlier one, and both stay readable."""
    _state(turn, project, "decide", "decision", text)


@routes.command("reject", "OPTION because REASON")
def reject(turn: Turn, project: int, text: str) -> None:
    """Keep an option that you turned down, and why."""
    _state(turn, project, "reject", "rejection", text)


@routes.command("constraint", "[replaces N:] TEXT")
def constraint(turn: Turn, project: int, text: str) -> None:
    """Keep something that must hold. The Partner is told when the work touches it."""
    _state(turn, project, "constraint", "constraint", text)


@routes.command("convention", "[replaces N:] TEXT")
def convention(turn: Turn, project: int, text: str) -> None:
    """Keep how this project does something. A new version rewrites the entry."""
    _state(turn, project, "convention", "convention", text)


@routes.command("question", "[TEXT]")
def question(turn: Turn, project: int, text: str) -> None:
    """Keep a question, which heads each session until it is closed. With no text, list the open ones."""
    if text:
        _state(turn, project, "question", "question", text)
    else:
        questions = open_questions(turn.db, family_of(turn.db, project))
        reply(turn, project, questions_listed(questions, turn.now) or "No question is open. /question TEXT keeps one.")


@routes.command("correct", "N TEXT")
def correct(turn: Turn, project: int, argument: str) -> None:
    """Put new words in place of an entry's. A decision is superseded, and any other kind is rewritten."""
    number, _, text = paragraph(argument).partition(" ")
    entry = numbered(turn, project, number.rstrip(":"))
    if not text:
        raise PairError(f"Put the new words after the number. It says now: {entry.text}")
    reason = reason_in(text) if entry.kind == "rejection" else None
    keep_stated(turn, project, entry.kind, text, f"/correct {entry.number} {text}", reason, entry)


def keep_stated(
    turn: Turn, project: int, kind: str, text: str, quote: str, reason: str | None, replaces: Entry | None = None
) -> Entry:
    """Keep a piece of knowledge that the user typed or said yes to. `quote` is where it came from."""
    family, session = family_of(turn.db, project), latest_session(turn.db, project)
    if replaces and replaces.kind != kind:
        raise PairError(f"Entry {replaces.number} is a {replaces.kind}, so a {kind} cannot replace it.")
    if replaces and (replaces.superseded_by or replaces.closed_at):
        raise PairError(f"{_named(replaces)} is {'closed' if replaces.closed_at else 'superseded'} already.")
    key = store.session_key(turn.db, family, session.id if session else 0)
    goal = goal_of(turn.db, session).text if session else None
    draft = store.Draft(id="", kind=kind, session=key, at=turn.now, text=text, goal=goal, quote=quote, reason=reason)
    kept = keep(turn.db, family, draft, replaces)
    reply(turn, project, _confirmation(kept))
    if kept.is_new:
        job = Call(partial(find_author, project, kept.entry.id, root_of(turn, project)), "card")
        turn.start(f"author:{kept.entry.slot}", project, job)
        turn.emit_last(EntriesAdded(project))
    if session and session.state not in (*LIVE, "ending"):
        cite_work(turn.db, session)
    return kept.entry


def _named(entry: Entry) -> str:
    return f"{entry.kind.capitalize()} {entry.number}"


def _confirmation(kept: Kept) -> str:
    entry = kept.entry
    lines = [f"{_named(entry)} {'is rewritten' if kept.was else 'is kept' if kept.is_new else 'says so'}: {entry.text}"]
    if kept.was:
        lines.append(f"It was: {kept.was}")
    if kept.superseded:
        lines.append(f"It supersedes decision {kept.superseded.number}: {kept.superseded.text}")
    if entry.kind == "rejection" and not entry.reason:
        lines.append(f"It gives no reason. /reject replaces {entry.number}: OPTION because REASON adds one.")
    return "\n".join(lines)


@routes.on(AuthorFound)
def sign(turn: Turn, event: AuthorFound) -> None:
    if event.author and (entry := entry_by_id(turn.db, family_of(turn.db, event.project), event.entry)):
        store.amend(turn.db, entry, author=event.author)
        turn.emit_last(EntriesAdded(event.project))


@routes.command("close", "N ANSWER")
def close(turn: Turn, project: int, argument: str) -> None:
    """Close an open question with its answer."""
    number, _, answer = paragraph(argument).partition(" ")
    entry = numbered(turn, project, number.rstrip(":"))
    if entry.closed_at:
        raise PairError(f"Question {entry.number} is closed already. /source {entry.number} shows its answer.")
    if not answer:
        raise PairError(f"Put the answer after the number. /forget {entry.number} drops the entry without one.")
    store.close_question(turn.db, entry, answer, turn.now)
    reply(turn, project, f"Question {entry.number} is closed: {answer}")
    turn.emit_last(EntriesAdded(project))


@routes.command("source", "N")
def source(turn: Turn, project: int, number: str) -> None:
    """Show a piece of knowledge with the turn that it came from."""
    entry = numbered(turn, project, number)
    later = entry_by_id(turn.db, entry.project_id, entry.superseded_by) if entry.superseded_by else None
    turns = cited_by(turn.db, entry)
    lines = [wording.describe(entry, later.number if later else None)]
    if turns:
        lines += ["It came from:", *map(wording.describe, turns)]
    elif entry.quote and not entry.cites:
        lines += ["It came from:", f"- {entry.at.astimezone():%Y-%m-%d %H:%M}: {entry.quote}"]
    else:
        lines.append("The turn that it came from is not on this machine.")
    note_shown(turn, reply(turn, project, "\n".join(lines), "card"), [entry.id, *(cited.id for cited in turns)])


@routes.on(events.Greeting)
def head_session(turn: Turn, event: events.Greeting) -> None:
    if questions := open_questions(turn.db, family_of(turn.db, event.project)):
        more = len(questions) - _GREETED_QUESTIONS
        rest = f"\n{more} more {'is' if more == 1 else 'are'} open. /question lists all." if more > 0 else ""
        listed = questions_listed(questions[:_GREETED_QUESTIONS], turn.now)
        say(turn, event.project, listed + rest, actions="/close N ANSWER · /source N")


@routes.on(events.SessionClosed)
def cite_session(turn: Turn, event: events.SessionClosed) -> None:
    cite_work(turn.db, turn.db.get_one(Session, event.session))
