"""The budget holds, Pair keeps quiet while the user types or has muted it, and the user's verdict stands."""

from collections import defaultdict
from datetime import timedelta

from pair.daemon.features import FEATURES

# Remarks in an hour, and the seconds between two.
_BUDGETS = {"quiet": (2, 900), "normal": (6, 180), "chatty": (15, 90)}
_PAUSE_SECONDS = 2
# Pair counts a remark from its deadline, which it may handle this much later.
_LATE = timedelta(seconds=2)


class Remarks:
    def __init__(self, life):
        self._life = life
        self._shown = defaultdict(dict)
        # By project, the `/level` and the config's level at that time.
        self._levels = {}
        self._muted = defaultdict(set)
        self._typed_at, self._reset_at = {}, {}

    def did(self, deed):
        life, project = self._life, deed.project
        if deed.kind in ("edit", "typing"):
            self._typed_at[project] = life.clock.now
        if deed.kind == "set the clock back":
            # Pair has only the wall clock to count the hour by.
            self._shown.clear()
            self._typed_at.clear()
        if level := deed.after("level"):
            self._levels[project] = level, life.diary.config["level"]
        if (muted := deed.after("mute")) is not None:
            self._muted[project].add(muted or "all")
        if (unmuted := deed.after("unmute")) is not None:
            self._muted[project] -= {unmuted, "all"} if unmuted else self._muted[project]
        if deed.says("tuning reset"):
            self._reset_at[project] = life.clock.now
        if deed.says("forget"):
            kept = {number for (number,) in life.rows("SELECT id FROM remark")}
            for shown in self._shown.values():
                for number in shown.keys() - kept:
                    del shown[number]
        for verdict in ("useful", "noise"):
            if deed.after(verdict) == "":
                # A verdict can free the budget, so the last remark may be one that came of it.
                last = life.rows("SELECT state FROM remark WHERE project_id = ? ORDER BY id DESC LIMIT 2", project.id)
                is_rated = last[0] == (verdict,) or last == [("waiting",), (verdict,)]
                life.require(is_rated, "the user's verdict stands", f"{verdict} left the last remarks {last}")

    def moved(self, project, move):
        life, doing = self._life, self._life.diary.doing
        if move.machine == "remark" and move.source is None:
            self._check_timing(project, move.row_id)
        elif move.machine == "remark" and (move.source in ("useful", "noise") or move.dest == "noise"):
            is_theirs = doing and (
                doing.kind in ("rate", "apply", "refuse") or doing.says("useful", "noise", "dismiss")
            )
            life.require(is_theirs, "the user's verdict stands", f"remark {move.row_id}: {move.source} → {move.dest}")

    def _check_timing(self, project, remark):
        life, now = self._life, self._life.clock.now
        earlier = sorted(self._shown[project].values())
        self._shown[project][remark] = now
        per_hour, gap = max(self._budgets(project))
        in_hour = sum(now - at < timedelta(hours=1) - _LATE for at in earlier)
        [(trigger,)] = life.rows("SELECT trigger FROM remark WHERE id = ?", remark)
        if not FEATURES.triggers[trigger].waits_for_budget:
            in_hour, earlier = 0, []
        life.require(in_hour < per_hour, "the budget holds", f"{in_hour + 1} remarks in an hour, of {per_hour}")
        since = now - earlier[-1] if earlier else timedelta.max - _LATE
        life.require(
            since + _LATE >= timedelta(seconds=gap), "the budget holds", f"{since} after the last, not {gap} s"
        )
        typed_at = self._typed_at.get(project)
        is_typing = typed_at and (now - typed_at).total_seconds() < _PAUSE_SECONDS - 0.001
        life.require(
            not is_typing or life.diary.is_saying(project, "jump"), "silence while typing", f"keys at {typed_at}"
        )
        trigger = life.value("SELECT trigger FROM remark WHERE id = ?", remark)
        is_muted = {trigger, "all"} & self._muted[project] and not life.diary.is_saying(project, "unmute")
        life.require(not is_muted, "silence while muted", f"a {trigger} remark")

    def _budgets(self, project):
        """While the user is changing a setting, both its values hold."""
        diary = self._life.diary
        for config in filter(None, (diary.config, diary.doing and diary.doing.config)):
            own, under = self._levels.get(project, (None, None))
            levels = [own if under == config["level"] else config["level"]]
            levels += filter(None, [diary.is_saying(project, "level") and diary.doing.after("level")])
            factors = {self._factor(project) if config["autoTune"] else 1}
            if diary.doing and diary.doing.says("tuning", "forget"):
                factors.add(1.5)
            for level in levels:
                per_hour, gap = _BUDGETS[level]
                yield from ((max(int(per_hour * factor + 0.5), 1), gap / factor) for factor in factors)

    def _factor(self, project):
        since = max(filter(None, (self._life.clock.now - timedelta(days=30), self._reset_at.get(project))))
        verdicts = self._life.rows(
            "SELECT project_id, trigger, state FROM remark WHERE state IN ('useful', 'noise', 'ignored') AND tunes"
            " AND shown_at >= ? ORDER BY shown_at DESC",
            f"{since:%Y-%m-%d %H:%M:%S.%f}",
        )
        for pool in ([row for row in verdicts if row[0] == project.id], verdicts):
            by_trigger = defaultdict(list)
            for _, trigger, state in pool:
                by_trigger[trigger].append(state == "useful")
            counted = [is_useful for states in by_trigger.values() for is_useful in states[:20]]
            if len(counted) >= 10:
                kept = 100 * sum(counted) / len(counted)
                return 0.5 if kept < 30 else 0.75 if kept < 50 else 1 if kept <= 80 else 1.5
        return 1
