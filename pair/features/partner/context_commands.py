"""Collecting what goes along with a turn of the Partner's, and `/context`, which shows and switches it."""

from dataclasses import dataclass, field

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import files_of
from pair.features.editor.diagnostics import Diagnostics
from pair.features.partner.context import SOURCES, Context
from pair.features.partner.jobs import CardDrawn, ChatSummedUp, DrawContextCard
from pair.features.partner.roles import tools_of
from pair.features.partner.summing_up import History, Summary
from pair.llm.prompt import Role
from pair.models.message import answers_of, chat_of
from pair.models.note import last_note
from pair.models.plan import AGREED, plan_line, steps_of
from pair.models.run import Run, latest_runs
from pair.models.session import Session, goal_of, latest_session
from pair.models.setting import settings_of
from pair.models.work import CHANGED_LINES, touches_of
from pair.place import Place
from pair.search.constraints import listed, touching

_RUNS = 5
_ONLY_WHEN_ASKED = {"note", "chat", "instructions", "diagnostics"}

routes = Routes()


@dataclass
class SeenTexts:
    """The buffers as the Partner last saw them or as they were opened, and those in the answer that is on its way."""

    before: dict[str, list[str]] = field(default_factory=dict)
    being_shown: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class _Chat:
    summary: Summary = field(default_factory=Summary)


@routes.on(events.BufferRead)
def keep_text_as_opened(turn: Turn, event: events.BufferRead) -> None:
    seen, buffers = turn.live.project_state(event.project, SeenTexts), turn.live.projects[event.project].buffers
    seen.before = {file: lines for file, lines in seen.before.items() if file in buffers}
    if event.file in buffers and not event.modified:
        seen.before[event.file] = buffers[event.file].lines


@routes.on(ChatSummedUp)
def keep_summary(turn: Turn, event: ChatSummedUp) -> None:
    turn.live.project_state(event.project, _Chat).summary = event.summary


def context_of(
    turn: Turn, session: Session, unasked: bool = False, selection: tuple[str, int, int] | None = None
) -> Context:
    """An unasked turn gets fewer sources. An old note must never prompt a remark."""
    goal, note = goal_of(turn.db, session), last_note(turn.db, session.project_id)
    texts = {"goal": str(goal) if goal.text else "", "runs": _runs(turn, session), "note": note.text if note else ""}
    texts["plan"] = plan_line(steps_of(turn.db, [session.id], *AGREED))
    in_hand = [session.cursor_file, *(touch.file for touch in touches_of(turn.db, [session.id]))]
    about = " ".join(
        [goal.text or "", texts["plan"], *(answer.question for answer in answers_of(turn.db, session.id, 1))]
    )
    texts["constraints"] = listed(touching(turn.db, session.project_id, filter(None, in_hand), about))
    project = session.project_id
    off = frozenset(settings_of(turn.db, project).sources_off) | (_ONLY_WHEN_ASKED if unasked else set())
    summary, history = (Summary(), ()) if "chat" in off else _chat(turn, session)
    return Context(
        files_of(turn, project),
        texts,
        session.cursor,
        _changed(turn, session),
        history,
        off,
        summary,
        selection,
        dict(turn.live.project_state(project, Diagnostics)),
        dict(turn.live.project_state(project, SeenTexts).before),
    )


def _chat(turn: Turn, session: Session) -> tuple[Summary, History]:
    """The summary and the turns after it. One of turns that were since cleared or forgotten is dropped."""
    history: list[tuple[Role, str]] = []
    for answer in chat_of(turn.db, session.id):
        if answer.state == "given":
            history += [("user", answer.question), ("assistant", answer.text)]
    chat = turn.live.project_state(session.project_id, _Chat)
    if tuple(history[: len(chat.summary.covers)]) != chat.summary.covers:
        chat.summary = Summary()
    return chat.summary, tuple(history[len(chat.summary.covers) :])


def selection_of(turn: Turn) -> tuple[str, int, int] | None:
    """The range that an editor's command came with. A private file has none."""
    pointing = turn.client.pointing if turn.client else None
    return (pointing.file, *pointing.lines) if pointing and pointing.file and pointing.lines else None


def _changed(turn: Turn, session: Session) -> list[Place]:
    untold = sorted(
        (-changed.edit, Place(touch.file, changed.line))
        for touch in touches_of(turn.db, [session.id])
        for changed in touch.changed_lines()
        if changed.edit > session.edits_told
    )
    return [place for _, place in untold[:CHANGED_LINES]]


def _runs(turn: Turn, session: Session) -> str:
    """A line each, and the output of the latest that says something: an `ls` does not hide a failure."""
    runs = latest_runs(turn.db, session.id, _RUNS)
    telling = next(iter(latest_runs(turn.db, session.id, 1, Run.excerpt != "")), None)
    lines = [f"$ {run}" for run in runs]
    return "\n".join([*lines, f"Output of `{telling.command}`:", telling.excerpt] if telling else lines)


@routes.command("context", "[on|off SOURCE | @PATH]", choices=["on", "off", *SOURCES])
def context(turn: Turn, project: int, argument: str) -> None:
    """Show what goes along with a question, or switch a source off or on."""
    question = argument if argument.startswith("@") else ""
    if not question and (words := set(argument.lower().split())):
        switches, names = words & {"on", "off"}, words - {"on", "off"}
        if len(switches) != 1 or not names or not names <= SOURCES.keys():
            raise PairError(f"Say /context off SOURCE or /context on SOURCE. The sources are {', '.join(SOURCES)}.")
        settings = settings_of(turn.db, project)
        off = set(settings.sources_off)
        settings.sources_off = sorted(off | names if "off" in switches else off - names)
        turn.db.add(settings)
    session = latest_session(turn.db, project)
    if session is None:
        raise PairError("There has been no session here yet, so nothing goes along.")
    role = settings_of(turn.db, project).role
    tools = tools_of(turn.live.features, role)
    job = DrawContextCard(
        project, turn.config.model, context_of(turn, session, selection=selection_of(turn)), role, tools, question
    )
    turn.start(f"context:{project}:{turn.client and turn.client.id}", project, job)


@routes.on(CardDrawn)
def show_card(turn: Turn, event: CardDrawn) -> None:
    reply(turn, event.project, event.text, "card", actions="/context off SOURCE · /context on SOURCE")
