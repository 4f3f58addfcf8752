"""One live session a project, no note without work, and no active time out of thin air."""

from pair.features.runs.rerun import run_again


class Sessions:
    def __init__(self, life):
        self._life = life
        self._worked, self._edited, self._given_a_step = set(), set(), set()
        self._last_message = {}
        self._just_heard = False
        # By session, the files as it found them, and those sessions that left them so.
        self._found, self._in_vain = {}, set()

    def stepped(self):
        self._just_heard = False
        crowded = self._life.rows(
            "SELECT project_id, group_concat(id) FROM session WHERE state IN ('open', 'active', 'idle')"
            " GROUP BY project_id HAVING count(*) > 1"
        )
        self._life.require(not crowded, "one live session a project", f"project and sessions: {crowded}")

    def did(self, deed):
        session = self._life.live_session(deed.project)
        if deed.is_work or deed.kind == "commit":
            self._worked.add(session)
        if deed.after("end") or deed.after("first"):
            self._given_a_step.add(deed.project.id)
        if deed.kind == "edit":
            self._life.require(session, "work gets its note", "an edit opened no session")
            self._edited.add(session)

    def started(self, project, job):
        """`/test` and `/rerun` are work once their command runs. `Authority` checks that it was asked for."""
        if getattr(getattr(job, "work", None), "func", None) is run_again:
            self._worked.add(self._life.live_session(project))

    def moved(self, project, move):
        # The user's yes to these may take effect some time after they gave it.
        if (move.machine, move.dest) in (("suggestion", "accepted"), ("race", "briefing"), ("race", "merging")):
            self._worked.add(self._life.live_session(project))
        # A spoken question is asked in the step in which its words come.
        self._just_heard |= (move.machine, move.dest) == ("listening", "heard")
        if self._just_heard and (move.machine, move.source) == ("answer", None):
            self._worked.add(self._life.live_session(project))
        if (move.machine, move.dest) == ("session", "open"):
            self._found[move.row_id] = project.git.on_disk()
        if (move.machine, move.dest) == ("session", "ending") and self._found[move.row_id] == project.git.on_disk():
            self._in_vain.add(move.row_id)
        if (move.machine, move.dest) == ("session", "noted"):
            committed = self._life.value('SELECT count(*) FROM "commit" WHERE session_id = ?', move.row_id)
            has_work = move.row_id in self._worked or (committed and self._life.diary.of(project).commits)
            # A first step earns a note where the project has none to hold it.
            others = "SELECT 1 FROM note WHERE project_id = ? AND session_id != ?"
            has_work = has_work or (
                project.id in self._given_a_step
                and self._life.value("SELECT first_step FROM session WHERE id = ?", move.row_id)
                and not self._life.rows(others, project.id, move.row_id)
            )
            self._life.require(has_work, "no note without work", f"session {move.row_id} had none")

    def received(self, client, message):
        if message["type"] == "message" and message["id"]:
            last, self._last_message[client] = self._last_message.get(client, 0), message["id"]
            self._life.require(message["id"] > last, "a message comes once, in order", f"{message} after {last}")

    def ended(self):
        life = self._life
        for session, state, attempts, notes in life.rows(
            "SELECT id, state, attempts, (SELECT count(*) FROM note WHERE session_id = session.id) FROM session"
        ):
            # A session that changed and ran nothing leaves the last note standing.
            life.require(
                notes <= (state == "noted"), "no note without work", f"{state} session {session}: {notes} notes"
            )
            is_told = notes or (state == "noted" and session in self._in_vain)
            # Pair gives up on a debrief under which four daemons in a row have died.
            life.require(
                is_told or attempts > 3 or session not in self._edited,
                "work gets its note",
                f"session {session} has none",
            )
        booked = life.value("SELECT total(seconds) FROM activehour")
        counted = life.value("SELECT total(active_seconds) FROM session")
        life.require(
            abs(booked - counted) < 0.01 or life.diary.has_forgotten, "active time adds up", f"{booked} ≠ {counted}"
        )
        for session, seconds, span in life.rows(
            "SELECT id, active_seconds, (julianday(ended_at) - julianday(started_at)) * 86400 FROM session"
        ):
            holds = 0 <= seconds <= span + life.diary.seconds_set_back + 0.01
            life.require(holds, "active time adds up", f"session {session}: {seconds} s active of {span} s")
