"""What the promises feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.promises import commands, handlers, reports
from pair.features.promises.forget import FORGET
from pair.machines.promise import PROMISE
from pair.machines.time_request import TIME_REQUEST

FEATURE = Feature(
    routes=[handlers.routes, commands.routes],
    machines=[PROMISE, TIME_REQUEST],
    after=["sessions"],
    forget=FORGET,
    claim_line=commands.claim_line,
    triggers=[handlers.PROMISE_NEWS],
    view_items={"working": reports.in_working, "memory": reports.in_memory},
)
