"""Looking for the goal on the board, then in the branch's name."""

from pathlib import Path

from pair.events import InSession
from pair.features.goals import board, branch_names
from pair.git import history
from pair.models.session import GoalSource
from pair.repository import repository_of


class GoalLookedUp(InSession):
    text: str | None = None
    source: str | None = None


async def find_goal(project: int, session: int, root: Path, board_program: str | None) -> GoalLookedUp:
    repository = repository_of(root)
    branch = await history.branch(root) if repository else None
    if repository is None or branch is None:
        return GoalLookedUp(project, session)
    checkout = repository.main_checkout
    if board_program and (task := await board.find_task(board_program, checkout, checkout.name, branch)):
        return GoalLookedUp(project, session, task.title, f"the board task {task.id}")
    return GoalLookedUp(project, session, branch_names.goal_of(branch), GoalSource.BRANCH)
