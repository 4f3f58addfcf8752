"""Queueing the user's questions and streaming each answer, with `/ask` and `/stop`."""

from dataclasses import dataclass

from pair import events
from pair.engine.contract.tools import AboutAnswer
from pair.engine.routes import Routes
from pair.engine.speech import announce, announcing_surface, audience, command_prefix, from_editor, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.context_commands import SeenTexts, context_of, selection_of
from pair.features.partner.jobs import Answered, AnswerFailed, AnswerGrew, StreamAnswer, job_key
from pair.features.partner.roles import tools_of
from pair.machines.answer import ANSWER, drive_bounds
from pair.models.message import Answer, answers_of, chat_of, unanswered
from pair.models.session import Session, live_session
from pair.models.setting import settings_of
from pair.privacy.cleaning import cleaned
from pair.privacy.plain import plain

MODEL_SET_UP = (
    '`pair setup` finds a local Ollama, llama.cpp or LM Studio, or you can name any server under "model" in the config.'
)
NO_MODEL = f"No model is set up, so I cannot answer that. {MODEL_SET_UP}"
MOST_WAITING = 20

routes = Routes()


@dataclass
class _Streamed:
    """What has come so far of the answer that is being written."""

    text: str = ""


@ANSWER.action
def stream(answer: Answer, turn: Turn) -> None:
    assert turn.config.model
    answer.only_matches = False
    answer.starts, answer.started_at = answer.starts + 1, turn.clock
    session = turn.db.get_one(Session, answer.session_id)
    job = StreamAnswer(
        answer.project_id,
        answer.id,
        turn.config.model,
        answer.question,
        context_of(turn, session, selection=answer.selection),
        session.edits,
        tools_of(turn.live.features, answer.role),
        [feature.add_to_prompt for feature in turn.live.features if feature.add_to_prompt],
        drive_bounds(answer, turn),
    )
    turn.start(job_key(answer.id), answer.project_id, job)
    turn.live.project_state(answer.project_id, SeenTexts).being_shown = job.context.files.buffers
    if files := job.context.files_read(answer.question):
        to_ledger(turn, answer.project_id, "read", f"{', '.join(files)}, for a question", session.cursor)


@ANSWER.action
def refuse(answer: Answer, turn: Turn) -> None:
    interrupted = "The answer was interrupted twice. Please ask again."
    _close(answer, turn, interrupted if turn.config.model else NO_MODEL, "say")


@ANSWER.action
def drop(answer: Answer, turn: Turn) -> None:
    words = "the keyboard is yours again" if answer.role == "driver" else "that question was dropped. Please ask again"
    _close(answer, turn, f"Pair restarted, so {words}.", "say")


@ANSWER.action
def give(answer: Answer, turn: Turn) -> None:
    _close(answer, turn, answer.text, "answer")
    to_ledger(turn, answer.project_id, "said", f"an answer to: {answer.question}")


@ANSWER.action
def explain(answer: Answer, turn: Turn) -> None:
    _close(answer, turn, f"No answer: {answer.text or 'the model took too long.'}", "error")


@ANSWER.action
def cut_short(answer: Answer, turn: Turn) -> None:
    streamed = turn.live.project_state(answer.project_id, _Streamed)
    _close(answer, turn, f"{streamed.text}\n\n(stopped)".strip(), "answer")


def _close(answer: Answer, turn: Turn, text: str, kind: str) -> None:
    turn.cancel(job_key(answer.id))
    turn.live.project_state(answer.project_id, _Streamed).text = ""
    say(turn, answer.project_id, text, kind, answer.surface, session=answer.session_id, stream=answer.id)
    turn.emit(events.AnswerClosed(answer.project_id, answer.session_id))


@routes.on(events.Asked)
def queue(turn: Turn, event: events.Asked) -> None:
    session = live_session(turn.db, event.project)
    assert session, "a question is activity, which opens a session"
    if len(unanswered(turn.db, event.project)) >= MOST_WAITING:
        raise PairError(f"{MOST_WAITING} questions are waiting already. /stop drops them.")
    surface = announcing_surface(turn)
    question, role = cleaned(event.question), event.role or settings_of(turn.db, event.project).role
    answer = Answer(project_id=event.project, session_id=session.id, question=question, surface=surface, role=role)
    answer.selection = event.selection or selection_of(turn)
    ANSWER.create(turn, answer)
    turn.owe("answer")
    start_next(turn, event)


