"""Why a change may not be offered, and the earlier texts by which a mere revert is told from a fix."""

from dataclasses import dataclass, field

from pair import events, limits
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import lines_in_editor
from pair.features.suggestions.events import Suggested
from pair.privacy.masking import MASK, masks_in
from pair.privacy.private import is_private

_EARLIER_TEXTS = 3

routes = Routes()


@dataclass
class _Earlier:
    """Each buffer's text at its latest loads and saves, oldest first."""

    by_file: dict[str, list[list[str]]] = field(default_factory=dict)


def objection(turn: Turn, event: Suggested) -> str | None:
    """Why the change may not be offered, as far as is known without the disk. It is checked again when taken."""
    change, lines = event.change, lines_in_editor(turn, event.project, event.change.file)
    if is_private(change.file, turn.config.private):
        return f"{change.file} is private."
    if change.old == change.new:
        return "It changes nothing."
    if len(change.new) > limits.CHANGE_LINES or sum(map(len, change.new)) > limits.BUFFER_BYTES:
        return f"It is longer than {limits.CHANGE_LINES:,} lines or {limits.BUFFER_BYTES // 1024} KiB."
    if masks_in(change.new) > masks_in(change.old):
        return f"The change would write {MASK} into {change.file}."
    if lines is None or (located := change.located_in(lines)) is None:
        return None
    try:
        restored = located.restored(lines)
    except PairError as error:
        return str(error)
    earlier = turn.live.project_state(event.project, _Earlier).by_file.get(change.file, [])
    if event.mends_regression and any(restored.only_reverts(lines, text) for text in earlier):
        return "It only takes back the latest edit, and a fix must keep that working."
    return None


@routes.on(events.BufferRead, events.Saved)
def keep_text(turn: Turn, event: events.BufferRead | events.Saved) -> None:
    state, lines = turn.live.projects[event.project], lines_in_editor(turn, event.project, event.file)
    earlier = state.feature_state.get(_Earlier)
    earlier.by_file = {file: texts for file, texts in earlier.by_file.items() if file in state.buffers}
    if lines is not None and [lines] != (texts := earlier.by_file.get(event.file, []))[-1:]:
        earlier.by_file[event.file] = [*texts, lines][-_EARLIER_TEXTS:]
