"""The checker as a job uses it."""

from pair.config import ModelConfig
from pair.engine.effects import World
from pair.events import Event
from pair.evidence.checker import Checker, ExamResult


class ExamTaken(Event):
    model: str
    result: ExamResult


def checker_in(world: World, model: ModelConfig, trusted: bool | None, *, asked: bool = False) -> Checker:
    """If the model has to take the exam, the result is reported and kept."""
    return Checker(world.models, model, trusted, lambda result: world.report(ExamTaken(model.identity, result)), asked)
