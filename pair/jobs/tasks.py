"""What the jobs of all tasks share."""

from collections.abc import Callable
from dataclasses import dataclass

from pair.engine.effects import Job, World
from pair.events.tasks import TaskFinished, TaskMoved, TaskSpawned
from pair.workspace import owned


@dataclass(frozen=True)
class TaskJob(Job):
    project: int
    task: int

    def failed(self, reason: str) -> TaskFinished:
        return TaskFinished(self.project, self.task, succeeded=False, result=reason)

    def progress(self, world: World, progress: str, evidence: str | None = None) -> None:
        world.report(TaskMoved(self.project, self.task, progress, evidence))

    def adopter(self, world: World) -> Callable[[int], None]:
        """For `process.run`'s `on_start`, so that the process goes with the task."""
        return lambda pid: world.report(TaskSpawned(self.project, self.task, pid, owned.began(pid)))


@dataclass(frozen=True)
class EndProcesses(Job):
    processes: list[tuple[int, float]]

    async def run(self, world: World) -> None:
        for pid, began in self.processes:
            owned.end_group(pid, began)
