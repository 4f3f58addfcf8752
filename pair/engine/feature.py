"""The contract between a feature and the rest of Pair: one value that says all that the feature brings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pair.engine.contract.chat import ClaimLine, HowToAnswer
from pair.engine.contract.facts import BeforeFacts, FindFacts
from pair.engine.contract.forget import Forget
from pair.engine.contract.sources import Source
from pair.engine.contract.stats import CountFigures
from pair.engine.contract.status import FillStatus
from pair.engine.contract.tasks import TaskKind
from pair.engine.contract.tools import AddToPrompt, RoleTool
from pair.engine.contract.triggers import TRIGGER_NAMES, CardKind, Cause, GateRule, Trigger
from pair.engine.contract.views import FindSections
from pair.engine.lifecycle import Lifecycle
from pair.engine.routes import Routes
from pair.models.move import Move
from pair.models.remark import Moment


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Every field is optional. The parts of Pair that serve all features ask for these, and name no feature."""

    # Its event handlers and commands. Handlers of one event run in this order.
    routes: Sequence[Routes] = ()
    # Its tables in `pair/machines/`.
    machines: Sequence[Lifecycle[Any]] = ()
    # The kinds of occasion, called moments, on which it would like Pair to speak unasked.
    triggers: Sequence[Trigger] = ()
    # Its rules for delaying or reordering any feature's moments.
    gate_rules: Sequence[GateRule] = ()
    # Its kinds of background work.
    tasks: Sequence[TaskKind] = ()
    # Files outside Pair to watch.
    sources: Sequence[Source] = ()
    # Its part in `/forget`.
    forget: Forget = field(default_factory=Forget)
    # The tools that it gives the Partner, and what it adds to the prompt of a question.
    tools: Sequence[RoleTool] = ()
    add_to_prompt: AddToPrompt | None = None
    # Takes a chat line for itself, which would otherwise be a question. The first feature to do so gets it.
    claim_line: ClaimLine | None = None
    # Says which command to type instead of a bare "yes" or "no".
    how_to_answer: HowToAnswer | None = None
    # Fills in its fields of the status, for the chat's header and Neovim's statusline.
    status: FillStatus | None = None
    # What it adds to `pair stats`, by its key in the JSON.
    stats: Mapping[str, CountFigures] = field(default_factory=dict)
    # What it knows about a session, for the fact sheet of the debrief.
    facts: FindFacts | None = None
    before_facts: BeforeFacts | None = None
    # What it shows in the views, by their names: `now`, `working` and `memory`.
    view_items: Mapping[str, FindSections] = field(default_factory=dict)
    # The features whose handlers must hear an event before its own do.
    after: Sequence[str] = ()


class Features:
    """All features, in the order in which their handlers run."""

    def __init__(self, by_name: Mapping[str, Feature]) -> None:
        self.by_name: dict[str, Feature] = {}

        def add(name: str) -> None:
            if name not in self.by_name:
                for earlier in by_name[name].after:
                    add(earlier)
                self.by_name[name] = by_name[name]

        for name in by_name:
            add(name)
        self.routes = Routes.joined(routes for feature in self for routes in feature.routes)
        self.machines = [machine for feature in self for machine in feature.machines]
        self.tasks = {kind.name: kind for feature in self for kind in feature.tasks}
        self.gate_rules = [rule for feature in self for rule in feature.gate_rules]
        triggers = [trigger for feature in self for trigger in feature.triggers]
        # Users see them listed in this order, the weightiest first.
        triggers.sort(key=lambda trigger: (trigger.has_bar, trigger.rule_score or 0, trigger.urgent), reverse=True)
        self.triggers = {trigger.name: trigger for trigger in triggers}
        cards = (cause.card for trigger in triggers for cause in trigger.causes if cause.card)
        self.reversals = {command: reversal for card in cards for command, reversal in card.reversals.items()}
        for name, command in self.routes.commands.items():
            if command.choices == TRIGGER_NAMES:
                self.routes.commands[name] = replace(command, choices=tuple(self.triggers))

    def cause_of(self, row: Moment | Move) -> Cause:
        return self.triggers[row.trigger].cause_of(row)

    def card_of(self, row: Moment | Move) -> CardKind:
        return self.cause_of(row).card or CardKind(row.trigger, priority=5)

    def __iter__(self) -> Iterator[Feature]:
        return iter(self.by_name.values())
