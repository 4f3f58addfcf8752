"""Recall within an answer: the Partner's tool, the search that comes with a question, and answering with no model."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from pair.jobs.reach import AboutAnswer, Reach
from pair.jobs.recall import Archive
from pair.llm.prompt import Part, Prompt
from pair.partner.tools.tool import Tool
from pair.recall.looking_back import looks_back

_TITLE = "A search of the earlier sessions for this question. Say when each thing was, and claim nothing beyond it"


@dataclass(frozen=True)
class ArchiveWanted(AboutAnswer):
    pass


class Recall(BaseModel):
    query: str


async def matches(reach: Reach, query: str) -> str:
    archive = await reach.world.ask(ArchiveWanted(reach.project, reach.answer), Archive)
    recalled = await archive.recall(query, reach.answer)
    reach.world.report(recalled)
    return recalled.text


def recall_tool(reach: Reach) -> Tool[Any]:
    description = "Search this project's earlier sessions, decisions and notes for the words in `query`."
    return Tool("recall", description, Recall, lambda call: matches(reach, call.query))


async def grounded(reach: Reach, prompt: Prompt) -> Prompt:
    """With the search done, if the question looks back. The matches are the last thing that a small window drops."""
    if not looks_back(prompt.request):
        return prompt
    return replace(prompt, parts=(*prompt.parts, Part(_TITLE, await matches(reach, prompt.request), -1)))
