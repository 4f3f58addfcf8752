"""The Partner's turns about the plan. Each result carries the revision that it was asked about."""

import asyncio
from dataclasses import field

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.features.changes.diffs import diffs_since
from pair.features.checking.jobs import checker_in
from pair.features.partner.context import Context
from pair.features.plans import prompts
from pair.git import lineage
from pair.models.changes import Code
from pair.models.facts import Fact
from pair.workspace.files import Files


class AboutPlan(InSession):
    revision: int


class PlanProposed(AboutPlan):
    steps: tuple[str, ...] = ()
    fault: str = ""


class ProposePlan(Job):
    calls_partner = True

    about: AboutPlan
    model: ModelConfig
    context: Context

    async def run(self, world: World) -> PlanProposed:
        steps = await prompts.propose(world.models, self.model, await asyncio.to_thread(self.context.parts))
        return PlanProposed(**vars(self.about), steps=steps)

    def failed(self, reason: str) -> PlanProposed:
        return PlanProposed(**vars(self.about), fault=reason)


class PlanChecked(AboutPlan):
    claims: list[tuple[int, Fact]] = field(default_factory=list)


class CheckPlan(Job):
    calls_partner = True

    about: AboutPlan
    model: ModelConfig
    trusted: bool | None
    steps: dict[int, str]
    facts: list[Fact]
    red: list[Fact]
    files: Files
    # The code as the session found it. None where the Partner is shown no changes.
    start: Code | None

    async def run(self, world: World) -> PlanChecked:
        diffs = {}
        if self.start:
            status = await lineage.uncommitted(self.files.root)
            diffs = await asyncio.to_thread(diffs_since, self.files, self.start, status)
        checker = checker_in(world, self.model, self.trusted)
        claims = await prompts.check(checker, self.steps, self.facts, self.red, diffs)
        return PlanChecked(**vars(self.about), claims=claims)

    def failed(self, reason: str) -> PlanChecked:
        return PlanChecked(**vars(self.about))
