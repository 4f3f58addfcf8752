"""The payloads that real agents gave their hooks, and the project that they worked in."""

import json
from pathlib import Path

PAYLOADS = Path(__file__).parents[1] / "agents/payloads"
WS = "RETRIES = 3\n\n\ndef delay(attempt):\n    return 2**attempt\n"
RETRY = (
    "\n\ndef retry(call):\n    for attempt in range(RETRIES):\n"
    "        if result := call(delay(attempt)):\n            return result\n"
)
JITTER = "def jitter(seconds):\n    return seconds * 1.1\n"
SHOP = {
    "ws.py": WS,
    "tests/test_ws.py": "from ws import delay\n\n\ndef test_first():\n    assert delay(0) == 1\n\n\n"
    "def test_cap():\n    assert delay(10) == 30\n",
}


def recorded(agent, root="/home/user/shop"):
    """Each session's payloads."""
    sessions = {}
    for line in (PAYLOADS / f"{agent}.jsonl").read_text().splitlines():
        payload = json.loads(line.replace("/home/user/shop", str(root)))
        if agent == "codex":
            payload["transcript_path"] = str(PAYLOADS / "codex-rollout.jsonl")
        sessions.setdefault(payload["session_id"], []).append(payload)
    return list(sessions.values())
