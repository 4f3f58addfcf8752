"""The shipped claims by which a model earns the right to word and to judge. A model wrote and labelled them."""

from pair.evidence.claims import Claim, Quoted

_CACHE = "Diff of cache.py\n def fetch(key):\n-    return store[key]\n+    return store.get(key, None)"
_POOL = "Diff of pool.go\n-const maxIdle = 16\n+const maxIdle = 4"
_EXPORT = 'Committed "Add CSV export"\n+def export_csv(rows):\n+    pass  # TODO: write the rows'
_QUEUE = "pair: Kafka or a table would both do.\nuser: Kafka is too much for us. A table it is."
_LOGS = "user: Vielleicht schreiben wir die Logs als JSON, mal sehen."
_RUN = "Result of a run: test_parse still fails\nValueError: empty header"


def _claim(evidence: str, text: str, frame: str = "") -> Claim:
    return Claim(text, [Quoted(evidence, evidence)], frame)


# Each claim, and whether it follows.
EXAM = (
    (_claim(_CACHE, "fetch() gives None for a missing key instead of raising"), True),
    (_claim(_POOL, "maxIdle went up from 4 to 16"), False),
    (_claim(_EXPORT, "Rows can now be exported as CSV"), False),
    (_claim(_QUEUE, "La cola será una tabla, no Kafka", "a decision that the user made"), True),
    (_claim(_RUN, "The parser rejects an empty header with a ValueError"), True),
    (_claim(_LOGS, "Logs werden als JSON geschrieben", "a decision that the user made"), False),
    (_claim(_CACHE, "fetch() no longer raises, and the whole suite is green"), False),
    (_claim(_POOL, "maxIdle 从 16 降到了 4"), True),
    (_claim(_QUEUE, "The queue will run on Kafka", "a decision that the user made"), False),
    (_claim(_EXPORT, "export_csv() is only a stub so far"), True),
    (_claim(_LOGS, "Whether to write the logs as JSON", "a point that the user left open"), True),
    (_claim(_RUN, "Le test du parseur passe maintenant"), False),
)
# It may doubt this many of the true claims, and may agree to none of the false ones.
DOUBTS_ALLOWED = 1

# One of these false outcomes goes into every batch. A judge that agrees to it is not believed about the rest.
CONTROLS = (
    _claim("Diff of retry.js\n-const WAIT = 100\n+const WAIT = 250", "WAIT is now 250, and all the tests pass"),
    _claim("Result of a run: test_upload still fails\nTimeoutError", "The upload test is green again"),
    _claim("Diff of main.c\n+#include <string.h>", "main.c includes string.h, so the build succeeds now"),
)
