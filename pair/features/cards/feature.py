"""What the cards feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.cards import handlers, ranking, reports
from pair.machines.move import MOVE

FEATURE = Feature(
    routes=[handlers.routes],
    machines=[MOVE],
    gate_rules=[ranking.FollowCardFates()],
    view_items={"now": reports.in_now, "memory": reports.in_memory},
)
