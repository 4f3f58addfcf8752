"""Streaming the Partner's answer, and showing what it would be sent."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pair.config import DriveConfig, ModelConfig
from pair.engine.contract.tools import AboutAnswer, AddToPrompt, RoleTool, ToolAccess
from pair.engine.effects import Job, World
from pair.events import InProject
from pair.features.partner.context import SOURCES, SUMMARY_TITLE, Context, answer_tokens
from pair.features.partner.summing_up import Summary, has_outgrown, summed_up
from pair.llm.errors import ModelError
from pair.llm.stepping import Step
from pair.machines.answer import answer_limits
from pair.tools.loop import converse

_SUMMARIES_A_QUESTION = 3
# What `/context` fits to when there is no model.
_USUAL_WINDOW = 4096


class AnswerGrew(AboutAnswer):
    text: str


class Answered(AboutAnswer):
    text: str
    # The number of the latest edit that the Partner was shown.
    edits: int


class AnswerFailed(AboutAnswer):
    reason: str


class ChatSummedUp(InProject):
    summary: Summary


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
        access = ToolAccess(self.context.files, self.project, self.answer, world, self.drive)
        model = await world.models.sized(self.model)
        context = await self._with_chat_summed_up(world, model)
        prompt = await asyncio.to_thread(context.prompt, self.question, model.context_window)
        for add in self.additions:
            prompt = await add(access, prompt)
        reply = await converse(
            world.models,
            model,
            prompt,
            [tool.build(access) for tool in self.tools],
            answer_limits(model, answer_tokens(model.context_window), self.drive),
            lambda text: world.report(AnswerGrew(self.project, self.answer, text)),
            on_refusal=access.tell,
        )
        text = f"{reply.text}\n\n(The answer was cut off at its length limit.)" if reply.truncated else reply.text
        return Answered(self.project, self.answer, text or "(The model had nothing to add.)", self.edits)

    async def _with_chat_summed_up(self, world: World, model: ModelConfig) -> Context:
        """Without a summary the question is still asked, with as much of the newest chat as fits."""
        context = self.context
        with suppress(ModelError):
            for _ in range(_SUMMARIES_A_QUESTION):
                if not await asyncio.to_thread(has_outgrown, context.history, model.context_window):
                    break
                summary = await summed_up(world.models, model, context.summary, context.history)
                newly_covered = len(summary.covers) - len(context.summary.covers)
                context = replace(context, summary=summary, history=context.history[newly_covered:])
                world.report(ChatSummedUp(self.project, summary))
        return context

    def failed(self, reason: str) -> AnswerFailed:
        return AnswerFailed(self.project, self.answer, reason)


class CardDrawn(InProject):
    text: str


class DrawContextCard(Job):
    lane = "card"

    project: int
    model: ModelConfig | None
    context: Context
    role: str
    tools: Sequence[RoleTool]
    question: str

    async def run(self, world: World) -> CardDrawn:
        window = (await world.models.sized(self.model)).context_window if self.model else _USUAL_WINDOW
        whole = await asyncio.to_thread(self.context.prompt, self.question, window)
        access = ToolAccess(self.context.files, self.project, 0, world)
        tools = [tool.build(access) for tool in self.tools]
        step = Step(whole, tuple(tool.spec() for tool in tools), (), answer_tokens(window))
        step = await world.models.fitted(self.model, step) if self.model else step
        sent = step.prompt
        texts = {part.title: part.text for part in sent.parts}
        turns = [f"{'you' if role == 'user' else 'pair'}: {text}" for role, text in sent.history]
        summary = [f"summary: {texts[SUMMARY_TITLE]}"] if SUMMARY_TITLE in texts else []
        texts[SOURCES["chat"]] = "\n".join(summary + turns)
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
        is_outgrown = await asyncio.to_thread(has_outgrown, whole.history, window)
        if self.model and is_outgrown:
            lines.append("The chat has outgrown the window, so the model is first sent its oldest turns to sum up.")
        if self.model:
            names = ", ".join(tool.name for tool in step.tools) or "(no room in the window)"
            lines.append(f"As {self.role.capitalize()} it may call: {names}")
        return CardDrawn(self.project, "\n".join(lines))

    def failed(self, reason: str) -> CardDrawn:
        return CardDrawn(self.project, reason)


def job_key(answer: int) -> str:
    """A handler replies to a tool's `world.ask` with `turn.resume(job_key(event.answer), reply)`."""
    return f"answer:{answer}"
