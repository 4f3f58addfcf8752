"""The job behind a `/gen` task. It writes nothing in the project: its code is tried in a scratch copy."""

import asyncio
import os
import re
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pair import limits
from pair.config import ModelConfig
from pair.engine.effects import World
from pair.errors import PairError
from pair.features.generation.looking import with_findings
from pair.features.generation.prompts import Writer
from pair.features.tasks.events import AboutTask
from pair.features.tasks.jobs import TaskJob
from pair.git.runner import GitError, listed_files
from pair.llm.prompt import Part
from pair.tools.paths import inside, is_closed
from pair.tools.trying import RETURNS, Trier, UserTests, not_tried
from pair.workspace.change import Change
from pair.workspace.files import Files, shown

_LISTED_FILES = 200
_NAMED_FILES = 5
_EARLIER_FILES = 6
_RECONNECT_SECONDS = 10
# Trying stops this long before the task's own limit, so that the code is still offered.
_SPARE_SECONDS = 30


@dataclass(frozen=True)
class Request:
    """A task's `params`. For `here`, `checksum` is that of lines `first` to `last` when it was asked, if known."""

    shape: str
    what: str
    file: str = ""
    first: int = 1
    last: int = 1
    selected: bool = False
    checksum: int | None = None

    def checksum_in(self, lines: list[str]) -> int:
        return zlib.crc32("\n".join(lines[self.first - 1 : self.last]).encode(errors="replace"))


class Generated(AboutTask):
    """Each change with its title, why any planned file was left out, and what the user's tests showed."""

    pieces: list[tuple[Change, str]]
    left_out: list[str]
    tried: str = "not tried"


class GenerationFailed(AboutTask):
    reason: str


class BufferWanted(AboutTask):
    """The reply is the project's `Files`, once an editor has sent the text of the request's file."""


