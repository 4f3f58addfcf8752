"""The one place where everything is put together, for the daemon and for a replay alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pair import paths
from pair.daemon.command_tracker import Sightings
from pair.daemon.gateway import Gateway
from pair.daemon.poller import Lookout
from pair.engine.effects import Arm, Cancel, Effect, Resume, Send, Start, Stored
from pair.engine.lifecycle import Lifecycle
from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.engine.routes import Routes
from pair.events import Event, Started
from pair.features.alerts import new_code, red_runs
from pair.features.chat import handlers as conversation
from pair.features.clients import handlers as clients
from pair.features.debrief import handlers as debrief
from pair.features.debrief import late_note as late_debrief
from pair.features.editor import handlers as editing
from pair.features.forgetting import commands as forget
from pair.features.generation import handlers as generation
from pair.features.investigations import handlers as investigation
from pair.features.knowledge import commands as knowledge
from pair.features.ledger import handlers as ledger
from pair.features.meetings import calendar_handlers as calendars
from pair.features.meetings import commands as meetings
from pair.features.meetings import record
from pair.features.partner import context_commands as context
from pair.features.partner import role_commands as roles
from pair.features.partner import tool_handlers as tools
from pair.features.pickup import away, greeting
from pair.features.pickup import handlers as pickup
from pair.features.promises import commands as promises
from pair.features.races import commands as race_commands
from pair.features.recall import handlers as recall
from pair.features.remarks import commands as verdicts
from pair.features.remarks import presence, scorer
from pair.features.remarks import talk_commands as talk
from pair.features.routines import commands as routines
from pair.features.runs import checks, on_save
from pair.features.runs import handlers as runs
from pair.features.sessions import commits, rebases
from pair.features.status import handlers as status
from pair.features.suggestions import commands as taking
from pair.features.suggestions import driving, objections, ownership, previews, suggesting
from pair.features.views import handlers as views
from pair.jobs.runner import Runner
from pair.jobs.timers import Timers
from pair.machines import (
    answer,
    approval,
    distillation,
    failure,
    forgetting,
    goal,
    meeting,
    moment,
    move,
    plan,
    promise,
    proposal,
    race,
    remark,
    routine,
    session,
    step,
    suggestion,
    task,
)
from pair.models import database
from pair.shells.spool import Spool

LIFECYCLES: list[Lifecycle[Any]] = [
    *(session.SESSION, goal.GOAL, answer.ANSWER, approval.APPROVAL),
    *(distillation.DISTILLATION, proposal.PROPOSAL, forgetting.FORGETTING),
    *(plan.PLAN, step.STEP, failure.FAILURE, moment.MOMENT, remark.REMARK, task.TASK),
    routine.ROUTINE,
    suggestion.SUGGESTION,
    race.RACE,
    move.MOVE,
    *(promise.PROMISE, meeting.MEETING),
]

# Handlers of one event run in this order.
ROUTES = Routes.joined(
    module.routes
    for module in (
        # A client catches up before a new session greets it.
        clients,
        # A card hears of the user's command before it runs.
        move,
        # Open questions come before the goal, and a session is indexed before it is distilled.
        *(knowledge, proposal, recall, distillation, forget, forgetting),
        # A plan's last check comes before the debrief's facts, and the session exists before anything is booked to it.
        *(presence, plan, session, goal, editing, runs, checks, on_save, commits, rebases, ledger),
        # They read the edited buffer, and settle an edit on a suggestion's lines before its remark hears of it.
        *(objections, suggestion, ownership, taking, previews),
        # The greeting comes when all that is set up.
        *(greeting, pickup, conversation, answer, context, debrief),
        # Producers withdraw their moments before the gate looks at them.
        *(routine, routines),
        *(promise, promises, calendars, meeting, meetings, record),
        *(scorer, red_runs, new_code, failure, task, step, moment, remark, verdicts, talk),
        # A result's card follows its remark.
        investigation,
        *(roles, tools, approval),
        *(suggesting, driving, generation),
        # A race finds the task that has just been made for it.
        *(race, race_commands),
        *(away, late_debrief, views),
        status,
    )
)


class Service:
    """All of the daemon but its socket. It must be made, used and closed inside one running event loop."""

    def __init__(
        self,
        data: Path,
        config_file: Path,
        spool: Spool | None = None,
        on_stored: Callable[[object], None] | None = None,
    ) -> None:
        file = data / paths.DATABASE
        self._db = database.writer(file)
        self._on_stored = on_stored
        self.live = Live(ROUTES.commands, data)
        self.engine = Engine(self._db, self.live, ROUTES, LIFECYCLES, self._release)
        self.runner = Runner(self._handle_result)
        self._timers = Timers(self.engine.deadlines, self.engine.catch_up)
        sightings = Sightings(self.engine, self.live)
        self.lookout = Lookout(self.engine, self.live, sightings, config_file, data / paths.LAST_GOOD_CONFIG, spool)
        self.gateway = Gateway(self.engine, self.live, self.runner, sightings, self.lookout, file)

    def start(self, heartbeat: bool = True) -> None:
        self.lookout.read_config()
        self._timers.start(heartbeat)
        self.engine.handle(Started())

    async def close(self) -> None:
        """Stop without a word to the rows, so that stopping and dying are the same to the next daemon."""
        self._timers.stop()
        await self.runner.close()
        database.empty_log(self._db)
        database.close(self._db)

    def _handle_result(self, event: Event, client: int | None) -> None:
        self.engine.handle(event, self.live.clients.get(client) if client else None)

    def _release(self, effect: Effect) -> None:
        match effect:
            case Send():
                self.gateway.send(effect.client, effect.message)
            case Start():
                self.runner.start(effect)
            case Cancel():
                self.runner.cancel(effect.key)
            case Resume():
                self.runner.resume(effect.key, effect.reply)
            case Arm():
                self._timers.arm((effect.machine, effect.row_id))
            case Stored() if self._on_stored:
                self._on_stored(effect.row)
