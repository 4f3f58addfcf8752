"""The return screen: the note, the last edits, what is red, what the user wrote, and what others have changed since."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from sqlmodel import col

from pair.engine.contract.forget import FORGOTTEN
from pair.engine.contract.status import Status
from pair.engine.contract.views import MORE, Item, Section, Viewing
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.debrief.wording import lines as own_lines
from pair.features.pickup.greeting import last_time
from pair.features.pickup.reading import read_since
from pair.features.pickup.resume import not_taken_up
from pair.features.pickup.settled_step import is_settled
from pair.features.pickup.trail import TrailRead, update_trail
from pair.features.views.handlers import show_view
from pair.models.changes import loose_ends_of
from pair.models.note import StoredNote, last_note
from pair.models.note_body import Line
from pair.models.project import Project
from pair.models.run import red_checks, unnamed_red_tests
from pair.models.session import current_branch, live_session
from pair.models.thought import Thought, last_thoughts
from pair.models.trail import Trail, TrailEdit, trail_on
from pair.phrasing import clipped, counted
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.private import is_private
from pair.times import clock

_SHOWN = 3
_LINE_CHARS = 300

routes = Routes()


@routes.command("back")
def back(turn: Turn, project: int, argument: str) -> None:
    """Show where you were: the note, your last edits, what is red, what you wrote, and what others changed since."""
    if argument:
        raise PairError("Say /back with nothing after it.")
    update_trail(turn, project, live_session(turn.db, project), asked=True)


@routes.on(TrailRead)
def show(turn: Turn, event: TrailRead) -> None:
    if event.asked:
        show_view(turn, event.project, "back", "")


def fill_status(turn: Turn, project: int, status: Status) -> None:
    status.can_go_back = last_note(turn.db, project) is not None


def sections(view: Viewing, trail: Trail | None = None) -> Iterator[Section]:
    """By default with the branch's latest trail."""
    branch = current_branch(view.db, view.project)
    trail = trail or trail_on(view.db, view.project, branch)
    private = patterns_in(Path(view.db.get_one(Project, view.project).root), view.config.private) if trail else ()
    if note := last_note(view.db, view.project):
        yield Section(plain(last_time(note, view.now)), 10, list(_note(view, note)))
    edits = [edit for edit in trail.places() if not (edit.is_gone or is_private(edit.file, private))] if trail else []
    yield Section("Your last edits, oldest first", 20, [_edit(edit, view.now) for edit in edits])
    yield Section("Red", 30, list(_red(view)), topic="red")
    here = col(Thought.branch).is_(None) | col(Thought.branch).in_([branch, note.branch if note else None])
    thoughts = last_thoughts(view.db, view.project, _SHOWN, here, Thought.text != FORGOTTEN)
    yield Section("You wrote", 40, [_thought(thought, view.now) for thought in thoughts])
    if trail:
        yield Section("Changed by others since", 50, list(_by_others(trail, {e.file: e.line for e in edits})))


def _edit(edit: TrailEdit, now: datetime) -> Item:
    place = Place(edit.file, edit.line)
    text = plain(f"{clock(datetime.fromisoformat(edit.at), now)} {place}")
    return Item(text, place=place, mark="±", code=tuple(edit.code))


def _thought(thought: Thought, now: datetime) -> Item:
    where = f" ({thought.place})" if thought.place else ""
    return Item(plain(f"{clock(thought.at, now)} {clipped(thought.text, _LINE_CHARS)}{where}"), place=thought.place)


def _note(view: Viewing, note: StoredNote) -> Iterator[Item]:
    def place_of(line: Line) -> Place | None:
        return next((fact.place for fact in note.facts.facts if fact.id in line.cites and fact.place), None)

    for mark, lines in (("✓", note.body.done), ("○", _without_gone_stashes(view, note))):
        yield from (Item(cleaned(str(line)), place=place_of(line), mark=mark) for line in lines)
    actions = ("jump first", f"first{MORE}") if note.place else (f"first{MORE}",)
    step = plain(f"First: {note.step}{f', in {note.place}' if note.place else ''}")
    yield Item(step, "Done since.", mark="·") if is_settled(view.db, note) else Item(step, "", actions, note.place, "→")
    if read := read_since(view.db, note):
        yield Item(read)
    if work := not_taken_up(view.db, note):
        yield Item(str(work), actions=("resume",), mark="◇")


def _without_gone_stashes(view: Viewing, note: StoredNote) -> Iterator[Line]:
    """The note's open lines. Nobody should be sent to a stash that has been popped."""
    kept = {end.key for end in loose_ends_of(view.db, view.project) if end.line}
    gone = [one for one in note.facts.of("loose_end") if one.detail == "stash" and one.subject not in ("", *kept)]
    for line in note.body.open:
        told = [fact for fact in note.facts.facts if fact.id in line.cites]
        rest = [fact for fact in told if fact not in gone]
        yield from [line] if rest == told else own_lines(rest, 1)


def _red(view: Viewing) -> Iterator[Item]:
    """The command is shown, since one key runs it."""
    red = red_checks(view.db, view.session().id)
    for check in red[:_SHOWN]:
        text = plain(f"{check.name}{f', in {check.place}' if check.place else ''}")
        command = check.command and f"$ {check.command}{'' if check.folder == '.' else f'  (in {check.folder})'}"
        evidence = plain("\n".join(filter(None, [check.message, command])))
        actions = (f"rerun #{check.id}", f"investigate #{check.id}") if command else ()
        yield Item(text, evidence, actions, check.place, "✗")
    if more := len(red[_SHOWN:]) + unnamed_red_tests(view.db, view.session().id):
        yield Item(f"{more} more", actions=("quickfix",), mark="✗")


def _by_others(trail: Trail, last_lines: dict[str, int]) -> Iterator[Item]:
    commits = defaultdict(list)
    for author, subject, file in trail.commits_since:
        commits[file].append(f"{author}: {subject}")
    for file in filter(commits.__contains__, last_lines):
        text = plain(f"{file}, in {counted(len(commits[file]), 'commit')}")
        yield Item(text, "\n".join(commits[file][:_SHOWN]), place=Place(file, last_lines[file]), mark="±")
