"""Having the Partner word the note."""

from dataclasses import dataclass

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.features.debrief.model.prompts import write_note
from pair.models.facts import FactSheet
from pair.models.note_body import Note


@dataclass(frozen=True)
class NoteWorded(InSession):
    # None when the model failed, for this reason.
    note: Note | None
    reason: str = ""
    # The note that is to get these words, if it has been stored already.
    stored: int | None = None


@dataclass(frozen=True)
class WordNote(Job):
    lane = "session"
    calls_partner = True

    project: int
    session: int
    model: ModelConfig
    sheet: FactSheet
    stored: int | None = None

    async def run(self, world: World) -> NoteWorded:
        note = await write_note(world.models, self.model, self.sheet)
        return NoteWorded(self.project, self.session, note, stored=self.stored)

    def failed(self, reason: str) -> NoteWorded:
        return NoteWorded(self.project, self.session, None, reason, self.stored)
