"""Marking what is wrong under an answer. The answer itself is never withheld, and does not wait for this."""

import asyncio
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.evidence.claims import Claim, Quoted
from pair.features.checking.jobs import checker_in
from pair.git.runner import GitError, listed_files
from pair.llm.errors import ModelError
from pair.phrasing import listed
from pair.workspace.files import Files

# A relative path with a line. What follows a slash or a colon is part of an absolute path or of an address.
_PLACE = re.compile(r"(?<![\w./:@~-])(?:\./)?(\w[\w./-]*\.[A-Za-z]\w*):([0-9]{1,9})", re.ASCII)
CONTRADICTION = "The answer says that the tests, or one that is listed as failing, pass as things stand"


class AnswerMarked(InSession):
    marks: list[str]
    surface: str


class CheckAnswer(Job):
    project: int
    session: int
    surface: str
    text: str
    files: Files
    model: ModelConfig
    trusted: bool | None
    # The tests and commands that failed when they last ran.
    red: list[str]

    async def run(self, world: World) -> AnswerMarked | None:
        """The places are marked first, since the judge may be slow."""
        if _PLACE.search(self.text):
            with suppress(GitError):
                paths = await listed_files(self.files.root, "ls-files", "-co", "--exclude-standard")
                if marks := await asyncio.to_thread(list, missing_places(self.text, self.files, paths)):
                    world.report(AnswerMarked(self.project, self.session, marks, self.surface))
        if self.red:
            evidence = f"Result of the latest runs, still failing: {listed(self.red)}\nThe answer: {self.text}"
            claim = Claim(CONTRADICTION, [Quoted("The answer:", evidence)])
            with suppress(ModelError):
                if all(await checker_in(world, self.model, self.trusted).supported([claim])):
                    mark = f"{listed(self.red)} failed when last run here"
                    return AnswerMarked(self.project, self.session, [mark], self.surface)
        return None


def missing_places(text: str, files: Files, paths: Collection[str]) -> Iterator[str]:
    """A name may be the end of a path. One with an ending that no file here has, such as `example.com`, is no file."""
    paths = {*paths, *files.buffers}
    endings = {path.rpartition(".")[2] for path in paths}
    for name, line in dict.fromkeys(_PLACE.findall(text)):
        found = [path for path in paths if f"/{path}".endswith(f"/{name}")]
        if not found and name.rpartition(".")[2] in endings and not (files.root / name).exists():
            yield f"this project has no {name}"
        elif found and all((lines := files.unmasked(path)) is not None and len(lines) < int(line) for path in found):
            yield f"{name} has no line {line}"
