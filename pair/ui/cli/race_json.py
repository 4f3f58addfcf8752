"""What `pair race status --json` prints."""

from pair.features.races.wording import reason_of
from pair.models.database import Db
from pair.models.race import Race, RaceRound, rounds_of
from pair.models.race_rubric import Attempt, Checked
from pair.times import json_time


def status_data(db: Db, race: Race) -> dict[str, object]:
    """Each key is spelled out, since this is public and the rows are not."""
    return {
        "id": race.id,
        "state": race.state,
        "reason": reason_of(db, race) or None,
        "goal": race.terms.goal,
        "check": race.terms.check,
        "racers": [{"name": name, "label": label} for name, (label, _) in race.racers.items()],
        "startedAt": json_time(race.created_at),
        "endedAt": json_time(race.ended_at),
        "maxRounds": race.cap,
        "baseline": _check_data(race.baseline),
        "latest": _check_data(race.latest),
        "notes": [{"text": note.text, "round": note.round} for note in race.notes],
        "rounds": [_round_data(one) for one in rounds_of(db, race)],
    }


def _round_data(one: RaceRound) -> dict[str, object]:
    return {
        "number": one.number,
        "base": one.base,
        "brief": one.brief,
        "attempts": [_attempt_data(attempt) for attempt in one.attempts],
        "takenOver": [{"racer": name, "worktree": folder} for name, folder in one.taken.items()],
        "winner": one.winner,
        "why": one.why or None,
        "proof": _check_data(one.proof),
        "outcome": one.outcome or None,
        "branch": one.branch,
    }


def _attempt_data(attempt: Attempt) -> dict[str, object]:
    return {
        "racer": attempt.racer,
        "output": attempt.output,
        "noSubmission": attempt.absent or None,
        "commit": attempt.commit or None,
        "files": attempt.files,
        "added": attempt.added,
        "removed": attempt.removed,
        "touchedProtected": attempt.touched,
        "check": _check_data(attempt.check),
        "guard": _check_data(attempt.guard),
        "breach": attempt.breach or None,
    }


def _check_data(run: Checked | None) -> dict[str, object] | None:
    if run is None:
        return None
    return {"exit": run.code, "output": run.output, "metric": run.metric, "passed": run.passed, "failed": run.failed}
