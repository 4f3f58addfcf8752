"""Streaming the Partner's answer, and showing what it would be sent."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from pair.config import DriveConfig, ModelConfig
from pair.engine.contract.tools import AboutAnswer, AddToPrompt, RoleTool, ToolAccess
from pair.engine.effects import Job, World
from pair.events import InProject
from pair.features.partner.context import ANSWER_TOKENS, SOURCES, Context
from pair.llm.stepping import Step
from pair.machines.answer import answer_limits
from pair.tools.loop import converse


@dataclass(frozen=True)
class CallRefused(AboutAnswer):
    line: str


@dataclass(frozen=True)
class AnswerGrew(AboutAnswer):
    text: str


@dataclass(frozen=True)
class Answered(AboutAnswer):
    text: str
    # The number of the latest edit that the Partner was shown.
    edits: int


@dataclass(frozen=True)
class AnswerFailed(AboutAnswer):
    reason: str


@dataclass(frozen=True)
class StreamAnswer(Job):
    lane = "answer"
    calls_partner = True

    project: int
    answer: int
    model: ModelConfig
    question: str
    context: Context
    edits: int
    tools: Sequence[RoleTool]
    additions: Sequence[AddToPrompt]
    drive: DriveConfig | None

    async def run(self, world: World) -> Answered:
        access = ToolAccess(self.project, self.answer, world, self.context.files, self.drive)
        prompt = await asyncio.to_thread(self.context.prompt, self.question)
        for add in self.additions:
            prompt = await add(access, prompt)
        reply = await converse(
            world.models,
            self.model,
            prompt,
            [tool.build(access) for tool in self.tools],
            answer_limits(self.model, ANSWER_TOKENS, self.drive),
            lambda text: world.report(AnswerGrew(self.project, self.answer, text)),
            on_refusal=lambda line: world.report(CallRefused(self.project, self.answer, line)),
        )
        text = f"{reply.text}\n\n(The answer was cut off at its length limit.)" if reply.truncated else reply.text
        return Answered(self.project, self.answer, text or "(The model had nothing to add.)", self.edits)

    def failed(self, reason: str) -> AnswerFailed:
        return AnswerFailed(self.project, self.answer, reason)


@dataclass(frozen=True)
class CardDrawn(InProject):
    text: str


@dataclass(frozen=True)
class DrawContextCard(Job):
    lane = "card"

    project: int
    model: ModelConfig | None
    context: Context
    role: str
    tools: Sequence[RoleTool]

    async def run(self, world: World) -> CardDrawn:
        whole = await asyncio.to_thread(self.context.prompt, "")
        access = ToolAccess(self.project, 0, world, self.context.files)
        tools = [tool.build(access) for tool in self.tools]
        step = Step(whole, tuple(tool.spec() for tool in tools), (), ANSWER_TOKENS)
        step = await world.models.fitted(self.model, step) if self.model else step
        sent = step.prompt
        texts = {part.title: part.text for part in sent.parts}
        texts[SOURCES["chat"]] = "\n".join(
            f"{'you' if role == 'user' else 'pair'}: {text}" for role, text in sent.history
        )
        had = {part.title for part in whole.parts} | ({SOURCES["chat"]} if whole.history else set())
        lines = ["No model is set up. One would be sent:"]
        if self.model:
            lines = [f"With each question, {self.model.model} is sent:"]
        for name, title in SOURCES.items():
            if texts.get(title):
                lines += [f"{name}: {title}", *(f"    {line}" for line in texts[title].split("\n"))]
            elif name in self.context.off:
                lines.append(f"{name}: (switched off)")
            else:
                lines.append(f"{name}: ({'no room in the window' if title in had else 'nothing'})")
        if self.model:
            names = ", ".join(tool.name for tool in step.tools) or "(no room in the window)"
            lines.append(f"As {self.role.capitalize()} it may call: {names}")
        return CardDrawn(self.project, "\n".join(lines))


def job_key(answer: int) -> str:
    """A handler replies to a tool's `world.ask` with `turn.resume(job_key(event.answer), reply)`."""
    return f"answer:{answer}"
