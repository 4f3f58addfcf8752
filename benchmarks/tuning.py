"""The share of remarks that a simulated user keeps over a replayed month, with and without `autoTune`."""

import argparse
import asyncio
import json
import random
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from pair.replay import script as steps
from pair.replay.clock import VirtualLoop
from pair.replay.player import Player

START = datetime(2026, 9, 1, 9, tzinfo=UTC)
DAYS, EPISODES_A_DAY = 30, 16
# The user knows a remark's kind only by its words.
KINDS = {
    "repeated_error": "the same way",
    "failed_command": "looked elsewhere",
    "new_code_diagnostic": "what you just wrote",
    "edit_while_red": "is still red",
    "stall": "nothing has moved",
}
TASTES = (
    ("repeated_error", "stall"),
    ("failed_command", "edit_while_red"),
    ("repeated_error", "new_code_diagnostic"),
)
# The chance of a `+`.
LIKED, DISLIKED = 0.85, 0.15
FILES = {f"{name}.py": "x = 1\n" * 200 for name in ("cart", "billing")}


def episode(kind: str, number: int) -> list[tuple[int, dict[str, object]]]:
    """What the user does, each with the seconds before it. Every failure is another, and is mended in the end."""
    line, name = number * 7 % 150 + 1, "".join(chr(ord("a") + int(digit)) for digit in str(number))
    red = {"do": "run", "command": "make", "exit": 2, "output": f"cart.py:{line}: error: {name} is undefined"}
    edit = {"do": "edit", "file": "cart.py", "line": line, "text": f"x = {name}"}
    error = {"do": "diagnostic", "file": "cart.py", "line": line, "text": f"{name} is undefined"}
    away = {"do": "move", "file": "cart.py", "line": 199}
    troubles: dict[str, list[tuple[int, dict[str, object]]]] = {
        "repeated_error": [(0, red), (20, edit), (20, red)],
        "failed_command": [(0, red | {"hidden": True})],
        "new_code_diagnostic": [(0, edit), (2, away), (1, error)],
        "edit_while_red": [(0, red), (20, edit | {"file": "billing.py"})],
        "stall": [(0, red), (90, {"do": "wait"})],
    }
    return [*troubles[kind], (30, {"do": "run", "command": "make", "exit": 0}), (1, error | {"text": None})]


def month(seed: int) -> Iterator[Mapping[str, object]]:
    chance = random.Random(seed)
    for day in range(DAYS):
        at = START + timedelta(days=day)
        if at.weekday() >= 5:
            continue
        yield from ({"at": at, "do": "open", "client": client} for client in ("nvim", "chat"))
        for number in range(day * EPISODES_A_DAY, (day + 1) * EPISODES_A_DAY):
            at += timedelta(seconds=chance.randint(60, 900))
            for seconds, action in episode(chance.choice(list(KINDS)), number):
                at += timedelta(seconds=seconds)
                yield {"at": at, **action}
        at += timedelta(minutes=11)
        yield from ({"at": at, "do": "close", "client": client} for client in ("nvim", "chat"))


def likes(seed: int) -> tuple[str, ...]:
    return TASTES[seed % len(TASTES)]


class User(Player):
    """Before each action they read the chat. What they do not keep, they rate noise or leave, by a coin's toss."""

    def __init__(self, script: steps.Script, scratch: Path, loop: VirtualLoop, seed: int) -> None:
        super().__init__(script, scratch, loop)
        self.states: dict[int, str] = {}
        self._likes, self._chance = likes(seed), random.Random(f"verdicts {seed}")

    async def _do(self, step: steps.Step) -> None:
        chat = self._latest("chat")
        while chat and chat.received:
            message = chat.received.pop(0)
            if message["type"] == "verdict":
                self.states[message["remark"]] = message["state"]
            elif message["type"] == "message" and message.get("remark"):
                [kind] = [kind for kind, words in KINDS.items() if words in message["text"]]
                if self._chance.random() < (LIKED if kind in self._likes else DISLIKED):
                    await chat.send("rate", remark=message["remark"], verdict="useful")
                elif self._chance.random() < 0.5:
                    await chat.send("rate", remark=message["remark"], verdict="noise")
        await super()._do(step)


def verdicts(seed: int, auto_tune: bool) -> Counter[str]:
    header = {"project": "shop", "files": FILES, "config": {"autoTune": auto_tune, "board": None}}
    script = steps.parse("\n".join(json.dumps(line, default=str) for line in [header, *month(seed)]).encode(), "month")
    with tempfile.TemporaryDirectory() as scratch, time_machine.travel(START.timestamp(), tick=False) as traveller:
        loop = VirtualLoop(traveller.shift)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            user = User(script, Path(scratch).resolve(), loop, seed)
            runner.run(user.play())
    return Counter(user.states.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    shares: dict[bool, list[float]] = {False: [], True: []}
    print("seed  autoTune  remarks  useful  noise  ignored  kept  likes")
    for seed in range(parser.parse_args().seeds):
        for auto_tune, kept in shares.items():
            found = verdicts(seed, auto_tune)
            kept.append(found["useful"] / (found["useful"] + found["noise"] + found["ignored"]))
            print(
                f"{seed:4}  {auto_tune!s:8}  {found.total():7}  {found['useful']:6}  {found['noise']:5}  "
                f"{found['ignored']:7}  {kept[-1]:4.0%}  {', '.join(likes(seed))}",
                flush=True,
            )
    untuned, tuned = map(statistics.mean, shares.values())
    print(f"Simulated: kept {untuned:.0%} without autoTune, {tuned:.0%} with")


if __name__ == "__main__":
    main()
