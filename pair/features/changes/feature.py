"""What the changes feature brings to the daemon."""

from pair.engine.contract.forget import Forget
from pair.engine.feature import Feature
from pair.features.changes import handlers, reports, snapshots

FEATURE = Feature(
    routes=[snapshots.routes, handlers.routes],
    before_facts=handlers.before_facts,
    facts=reports.facts,
    status=snapshots.status,
    view_items={"now": reports.in_now},
    forget=Forget(erase=reports.erase),
    after=["editor", "runs"],
)
