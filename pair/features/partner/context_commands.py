"""Collecting what goes along with a turn of the Partner's, and `/context`, which shows and switches it."""

from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import files_of
from pair.features.partner.context import SOURCES, Context
from pair.features.partner.jobs import CardDrawn, DrawContextCard
from pair.features.partner.roles import tools_of
from pair.llm.prompt import Role
from pair.models.message import answers_of
from pair.models.note import last_note
from pair.models.plan import AGREED, plan_line, steps_of
from pair.models.run import Run, latest_runs
from pair.models.session import Session, goal_of, latest_session
from pair.models.setting import settings_of
from pair.models.work import CHANGED_LINES, touches_of
from pair.place import Place
from pair.search.constraints import listed, touching

_RUNS = 5
_EXCHANGES = 6

routes = Routes()


def context_of(turn: Turn, session: Session, unasked: bool = False) -> Context:
    """An unasked turn gets no old note, since that must never prompt a remark, and no chat."""
    goal, note = goal_of(turn.db, session), last_note(turn.db, session.project_id)
    texts = {"goal": str(goal) if goal.text else "", "runs": _runs(turn, session), "note": note.text if note else ""}
    texts["plan"] = plan_line(steps_of(turn.db, [session.id], *AGREED))
    in_hand = [session.cursor_file, *(touch.file for touch in touches_of(turn.db, [session.id]))]
    about = " ".join(
        [goal.text or "", texts["plan"], *(answer.question for answer in answers_of(turn.db, session.id, 1))]
    )
    texts["constraints"] = listed(touching(turn.db, session.project_id, filter(None, in_hand), about))
    history: list[tuple[Role, str]] = []
    for answer in answers_of(turn.db, session.id, _EXCHANGES):
        if answer.state == "given":
            history += [("user", answer.question), ("assistant", answer.text)]
    off = frozenset(settings_of(turn.db, session.project_id).sources_off) | ({"note", "chat"} if unasked else set())
    return Context(
        files_of(turn, session.project_id), texts, session.cursor, _changed(turn, session), tuple(history), off
    )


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


@routes.command("context", "[on|off SOURCE]", choices=["on", "off", *SOURCES])
def context(turn: Turn, project: int, argument: str) -> None:
    """Show what goes along with a question, or switch a source off or on."""
    if words := set(argument.lower().split()):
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
    job = DrawContextCard(project, turn.config.model, context_of(turn, session), role, tools)
    turn.start(f"context:{project}:{turn.client and turn.client.id}", project, job)


@routes.on(CardDrawn)
def show_card(turn: Turn, event: CardDrawn) -> None:
    reply(turn, event.project, event.text, "card", actions="/context off SOURCE · /context on SOURCE")
