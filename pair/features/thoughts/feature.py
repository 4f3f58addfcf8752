"""What the thoughts feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.thoughts import handlers

# A line that gives a promise its time, or is typed during a meeting, is theirs first.
FEATURE = Feature(
    routes=[handlers.routes], after=["promises", "meetings"], claim_line=handlers.claim_line, facts=handlers.facts
)
