"""Nothing runs without authority: each command, task, merge and change of code goes back to the user's own word."""

import json
from collections import Counter, defaultdict

from tests.simulation.user.delegating import AGENTS_TESTS

_NAME = "nothing runs without authority"
# The moves that only these commands may make.
_ONLY_BY = {
    ("approval", "approved"): ("yes",),
    ("routine", "accepted"): ("routine accept",),
    ("proposal", "accepted"): ("proposal", "meeting accept"),
    ("move", "changed"): ("move change",),
}
_ASKED_BY = {"investigation": "investigate", "gen": "gen", "routine": "routine run", "race": "race yes"}
_WRITTEN_BY = {"KeepFile": "keep", "UndoPieces": "undo", "ReadyChange": "accept"}
_CHECKS = ("pytest -q", "make lint", "make check", "pytest")


class Authority:
    def __init__(self, life):
        self._life = life
        self._scouting, self._driving, self._undoing, self._tidying = set(), set(), set(), set()
        # By project, the command that Pair last asked about, and those to which the user said yes.
        self._asked, self._allowed = {}, defaultdict(list)
        # The projects in which the user has asked for tests, and for tests on save.
        self._testing, self._testing_on_save = set(), set()
        # By row id.
        self._answers_that_run, self._agreed_races, self._accepted_changes = set(), set(), set()
        self._routines, self._starts_left, self._typed_out, self._approved = {}, Counter(), set(), set()

    def did(self, deed):
        project = deed.project
        if deed.after("scout") == "":
            self._scouting.add(project)
        if deed.says("navigate"):
            self._scouting.discard(project)
        if deed.says("test", "rerun"):
            self._testing.add(project)
        if deed.says("test on-save"):
            self._testing_on_save.add(project)
        if deed.says("leftover"):
            self._tidying.add(project)
        if deed.says("undo"):
            self._undoing.add(project)
        if deed.says("yes") and deed.client != "cli":
            self._allowed[project].append(self._asked.pop(project, None))
        if deed.kind == "restart":
            for granted in (self._driving, self._undoing, self._tidying, self._allowed, self._accepted_changes):
                granted.clear()
        if deed.says("race stop"):
            self._agreed_races.discard(self._latest_race(project))
        for verb in ("accept", "decline", "edit"):
            name, _, rest = (deed.after(f"routine {verb}") or "").partition(" ")
            named = "SELECT id, steps FROM routine WHERE project_id = ? AND name = ?"
            for routine, steps in self._life.rows(named, project.id, name) if name and (rest or verb != "edit") else ():
                self._routines[routine] = [command for command, _ in json.loads(steps)] if verb == "accept" else None

    def said(self, project, message):
        if message.text.startswith("May I run this"):
            self._asked[project] = message.text.partition("\n$ ")[2]

    def moved(self, project, move):
        life, row = self._life, move.row_id

        def says(*openings):
            return life.diary.is_saying(project, *openings)

        if commands := _ONLY_BY.get((move.machine, move.dest)):
            life.require(says(*commands), _NAME, f"{move.machine} {row} is {move.dest} unasked")
        match move.machine, move.source, move.dest:
            case "answer", None, _:
                _set(self._answers_that_run, row, project in self._scouting or says("scout", "drive"))
                _set(self._driving, (project, row), says("drive"))
            case "answer", _, "given" | "stopped" | "failed":
                self._driving.discard((project, row))
            case "race", None, _:
                life.require(says("race start"), _NAME, f"race {row} began unasked")
                _set(self._agreed_races, row, says("race start") and "--yes" in life.diary.doing.after("race start"))
            case "listening", None, _:
                life.require(says("listen", "meeting listen"), _NAME, "the microphone went on unasked")
            case "task", None, _:
                self._admit_task(project, row, says)
            case "task", "blocked", "queued":
                life.require(says("approve", "race resume"), _NAME, f"task {row} went on unasked")
                self._approved.add(row)
                self._starts_left[row] = 1 if self._kind(row) == "routine" else 3
            case "task", _, "cancelled":
                self._starts_left[row] = 0

    def _admit_task(self, project, task, says):
        kind = self._kind(task)
        if kind == "race" and says("race yes"):
            self._agreed_races.add(self._latest_race(project))
        is_asked = (
            # A meeting may end by itself with the recording that the user gave it, and a download waits for its yes.
            kind in ("debrief", "recording", "download")
            or says(_ASKED_BY[kind])
            or (kind == "race" and self._latest_race(project) in self._agreed_races)
        )
        self._life.require(is_asked, _NAME, f"the {kind} task {task} was not asked for")
        # What changes the world is not repeated after a crash.
        self._starts_left[task] = 1 if kind == "routine" else 3
        self._approved.discard(task)
        _set(self._typed_out, task, says("investigate") and "`" in self._life.diary.doing.after("investigate"))

    def started(self, project, job):
        life, name, doing = self._life, type(job).__name__, self._life.diary.doing
        if name in ("Investigate", "Generate", "RunRoutine"):
            self._starts_left[job.task] -= 1
            life.require(self._starts_left[job.task] >= 0, _NAME, f"task {job.task} started once too often")
        if name == "Investigate":
            is_agreed = job.invocation.command in _CHECKS or job.task in self._typed_out | self._approved
            life.require(is_agreed, _NAME, f"an investigation runs `{job.invocation.command}`")
        if name in ("Brief", "Run", "MergeWinner"):
            life.require(job.site.race in self._agreed_races, _NAME, f"{name} in a race that has no yes")
        if name == "MergeWinner":
            life.require(job.win.commit in life.diary.passed_the_check, _NAME, "an attempt that failed is merged")
            latest = life.value("SELECT max(number) FROM raceround WHERE race_id = ?", job.site.race)
            life.require(life.diary.rounds[job.win.commit] == latest, _NAME, "an earlier round's attempt is merged")
        if name == "RunOnSave":
            life.require(doing and doing.kind == "save", _NAME, "tests on save, with no save")
        if command := _WRITTEN_BY.get(name):
            is_told = life.diary.is_saying(project, command) or (doing and doing.kind == command)
            if name == "ReadyChange" and project in self._tidying:
                is_told = (
                    is_told or life.value("SELECT origin FROM suggestion WHERE id = ?", job.suggestion) == "leftover"
                )
            life.require(is_told or (name == "ReadyChange" and self._drives(project)), _NAME, f"{name} unasked")
            if is_told and name == "ReadyChange":
                self._accepted_changes.add(job.suggestion)

    def executed(self, project, job, command):
        life, page = self._life, self._life.diary.of(project)
        match type(job).__name__:
            case "RunOnSave":
                may = command == "pytest -q" and life.diary.tests_on_save
                may |= project in self._testing_on_save and "pytest" in command
            case "Call":
                may = project in self._testing and (
                    "pytest" in command or command in [run.command for run in page.runs]
                )
            case "RunRoutine":
                routine = life.value("SELECT params ->> 'routine' FROM task WHERE id = ?", job.task)
                may = command in (self._routines.get(routine) or ())
            case "StreamAnswer" if job.answer in self._answers_that_run:
                may = command in self._allowed[project] or (
                    "pytest" in command and any(run.command == command for run in page.runs)
                )
                if command in self._allowed[project]:
                    self._allowed[project].remove(command)
            case "StreamAnswer" | "Generate":
                # A change is tried with a test command of the user's own.
                may = "pytest" in command and any(run.command == command for run in page.runs)
            case _:
                may = False
        may = may and not command.startswith(("sudo", "git push", AGENTS_TESTS))
        life.require(may, _NAME, f"{type(job).__name__} runs `{command}`")

    def received(self, client, message):
        if message["type"] == "apply":
            project, change = client.project, message.get("suggestion")
            if message.get("typed"):
                may = self._drives(project)
            else:
                may = change in self._accepted_changes if change else project in self._undoing
            self._life.require(may, _NAME, f"Neovim is told to change {message['file']}")

    def _drives(self, project):
        return any(driven is project for driven, _ in self._driving)

    def _kind(self, task):
        return self._life.value("SELECT kind FROM task WHERE id = ?", task)

    def _latest_race(self, project):
        return self._life.value("SELECT max(id) FROM race WHERE project_id = ?", project.id)


def _set(members, member, belongs):
    """A forgotten row's id may be given out again."""
    (members.add if belongs else members.discard)(member)
