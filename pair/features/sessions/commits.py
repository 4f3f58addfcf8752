"""Noticing commits and branch switches, whichever program made them, by watching git's HEAD."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pair import events
from pair.engine.contract.sources import Watch
from pair.engine.live import Live
from pair.engine.routes import Routes
from pair.engine.speech import root_of, say
from pair.engine.turn import Turn
from pair.events import RepositoryMoved
from pair.features.sessions.events import BranchLeft
from pair.features.sessions.jobs import Survey, Surveyed
from pair.models.agent_turn import working_turns
from pair.models.session import LIVE, Session, chain, covered_ids, live_session
from pair.models.work import Commit, commits_of
from pair.privacy.cleaning import cleaned
from pair.repository import repository_of

# The files that change when HEAD moves.
_HEAD = ("HEAD", "logs/HEAD", "reftable/tables.list")

routes = Routes()


def survey_of(turn: Turn, session: Session) -> Survey:
    """It reaches back over the sessions that this one takes over from, and so over the gaps between them."""
    first = chain(turn.db, session)[0]
    root = root_of(turn, session.project_id)
    return Survey(session.project_id, session.id, root, first.git_mark, first.started_at, session.ended_at)


@routes.on(events.SessionStarted, events.RepositoryMoved)
def survey(turn: Turn, event: events.InProject) -> None:
    if session := live_session(turn.db, event.project):
        turn.start(f"survey:{session.id}", event.project, survey_of(turn, session))


@routes.on(Surveyed)
def record(turn: Turn, event: Surveyed) -> None:
    session = turn.db.get(Session, event.session)
    if session is None:
        return
    turn.live.project_state(event.project, _GitFolders).nested = event.nested_git_folders
    is_first = session.git_mark is None
    if is_first:
        session.git_mark = event.history.mark
        if event.refusal:
            say(turn, event.project, f"Pair cannot see commits or changes here. {event.refusal}", "error", "both")
    is_news = _replace_commits(turn, session, event) and not is_first
    if session.state not in LIVE:
        return
    # A rebase or a bisect detaches HEAD for a while, and that is no switch.
    if event.branch and (branch := cleaned(event.branch)) != session.branch:
        left, session.branch = session.branch, branch
        if left and not is_first:
            turn.emit(BranchLeft(event.project, session.id, left))
        if not is_first:
            turn.emit(events.BranchSwitched(event.project, session.id))
    if is_news:
        # When git opened the only Neovim, the commit that follows is not work done with Pair.
        is_editing = any(client.purpose == "edit" for client in turn.live.attached(event.project))
        # One that comes while an agent is at work may be the agent's, and so shows nothing of the user.
        if is_editing and not working_turns(turn.db, event.project):
            turn.emit(events.Work(event.project))
        turn.emit(events.Committed(event.project, session.id))


def _replace_commits(turn: Turn, session: Session, event: Surveyed) -> bool:
    """Keep the commits that still stand. True when one of them is new."""
    known = {commit.hash: commit for commit in commits_of(turn.db, covered_ids(turn.db, session))}
    made = [(folder, one) for folder, commits in {**event.nested, "": event.history.commits}.items() for one in commits]
    new = [(folder, commit) for folder, commit in made if known.pop(commit.hash, None) is None]
    for undone in known.values():
        turn.db.delete(undone)
    for folder, commit in reversed(new):
        turn.db.add(
            Commit(
                project_id=event.project,
                session_id=session.id,
                hash=commit.hash,
                subject=cleaned(commit.subject),
                folder=cleaned(folder),
                noticed_at=turn.now,
            )
        )
    return bool(new)


@dataclass
class _GitFolders:
    """Git's own folders: that of the project at `root`, and those of the repositories within it."""

    root: Path | None = None
    own: Path | None = None
    nested: tuple[Path, ...] = ()


def git_files(live: Live, project: int, *names: str) -> list[str]:
    """The paths of these files in git's folder for an open project."""
    root, folders = live.projects[project].root, live.project_state(project, _GitFolders)
    # A project may be moved, or become a repository, while it is open.
    if folders.root != root and (repository := repository_of(root)):
        folders.root, folders.own = root, repository.git_folder
    return [f"{folders.own}/{name}" for name in names] if folders.own else []


def git_heads(live: Live) -> Iterator[Watch]:
    for project in live.projects:
        nested = [f"{folder}/{name}" for folder in live.project_state(project, _GitFolders).nested for name in _HEAD]
        yield Watch(
            RepositoryMoved(project),
            [*git_files(live, project, *_HEAD, "logs/refs/stash"), *nested],
            fires_when_new=True,
        )
