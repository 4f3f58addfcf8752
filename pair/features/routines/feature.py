"""What the routines feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.routines import commands, handlers, reports, triggers
from pair.features.routines.forget import FORGET
from pair.machines.routine import ROUTINE

FEATURE = Feature(
    routes=[handlers.routes, commands.routes],
    machines=[ROUTINE],
    forget=FORGET,
    triggers=[triggers.ROUTINE_FOUND],
    tasks=[commands.RUN],
    view_items={"working": reports.in_working, "memory": reports.in_memory},
)
