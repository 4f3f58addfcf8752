"""A run counts once and has its author, a test's mark is its last result, and a remark has its grounds."""

from tests.simulation.user.debugging import SLIPS
from tests.simulation.world.project import TESTS


class Runs:
    def __init__(self, life):
        self._life = life

    def did(self, deed):
        life = self._life
        if deed.ran and (session := life.live_session(deed.project)):
            stored = life.rows(
                "SELECT author, failed FROM run WHERE session_id = ? AND command = ? AND at = ?"
                " AND route NOT IN ('save', 'rerun')",
                *(session, deed.ran, f"{life.clock.now:%Y-%m-%d %H:%M:%S.%f}"),
            )
            is_once = stored == [(deed.agent, len(deed.project.failing))]
            life.require(is_once, "a run counts once", f"`{deed.ran}` is stored with authors and failures {stored}")

    def received(self, client, message):
        if message["type"] != "test_marks":
            return
        last = self._life.value(
            "SELECT failing FROM run WHERE project_id = ? AND kind = 'tests' AND result != 'stopped'"
            " AND failed IS NOT NULL ORDER BY id DESC",
            client.project.id,
        )
        for mark in message["tests"]:
            if mark["result"] != "stale" and mark["line"] <= len(TESTS):
                test = TESTS[mark["line"] - 1]
                is_true = last is not None and (test in last) == (mark["result"] == "failed")
                self._life.require(is_true, "a mark is the last result", f"{test} is {mark['result']}, after {last}")

    def moved(self, project, move):
        if (move.machine, move.source) == ("moment", None):
            for trigger, words in self._life.rows("SELECT trigger, words FROM moment WHERE id = ?", move.row_id):
                self._life.require(self._has_grounds(project, trigger, words), "no remark without grounds", words)

    def _has_grounds(self, project, trigger, words):
        page = self._life.diary.of(project)
        if trigger == "seen_before" and (test := words.partition(" ")[0]) in TESTS:
            pages = [self._life.diary.of(one) for one in self._life.projects if one.word == project.word]
            stories = [
                "".join("FP"[test not in run.failing] for run in one.runs if "pytest" in run.command) for one in pages
            ]
            return any("FP" in story for story in stories) and any(test in run.failing for run in page.runs)
        if trigger == "same_result":
            # Any habit may leave a buffer unsaved, or change a script in vain.
            return any(file in words for file in page.touched | page.taken)
        return trigger not in SLIPS or trigger in page.grounds
