"""What the remarks feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.remarks import commands, gate, handlers, presence, reports, scorer, talk_commands
from pair.features.remarks.forget import FORGET
from pair.machines.moment import MOMENT
from pair.machines.remark import REMARK

FEATURE = Feature(
    routes=[presence.routes, scorer.routes, gate.routes, handlers.routes, commands.routes, talk_commands.routes],
    machines=[MOMENT, REMARK],
    after=["sessions"],
    forget=FORGET,
    status=reports.fill_status,
    view_items={"memory": reports.in_memory},
)
