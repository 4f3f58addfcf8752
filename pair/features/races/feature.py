"""What the races feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.races import commands, handlers
from pair.features.races.facts import facts
from pair.features.races.forget import FORGET
from pair.features.races.reports import VIEW_ITEMS
from pair.machines.race import RACE
from pair.machines.teardown import TEARDOWN

FEATURE = Feature(
    routes=[handlers.routes, commands.routes],
    machines=[RACE, TEARDOWN],
    after=["tasks"],
    forget=FORGET,
    how_to_answer=commands.how_to_answer,
    tasks=[handlers.RACE_TASK],
    facts=facts,
    view_items=VIEW_ITEMS,
)
