"""The Partner's turns about the plan. Each result carries the revision that it was asked about."""

import asyncio
from dataclasses import dataclass, field

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.features.partner.context import Context
from pair.features.plans import prompts
from pair.models.facts import Fact


@dataclass(frozen=True)
class AboutPlan(InSession):
    revision: int


@dataclass(frozen=True)
class PlanProposed(AboutPlan):
    steps: tuple[str, ...] = ()
    fault: str = ""


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class PlanChecked(AboutPlan):
    claims: list[tuple[int, Fact]] = field(default_factory=list)


@dataclass(frozen=True)
class CheckPlan(Job):
    calls_partner = True

    about: AboutPlan
    model: ModelConfig
    context: Context
    steps: dict[int, str]
    facts: list[Fact]

    async def run(self, world: World) -> PlanChecked:
        parts = await asyncio.to_thread(self.context.parts)
        claims = await prompts.check(world.models, self.model, self.steps, self.facts, parts)
        return PlanChecked(**vars(self.about), claims=claims)

    def failed(self, reason: str) -> PlanChecked:
        return PlanChecked(**vars(self.about))
