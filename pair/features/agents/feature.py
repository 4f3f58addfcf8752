"""What the agents feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.agents import handlers, handoff, reports, starting_point
from pair.machines.agent_turn import AGENT_TURN

FEATURE = Feature(
    routes=[handlers.routes, starting_point.routes, handoff.routes],
    machines=[AGENT_TURN],
    gate_rules=[handlers.QuietWhileAgentsWork()],
    status=reports.fill_status,
    facts=reports.facts,
    view_items={"now": reports.in_now},
    after=["clients", "sessions", "changes"],
)
