"""The user's steps beat any proposal, and a step is done only on a fact or on their word."""

from tests.simulation.invariants.notes import is_mended
from tests.simulation.world.project import TESTS


class Plans:
    def __init__(self, life):
        self._life = life
        # By session, the goal under which the user set steps of their own.
        self._own = {}

    def did(self, deed):
        if ";" in (deed.after("plan") or ""):
            session = self._life.live_session(deed.project)
            self._own[session] = self._goal(session)

    def stepped(self):
        self._own = {
            session: goal
            for session, before in self._own.items()
            if (goal := self._goal(session)) == before or before is None
        }

    def moved(self, project, move):
        if move.machine != "step":
            return
        life = self._life
        for session, text in life.rows("SELECT session_id, text FROM step WHERE id = ?", move.row_id):
            if move.dest in ("proposed", "dropped") and not life.diary.is_saying(project, "plan"):
                stands = session in self._own and self._own[session] == self._goal(session)
                life.require(not stands, "the user's steps win", f"`{text}` is {move.dest}")
            elif move.dest == "dropped":
                self._own.pop(session, None)
            elif move.dest == "done" and not life.diary.is_saying(project, "plan done"):
                life.require(
                    self._has_grounds(project, session, text), "no ✓ without a fact", f"the step `{text}` is done"
                )

    def _goal(self, session):
        return self._life.value("SELECT text FROM goal WHERE session_id = ?", session)

    def _has_grounds(self, project, session, text):
        if (test := text.removesuffix(" passes")) in TESTS:
            return is_mended(self._life, project, session, test)
        return any(text in subject.lower() for subject in self._life.diary.of(project).commits)
