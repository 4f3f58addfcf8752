"""The model calls behind the gate: sorting, scoring and wording a moment, and the Watcher's self-check."""

import asyncio
from contextlib import suppress

from pair.config import ModelConfig
from pair.engine.contract.triggers import Trigger
from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import Event
from pair.features.checking.jobs import checker_in
from pair.features.partner.context import Context
from pair.features.remarks import prompts
from pair.features.remarks.events import AboutMoment
from pair.features.remarks.prompts import Case
from pair.features.remarks.self_check import run_self_check
from pair.llm.errors import ModelError
from pair.tools.replacements import change_of
from pair.workspace.change import Change

_SORT_SECONDS = 1.5
_SURE = 0.8


class WatcherTimed(Event):
    median_seconds: float | None


class Scored(AboutMoment):
    """With neither a sure sort nor a score, the rule's score stands."""

    sort: str | None = None
    sure: bool = False
    score: int | None = None


class ScoreMoment(Job):
    project: int
    moment: int
    case: Case
    watcher: ModelConfig | None
    decision_model: ModelConfig | None
    verdicts: str

    async def run(self, world: World) -> Scored:
        sort, score = None, None
        if self.decision_model:
            with suppress(ModelError, TimeoutError):
                sort = await asyncio.wait_for(
                    prompts.sort(world.models, self.decision_model, self.case, self.verdicts), _SORT_SECONDS
                )
        if sort and sort.sort != "closer" and sort.confidence >= _SURE:
            return Scored(self.project, self.moment, sort.sort, sure=True)
        if self.watcher:
            with suppress(ModelError):
                score = await prompts.score(world.models, self.watcher, self.case)
            world.report(WatcherTimed(world.models.median_seconds(self.watcher)))
        return Scored(self.project, self.moment, sort.sort if sort else None, score=score)

    def failed(self, reason: str) -> Scored:
        return Scored(self.project, self.moment)


class Worded(AboutMoment):
    """`text` is None when the Partner chose silence."""

    text: str | None
    # A change that goes with it, and its title.
    fix: tuple[Change, str] | None = None


class WordMoment(Job):
    calls_partner = True

    project: int
    moment: int
    case: Case
    model: ModelConfig
    context: Context
    own_words: str
    trusted: bool | None
    # The tests and commands that have failed in this session.
    outcomes: list[str]

    async def run(self, world: World) -> Worded:
        parts = await asyncio.to_thread(self.context.parts)
        checker = checker_in(world, self.model, self.trusted)
        text, fix = await prompts.word(checker, self.case, parts, self.own_words, self.outcomes)
        if fix:
            # The remark stands without a fix that does not fit the file.
            with suppress(PairError):
                change = await asyncio.to_thread(change_of, self.context.files, fix)
                return Worded(self.project, self.moment, text, (change, fix.title))
        return Worded(self.project, self.moment, text)

    def failed(self, reason: str) -> Worded:
        return Worded(self.project, self.moment, self.own_words)


class WatcherChecked(Event):
    project: int
    model: str
    auc: float


class CheckWatcher(Job):
    project: int
    watcher: ModelConfig
    triggers: tuple[Trigger, ...]

    async def run(self, world: World) -> WatcherChecked:
        auc = await run_self_check(world.models, self.watcher, self.triggers)
        world.report(WatcherTimed(world.models.median_seconds(self.watcher)))
        return WatcherChecked(self.project, self.watcher.identity, auc)
