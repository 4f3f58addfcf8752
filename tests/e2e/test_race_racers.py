"""The racers' processes: how each kind is started, and how it ends."""

import os
import signal

from pair.replay.clients import ScriptedClient
from tests.support.model_server import ModelServer
from tests.support.races import (
    MISS,
    SOLVE,
    WON,
    do,
    open_track,  # noqa: F401
    play,
    race,
)
from tests.support.repos import git


def test_one_hangs_and_one_dies(track):
    track.racer("A", f"{SOLVE}; trap '' TERM; (sleep 100 &); sleep 100").racer("B", f"{SOLVE}; echo oops; kill -9 $$")

    daemon = race(track, "--minutes", "0.04", "--rounds", "1", then=["/race stop"])

    assert daemon.said("A: no submission, since it ran past its 0.04 min.")
    assert daemon.said("B: no submission, since it died with exit 137 (oops).")
    assert daemon.states("race")[-2:] == ["held", "stopped"]
    assert (daemon.states("task")[-1], track.head, track.leftovers()) == ("cancelled", track.base, [])


def test_what_a_racer_shows_of_a_private_file_is_not_kept(track, home):
    track.racer("A", "echo swordfish > notes.txt; git --no-pager diff; exit 3").racer("B", "exit 4")

    daemon = race(track, "--rounds", "1", then=["/race stop"], private=["notes.txt"])

    assert daemon.said("A: no submission, since it died with exit 3.")
    assert b"swordfish" not in (home / "sessions.sqlite").read_bytes()


def test_a_missing_program_blocks_before_either_starts(track):
    track.racer("A", MISS).racers["B"] = {"command": [str(track.scratch / "bin/agent")]}

    async def scenario(daemon):
        await do(daemon, track.line("--yes"))
        assert daemon.said(f"The race is blocked. B's program, {track.scratch}/bin/agent, is missing.")
        assert (track.starts("A"), track.leftovers()) == (0, [])
        track.program("agent", SOLVE)
        await do(daemon, "/race resume")

    assert play(track, scenario).states("race") == ["confirming", "briefing", "blocked", *WON, "met"]


def test_the_agents_get_their_arguments_and_the_users_environment(track, home):
    def stand_in(name, arguments, brief, work):
        expected = f'test "$*" = "{arguments}" && grep -q "Answer rightly" {brief} || exit 2'
        track.program(name, f'{expected}\necho "$AGENT_KEY"\ntest "$AGENT_KEY" = open-sesame && {work}')

    stand_in("claude", "-p --model opus --allowedTools Bash(sh check.sh) --permission-mode acceptEdits", "", MISS)
    stand_in("codex", "exec -s workspace-write -m gpt -C $PWD -", "", MISS)
    quiet = "--yes-always --no-auto-commits --no-gitignore --no-check-update --no-analytics"
    offline = "--no-detect-urls --disable-playwright"
    # Only if git takes the ignore file to close just the private file, and the one that the project ignores.
    closed = """test "$(git ls-files -ci -X "$4" | tr '\\n' ' ')" = "conf/[x] prod.env notes.md " """
    files = "--message-file $PAIR_BRIEF --aiderignore $4"
    stand_in("aider", f"{files} {quiet} {offline}", "$2", f"{closed} && echo hello > .aider.chat.history.md")
    (track.repo / "conf").mkdir()
    for name, text in {"conf/[x] prod.env": "A=1", ".aiderignore": "notes.md", "notes.md": "Words."}.items():
        (track.repo / name).write_text(text)
    git(track.repo, "add", "-A")
    git(track.repo, "commit", "-m", "Add the settings")
    track.racers = {"A": {"agent": "claude", "model": "opus"}, "B": {"agent": "codex", "model": "gpt"}}

    async def scenario(daemon):
        env = {**os.environ, "PATH": track.path, "AGENT_KEY": "open-sesame"}
        shell = ScriptedClient("cli", track.repo, lambda *_: None, env=env)
        await shell.connect(daemon.service.gateway)
        for other in ("B", "aider"):
            await shell.send(
                "command",
                text=f"race start 'Answer rightly' --check 'sh check.sh' --racer A --racer {other} --yes --rounds 1",
            )
            await daemon.drain()
            if other == "B":
                await do(daemon, "/cancel")

    daemon = play(track, scenario)

    first, second = daemon.said("no winner")
    assert "A: the check fails" in first and "B: the check fails" in first
    assert "aider: no submission, since it changed nothing." in second
    assert daemon.said("Racer aider: aider, with its own default model")
    assert daemon.rows("select 1 from raceround where results like '%[masked]%'")
    assert not [file for file in home.rglob("*") if file.is_file() and b"open-sesame" in file.read_bytes()]


def test_a_takeover_and_a_cancel(track):
    track.racer("A", f"{MISS}; {track.gate('a')}").racer("B", f"(setsid sleep 100 &); {track.gate('b')}")

    async def scenario(daemon):
        await daemon.say(track.line("--yes"))
        await daemon.until(lambda: track.reached("a") and track.reached("b"))
        assert daemon.rows("select progress from task") == [("round 1 of 5: racing",)]
        await daemon.say("/race takeover A")
        await daemon.until(lambda: daemon.said("A is stopped"))
        await do(daemon, "/cancel 1")

    daemon = play(track, scenario)

    [worktree] = track.leftovers()
    assert worktree in daemon.said("A is stopped")[0] and worktree in daemon.said("The race is stopped.")[0]
    assert git(worktree, "status", "--short") == "M answer.txt"


def test_a_racer_whose_wrapper_is_killed_goes_too_and_so_does_a_forgotten_race(track):
    track.racer("A", f"{SOLVE}; {track.gate('a')}", track.gate("again")).racer("B", MISS)

    async def scenario(daemon):
        await daemon.say(track.line("--yes"))
        await daemon.until(lambda: track.reached("a"))
        os.kill(int(next(track.home.glob("races/*/racer-1a/started")).read_text()), signal.SIGKILL)
        await daemon.until(lambda: track.reached("again"))
        assert daemon.said("A: no submission, since it was killed.")
        await do(daemon, "/forget project --yes")

    daemon = play(track, scenario)

    assert (daemon.rows("select * from raceround"), track.leftovers()) == ([], [])


def test_the_pair_racer_needs_no_tool_calling_and_stays_in_its_worktree(track):
    calls = [
        ("write", {"path": str(track.repo / "answer.txt"), "text": "escaped"}),
        ("write", {"path": "tests/test_answer.txt", "text": "wrong"}),
        ("search", {"pattern": "wrong"}),
        ("replace", {"path": "answer.txt", "old": "wrong", "new": "right"}),
    ]
    replies = [{"tool": name, "arguments": arguments} for name, arguments in calls]
    with ModelServer(*replies, "Done.", model="coder", tools="refused") as server:
        track.racer("A", MISS).racers["P"] = {"agent": "pair", "model": server.config}
        daemon = race(track, "--rounds", "1")

    assert daemon.said("P wins") and track.read("answer.txt") == "right\n"
    told = server.requests[-1].text
    assert "outside the project" in told and "is protected" in told and "answer.txt:1:wrong" in told