@routes.on(events.AnswerClosed)
def start_next(turn: Turn, event: events.InProject) -> None:
    for oldest in unanswered(turn.db, event.project)[:1]:
        ANSWER.fire(turn, oldest, "start")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for answer in unanswered(turn.db):
        ANSWER.fire(turn, answer, "restart")
        turn.emit_last(events.AnswerClosed(answer.project_id))


@routes.on(AnswerGrew)
def pass_on(turn: Turn, event: AnswerGrew) -> None:
    turn.live.project_state(event.project, _Streamed).text += event.text
    for client in audience(turn, event.project, announcing_surface(turn)):
        turn.send(client, "delta", stream=event.answer, text=plain(event.text))


@routes.on(Answered)
def finish(turn: Turn, event: Answered) -> None:
    if answer := _settle(turn, event, event.text, "finish"):
        turn.db.get_one(Session, answer.session_id).edits_told = event.edits
        seen = turn.live.project_state(event.project, SeenTexts)
        seen.before |= seen.being_shown


@routes.on(AnswerFailed)
def fail(turn: Turn, event: AnswerFailed) -> None:
    _settle(turn, event, event.reason, "fail")


def _settle(turn: Turn, event: AboutAnswer, text: str, trigger: str) -> Answer | None:
    answer = turn.db.get(Answer, event.answer)
    if answer is None or answer.text:
        return None
    answer.text = cleaned(text)
    return answer if ANSWER.fire(turn, answer, trigger) else None


@routes.on(events.StopAsked)
def stop_all(turn: Turn, event: events.StopAsked) -> None:
    for answer in unanswered(turn.db, event.project):
        ANSWER.fire(turn, answer, "stop")


@routes.command("ask", "QUESTION")
def ask(turn: Turn, project: int, question: str) -> None:
    """Ask the Partner. With a model, any chat line that is no command does the same."""
    if not question:
        raise PairError("Ask what? Put the question after the command.")
    put_question(turn, project, question)


def put_question(turn: Turn, project: int, question: str, role: str | None = None) -> None:
    """Ask what came after a command. A chat has shown the line already, and Neovim has not."""
    turn.emit(events.Activity(project))
    if from_editor(turn):
        turn.emit(events.Spoke(project, question))
    turn.emit(events.Asked(project, question, role))


@routes.command("retry")
def retry(turn: Turn, project: int, argument: str) -> None:
    """Ask the last question again, of the model that is the Partner now. It does not see the earlier answer."""
    if argument:
        raise PairError("That command takes no argument. To ask something else, just type it.")
    session = live_session(turn.db, project)
    last = next(iter(answers_of(turn.db, session.id, 1)), None) if session else None
    if last is None:
        raise PairError("You have asked nothing in this session yet.")
    if last.role == "driver":
        raise PairError(f"That was a drive, whose edits may stand. Say {command_prefix(turn)}drive to hand over again.")
    last.in_chat = False
    ANSWER.fire(turn, last, "stop")
    announce(turn, project, f"Asking again: {last.question}")
    turn.emit(events.Activity(project))
    turn.emit(events.Asked(project, last.question, last.role, last.selection))


@routes.command("clear")
def clear(turn: Turn, project: int, argument: str) -> None:
    """Start the conversation afresh: earlier questions and answers no longer go along. Nothing is forgotten."""
    if argument:
        raise PairError("That command takes no argument.")
    if session := live_session(turn.db, project):
        for answer in chat_of(turn.db, session.id):
            answer.in_chat = False
        session.edits_told = 0
    turn.emit(events.StopAsked(project))
    announce(turn, project, "The conversation starts afresh. Your goal, plan and memory stay.")


@routes.command("stop")
def stop(turn: Turn, project: int, argument: str) -> None:
    """Stop the answer that is on its way."""
    if not unanswered(turn.db, project):
        reply(turn, project, "No answer is on its way.")
    turn.emit(events.StopAsked(project))
