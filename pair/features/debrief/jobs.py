"""Having the Partner word the note."""

from pair.config import ModelConfig
from pair.engine.effects import Job, World
from pair.events import InSession
from pair.features.checking.jobs import checker_in
from pair.features.debrief.model.material import Material
from pair.features.debrief.model.prompts import write_note
from pair.models.facts import FactSheet
from pair.models.note_body import Note


class NoteWorded(InSession):
    # None when the model failed, for this reason.
    note: Note | None
    reason: str = ""
    # The note that is to get these words, if it has been stored already.
    stored: int | None = None


class WordNote(Job):
    lane = "session"
    calls_partner = True

    project: int
    session: int
    model: ModelConfig
    trusted: bool | None
    sheet: FactSheet
    material: Material
    stored: int | None = None

    async def run(self, world: World) -> NoteWorded:
        note = await write_note(checker_in(world, self.model, self.trusted), self.sheet, self.material)
        return NoteWorded(self.project, self.session, note, stored=self.stored)

    def failed(self, reason: str) -> NoteWorded:
        return NoteWorded(self.project, self.session, None, reason, self.stored)
