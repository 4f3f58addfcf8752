"""Putting what is on offer before the user: a diff in the chat, and in Neovim a diff in place or a scratch buffer."""

from pair import events
from pair.engine.live import Client
from pair.engine.routes import Routes
from pair.engine.speech import announce, on_wire, root_of, say
from pair.engine.turn import Turn
from pair.features.suggestions.events import SuggestionMoved
from pair.features.suggestions.withheld_secrets import change_of
from pair.models.suggestion import Suggestion, on_offer
from pair.phrasing import sentence

_NEAR_LINES = 10

routes = Routes()


class OffersChanged(events.InProject):
    pass


@routes.on(SuggestionMoved)
def note_move(turn: Turn, event: SuggestionMoved) -> None:
    suggestion = turn.db.get_one(Suggestion, event.suggestion)
    if suggestion.state == "stale" and suggestion.shown_at is None and suggestion.origin not in ("remark", "drive"):
        announce(turn, event.project, f"Not suggested: {sentence(suggestion.title)} Its lines have changed meanwhile.")
    turn.emit_last(OffersChanged(event.project))


@routes.on(OffersChanged)
def show_next(turn: Turn, event: OffersChanged) -> None:
    for whole_file in (False, True):
        offered = on_offer(turn.db, event.project, whole_file)
        if offered and offered[0].shown_at is None:
            offered[0].shown_at = turn.now
            say_diff(turn, offered[0], len(offered) - 1)
    turn.emit_last(events.Changed(event.project))


def say_diff(turn: Turn, suggestion: Suggestion, waiting: int = 0) -> None:
    """Show the diff in the chat, and in Neovim too if its cursor is far away, so that nothing is taken unseen."""
    project, change = suggestion.project_id, suggestion.change
    editor = turn.live.editor(project)
    file, line = editor.cursor if editor and editor.cursor else (None, 0)
    is_near = file == change.file and abs(line - change.place.line) <= _NEAR_LINES
    if suggestion.is_whole_file:
        heading = f"{change.file} ({'replaces the file' if change.old else 'new file'}): {suggestion.title}"
        actions = "/keep writes it · /dismiss skips it" + (f" · {waiting} more to review" if waiting else "")
    else:
        heading = f"{change.place}: {suggestion.title}"
        actions = "" if suggestion.origin == "drive" else "/accept takes it · /dismiss declines it"
    if suggestion.origin != "drive":
        heading += f" · {suggestion.tried}"
    say(
        turn,
        project,
        "\n".join([heading, *change.diff()]),
        "diff",
        "chat" if is_near or suggestion.is_whole_file or not actions else "both",
        editor=editor,
        suggestion=suggestion.id,
        place=on_wire(turn, project, change.place) if change.old else None,
        actions=actions or None,
    )


@routes.on(events.Changed)
def publish(turn: Turn, event: events.Changed) -> None:
    editor = turn.live.editor(event.project)
    for kind, whole_file in (("preview", False), ("scratch", True)):
        first = next(iter(on_offer(turn.db, event.project, whole_file)), None)
        for client in turn.live.attached(event.project, "nvim"):
            # A scratch buffer stays in the editor that has it, since the user may be changing it there.
            stays = whole_file and first is not None and client.showing.get(kind, (None,))[0] == first.id
            _publish(turn, client, kind, first if client is editor or stays else None)


def _publish(turn: Turn, client: Client, kind: str, suggestion: Suggestion | None) -> None:
    view = (suggestion.id, suggestion.first, suggestion.shown_at, suggestion.tried) if suggestion else (None,)
    if client.showing.get(kind, (None,)) == view:
        return
    client.showing[kind] = view
    if suggestion is None:
        turn.send(client, kind)
        return
    turn.send(
        client,
        kind,
        suggestion=suggestion.id,
        title=suggestion.title,
        tried=suggestion.tried,
        file=str(root_of(turn, suggestion.project_id) / suggestion.file),
        first=suggestion.first,
        old=suggestion.old,
        new=change_of(turn, suggestion).new,
    )
