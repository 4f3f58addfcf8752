"""What the runs feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.runs import checks, handlers, on_save
from pair.features.runs.forget import FORGET
from pair.features.runs.status import fill_status

FEATURE = Feature(
    routes=[handlers.routes, checks.routes, on_save.routes], after=["sessions"], forget=FORGET, status=fill_status
)
