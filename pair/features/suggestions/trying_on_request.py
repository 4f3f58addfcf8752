"""`/try`: running the user's tests on a change that they have read."""

from dataclasses import replace
from functools import partial

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import files_of
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.tool_handlers import user_tests
from pair.features.suggestions.commands import on_screen
from pair.features.suggestions.events import AboutSuggestion
from pair.features.suggestions.withheld_secrets import change_of
from pair.jobs.call import Call
from pair.models.suggestion import on_offer, suggestion_in
from pair.privacy.cleaning import cleaned_line
from pair.tools.trying import Trier, not_tried

routes = Routes()


class SuggestionTried(AboutSuggestion):
    words: str


@routes.command("try")
def try_it(turn: Turn, project: int, argument: str) -> None:
    """Run your tests on the suggestion or the proposed file that is shown, in a scratch copy."""
    if argument:
        raise PairError("That command takes no argument. It tries the change that is shown.")
    if turn.client is None or turn.client.kind not in ("chat", "nvim"):
        raise PairError("Only you can ask for that, in the chat or in Neovim.")
    offered = on_offer(turn.db, project)
    suggestion = on_screen(turn, project) or next(iter(offered), None)
    if suggestion is None or suggestion not in offered:
        raise PairError("Nothing is on offer to try.")
    trier = Trier(replace(user_tests(turn, project), tries_changes=True))
    files, change = files_of(turn, project), change_of(turn, suggestion)
    tried = partial(SuggestionTried, project, suggestion.id)

    async def work() -> SuggestionTried:
        return tried((await trier.try_changes(files, [change])).words)

    turn.start(f"try:{suggestion.id}", project, Call(work, on_failure=lambda reason: tried(not_tried(reason).words)))
    announce(turn, project, f"Trying {change.place} in a scratch copy.")


@routes.on(SuggestionTried)
def tell(turn: Turn, event: SuggestionTried) -> None:
    if suggestion := suggestion_in(turn.db, event.project, event.suggestion):
        suggestion.tried, place = cleaned_line(event.words), suggestion.change.place
        announce(turn, event.project, f"{place}: {suggestion.tried}.")
        to_ledger(turn, event.project, "ran", f"for /try: {suggestion.tried}", place)
        turn.emit_last(events.Changed(event.project))
