"""The contract between a feature and the rest of Pair: one value that says all that the feature brings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pair.engine.contract.chat import ClaimLine, HowToAnswer
from pair.engine.contract.forget import Forget
from pair.engine.contract.sources import Source
from pair.engine.contract.status import FillStatus
from pair.engine.contract.tools import AddToPrompt, RoleTool
from pair.engine.lifecycle import Lifecycle
from pair.engine.routes import Routes


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Every field is optional. The parts of Pair that serve all features ask for these, and name no feature."""

    # Its event handlers and commands. Handlers of one event run in this order.
    routes: Sequence[Routes] = ()
    machines: Sequence[Lifecycle[Any]] = ()
    # Files outside Pair to watch.
    sources: Sequence[Source] = ()
    # Its part in `/forget`.
    forget: Forget = field(default_factory=Forget)
    # The tools that it gives the Partner, and what it adds to the prompt of a question.
    tools: Sequence[RoleTool] = ()
    add_to_prompt: AddToPrompt | None = None
    # Its say on a chat line. The first feature that answers is followed.
    claim_line: ClaimLine | None = None
    how_to_answer: HowToAnswer | None = None
    status: FillStatus | None = None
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

    def __iter__(self) -> Iterator[Feature]:
        return iter(self.by_name.values())
