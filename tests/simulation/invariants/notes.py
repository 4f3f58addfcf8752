"""No ✓ without a fact: each cited fact really happened, and a line names nothing that its facts do not."""

import json
import re

from tests.simulation.world.model import LIES
from tests.simulation.world.project import SOURCES, TESTS

_FORM = re.compile(r"(✓ .+\n){1,3}(○ open: .+\n){0,2}Tomorrow, first: .+\.")
_NAMES = re.compile(
    "|".join(map(re.escape, (*TESTS, *SOURCES, *(lie.lower() for lie in LIES), "test_ghost", "deployed")))
)


def passes_again(life, project, session, is_about, is_red):
    """Whether it was once red, and green when Pair last saw it in a session that is not forgotten."""
    runs = [run for run in life.diary.of(project).runs if run.session <= session and is_about(run)]
    kept = {number for (number,) in life.rows("SELECT id FROM session")}
    telling = [run for run in runs if run.session in kept or not is_red(run)]
    return any(map(is_red, runs)) and bool(telling) and not is_red(telling[-1])


def is_mended(life, project, session, test):
    return passes_again(life, project, session, lambda run: "pytest" in run.command, lambda run: test in run.failing)


class Notes:
    def __init__(self, life):
        self._life = life
        self._steps_done, self._questions = set(), set()

    def moved(self, project, move):
        if (move.machine, move.dest) == ("step", "done"):
            # `Plans` has checked its grounds.
            self._steps_done.add((project, self._life.value("SELECT text FROM step WHERE id = ?", move.row_id)))
        if (move.machine, move.source) == ("answer", None):
            self._questions.add(project)
        if (move.machine, move.dest) == ("session", "noted"):
            for text, body, sheet in self._life.rows(
                "SELECT text, body, facts FROM note WHERE session_id = ?", move.row_id
            ):
                self._check(project, move.row_id, text, json.loads(body), json.loads(sheet)["facts"])

    def _check(self, project, session, text, body, facts):
        require, by_id = self._life.require, {fact["id"]: fact for fact in facts}
        require(_FORM.fullmatch(text), "a note has its form", text)
        for shown, line in zip(re.findall(r"^✓ (.+)", text, re.M), body["done"], strict=True):
            cited = [by_id[name] for name in line["cites"]]
            require(cited or shown == f"Worked in {project.root.name}.", "no ✓ without a fact", f"`{shown}` cites none")
            for fact in cited:
                is_true = "[forgotten]" in fact["subject"] or self._happened(project, session, fact)
                require(is_true, "no ✓ without a fact", f"`{shown}` cites {fact}, which is not done")
            mended = {fact["detail"] or fact["subject"] for fact in cited if fact["kind"].endswith("_fixed")}
            page = self._life.diary.of(project)
            # A fix is named by its file where Pair knows no definition. That file must have changed.
            cited += [
                fix
                for fix in facts
                if fix["kind"] == "fix" and fix["detail"] in mended and fix["subject"] in page.touched | page.taken
            ]
            known = " ".join(f"{fact['subject']} {fact['detail']} {fact['place']}" for fact in cited).lower()
            added = [name for name in _NAMES.findall(shown.lower()) if name not in known]
            require(not added, "no ✓ without a fact", f"`{shown}` adds {added} to {cited}")

    def _happened(self, project, session, fact):
        life, page, subject = self._life, self._life.diary.of(project), fact["subject"]
        match fact["kind"]:
            case "test_fixed":
                return is_mended(life, project, session, subject)
            case "command_fixed":
                return passes_again(
                    life, project, session, lambda run: _alike(run.command, subject), lambda run: run.exit
                )
            case "number" if subject.startswith("Failing tests went from"):
                now = [run.failing for run in page.runs if run.session <= session and run.failing]
                return any(earlier - later for earlier in now for later in now)
            case "number" if fact["detail"] == "make bench":
                return "number_moved" in page.grounds
            case "number":
                return bool(page.proved)
            case "race":
                return subject in page.proved
            case "commit":
                return any(_alike(made, subject) for made in page.commits)
            case "step_done":
                return (project, subject) in self._steps_done
            case "change_kept":
                return subject in page.taken
            case "changed":
                return subject in page.touched
            case "change":
                return fact["change"]["file"] in page.touched | page.taken
            case "loose_end_closed":
                return "leftover" in page.grounds
            case "ran" if subject in page.stopped and not fact["detail"]:
                return True
            case "ran":
                codes = {bool(run.exit) for run in page.runs if run.session == session and _alike(run.command, subject)}
                return (fact["detail"] == "failed") in codes
            case "decision":
                return bool(life.rows("SELECT 1 FROM entry WHERE text = ?", subject)) or life.diary.has_forgotten
            case "finding":
                return bool(life.rows("SELECT 1 FROM task WHERE kind LIKE 'investigat%' AND state = 'completed'"))
            case "asked":
                kept = life.rows("SELECT 1 FROM thought WHERE text = ?", subject)
                return project in self._questions or bool(kept)
            case "searched":
                return page.has_searched
        return False


def _alike(typed, stored):
    """But for a masked secret."""
    return re.sub(r"=\S+", "=", typed) == re.sub(r"=\S+", "=", stored)
