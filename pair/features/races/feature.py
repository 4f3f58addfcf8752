"""What the races feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.races import commands, handlers, reports
from pair.features.races.forget import FORGET
from pair.machines.race import RACE
from pair.machines.raceround import RACE_ROUND
from pair.machines.teardown import TEARDOWN

FEATURE = Feature(
    routes=[handlers.routes, commands.routes],
    machines=[RACE, RACE_ROUND, TEARDOWN],
    after=["tasks"],
    forget=FORGET,
    how_to_answer=commands.how_to_answer,
    tasks=[handlers.RACE_TASK],
    facts=reports.facts,
    view_items={"working": reports.in_working},
)
