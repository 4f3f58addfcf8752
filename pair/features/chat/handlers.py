"""Sorting what the user types into commands, the goal and questions."""

import difflib
import re

from pair import events, limits
from pair.engine.routes import Command, Routes
from pair.engine.speech import command_prefix, from_editor, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.chat.help_page import explained, overview
from pair.models.message import last_actions
from pair.models.note import last_note
from pair.models.session import goal_of, live_session
from pair.privacy.cleaning import cleaned

_COMMAND = re.compile(r"/\s*([\w?-]*)(?:\s+(.*))?", re.DOTALL)
_YES_OR_NO = re.compile(r"(?:y|yes|n|no|ok)[.!]?", re.IGNORECASE)
# `/tmp is full` starts with a path, though it has the shape of a command.
_TOP_FOLDER = re.compile("bin|boot|dev|etc|home|lib|mnt|nix|opt|proc|root|sbin|srv|sys|tmp|users|usr|var")

routes = Routes()


@routes.on(events.LineSent)
def sort_line(turn: Turn, event: events.LineSent) -> None:
    text, project = event.text.strip().removeprefix("\ufeff"), event.project
    if len(text) > limits.CHAT_LINE_CHARS:
        raise PairError(f"That line has {len(text):,} characters, and the limit is {limits.CHAT_LINE_CHARS:,}.")
    if event.is_command:
        name, *rest = text.removeprefix("/").split(maxsplit=1) or [""]
        if rest:
            # Forgetting knows a session's words by its lines, wherever they were typed.
            say(turn, project, f"/{name} {rest[0]}", surface="none", speaker="you")
        _command(turn, project, name, "".join(rest))
    elif not text:
        return
    elif named := _as_command(turn, text):
        turn.emit(events.Spoke(project, text))
        _command(turn, project, *named)
    elif _YES_OR_NO.fullmatch(text) and (how := _how_to_answer(turn, project, text)):
        raise PairError(how)
    elif claimed := _claim(turn, project, text):
        # `tomorrow: …` after `/end` is about the note, and starts no new session.
        is_about_note = isinstance(claimed, events.Commanded) and last_note(turn.db, project)
        turn.emit(events.Composing(project) if is_about_note else events.Activity(project))
        turn.emit(events.Spoke(project, text))
        turn.emit(claimed)
    elif (session := live_session(turn.db, project)) and goal_of(turn.db, session).state == "asking":
        if _YES_OR_NO.fullmatch(text):
            raise PairError("A yes or a no is no goal. Type the goal, or `skip` to go on without one.")
        turn.emit(events.Composing(project))
        turn.emit(events.Spoke(project, text))
        turn.emit(events.GoalGiven(project, session.id, text))
    else:
        turn.emit(events.Activity(project))
        turn.emit(events.Spoke(project, text))
        turn.emit(events.Asked(project, text))


def _how_to_answer(turn: Turn, project: int, text: str) -> str | None:
    """A bare yes might be meant for anything, so it gives no authority. Nor is it the goal, or a question."""
    hints = (feature.how_to_answer(turn, project) for feature in turn.live.features if feature.how_to_answer)
    if hint := next(filter(None, hints), None):
        return hint
    # In a meeting, for one, it is a line like any other.
    is_wanted = not isinstance(_claim(turn, project, text), events.ThoughtAloud | None)
    actions = "" if is_wanted else last_actions(turn.db, project)
    return f"A bare yes or no does nothing. You can say: {actions}" if actions else None


def _claim(turn: Turn, project: int, text: str) -> events.Event | None:
    claims = (feature.claim_line(turn, project, text) for feature in turn.live.features if feature.claim_line)
    return next(filter(None, claims), None)


def _as_command(turn: Turn, text: str) -> tuple[str, str] | None:
    if found := _COMMAND.fullmatch(text):
        return None if _TOP_FOLDER.fullmatch(found[1].lower()) else (found[1], found[2] or "")
    for command in turn.live.features.routes.commands.values():
        if command.shortcut and (found := command.shortcut.fullmatch(text.lower())):
            return command.name, "".join(found.groups(""))
    return None


def _command(turn: Turn, project: int, name: str, argument: str) -> None:
    turn.emit(events.Composing(project))
    turn.emit(events.Commanded(project, name.lower().strip("?") or "help", argument.strip()))


@routes.on(events.Commanded)
def obey(turn: Turn, event: events.Commanded) -> None:
    _find(turn, event.name).action(turn, event.project, event.argument)


def _refuse_argument(turn: Turn, project: int, argument: str) -> None:
    raise PairError("That command takes no argument.")


# The plugin carries these out itself, and sends one only when more words follow it.
_OF_THE_PLUGIN = {
    "panel": Command("panel", "", "Go into the panel. `:Pair close` closes it.", _refuse_argument),
    "start": Command("start", "", "Connect now, without waiting for the next attempt.", _refuse_argument),
}


def _commands(turn: Turn) -> dict[str, Command]:
    commands = turn.live.features.routes.commands
    return commands | _OF_THE_PLUGIN if from_editor(turn) else commands


def _find(turn: Turn, name: str) -> Command:
    commands = _commands(turn)
    if name in commands:
        return commands[name]
    prefix = command_prefix(turn)
    starting = [known for known in commands if known.startswith(name)]
    nearest = starting or difflib.get_close_matches(name[:40], commands, n=1, cutoff=0.4)
    hint = f"Did you mean {prefix}{nearest[0]}? " if nearest else ""
    raise PairError(f"There is no {prefix}{cleaned(name)[:40]}. {hint}{prefix}help lists the commands.")


@routes.on(events.Spoke)
def record(turn: Turn, event: events.Spoke) -> None:
    say(turn, event.project, event.text, speaker="you")


@routes.on(events.Refused)
def refuse(turn: Turn, event: events.Refused) -> None:
    if event.line:
        say(turn, event.project, event.line, speaker="you")
    reply(turn, event.project, event.reason, "error")


@routes.command("help", "[COMMAND | all]", choices=["all"])
def help_(turn: Turn, project: int, name: str) -> None:
    """List the commands by purpose, or explain one, or all."""
    commands, prefix, name = _commands(turn), command_prefix(turn), cleaned(name).lower().removeprefix("/")
    if not name:
        reply(turn, project, overview(commands, prefix), "card")
        return
    listed = [commands[known] for known in sorted(commands)] if name == "all" else [_find(turn, name)]
    reply(turn, project, "\n".join(explained(command, prefix) for command in listed), "card")
