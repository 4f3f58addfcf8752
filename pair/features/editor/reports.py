"""Edited and unsaved files and the cursor's place, for the debrief and the Now view."""

from collections.abc import Iterator, Sequence

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.views import Item, Section, Viewing
from pair.git.history import StatusLine
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import chain, last_worked
from pair.models.work import touches_of
from pair.phrasing import first_few
from pair.place import Place
from pair.privacy.plain import plain

_CHANGED_FILES = 50
_NEAR_LINES = 5


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    session = covered.session
    yield from _changed(db, covered.sessions, covered.status)
    if session.searched_at:
        yield Fact(kind="searched", subject="")
    if session.cursor and _is_near_an_edit(db, covered.sessions, session.cursor):
        yield Fact(kind="cursor", subject=covered.codes.get(str(session.cursor), ""), place=session.cursor)


def _is_near_an_edit(db: Db, sessions: list[int], cursor: Place) -> bool:
    """Anywhere else, the cursor may be on an import or in a licence, which is no place to go on from."""
    touches = (touch for touch in touches_of(db, sessions) if touch.file == cursor.file)
    return any(abs(edited.line - cursor.line) <= _NEAR_LINES for touch in touches for edited in touch.changed_lines())


def is_uncommitted(file: str, status: Sequence[StatusLine]) -> bool:
    # Git names an untracked folder rather than the files in it.
    return any(file == name or (name[-1:] in ("/", "") and file.startswith(name)) for _, name, _ in status)


def _changed(db: Db, sessions: list[int], status: Sequence[StatusLine]) -> Iterator[Fact]:
    seen = set()
    touches = touches_of(db, sessions)
    saved = {touch.file for touch in touches if touch.saved_at}
    for touch in touches[:_CHANGED_FILES]:
        uncommitted = is_uncommitted(touch.file, status)
        if touch.file not in seen and (touch.edited_at or uncommitted):
            seen.add(touch.file)
            lines = touch.changed_lines()
            gone = "" if touch.file in saved else "discarded"
            detail = "uncommitted" if uncommitted else "unsaved" if touch.unsaved else gone
            yield Fact(
                kind="changed",
                subject=plain(touch.file),
                detail=detail,
                place=Place(touch.file, lines[0].line) if lines else None,
            )


def in_now(view: Viewing) -> Iterator[Section]:
    shown = view.session()
    session = shown if shown.worked_at else last_worked(view.db, view.project)
    if session is None:
        return
    touches = [touch for touch in touches_of(view.db, [one.id for one in chain(view.db, session)]) if touch.edited_at]
    unsaved = [plain(touch.file) for touch in touches if touch.unsaved and touch.session_id == session.id]
    if unsaved and not session.ended_at:
        yield Section("Unfinished", 540, [Item(f"Not saved: {first_few(unsaved)}", mark="○")])
    saved = [plain(touch.file) for touch in touches if touch.saved_at and is_uncommitted(touch.file, view.status)]
    if changed := list(dict.fromkeys(saved)):
        yield Section("Unfinished", 550, [Item(f"Saved, with no commit since: {first_few(changed)}", mark="○")])
