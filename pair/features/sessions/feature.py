"""What the sessions feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.sessions import commits, handlers, rebases, reports
from pair.machines.session import SESSION

FEATURE = Feature(
    routes=[handlers.routes, commits.routes, rebases.routes],
    machines=[SESSION],
    sources=[commits.git_heads],
    after=["clients", "plans"],
    facts=reports.facts,
)
