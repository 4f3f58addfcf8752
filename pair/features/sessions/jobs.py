"""Asking git how things stand: during a session, and once more for its debrief."""

import asyncio
from dataclasses import field
from datetime import datetime
from pathlib import Path

from pair.engine.contract.facts import GitState, LookOutside
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.git import history, lineage
from pair.git.history import Commit, History, StatusLine, commits_since
from pair.git.nested import repositories_in
from pair.git.runner import why_refused
from pair.place import Place
from pair.repository import repository_of
from pair.workspace.files import Files


class Surveyed(InSession):
    branch: str | None
    history: History
    # Why git would not say, when it is first asked.
    refusal: str | None = None
    # The commits made in each repository within the project, by its folder, and the folders that git keeps for them.
    nested: dict[str, list[Commit]] = field(default_factory=dict)
    nested_git_folders: tuple[Path, ...] = ()


class Survey(Job):
    lane = "session"

    project: int
    session: int
    root: Path
    mark: str | None
    since: datetime
    until: datetime | None

    async def run(self, world: World) -> Surveyed | None:
        if repository_of(self.root) is None:
            return None
        branch, made = await asyncio.gather(
            history.branch(self.root), commits_since(self.root, self.mark, self.since, self.until)
        )
        refusal = await why_refused(self.root) if self.mark is None and not made.mark else None
        nested = {
            name: (await commits_since(self.root / name, None, self.since, self.until)).commits
            for name in await asyncio.to_thread(repositories_in, self.root)
        }
        folders = tuple(found.git_folder for name in nested if (found := repository_of(self.root / name)))
        return Surveyed(self.project, self.session, branch, made, refusal, nested, folders)


class Gathered(InSession):
    by_model: bool
    status: list[StatusLine] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)
    moved: dict[Place, Place] = field(default_factory=dict)


class Gather(Job):
    """The facts that are not rows: the last commits, what is uncommitted, and the code at the places."""

    lane = "session"

    survey: Survey
    files: Files
    places: list[Place]
    # The code that was at some of them. No editor has said where those lines have gone since.
    unfollowed: dict[Place, str]
    by_model: bool
    looks: list[LookOutside]

    async def run(self, world: World) -> Gathered:
        surveyed, status, moved = await asyncio.gather(
            self.survey.run(world), lineage.uncommitted(self.files.root), asyncio.to_thread(self._moved)
        )
        if surveyed:
            world.report(surveyed)
            git = GitState(status, [commit.hash for commit in surveyed.history.commits])
            for found in filter(None, [await look(git) for look in self.looks]):
                world.report(found)
        # Read last, so that other events get in between the two long handlers.
        codes = await asyncio.to_thread(self.files.codes, [*self.places, *moved.values()])
        return Gathered(self.survey.project, self.survey.session, self.by_model, status, codes, moved)

    def _moved(self) -> dict[Place, Place]:
        return {place: self.files.find(place, code) or place for place, code in self.unfollowed.items()}

    def failed(self, reason: str) -> Gathered:
        return Gathered(self.survey.project, self.survey.session, self.by_model)
