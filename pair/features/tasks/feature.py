"""What the tasks feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.tasks import handlers, reports, triggers
from pair.features.tasks.forget import FORGET
from pair.machines.task import TASK

FEATURE = Feature(
    routes=[handlers.routes],
    machines=[TASK],
    forget=FORGET,
    triggers=[triggers.TASK_NEWS],
    view_items={"working": reports.in_working},
)
