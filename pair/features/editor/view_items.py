"""The files that are not saved or not committed, in the Now view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.features.editor.reports import is_uncommitted
from pair.models.session import chain, last_worked
from pair.models.work import touches_of
from pair.phrasing import first_few
from pair.privacy.plain import plain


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


VIEW_ITEMS = {"now": in_now}
