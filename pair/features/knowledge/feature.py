"""What the knowledge feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.knowledge import commands, distilling, proposals, reports
from pair.features.knowledge.forget import FORGET
from pair.machines.distillation import DISTILLATION
from pair.machines.proposal import PROPOSAL

FEATURE = Feature(
    routes=[commands.routes, proposals.routes, distilling.routes],
    machines=[DISTILLATION, PROPOSAL],
    after=["recall"],
    triggers=[proposals.ENTRY_PROPOSED],
    forget=FORGET,
    facts=reports.facts,
    view_items={"working": reports.in_working, "memory": reports.in_memory},
)
