"""Choosing the Partner's role."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, command_prefix
from pair.engine.turn import Turn
from pair.features.partner.answers import put_question
from pair.models.message import unanswered
from pair.models.setting import settings_of
from pair.tools.commands import COMMANDS

routes = Routes()


@routes.command("navigate")
def navigate(turn: Turn, project: int, argument: str) -> None:
    """Make the Partner a Navigator, which reads, searches, points and suggests. This is the default."""
    if any(answer.role != "navigator" for answer in unanswered(turn.db, project)):
        turn.emit(events.StopAsked(project))
    _take(turn, project, "navigator", "Navigator: I read, search, point and suggest.")
    if argument:
        put_question(turn, project, argument)


@routes.command("scout", "[QUESTION]")
def scout(turn: Turn, project: int, question: str) -> None:
    """Make the Partner a Scout, which also runs commands. With a question, for that one alone."""
    if question:
        put_question(turn, project, question, "scout")
        return
    back = f"{command_prefix(turn)}navigate"
    words = f"Scout: I also run up to {COMMANDS} commands a question. `{back}` ends that."
    _take(turn, project, "scout", words)


def _take(turn: Turn, project: int, role: str, words: str) -> None:
    settings = settings_of(turn.db, project)
    settings.role = role
    turn.db.add(settings)
    announce(turn, project, words)
    turn.emit_last(events.Changed(project))
