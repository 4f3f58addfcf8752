"""Choosing what recall keeps of an agent's transcripts: this project's talk, and how its commands came out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path

import zstandard

from pair.agents.agent import without_documents
from pair.config import Config
from pair.git.project import Location, locate, relative
from pair.jobs.command_output import read_as_event
from pair.limits import TRANSCRIPT_TURN_CHARS
from pair.phrasing import clipped, counted, first_few, one_line, tally
from pair.privacy.cleaning import cleaned, cleaned_line
from pair.privacy.patterns import patterns_in
from pair.privacy.private import is_private
from pair.privacy.quoting import may_quote_private
from pair.readers.programs import is_trivial
from pair.search.store import Draft
from pair.transcripts import aider, claude, codex, gemini
from pair.transcripts.format import Began, In, Item, Opened, PassedOver, Ran, Said

FORMATS = {"claude": claude.FORMAT, "codex": codex.FORMAT, "gemini": gemini.FORMAT, "aider": aider.FORMAT}
_COMMAND_CHARS, _FAILURES = 200, 5


@dataclass
class Transcripts:
    """One reading of an agent's transcripts for a project. It counts what it passes over."""

    agent: str
    project: Location
    config: Config
    passed: PassedOver = field(default_factory=PassedOver)
    elsewhere: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    withheld: int = 0

    def files(self, path: Path | None) -> list[Path]:
        """In `path`, or else where the agent keeps them."""
        path = path or FORMATS[self.agent].kept_in(self.project.root)
        return [path.absolute()] if path.is_file() else sorted(path.absolute().rglob(FORMATS[self.agent].pattern))

    def entries(self, files: Iterable[Path]) -> Iterator[Draft]:
        """Each once, although a session that was resumed or forked repeats the one before."""
        seen: set[str] = set()
        for file in files:
            try:
                for entry in self._of_file(FORMATS[self.agent].read(file, self.project.root, self.passed)):
                    if entry.id not in seen:
                        seen.add(entry.id)
                        yield entry
            except (OSError, ValueError, TypeError, RecursionError, zstandard.ZstdError):
                self.unreadable.append(file.name)

    def report(self) -> str:
        """What was passed over, or nothing."""
        unknown = self.passed.unknown
        counts = [
            (len(self.elsewhere), "transcript", f"not of this project ({first_few([*dict.fromkeys(self.elsewhere)])})"),
            (len(self.unreadable), "file", f"that could not be read ({first_few(self.unreadable)})"),
            (self.passed.damaged, "cut or damaged line", ""),
            (unknown.total(), "unknown record", f"({first_few([clipped(kind, 40) for kind in unknown])})"),
            (self.withheld, "answer", "that may quote a private file"),
        ]
        parts = [f"{counted(count, what)} {which}".strip() for count, what, which in counts if count]
        return cleaned_line(f"Passed over: {'; '.join(parts)}.") if parts else ""

    def _root_of(self, folder: Path) -> Path | None:
        """The root of the checkout that `folder` is in, if that is this project or a worktree of it."""
        main = (self.project.main or self.project).root
        found = locate(folder, self.config.session_roots) if folder.is_absolute() and folder.is_dir() else None
        if found and found.marked:
            return found.root if (found.main or found).root == main else None
        return next((root for root in (self.project.root, main) if folder.resolve().is_relative_to(root)), None)

    def _of_file(self, items: Iterator[Item]) -> Iterator[Draft]:
        """The first folder decides whose it is. What the agent did later in another project stays out too."""
        folder: Path | None = None
        root, session, saw_private, outcomes = None, "", False, set[str]()
        for item in items:
            if isinstance(item, In) and item.folder != folder:
                is_first, folder, root = folder is None, item.folder, self._root_of(item.folder)
                if is_first and root is None:
                    self.elsewhere.append(str(folder))
                    return
            if isinstance(item, Began):
                session, saw_private = "", False
            if isinstance(item, In | Began) or root is None or folder is None:
                continue
            private = patterns_in(root, self.config.private)
            if isinstance(item, Opened):
                saw_private |= is_private(relative(str(folder / item.file), root) or item.file, private)
                continue
            if isinstance(item, Ran):
                saw_private |= may_quote_private(item.command, item.output, (), root, folder, private)
                text = self._outcome(item, root, folder)
                text = "" if text in outcomes else text
                outcomes.add(text)
            elif (
                (text := clipped(cleaned(item.text).strip(), TRANSCRIPT_TURN_CHARS))
                and saw_private
                and not item.by_user
            ):
                self.withheld, text = self.withheld + 1, ""
            if text:
                session = session or self._id(item.at, "")
                yield self._entry(item, session, text)
        if folder is None:
            self.elsewhere.append("no folder is named")

    def _outcome(self, ran: Ran, root: Path, folder: Path) -> str:
        command = without_documents(ran.command)
        if ran.exit is None or is_trivial(command):
            return ""
        read = read_as_event(0, root, folder, command, ran.exit, ran.output, "agent", self.config.private)
        reading = read.reading
        if reading.interrupted or reading.idle:
            return ""
        counts = tally(reading.failed, reading.passed)
        found = reading.failures or reading.problems if reading.red else ()
        lines = [f"{one.name}: {one.message}".rstrip(": ") for one in found[:_FAILURES]] or [reading.complaint]
        heading = f"{clipped(one_line(read.command), _COMMAND_CHARS)} ({counts or f'exit {ran.exit}'})"
        return "\n".join([heading, *lines]).strip()

    def _entry(self, item: Said | Ran, session: str, text: str) -> Draft:
        by_user = isinstance(item, Said) and item.by_user
        return Draft(
            id=self._id(item.at, text if isinstance(item, Said) else cleaned(item.command)),
            kind="chat" if isinstance(item, Said) else "run",
            session=session,
            at=item.at,
            text=text,
            speaker=None if isinstance(item, Ran) else "you" if by_user else "pair",
            author=None if by_user else self.agent,
        )

    def _id(self, at: datetime, text: str) -> str:
        """The same at each import, wherever the file has moved."""
        return f"{self.agent}-{sha256(f'{at.timestamp()} {text}'.encode(errors='replace')).hexdigest()[:14]}"
