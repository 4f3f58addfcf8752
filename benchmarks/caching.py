"""What an hour of scripted work sends to a model, and how much of it a server could take from its cache.

A request's cacheable part is its longest beginning that an earlier request had too. Tokens are Pair's own estimate.

    .venv/bin/python benchmarks/caching.py [WINDOW]
"""

import json
import os
import sys
from collections import Counter, defaultdict
from typing import Any

from workday import scratch_home

from pair.llm.prompt import estimate_tokens
from tests.support.model_server import Calls, ModelServer, Request
from tests.support.scripted_judge import NOT_WORTH_SAYING
from tests.support.story import FILES, Story

# The hosted services cache no shorter beginning.
_PROVIDERS_LEAST_TOKENS = 1024
_ANSWER = "The delay is computed before the socket is known to be closed, so the first retry comes too early. " * 5


class RecordingServer(ModelServer):  # type: ignore[misc]
    """It keeps the checker's requests too, and plays a model that passes the Watcher's self-check."""

    def __init__(self) -> None:
        super().__init__(respond=self._reply)
        self.heard: list[Request] = []

    def _next(self, request: Request) -> Any:
        self.heard.append(request)
        return super()._next(request)

    def _reply(self, body: dict[str, Any]) -> Any:
        last = body["messages"][-1]
        if "tools" in body:
            return Calls(("read", {"path": "src/ws.py"})) if "look" in last["content"][-60:] else _ANSWER
        replies = {
            "Score": {"score": 2 if any(case.evidence in last["content"] for case in NOT_WORTH_SAYING) else 8},
            "Finished": {"done": []},
            "Entries": {"entries": []},
            "Proposal": {"steps": ["Reproduce the early retry", "Mend the delay", "Run the tests"]},
        }
        return replies.get(_job(body), {})


def an_hour(day: Story) -> Story:
    """Twelve rounds of five minutes: edits and a test run in each, a question in two of three, a commit in one."""
    day.open("nvim").open("chat").move("src/ws.py", 1)
    for number in range(12):
        for line in range(4 * number + 1, 4 * number + 5):
            day.after(seconds=40).edit("src/ws.py", line, f"DELAY_{line} = backoff({number})")
        day.save("src/ws.py").after(seconds=30)
        if number % 3 == 2:
            day.pytest().after(seconds=50).commit(f"Mend the delay, part {number}")
        else:
            day.pytest(f"test_backoff_{number // 3}", error=f"TimeoutError: no reply in {number // 3} s")
            day.after(seconds=50).say(f"why does round {number} fail?" + (" Have a look." if number % 2 else ""))
        day.wait(seconds=55)
    return day.say("/end")


def _job(body: dict[str, Any]) -> str:
    """The name of the reply's schema."""
    return str(body.get("response_format", {}).get("json_schema", {}).get("name", "answers"))


def main() -> None:
    window = int(sys.argv[1]) if sys.argv[1:] else 128_000
    with scratch_home() as scratch, RecordingServer() as server:
        an_hour(Story(scratch, FILES, model=server.config | {"contextWindow": window})).play()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    earlier: list[str] = []
    for request in server.heard:
        tools = json.dumps(request.body["tools"]) if request.tools else ""
        text = tools + "".join(f"<{one['role']}>{one['content']}" for one in request.body["messages"])
        beginnings = (os.path.commonprefix([text, old]) for old in earlier)  # noqa: RUF071
        shared = estimate_tokens(max(beginnings, key=len, default=""))
        earlier.append(text)
        hosted = shared if shared >= _PROVIDERS_LEAST_TOKENS else 0
        counts[_job(request.body)].update(calls=1, tokens=estimate_tokens(text), shared=shared, hosted=hosted)
    counts["all"] = sum(counts.values(), Counter())
    print(f"{'request':10} calls   tokens  cacheable  from {_PROVIDERS_LEAST_TOKENS} tokens on")
    for job, count in counts.items():
        shared_part, hosted_part = count["shared"] / count["tokens"], count["hosted"] / count["tokens"]
        print(f"{job:10} {count['calls']:5} {count['tokens']:8,} {shared_part:10.0%} {hosted_part:10.0%}")


if __name__ == "__main__":
    main()
