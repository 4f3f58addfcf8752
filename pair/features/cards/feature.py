"""What the cards feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.cards import handlers, ranking
from pair.features.cards.reports import VIEW_ITEMS
from pair.machines.move import MOVE

FEATURE = Feature(
    routes=[handlers.routes], machines=[MOVE], gate_rules=[ranking.FollowCardFates()], view_items=VIEW_ITEMS
)
