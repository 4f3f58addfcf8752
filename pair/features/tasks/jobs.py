"""What the jobs of all tasks share."""

from pair.engine.effects import Job, World
from pair.engine.turn import Turn
from pair.features.tasks.events import AboutTask, TaskFinished, TaskMoved, job_key


class TaskJob(Job):
    project: int
    task: int

    def start(self, turn: Turn) -> None:
        """Start it so that it is cancelled when its task stops running."""
        turn.start(job_key(self.task), self.project, self)

    def failed(self, reason: str) -> AboutTask:
        return TaskFinished(self.project, self.task, succeeded=False, result=reason)

    def progress(self, world: World, progress: str, evidence: str | None = None) -> None:
        world.report(TaskMoved(self.project, self.task, progress, evidence))
