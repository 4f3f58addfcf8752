"""`/drive`: the Partner has the keyboard for one answer. Who drives is never stored, so a restart ends it."""

from dataclasses import dataclass

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import from_editor, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import editor_for, send_change
from pair.features.partner.jobs import job_key
from pair.features.suggestions.answers_and_remarks import from_answer
from pair.features.suggestions.commands import ready
from pair.features.suggestions.edit_tools import EditsTried, EditWanted, Ruling
from pair.features.suggestions.events import (
    AboutSuggestion,
    ChangeRefused,
    SuggestionDeclined,
    SuggestionMoved,
    SuggestionTaken,
)
from pair.features.suggestions.jobs import ChangeFailed, ChangeReady
from pair.features.suggestions.objections import objection
from pair.features.suggestions.previews import say_diff
from pair.models.message import unanswered
from pair.models.suggestion import Suggestion, followed_suggestions, suggestion_in
from pair.phrasing import counted

_REFUSALS = {
    "changed": "its lines have changed since you read them.",
    "locked": "that buffer cannot be changed.",
    "interrupted": "the user has taken over.",
}

routes = Routes()


@dataclass
class _Drive:
    """The Partner has this editor's keyboard."""

    editor: int
    edits: int = 0
    # What the user's tests showed of the edits, unless there has been another since.
    tried: str | None = None


@dataclass
class _Keyboard:
    drive: _Drive | None = None


class _HandedOver(events.InProject):
    """The Driver's answer has been asked for, so its turn at the keyboard can be announced."""


def _drive_in(turn: Turn, project: int) -> _Drive | None:
    return turn.live.project_state(project, _Keyboard).drive


def _rule(turn: Turn, project: int, reason: str | None) -> None:
    """Tell the Driver why its edit was refused, or with None that it was made."""
    for answer in unanswered(turn.db, project)[:1]:
        turn.resume(job_key(answer.id), Ruling(reason))


def _is_an_edit(turn: Turn, event: AboutSuggestion) -> bool:
    suggestion = suggestion_in(turn.db, event.project, event.suggestion)
    return suggestion is not None and suggestion.origin == "drive"


@routes.command("drive", "WHAT")
def drive(turn: Turn, project: int, what: str) -> None:
    """Hand the Partner the keyboard for one change. It saves nothing. Any key in Neovim takes over."""
    if not what:
        raise PairError("Drive where? Say what to change after the command.")
    if turn.config.model is None:
        raise PairError("Driving needs a model. `pair setup` finds one.")
    if unanswered(turn.db, project):
        raise PairError("An answer is on its way. Wait for it, or /stop it.")
    turn.emit(events.Activity(project))
    if from_editor(turn):
        turn.emit(events.Spoke(project, f"/drive {what}"))
    turn.emit(events.Asked(project, what, role="driver"))
    turn.emit(_HandedOver(project))


@routes.on(_HandedOver)
def begin(turn: Turn, event: _HandedOver) -> None:
    editor = editor_for(turn, event.project)
    turn.live.project_state(event.project, _Keyboard).drive = _Drive(editor.id)
    turn.send(editor, "drive", on=True)
    words = f"Driving, for up to {counted(turn.config.drive.edits, 'edit')}. Any key in Neovim takes over."
    say(turn, event.project, words, surface="both", editor=editor, topic="drive")


@routes.on(EditWanted)
def propose(turn: Turn, event: EditWanted) -> None:
    suggested = from_answer(turn, event, "drive")
    if reason := objection(turn, suggested) if _drive_in(turn, event.project) else _REFUSALS["interrupted"]:
        _rule(turn, event.project, reason)
    else:
        turn.emit(suggested)


@routes.on(SuggestionMoved)
def carry_out(turn: Turn, event: SuggestionMoved) -> None:
    suggestion = turn.db.get_one(Suggestion, event.suggestion)
    if suggestion.origin == "drive" and suggestion.state == "offered":
        ready(turn, suggestion)
    elif suggestion.origin == "drive" and suggestion.state == "stale":
        _rule(turn, event.project, _REFUSALS["changed"])


@routes.on(ChangeReady)
def type_out(turn: Turn, event: ChangeReady) -> None:
    driving = _drive_in(turn, event.project)
    if driving and _is_an_edit(turn, event):
        turn.db.get_one(Suggestion, event.suggestion).first = event.change.first
        editor = turn.live.clients[driving.editor]
        send_change(turn, event.project, editor, event.change, suggestion=event.suggestion, typed=True)


@routes.on(SuggestionTaken)
def count_edit(turn: Turn, event: SuggestionTaken) -> None:
    if _is_an_edit(turn, event):
        say_diff(turn, turn.db.get_one(Suggestion, event.suggestion))
        if driving := _drive_in(turn, event.project):
            driving.edits, driving.tried = driving.edits + 1, None
            _rule(turn, event.project, None)


@routes.on(EditsTried)
def note_tried(turn: Turn, event: EditsTried) -> None:
    if driving := _drive_in(turn, event.project):
        driving.tried = event.words


@routes.on(ChangeRefused, ChangeFailed)
def pass_refusal_on(turn: Turn, event: ChangeRefused | ChangeFailed) -> None:
    if not _is_an_edit(turn, event):
        return
    turn.emit(SuggestionDeclined(event.project, event.suggestion))
    if _drive_in(turn, event.project) and event.reason == "interrupted":
        turn.emit(events.StopAsked(event.project))
    elif _drive_in(turn, event.project):
        _rule(turn, event.project, _REFUSALS.get(event.reason, event.reason))


@routes.on(events.AnswerClosed)
def hand_back(turn: Turn, event: events.AnswerClosed) -> None:
    """Give the keyboard back, and drop an edit that was under way. It runs after a restart too."""
    for suggestion in followed_suggestions(turn.db, event.project):
        if suggestion.origin == "drive":
            turn.emit(SuggestionDeclined(event.project, suggestion.id))
    if driving := _drive_in(turn, event.project):
        turn.live.project_state(event.project, _Keyboard).drive = None
        if editor := turn.live.clients.get(driving.editor):
            turn.send(editor, "drive", on=False)
        made = {0: "Nothing was changed.", 1: "1 edit, not saved: `u` undoes it."}.get(
            driving.edits, f"{driving.edits} edits, not saved: `u` undoes one at a time."
        )
        if driving.edits:
            made += f"\nTests: {driving.tried or 'not tried'}."
        say(turn, event.project, f"The keyboard is yours. {made}", surface="both", editor=editor, topic="drive")


@routes.on(events.Left)
def stop_without_editor(turn: Turn, event: events.Left) -> None:
    if (driving := _drive_in(turn, event.project)) and driving.editor not in turn.live.clients:
        turn.emit(events.StopAsked(event.project))
