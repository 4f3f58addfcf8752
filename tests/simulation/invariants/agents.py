"""Pair is silent while an agent works, its work is no active time, and its turn ends."""

from datetime import timedelta

from pair.daemon.features import FEATURES

_SILENCE = timedelta(minutes=10)
# A deadline that was slept through fires at the next heartbeat.
_LATE = timedelta(minutes=1)


class Agents:
    def __init__(self, life):
        self._life = life
        # By project and agent: the session in which it works, and when its hook last ran.
        self._working = {}
        self._active_at = self._jumped_at = None

    def began(self, deed):
        self._active_at = self._last_activity(deed)

    def did(self, deed):
        life = self._life
        if (deed.agent or deed.kind == "cycle") and not deed.may_be_users:
            is_same = self._last_activity(deed) == self._active_at
            life.require(is_same, "only the user's time is active", f"{deed.kind} counts as their activity")
        if deed.kind == "agent stop":
            self._working.pop((deed.project, deed.agent), None)
        elif deed.agent and deed.kind != "agent start":
            self._working[deed.project, deed.agent] = life.live_session(deed.project), life.clock.now
        if deed.kind in ("sleep", "set the clock back"):
            self._jumped_at = life.clock.now

    def moved(self, project, move):
        life, doing = self._life, self._life.diary.doing
        if (move.machine, move.source) == ("remark", None) and not life.diary.is_saying(project, "jump"):
            trigger = life.value("SELECT trigger FROM remark WHERE id = ?", move.row_id)
            stopping = doing.agent if doing and doing.kind == "agent stop" else None
            working = self._heard_within(project, _SILENCE) - {stopping} if FEATURES.triggers[trigger].has_bar else ()
            life.require(not working, "silence while an agent works", f"a {trigger} remark, with {working} at work")
        if (move.machine, move.dest) == ("agent_turn", "silent"):
            # A clock that is set back later does not bring it back.
            for key, (_, at) in list(self._working.items()):
                if life.clock.now - at >= _SILENCE:
                    del self._working[key]

    def waited(self):
        life = self._life
        if self._jumped_at is None or life.clock.now - self._jumped_at > _LATE:
            for number, agent in life.rows("SELECT project_id, agent FROM agent_turn WHERE state = 'working'"):
                is_there = agent in self._heard_within(life.project(number), _SILENCE + _LATE)
                life.require(is_there, "an agent's turn ends", f"{agent} is gone, and still counts as working")

    def _heard_within(self, project, span):
        life = self._life
        return {
            agent
            for (where, agent), (session, at) in self._working.items()
            if where is project and session == life.live_session(project) and life.clock.now - at < span
        }

    def _last_activity(self, deed):
        query = "SELECT max(active_at) FROM session WHERE project_id = ? AND (state = 'active' OR active_seconds)"
        return self._life.value(query, deed.project.id)
