"""What the promises feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.promises import commands, handlers
from pair.features.promises.forget import FORGET
from pair.features.promises.reports import VIEW_ITEMS
from pair.machines.promise import PROMISE
from pair.machines.time_request import TIME_REQUEST

FEATURE = Feature(
    routes=[handlers.routes, commands.routes],
    machines=[PROMISE, TIME_REQUEST],
    after=["sessions"],
    forget=FORGET,
    claim_line=commands.claim_line,
    triggers=[handlers.PROMISE_NEWS],
    view_items=VIEW_ITEMS,
)
