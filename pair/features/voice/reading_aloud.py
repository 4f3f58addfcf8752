"""`voice.speak`: handing each answer, without its code blocks, to a command that reads it aloud."""

from functools import partial
from pathlib import Path

from pair import events, limits
from pair.engine.routes import Routes
from pair.engine.speech import announce
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.partner.jobs import Answered
from pair.jobs.call import Call
from pair.models.listening import open_listening
from pair.models.meeting import running_meeting
from pair.models.message import Answer
from pair.processes.command_line import shell

# There is one pair of speakers, so a new answer cuts the last one off.
SPEAKING = "speaking"
_LONGEST_SECONDS = 30 * 60

routes = Routes()


class _NotRead(events.InProject):
    reason: str


@routes.on(Answered)
def speak(turn: Turn, event: Answered) -> None:
    command = turn.config.voice.speak
    answer = turn.db.get(Answer, event.answer) if command else None
    if not (command and answer and answer.state == "given"):
        return
    if not open_listening(turn.db) and not running_meeting(turn.db, event.project):
        reading = partial(_read_aloud, command, answer.text)
        turn.start(SPEAKING, event.project, Call(reading, on_failure=partial(_NotRead, event.project)))


async def _read_aloud(command: str, answer: str) -> None:
    if text := prose_of(answer[: limits.SPOKEN_CHARS]):
        # The text goes through a variable to the command's input, so that it is never read as shell or as an option.
        line = f'printf "%s\\n" "$PAIR_SPOKEN" | {{ {command}\n}}'
        ran = await shell(line, Path("/"), _LONGEST_SECONDS, {"PAIR_SPOKEN": text})
        if ran.code:
            raise PairError(ran.output.strip().rpartition("\n")[2] or f"exit {ran.code}")


def prose_of(markdown: str) -> str:
    """The words, a line a paragraph, with no code block and no markup."""
    from markdown_it import MarkdownIt

    blocks = (token.children for token in MarkdownIt("js-default").parse(markdown) if token.children)
    lines = ("".join(" " if part.type.endswith("break") else part.content for part in parts) for parts in blocks)
    return "\n".join(lines).strip()


@routes.on(_NotRead)
def explain(turn: Turn, event: _NotRead) -> None:
    announce(turn, event.project, f'"voice.speak" failed: {event.reason}', "error")


@routes.on(events.StopAsked)
def hush(turn: Turn, event: events.StopAsked) -> None:
    turn.cancel(SPEAKING)
