"""One event's transaction: all that a handler may see and do."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pair.config import DEFAULT_MODEL, Config, ModelConfig
from pair.engine.effects import Cancel, Effect, Job, Resume, Send, Start
from pair.engine.live import Client, Live
from pair.events import Event
from pair.models.database import Db
from pair.models.machine import Journal


@dataclass
class Turn:
    db: Db
    live: Live
    # When the event happened, and when it is being handled. They differ for a deadline that is overdue.
    now: datetime
    clock: datetime
    # Who caused it, directly or through a job.
    client: Client | None = None

    follow_ups: list[Event] = field(default_factory=list)
    closing: dict[Event, None] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)
    journal: Journal = field(default_factory=Journal)
    owed: set[str] = field(default_factory=set)

    @property
    def config(self) -> Config:
        """The config in force: its `model` is the one that `/model` chose."""
        live = self.live
        is_as_written = live.chosen_model == DEFAULT_MODEL and not live.windows
        return live.config if is_as_written else live.config.with_models(live.chosen_model, live.windows)

    def unasked(self, model: ModelConfig | None) -> ModelConfig | None:
        """`model` for a call that the user did not ask for, or None once the day's allowance is used up."""
        spent_on = self.live.allowance_spent_on
        is_spent = spent_on is not None and spent_on == self.clock.astimezone().date()
        return None if is_spent or self.live.config.unasked_tokens_per_day == 0 else model

    def emit(self, event: Event) -> None:
        """Have `event` handled in this transaction, as soon as the current handler returns."""
        self.follow_ups.append(event)

    def emit_last(self, event: Event) -> None:
        """Have `event` handled once, after everything else."""
        self.closing[event] = None

    def send(self, client: Client, kind: str, /, **fields: Any) -> None:
        self.effects.append(Send(client.id, {"type": kind, **fields}))

    def start(self, key: str, project: int, job: Job) -> None:
        """Its programs get the environment of the client that caused it, or else of one that is in the project."""
        candidates = (self.client, self.live.editor(project), *self.live.attached(project))
        environment = next((client.env for client in candidates if client and client.env), None)
        self.effects.append(Start(key, project, job, self.client.id if self.client else None, environment))
        self.owe(job.lane)

    def cancel(self, key: str) -> None:
        self.effects.append(Cancel(key))

    def resume(self, key: str, reply: object) -> None:
        self.effects.append(Resume(key, reply))

    def owe(self, lane: str | None) -> None:
        """The client's request is not done until the jobs of this lane are."""
        if lane:
            self.owed.add(lane)
