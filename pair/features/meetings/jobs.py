"""The slow parts of meetings: reading calendars, listening to a transcript, asking recall, and taking notes."""

import asyncio
import sys
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from pair import limits
from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.features.checking.jobs import checker_in
from pair.features.knowledge.events import EntryFound
from pair.features.meetings import prompts, transcript
from pair.features.meetings.events import AboutMeeting, CalendarsRead
from pair.features.meetings.occurrence import Agenda
from pair.features.promises.events import PromiseFound
from pair.features.recall.jobs import Archive
from pair.language import findings, time_phrases, times
from pair.language.findings import Finding
from pair.language.sentences import sentences
from pair.language.transcript_lines import Line
from pair.models.entry import KNOWLEDGE, Entry
from pair.privacy.plain import plain
from pair.processes.run import capture
from pair.search import wording
from pair.search.query import understand

AHEAD = timedelta(hours=48)
_CARD_ENTRIES = 2
# Of a question's subject, the share that an entry must hold to be worth a glance in a meeting.
_ANSWERING_SHARE = 0.6


class ReadCalendars(Job):
    lane = "calendars"

    paths: tuple[str, ...]
    now: datetime

    async def run(self, world: World) -> CalendarsRead:
        span = self.now.isoformat(), (self.now + AHEAD).isoformat()
        argv = [sys.executable, "-P", "-m", "pair.features.meetings.calendars", *span, *self.paths]
        try:
            done = await capture(argv, None, 2 * limits.CALENDARS_SECONDS)
        except (OSError, ValueError) as error:
            raise PairError(f"{error}.") from error
        if done.code:
            raise PairError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"Exit {done.code}.")
        return CalendarsRead(Agenda.model_validate_json(done.stdout))

    def failed(self, reason: str) -> CalendarsRead:
        return CalendarsRead(None, f"None could be read: {reason}")


@dataclass(frozen=True)
class TranscriptFile:
    file: Path
    root: Path
    private: tuple[str, ...]

    def sentences(self) -> list[Line]:
        return sentences(transcript.read(self.file, self.root, self.private))


class Listened(AboutMeeting):
    """All of the transcript's questions so far, or why it could not be read."""

    questions: tuple[Line, ...] = ()
    fault: str = ""


def read_questions(project: int, meeting: int, source: TranscriptFile) -> Listened:
    if not source.file.exists():
        fault = f"{plain(source.file.name)} is not there yet. Pair will read it once it is."
        return Listened(project, meeting, fault=fault)
    return Listened(project, meeting, tuple(line for line in source.sentences() if line.is_question))


class LookedUp(AboutMeeting):
    question: Line
    entries: tuple[str, ...]
    text: str


def look_up(archive: Archive, meeting: int, question: Line, now: datetime) -> LookedUp:
    """Search memory for the entries that answer a question that was asked in a meeting."""
    subject = understand(question.text, now).subject
    found = (hit.entry for hit in archive.search(question.text))
    entries = [entry for entry in found if not entry.superseded_by and _answers(entry, subject)][:_CARD_ENTRIES]
    text = "\n".join(map(wording.describe, entries))
    return LookedUp(archive.project, meeting, question, tuple(entry.id for entry in entries), text)


def _answers(entry: Entry, subject: frozenset[str]) -> bool:
    """Whether the entry is really about the question's `subject`. A search may return only its best guess."""
    held = len(subject.intersection(entry.terms.split()))
    is_another_question = entry.text.rstrip().endswith("?") and not entry.answer
    is_enough = held >= max(_ANSWERING_SHARE * len(subject), 1 if entry.kind in KNOWLEDGE else 2)
    return (is_enough or (held >= 2 and entry.kind in KNOWLEDGE)) and not is_another_question


class NotesTaken(AboutMeeting):
    found: tuple[EntryFound | PromiseFound, ...] = ()
    trouble: str = ""


class TakeNotes(Job):
    """Finds decisions, questions and commitments in a record. If one source fails, it uses the others."""

    lane = "meeting"

    project: int
    meeting: int
    title: str
    at: datetime
    typed: tuple[Line, ...]
    answered: tuple[int, ...]
    heard: tuple[Line, ...]
    transcript: TranscriptFile | None
    model: ModelConfig | None
    trusted: bool | None
    asked: bool

    async def run(self, world: World) -> NotesTaken:
        troubles, records = [], [sentences(self.typed), await asyncio.to_thread(sentences, self.heard)]
        try:
            records += [await asyncio.to_thread(self.transcript.sentences)] if self.transcript else []
        except PairError as error:
            troubles.append(str(error))
        if self.transcript and not troubles and not records[-1]:
            troubles.append(f"{self.transcript.file}: nothing is said in it.")
        found = [one for said in records for one in await asyncio.to_thread(findings.find, said)]
        if self.model:
            troubles += await self._ask_model(world, self.model, [line for said in records for line in said], found)
        found = [one for one in found if not self._is_answered(one)]
        found.sort(key=lambda one: (one.kind, one.source.origin != "chat", one.source.number))
        if (extra := len(found) - limits.MEETING_FINDINGS) > 0:
            troubles.append(f"{extra} more were found. One meeting proposes at most {limits.MEETING_FINDINGS}.")
        proposals = await asyncio.to_thread(lambda: tuple(map(self._proposal, found[: limits.MEETING_FINDINGS])))
        return NotesTaken(self.project, self.meeting, proposals, "\n".join(troubles))

    def failed(self, reason: str) -> NotesTaken:
        return NotesTaken(self.project, self.meeting, trouble=reason)

    def _is_answered(self, found: Finding) -> bool:
        return found.kind == "question" and found.source.origin == "chat" and found.source.number in self.answered

    async def _ask_model(self, world: World, model: ModelConfig, said: list[Line], found: list[Finding]) -> list[str]:
        """Add to `found` from the sentences in which the rules saw nothing, and return what went wrong."""
        try:
            async with asyncio.timeout(limits.MEETING_MODEL_WAITS * model.timeout_seconds):
                async for one in prompts.read(checker_in(world, model, self.trusted, asked=self.asked), said):
                    if not any(_is_same_sentence(one.source, known.source) for known in found):
                        found.append(one)
        except (PairError, TimeoutError) as error:
            return [f"The Partner did not read all of it, so the rest is by rules alone: {str(error) or 'Too slow.'}"]
        return []

    def _proposal(self, found: Finding) -> EntryFound | PromiseFound:
        citation, quote = found.source.citation, found.source.text
        source = citation if found.source.origin == self.title else f"{self.title}, {citation}"
        if found.kind != "commitment":
            return EntryFound(self.project, found.kind, found.text, self.meeting, source, quote)
        text, phrase = time_phrases.split(found.text)
        read = times.read(phrase, self.at)
        # A time that cannot be used is still part of what was said.
        text = found.text if read.trouble or not text else text
        return PromiseFound(self.project, text, phrase, read, source, quote, found.owner, self.meeting)


def _is_same_sentence(one: Line, other: Line) -> bool:
    """The rules cite a sentence without its label."""
    return replace(one, text="") == replace(other, text="") and other.text in one.text