class Generate(TaskJob):
    lane = "gen"

    model: ModelConfig
    request: Request
    files: Files
    briefing: tuple[Part, ...]
    tests: UserTests

    async def run(self, world: World) -> Generated:
        deadline = asyncio.get_running_loop().time() + limits.GEN_SECONDS - _SPARE_SECONDS
        job, request = replace(self, files=await self._files_with_buffer(world)), self.request
        target = f"{request.file}, lines {request.first}-{request.last}" if request.shape == "here" else request.file
        writer = await with_findings(Writer(world.models, self.model, request.what, self.briefing), job.files, target)
        return await job._tried(world, writer, await job._write(world, writer), deadline)

    async def _write(self, world: World, writer: Writer) -> Generated:
        if self.request.shape == "scaffold":
            return await self._scaffold(world, writer)
        if self.request.shape == "here":
            change = await self._here(writer)
        else:
            change = await self._whole(writer, self._target(self.request.file), "", await self._surroundings())
        _check_size([change])
        return Generated(self.project, self.task, [(change, self.request.what)], [])

    async def _tried(self, world: World, writer: Writer, made: Generated, deadline: float) -> Generated:
        """`made` with what the tests show of it. Code that broke something is written again, while there is time."""
        trier = Trier(self.tests, lambda command, _: self.progress(world, f"trying it with `{command}`"))
        best = replace(made, tried=not_tried("the request ran out of time").words)
        with suppress(TimeoutError, PairError):
            async with asyncio.timeout_at(deadline):
                for returns in range(RETURNS + 1):
                    changes = [change for change, _ in made.pieces]
                    verdict = await trier.try_changes(self.files, changes)
                    together = f" (all {len(changes)} files)" if changes[1:] and verdict.was_tried else ""
                    best = replace(made, tried=verdict.words + together)
                    if not verdict.breakage or returns == RETURNS:
                        break
                    made = await self._write(world, writer.after_breaking(changes, verdict))
                    if made.pieces == best.pieces:
                        break
        return best

    def failed(self, reason: str) -> GenerationFailed:
        """The user is waiting, so this must not wait for the budget as a task's result does."""
        return GenerationFailed(self.project, self.task, reason)

    async def _files_with_buffer(self, world: World) -> Files:
        """After a restart the task runs before Neovim is back, and the disk lacks what was not saved."""
        if self.request.checksum is not None and self.request.file not in self.files.buffers:
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECONNECT_SECONDS):
                    return await world.ask(BufferWanted(self.project, self.task), Files)
        return self.files

    async def _here(self, writer: Writer) -> Change:
        request, files = self.request, self.files
        lines = await asyncio.to_thread(files.unmasked, request.file)
        if lines is None:
            raise PairError(f"{request.file} is not text, or is too large.")
        if request.last > len(lines) or request.checksum not in (None, request.checksum_in(lines)):
            raise PairError(f"Those lines of {request.file} have changed since you asked.")
        read = await asyncio.to_thread(shown, lines)
        change = await writer.here(request.file, read, request.first, request.last, request.selected)
        change.restored(lines)
        return change

    async def _scaffold(self, world: World, writer: Writer) -> Generated:
        surroundings = await self._surroundings()
        planned, purposes, left_out = await writer.plan(surroundings), dict[str, str](), []
        if len(planned) > limits.GEN_FILES:
            raise PairError(f"The model planned {len(planned)} files, and the limit is {limits.GEN_FILES}.")
        for one in planned:
            try:
                purposes.setdefault(self._target(one.path, purposes), one.purpose)
            except PairError as error:
                left_out.append(str(error))
        outline = Part("The files of this request", "\n".join(f"{file}: {why}" for file, why in purposes.items()), 2)
        made: list[Change] = []
        for file, purpose in purposes.items():
            self.progress(world, f"file {len(made) + 1} of {len(purposes)}, {file}")
            earlier = (
                Part(f"{change.file}, as you wrote it", "\n".join(change.new), 3 + age)
                for age, change in enumerate(reversed(made[-_EARLIER_FILES:]))
            )
            made.append(await self._whole(writer, file, purpose, [outline, *earlier, *surroundings]))
            _check_size(made)
        pieces = [(change, purposes[change.file] or self.request.what) for change in made]
        return Generated(self.project, self.task, pieces, left_out)

    async def _whole(self, writer: Writer, file: str, purpose: str, others: list[Part]) -> Change:
        lines = await asyncio.to_thread(self.files.unmasked, file) or []
        if lines == [""] and not (self.files.root / file).exists():
            lines = []
        others = [part for part in others if part.title != file]
        change = await writer.file(file, await asyncio.to_thread(shown, lines), purpose, others)
        change.restored(lines, on_disk=True)
        return change

    def _target(self, path: str, planned: Collection[str] = ()) -> str:
        file = inside(self.files, path)
        if (
            path.endswith("/")
            or (self.files.root / file).is_dir()
            or any(one.startswith(f"{file}/") for one in planned)
        ):
            raise PairError(f"{path} is a folder.")
        if any(str(above) in planned or (self.files.root / above).is_file() for above in Path(file).parents):
            raise PairError(f"{path} would be inside a file.")
        if os.path.lexists(self.files.root / file) and replace(self.files, buffers={}).unmasked(file) is None:
            raise PairError(f"{path} is not text, or is too large.")
        return file

    async def _surroundings(self) -> list[Part]:
        """The files that the request names, and the names of the rest."""
        names: list[str] = []
        with suppress(GitError):
            names = await listed_files(self.files.root, "ls-files", "--cached", "--others", "--exclude-standard")
        return await asyncio.to_thread(self._read_named, names)

    def _read_named(self, names: list[str]) -> list[Part]:
        words = dict.fromkeys(re.findall(r"[\w./-]+\.\w+", self.request.what))
        known = {name.rpartition("/")[2]: name for name in names}
        parts: list[Part] = []
        for word in words:
            with suppress(PairError):
                file = inside(self.files, word if word in names else known.get(word, word))
                if len(parts) < _NAMED_FILES and (lines := self.files.lines(file)):
                    parts.append(Part(file, "\n".join(lines), 2))
        shallowest = sorted(names, key=lambda name: name.count("/"))[:_LISTED_FILES]
        listing = "\n".join(sorted(name for name in shallowest if not is_closed(self.files, name)))
        return [*parts, Part("The project's files", listing, 20)]


def _check_size(changes: list[Change]) -> None:
    if (count := sum(len(change.new) for change in changes)) > limits.CHANGE_LINES:
        raise PairError(f"The model wrote {count:,} lines, and the limit is {limits.CHANGE_LINES:,}.")
