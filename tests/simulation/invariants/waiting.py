"""Nothing waits for ever: each state that waits is left in time, timers fire, and each request is answered."""

from datetime import timedelta

from pair.daemon.features import FEATURES
from pair.jobs.timers import HEARTBEAT_SECONDS

_NAME = "nothing waits for ever"
_DAY = 24
# The hours that a row may stay in a state while the daemon is awake. They allow for jobs that hang, and for restarts.
# The states that are not named are at rest.
_HOURS = {
    "session": {"open": 2, "active": _DAY, "idle": 2, "ending": 2},
    "goal": {"looking": 3},
    "answer": {"queued": 12, "streaming": 2},
    "agent_turn": {"working": _DAY},
    "approval": {"asking": 0.1},
    "distillation": {"waiting": 25, "reading": 2},
    "proposal": {"waiting": 15 * _DAY},
    "forgetting": {"deleted": 6},
    "plan": {"proposing": 3, "landed": 1, "checking": 1},
    "step": {},
    "failure": {"fresh": 0.1, "standing": 0.1},
    "moment": {"offered": 12, "scoring": 6, "wording": 6, "held": _DAY},
    "remark": {"shown": 0, "waiting": 0.2},
    "task": {"queued": 2 * _DAY, "running": 2 * _DAY, "blocked": 8 * _DAY},
    "routine": {},
    "suggestion": {"offered": 8 * _DAY, "accepted": 0.2},
    "race": {
        **dict.fromkeys(("briefing", "racing", "judging", "merging", "proving"), 16),
        "confirming": 2 * _DAY,
        "held": 8 * _DAY,
        "blocked": 8 * _DAY,
    },
    "raceround": {"running": 2 * _DAY},
    "teardown": {"running": 16},
    "time_request": {"reading": 6},
    "move": {"open": 15 * _DAY},
    "promise": {"proposed": 15 * _DAY},
    "meeting": {"scheduled": 3 * _DAY, "near": 13, "running": 13, "transcribing": 3 * _DAY, "reading": 2},
    "listening": {"recording": 12.1, "transcribing": 1.1},
}
assert _HOURS.keys() == {table.name for table in FEATURES.machines}, "say how long each state of a new machine may last"


class Waiting:
    def __init__(self, life):
        self._life = life
        # By machine and row: its state, and the time awake by which it must have left it.
        self._limits = {}
        self._requests = {}
        self._jumped_at = self._stepped_at = 0

    def moved(self, project, move):
        self._limits.pop((move.machine, move.row_id), None)
        if (hours := _HOURS[move.machine].get(move.dest)) is not None:
            self._limits[move.machine, move.row_id] = move.dest, self._now() + hours * 3600

    def stepped(self):
        self._stepped_at = self._life.clock.time()
        self._check_limits()

    def _check_limits(self):
        now = self._now()
        for (machine, row), (state, limit) in list(self._limits.items()):
            if now > limit + 1:
                del self._limits[machine, row]
                self._life.require(not self._is_still(machine, row, state), _NAME, f"{machine} {row} is still {state}")

    def did(self, deed):
        if deed.kind in ("sleep", "set the clock back"):
            self._jumped_at = self._life.clock.time()

    def waited(self):
        life = self._life
        self._check_limits()
        # A step may set a deadline that is already past, whose timer has had no turn until some time has gone by.
        if life.clock.time() > max(self._jumped_at + HEARTBEAT_SECONDS + 1, self._stepped_at):
            late = f"{life.clock.now - timedelta(seconds=1):%Y-%m-%d %H:%M:%S.%f}"
            overdue = life.rows("SELECT * FROM deadline WHERE due < ?", late)
            life.require(not overdue, _NAME, f"no timer fired for {overdue}")

    def requested(self, client, number, text):
        self._requests[client.connection, number] = client, text

    def received(self, client, message):
        if message["type"] == "done":
            self._requests.pop((client.connection, message["id"]), None)

    def ended(self):
        """Weeks after the user's last key."""
        life = self._life
        owed = [text for (connection, _), (client, text) in self._requests.items() if client.connection is connection]
        life.require(not owed, _NAME, f"no `done` for {owed}")
        life.require(not life.daemon.service.runner.busy, _NAME, "a job is still at work")
        left = life.rows("SELECT * FROM deadline")
        life.require(not left, _NAME, f"deadlines remain: {left}")

    def _now(self):
        """A clock that is set back puts every deadline off by as much."""
        return self._life.clock.time() - self._life.diary.seconds_set_back

    def _is_still(self, machine, row, state):
        """It may have been forgotten. A goal is of no account once its session is over."""
        of_account = " AND session_id IN (SELECT id FROM session WHERE ended_at IS NULL)" * (machine == "goal")
        return self._life.value(f'SELECT state FROM "{machine}" WHERE id = ?{of_account}', row) == state
