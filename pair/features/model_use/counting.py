"""Counting what each call used, holding unasked calls to the daily allowance, and `/usage`."""

from datetime import timedelta

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.model_use.reports import UsageReport
from pair.jobs.runner import ModelUsed
from pair.models.model_use import ModelCall, unasked_tokens_today
from pair.models.project import Project

# What the user is shown for the calls of each class of job. The first are those that Pair starts by itself.
UNASKED_JOBS = {
    "ScoreMoment": "scoring",
    "CheckWatcher": "scoring",
    "WordMoment": "remarks",
    "ProposePlan": "plans",
    "CheckPlan": "plans",
    "WordNote": "notes",
    "Distil": "knowledge",
}
ASKED_JOBS = {"StreamAnswer": "answers", "Generate": "gen", "TakeNotes": "meetings"}
_OTHER_JOBS = "tasks"

routes = Routes()


@routes.on(ModelUsed)
def count(turn: Turn, event: ModelUsed) -> None:
    model, tokens = event.usage.model, event.usage.tokens
    if event.usage.told_window:
        turn.live.windows[model.identity] = event.usage.told_window
    if turn.db.get(Project, event.project) is None:
        return
    call = ModelCall(
        project_id=event.project,
        at=turn.now,
        job=(UNASKED_JOBS | ASKED_JOBS).get(event.job_class, _OTHER_JOBS),
        unasked=event.job_class in UNASKED_JOBS and not event.usage.asked,
        input=tokens.input,
        cached=tokens.cached,
        output=tokens.output,
        is_estimate=tokens.is_estimate,
        cost=event.usage.cost,
    )
    turn.db.add(call)
    turn.db.flush()
    if call.unasked and turn.unasked(model):
        check_allowance(turn, event)
        if not turn.unasked(model):
            words = (
                f"Unasked calls have used today's {turn.config.unasked_tokens_per_day:,} tokens, so the rules take "
                'over until midnight. What you ask for still goes to the model. The limit is "unaskedTokensPerDay".'
            )
            say(turn, event.project, words, surface="both")


@routes.on(events.Started, events.ConfigChanged)
def check_allowance(turn: Turn, event: events.Event) -> None:
    allowance = turn.config.unasked_tokens_per_day
    is_spent = allowance is not None and unasked_tokens_today(turn.db, turn.clock) >= allowance
    turn.live.allowance_spent_on = turn.clock.astimezone().date() if is_spent else None


@routes.command("usage", "[DAYS]")
def usage(turn: Turn, project: int, days: str) -> None:
    """Show the calls to models in all projects, with their tokens and cost."""
    if days and not (days.isascii() and days.isdigit() and len(days) <= 4 and int(days)):
        raise PairError("Say /usage, or /usage DAYS with a number from 1 to 9999.")
    span = int(days or 1)
    table = UsageReport(turn.db, None, turn.now - timedelta(days=span)).lines() or ["No model was called."]
    allowance = turn.config.unasked_tokens_per_day
    limit = "with no limit" if allowance is None else f"of {allowance:,}"
    lines = [
        f"Last {'24 hours' if span == 1 else f'{span} days'}, all projects:",
        *table,
        f"Unasked since midnight: {unasked_tokens_today(turn.db, turn.now):,} tokens {limit}.",
    ]
    reply(turn, project, "\n".join(lines), "card")
