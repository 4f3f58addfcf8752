"""The slow parts of keeping knowledge: the Partner's reading of a chat, and asking git who the user is."""

from dataclasses import field
from pathlib import Path

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InProject, InSession
from pair.features.checking.jobs import checker_in
from pair.features.knowledge.prompts import Finding, Said, distil
from pair.git import history


class Distilled(InSession):
    findings: list[Finding] = field(default_factory=list)
    author: str | None = None
    fault: str = ""


class Distil(Job):
    """It is in no lane, so nobody who waits for the debrief waits for it."""

    project: int
    session: int
    model: ModelConfig
    trusted: bool | None
    root: Path
    chat: list[Said]

    async def run(self, world: World) -> Distilled:
        findings = await distil(checker_in(world, self.model, self.trusted), self.chat)
        return Distilled(self.project, self.session, findings, await history.user_name(self.root))

    def failed(self, reason: str) -> Distilled:
        return Distilled(self.project, self.session, fault=reason)


class AuthorFound(InProject):
    entry: str
    author: str | None


async def find_author(project: int, entry: str, root: Path) -> AuthorFound:
    return AuthorFound(project, entry, await history.user_name(root))
