"""Finding the session's goal or asking for it, following the branch, and `/goal`."""

from functools import partial

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, from_editor, reply, root_of, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.goals.belief import basis_of, guess_of
from pair.features.goals.jobs import GoalLookedUp, find_goal
from pair.jobs.call import Call
from pair.machines.goal import GOAL
from pair.models.session import LIVE, Goal, GoalSource, ReplacedGoal, Session, chain, goal_of, live_session, sessions_in
from pair.phrasing import sentence
from pair.privacy.cleaning import cleaned_line

QUESTION = "What are we doing this session?"
_DECLINES = frozenset({"later", "exit", "skip", "none"})
_LONGEST_CHARS = 500
_SUPERSEDED = 10

routes = Routes()


@GOAL.action
def ask(goal: Goal, turn: Turn) -> None:
    session = turn.db.get_one(Session, goal.session_id)
    if session.state not in LIVE:
        return
    if session.fresh and from_editor(turn):
        reply(turn, goal.project_id, f"{QUESTION} Say it with :Pair goal TEXT, or in the chat.", "goal")
    say(turn, goal.project_id, QUESTION, "goal", actions="type the goal · skip goes on without one")


@GOAL.action
def clear(goal: Goal, turn: Turn) -> None:
    _set(goal, turn, None, None)


@GOAL.action
def clear_and_ask(goal: Goal, turn: Turn) -> None:
    clear(goal, turn)
    ask(goal, turn)


def _set(goal: Goal, turn: Turn, text: str | None, source: str | None) -> None:
    changed = text != goal.text
    if changed and goal.text:
        by = source or (GoalSource.YOU if goal.state == "declined" else GoalSource.BRANCH)
        _supersede(goal, turn, goal.text, basis_of(goal), by)
    goal.text, goal.source, goal.set_at = text, source, turn.now
    if changed:
        turn.emit(events.GoalChanged(goal.project_id, goal.session_id))
    turn.emit_last(events.Changed(goal.project_id))


def _supersede(goal: Goal, turn: Turn, text: str, basis: str, by: str) -> None:
    goal.superseded = [*goal.superseded, ReplacedGoal(text, basis, turn.now, by)][-_SUPERSEDED:]


def _correct_guess(goal: Goal, turn: Turn, text: str) -> None:
    session = turn.db.get_one(Session, goal.session_id)
    guess = guess_of(turn.db, turn.config, session, turn.now) if not goal.text else None
    if guess and guess.text != text:
        _supersede(goal, turn, guess.text, guess.basis, GoalSource.YOU)
        turn.emit_last(events.Changed(goal.project_id))


def _look_up(turn: Turn, session: Session) -> None:
    project, nothing = session.project_id, GoalLookedUp(session.project_id, session.id)
    work = partial(find_goal, project, session.id, root_of(turn, project), turn.config.board)
    turn.start(f"goal:{session.id}", project, Call(work, "session", lambda reason: nothing))


@routes.on(events.SessionStarted)
def begin(turn: Turn, event: events.SessionStarted) -> None:
    goal = GOAL.create(turn, Goal(project_id=event.project, session_id=event.session))
    earlier = chain(turn.db, turn.db.get_one(Session, event.session))[:-1]
    if earlier and (before := goal_of(turn.db, earlier[-1])).state == "stated":
        GOAL.fire(turn, goal, "name")
        _set(goal, turn, before.text, GoalSource.LAST_SESSION)
        goal.superseded = before.superseded


@routes.on(events.Greeting)
def greet(turn: Turn, event: events.Greeting) -> None:
    session = turn.db.get_one(Session, event.session)
    goal = goal_of(turn.db, session)
    if goal.source == GoalSource.LAST_SESSION:
        say(turn, event.project, str(goal), "goal")
    elif session.fresh:
        # Last, so that a goal given with `/new` is in before the chat would ask for one.
        turn.emit_last(GoalLookedUp(event.project, session.id))
    elif goal.state == "looking":
        goal.set_at = turn.clock
        GOAL.schedule(turn, goal)
        _look_up(turn, session)


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for session in sessions_in(turn.db, *LIVE):
        if session.greeted_at and goal_of(turn.db, session).state == "looking":
            _look_up(turn, session)


@routes.on(events.BranchSwitched)
def follow_branch(turn: Turn, event: events.BranchSwitched) -> None:
    session = turn.db.get_one(Session, event.session)
    if session.greeted_at:
        _look_up(turn, session)


@routes.on(GoalLookedUp)
def looked_up(turn: Turn, event: GoalLookedUp) -> None:
    session = live_session(turn.db, event.project)
    if session is None or session.id != event.session:
        return
    goal = goal_of(turn.db, session)
    if event.text is None:
        GOAL.fire(turn, goal, "find_none")
    elif GOAL.fire(turn, goal, "find") and (text := cleaned_line(event.text)[:_LONGEST_CHARS]) != goal.text:
        _set(goal, turn, text, event.source)
        say(turn, event.project, str(goal), "goal")


@routes.on(events.GoalGiven)
def given(turn: Turn, event: events.GoalGiven) -> None:
    goal, text = goal_of(turn.db, turn.db.get_one(Session, event.session)), cleaned_line(event.text)
    if len(text) > _LONGEST_CHARS:
        raise PairError(f"A goal has at most {_LONGEST_CHARS} characters, and this has {len(text)}. /ask TEXT asks.")
    # Skipping the chat's question says nothing about a guess, but `none` does.
    if text.lower().rstrip(".!") not in _DECLINES - {"none"}:
        _correct_guess(goal, turn, text)
    if text.lower().rstrip(".!") in _DECLINES:
        GOAL.fire(turn, goal, "decline")
        announce(turn, event.project, "No goal for now. /goal TEXT sets one.", "goal")
    else:
        GOAL.fire(turn, goal, "name")
        _set(goal, turn, text, GoalSource.YOU)
        announce(turn, event.project, str(goal), "goal")


@routes.command("goal", "[TEXT]")
def goal_command(turn: Turn, project: int, text: str) -> None:
    """Set the session's goal, or show it."""
    session = live_session(turn.db, project)
    if text and session:
        turn.emit(events.GoalGiven(project, session.id, text))
    elif text:
        turn.emit(events.NewSessionAsked(project, text))
    elif session and (goal := goal_of(turn.db, session)).text:
        reply(turn, project, str(goal), "goal")
    elif session and (guess := guess_of(turn.db, turn.config, session, turn.now)):
        reply(turn, project, f"There is no goal yet. A guess: {sentence(guess.text)} /goal TEXT sets one.")
    else:
        reply(turn, project, "There is no goal yet. /goal TEXT sets one.")
