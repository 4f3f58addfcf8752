"""The Watcher's self-check: a model scores moments only once it has told the triggers' examples apart."""

from collections.abc import Iterable, Sequence

from pair.config import ModelConfig
from pair.engine.contract.triggers import Trigger
from pair.features.remarks.prompts import Case, score
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError

PASSING_AUC = 0.8


def labelled_cases(triggers: Iterable[Trigger], worth_saying: bool) -> list[Case]:
    return [
        Case(trigger.meaning, example.goal, example.evidence)
        for trigger in triggers
        for example in trigger.examples
        if example.worth_saying == worth_saying
    ]


def auc(worth: Sequence[float], not_worth: Sequence[float]) -> float:
    """The chance that a moment worth saying outscores one that is not. A tie counts half."""
    return sum((high > low) + 0.5 * (high == low) for high in worth for low in not_worth) / (
        len(worth) * len(not_worth)
    )


async def run_self_check(client: ModelClient, model: ModelConfig, triggers: Sequence[Trigger]) -> float:
    """A model that cannot be reached raises. A reply that is no score counts as the middle one."""

    async def scored(case: Case) -> int:
        try:
            return await score(client, model, case)
        except BadReplyError:
            return 5

    worth = [await scored(case) for case in labelled_cases(triggers, worth_saying=True)]
    return auc(worth, [await scored(case) for case in labelled_cases(triggers, worth_saying=False)])
