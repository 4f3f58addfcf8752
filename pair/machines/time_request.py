"""The `time_request` machine: turning the user's words about when a promise is due into one clear time.

Invariants:
- A promise has at most one that is not closed, so a reading that comes late changes nothing.
- The promise keeps its old time until one closes with a clear new one.
"""

from pair.engine.lifecycle import Edge, Lifecycle
from pair.models.promise import TimeRequest, open_time_requests

TIME_REQUEST = Lifecycle(
    "time_request",
    TimeRequest,
    states={
        "reading": "Its phrase is being read.",
        "asked": "The phrase was unclear or missing, and Pair has asked.",
        "closed": "It gave a time, a newer one took its place, or the promise moved on.",
    },
    edges=[Edge("ask", ["reading"], "asked"), Edge("close", ["reading", "asked"], "closed")],
    current=lambda db, project: open_time_requests(db, TimeRequest.project_id == project),
)
