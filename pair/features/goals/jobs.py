"""Looking for the goal on the board, then in the branch's name."""

from dataclasses import dataclass
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InSession
from pair.features.goals import board
from pair.features.goals import branch_names as branch
from pair.git import history
from pair.repository import repository_of


@dataclass(frozen=True)
class GoalLookedUp(InSession):
    text: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class FindGoal(Job):
    lane = "session"

    project: int
    session: int
    root: Path
    board: str | None

    async def run(self, world: World) -> GoalLookedUp:
        repository = repository_of(self.root)
        name = await history.branch(self.root) if repository else None
        if repository is None or name is None:
            return GoalLookedUp(self.project, self.session)
        checkout = repository.main_checkout
        if self.board and (task := await board.find_task(self.board, checkout, checkout.name, name)):
            return GoalLookedUp(self.project, self.session, task.title, f"the board task {task.id}")
        return GoalLookedUp(self.project, self.session, branch.goal_of(name), "the branch")

    def failed(self, reason: str) -> GoalLookedUp:
        return GoalLookedUp(self.project, self.session)
