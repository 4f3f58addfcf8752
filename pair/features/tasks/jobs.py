"""What the jobs of all tasks share."""

from pair.engine.effects import Job, World
from pair.features.tasks.events import AboutTask, TaskFinished, TaskMoved


class TaskJob(Job):
    project: int
    task: int

    def failed(self, reason: str) -> AboutTask:
        return TaskFinished(self.project, self.task, succeeded=False, result=reason)

    def progress(self, world: World, progress: str, evidence: str | None = None) -> None:
        world.report(TaskMoved(self.project, self.task, progress, evidence))
