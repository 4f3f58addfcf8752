"""Collecting a session's diffs, errors and chat for the Partner, but for the sources that `/context` has off."""

from typing import Literal

from pair.engine.turn import Turn
from pair.features.changes.diffs import LastDiffs
from pair.features.debrief.model.material import Material
from pair.features.editor.actions import files_of
from pair.models.message import answers_of
from pair.models.run import Run, red_checks
from pair.models.session import Session, chain
from pair.models.setting import settings_of
from pair.privacy.private import is_private

_ERRORS = 5
_ANSWERS = 100


def material_of(turn: Turn, session: Session) -> Material:
    """Diffs are never stored, so there are none after a restart. A file may have been made private since."""
    off = settings_of(turn.db, session.project_id).sources_off
    read_for, diffs = turn.live.feature_state.get(LastDiffs).get(session.project_id, (None, {}))
    private = files_of(turn, session.project_id).private
    diffs = {file: diff for file, diff in diffs.items() if read_for == session.id and not is_private(file, private)}
    run_ids = dict.fromkeys(check.run_id for check in red_checks(turn.db, session.id) if check.run_id)
    runs = [run for run_id in run_ids if (run := turn.db.get(Run, run_id)) and run.excerpt]
    return Material(
        {} if "changes" in off else diffs,
        [] if "runs" in off else [(run.command, run.excerpt) for run in runs[:_ERRORS]],
        [] if "chat" in off else _chat(turn, session),
    )


def _chat(turn: Turn, session: Session) -> list[tuple[Literal["user", "pair"], str]]:
    turns: list[tuple[Literal["user", "pair"], str]] = []
    for covered in chain(turn.db, session):
        for answer in answers_of(turn.db, covered.id, _ANSWERS):
            turns.append(("user", answer.question))
            if answer.text and answer.state == "given" and not answer.only_matches:
                turns.append(("pair", answer.text))
    return turns
