"""The engine's side of an answer's tools."""

from pair.engine.routes import Routes
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.handlers.context import files_of
from pair.handlers.ledger import book
from pair.jobs.answer import CallRefused
from pair.jobs.reach import FileRead, FilesWanted, job_key

routes = Routes()


@routes.on(FilesWanted)
def hand_files(turn: Turn, event: FilesWanted) -> None:
    turn.resume(job_key(event.answer), files_of(turn, event.project))


@routes.on(FileRead)
def book_read(turn: Turn, event: FileRead) -> None:
    book(turn, event.project, "read", f"{event.place.file}, for a question", event.place)


@routes.on(CallRefused)
def tell_refusal(turn: Turn, event: CallRefused) -> None:
    say(turn, event.project, event.line)
