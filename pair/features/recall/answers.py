"""Recall within an answer: the Partner's tool, the search that comes with a question, and answering with no model."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from pair.engine.contract.tools import AboutAnswer, ToolAccess
from pair.engine.effects import Job, World
from pair.features.partner.jobs import Answered, AnswerFailed
from pair.features.recall.jobs import Archive
from pair.llm.prompt import Part, Prompt
from pair.search.past_questions import looks_back
from pair.tools.tool import Tool

_TITLE = "A search of the earlier sessions for this question. Say when each thing was, and claim nothing beyond it"


class ArchiveWanted(AboutAnswer):
    pass


class Recall(BaseModel):
    query: str


async def matches(access: ToolAccess, query: str) -> str:
    archive = await access.world.ask(ArchiveWanted(access.project, access.answer), Archive)
    recalled = await archive.recall(query, access.answer)
    access.world.report(recalled)
    return recalled.text


def recall_tool(access: ToolAccess) -> Tool[Any]:
    description = "Search this project's earlier sessions, decisions and notes for the words in `query`."
    return Tool("recall", description, Recall, lambda call: matches(access, call.query))


async def grounded(access: ToolAccess, prompt: Prompt) -> Prompt:
    """With the search done, if the question looks back. The matches are the last thing that a small window drops."""
    if not looks_back(prompt.request):
        return prompt
    return replace(prompt, parts=(*prompt.parts, Part(_TITLE, await matches(access, prompt.request), -1)))


class AnswerFromRecall(Job):
    """With no model, the matches are the answer."""

    lane = "answer"

    archive: Archive
    answer: int
    question: str
    edits: int

    async def run(self, world: World) -> Answered:
        recalled = await self.archive.recall(self.question, self.answer)
        world.report(recalled)
        return Answered(self.archive.project, self.answer, recalled.text, self.edits)

    def failed(self, reason: str) -> AnswerFailed:
        return AnswerFailed(self.archive.project, self.answer, reason)
