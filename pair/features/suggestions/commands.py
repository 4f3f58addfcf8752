"""Taking and declining what is on offer: `/accept`, `/keep` and `/dismiss`."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, from_editor, reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import editor_for, files_of, send_change, tell_editors
from pair.features.remarks.commands import awaiting_verdict, noise
from pair.features.suggestions.events import ChangeMade, ChangeRefused, ScratchWritten, SuggestionDeclined
from pair.features.suggestions.jobs import ChangeFailed, ChangeReady, FileKept, KeepFile, ReadyChange
from pair.features.suggestions.previews import OffersChanged
from pair.features.suggestions.withheld_secrets import change_of
from pair.models.suggestion import Suggestion, latest_suggestion, on_offer, suggestion_in

_CHANGED = "its lines have changed since the model read them"
_REFUSALS = {"changed": _CHANGED, "locked": "its buffer cannot be changed now"}
_GONE = {"stale": _CHANGED, "ignored": "you edited its lines or left it alone", "dismissed": "it was dismissed"}

routes = Routes()


def ready(turn: Turn, suggestion: Suggestion) -> None:
    """Start the job that checks the change against the file as it is now, before an editor gets it."""
    project = suggestion.project_id
    job = ReadyChange(project, suggestion.id, files_of(turn, project), change_of(turn, suggestion))
    turn.start(f"suggestion:{suggestion.id}", project, job)


def on_screen(turn: Turn, project: int) -> Suggestion | None:
    """The one that the editor showed as the command was given. A newer one must not be taken in its place."""
    return suggestion_in(turn.db, project, turn.client.pointing.suggestion) if turn.client else None


def _to_take(turn: Turn, project: int, whole_file: bool) -> Suggestion:
    offered, shown = on_offer(turn.db, project, whole_file), on_screen(turn, project)
    if shown in offered or (offered and shown is None):
        return shown or offered[0]
    if shown is None and on_offer(turn.db, project):
        raise PairError(f"What is on offer is taken with /{'accept' if whole_file else 'keep'}.")
    last = shown or latest_suggestion(turn.db, project)
    if last and last.state in _GONE and last.is_whole_file == whole_file:
        raise PairError(f"The suggestion for {last.file} is no longer on offer: {_GONE[last.state]}.")
    raise PairError("No file waits to be kept." if whole_file else "There is no suggestion to take.")


@routes.command("accept")
def accept(turn: Turn, project: int, argument: str) -> None:
    """Take the suggestion that is shown, into Neovim's buffer. One `u` undoes it, and it is not saved."""
    suggestion = _to_take(turn, project, whole_file=False)
    editor_for(turn, project)
    ready(turn, suggestion)


@routes.on(ChangeReady)
def hand_to_editor(turn: Turn, event: ChangeReady) -> None:
    suggestion = turn.db.get(Suggestion, event.suggestion)
    editor = turn.client if from_editor(turn) else turn.live.editor(event.project)
    if editor and suggestion and suggestion.state == "offered" and suggestion.origin != "drive":
        suggestion.first = event.change.first
        send_change(turn, event.project, editor, event.change, suggestion=suggestion.id)


@routes.on(ChangeMade)
def confirm(turn: Turn, event: ChangeMade) -> None:
    if (suggestion := suggestion_in(turn.db, event.project, event.suggestion)) and suggestion.origin != "drive":
        how = "out of" if suggestion.origin == "leftover" else "into"
        announce(turn, event.project, f"Taken {how} {suggestion.change.place}, not saved. `u` undoes it.")


@routes.on(ChangeRefused, ChangeFailed)
def explain(turn: Turn, event: ChangeRefused | ChangeFailed) -> None:
    if (suggestion := suggestion_in(turn.db, event.project, event.suggestion)) and suggestion.origin != "drive":
        reason = f"{_REFUSALS[event.reason]}." if event.reason in _REFUSALS else event.reason
        announce(turn, event.project, f"{suggestion.file} is left as it is: {reason}", "error")


@routes.command("keep", "[FILE]")
def keep(turn: Turn, project: int, file: str) -> None:
    """Write the proposed file under review to the project. With another FILE of those that wait, review that one."""
    suggestion = _to_take(turn, project, whole_file=True)
    if not file or file == suggestion.file:
        _write(turn, suggestion, None)
        return
    waiting = on_offer(turn.db, project, whole_file=True)
    chosen = next((other for other in waiting if other.file == file), None)
    if chosen is None:
        raise PairError(f"These files wait to be kept: {', '.join(other.file for other in waiting)}.")
    reply(turn, project, f"Review {file} first. /keep then writes it.")
    chosen.offered_at, chosen.shown_at = turn.now, None
    turn.emit_last(OffersChanged(project))


@routes.on(ScratchWritten)
def keep_as_edited(turn: Turn, event: ScratchWritten) -> None:
    turn.emit(events.Activity(event.project))
    if found := [one for one in on_offer(turn.db, event.project, whole_file=True) if one.id == event.suggestion]:
        _write(turn, found[0], event.lines)
    else:
        reply(turn, event.project, "Not written: that file is no longer on offer. `:w FILE` saves a copy.", "error")


def _write(turn: Turn, suggestion: Suggestion, lines: list[str] | None) -> None:
    project = suggestion.project_id
    job = KeepFile(project, suggestion.id, files_of(turn, project), change_of(turn, suggestion), lines)
    turn.start(f"suggestion:{suggestion.id}", project, job)


@routes.on(FileKept)
def tell_kept(turn: Turn, event: FileKept) -> None:
    if suggestion := turn.db.get(Suggestion, event.suggestion):
        tell_editors(turn, event.project, suggestion.file, suggestion.id)
        announce(turn, event.project, f"Wrote {suggestion.file}. /undo takes the request back.")


@routes.command("dismiss")
def dismiss(turn: Turn, project: int, argument: str) -> None:
    """Decline the suggestion or skip the proposed file that is shown. With neither, rate the last remark noise."""
    offered, shown = on_offer(turn.db, project), on_screen(turn, project)
    suggestion = shown if shown in offered else next(iter(offered), None)
    newer = [
        remark
        for remark in awaiting_verdict(turn, project)
        if suggestion and suggestion is not shown and remark.shown_at > suggestion.offered_at
    ]
    if suggestion is None or newer:
        noise(turn, project, "")
    else:
        reply(turn, project, f"Dismissed the change to {suggestion.file}.")
        turn.emit(SuggestionDeclined(project, suggestion.id))
