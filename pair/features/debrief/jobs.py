"""Having the Partner word the note."""

from dataclasses import dataclass

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession, NoteFailed
from pair.features.debrief.model.prompts import write_note
from pair.models.facts import FactSheet
from pair.models.note_body import Note


@dataclass(frozen=True)
class NoteWorded(InSession):
    note: Note


@dataclass(frozen=True)
class WordNote(Job):
    lane = "session"
    calls_partner = True

    project: int
    session: int
    model: ModelConfig
    sheet: FactSheet

    async def run(self, world: World) -> NoteWorded:
        return NoteWorded(self.project, self.session, await write_note(world.models, self.model, self.sheet))

    def failed(self, reason: str) -> NoteFailed:
        return NoteFailed(self.project, self.session, reason)
