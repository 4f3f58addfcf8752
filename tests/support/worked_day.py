"""A story in a small project with real code, in which git commands really run."""

import shlex

from pair.replay.player import Player

WS = """import { open } from "./socket";

export const RECONNECT_TIMEOUT_MS = 5000;

export function onClose(code: number) {
  return open(code);
}

export function backoff(tries: number) {
  return tries * 2;
}
"""
CART = "RATE = 1\n\n\ndef total(items):\n    return sum(items)\n\n\ndef empty(items):\n    return not items\n"
TESTS = "def test_reconnect():\n    assert True\n"
FILES = {"src/ws.ts": WS, "src/cart.py": CART, "tests/test_ws.py": TESTS, "README.md": "# Hookd\n\nWords.\n"}


def worked_day(story, monkeypatch, files=FILES, **config):
    """`day.git("stash")` runs git, and no hook reports it. A command that begins with `-` may fail."""
    do = Player._do

    async def with_git(player, step):
        if step.do != "start":
            return await do(player, step)
        try:
            player._project.git(*shlex.split(step.command.removeprefix("-")))
        except Exception:
            if not step.command.startswith("-"):
                raise
        return await player._service.gateway.look()

    monkeypatch.setattr(Player, "_do", with_git)
    day = story(files=files, branch="main", **config)
    day.git = lambda command: day.do("start", command=command)
    day.write = lambda file, text: day.do("write", file=file, text=text)
    day.begin = lambda: day.open("nvim").open("chat").run("make")
    day.next_day = lambda: day.say("/end").close("nvim").close("chat").after(days=1).begin()
    return day


def notes(day):
    """Ends the session, and gives the lines of each note without its heading."""
    return [text.split("\n")[1:] for text in day.say("/end").play().said("'s end: ")]
