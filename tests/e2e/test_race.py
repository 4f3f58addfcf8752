"""Races with real git and real racer processes, through a daemon in this process."""

import asyncio
import json
import os
import signal
from datetime import UTC, datetime

import pytest

from pair.recall.store import Draft, add_knowledge
from pair.replay.clients import ScriptedClient
from tests.support.memory import holding
from tests.support.model_server import ModelServer
from tests.support.races import MISS, SOLVE, SOLVE_AT_LENGTH, Track
from tests.support.repos import git
from tests.support.service import InProcess

ROUND = ["briefing", "racing", "judging"]
WON = [*ROUND, "merging", "proving"]
METRIC = "--metric", r"cost: (\d+)", "--below", "30"


@pytest.fixture
def track(tmp_path, home):
    return Track(tmp_path, home)


def play(track, scenario, **config):
    async def inside():
        async with InProcess(track.home, track.repo, racers=track.racers, **config) as daemon:
            await daemon.drain()
            await scenario(daemon)
            return daemon

    return asyncio.run(inside())


async def do(daemon, *lines):
    for line in lines:
        await daemon.say(line)
        await daemon.drain()


def constrain(daemon, text):
    with daemon.service.engine.reading() as db:
        add_knowledge(
            db, daemon.project, Draft(id="c", kind="constraint", session="s", at=datetime.now(UTC), text=text)
        )


def race(track, *options, then=(), **config):
    return play(track, lambda daemon: do(daemon, track.line("--yes", *options), *then), **config)


def test_a_race_is_forgotten_with_its_session(track):
    track.racer("A", SOLVE).racer("B", MISS)
    race(track, then=["/new later", "/race status", "/forget session 1 --yes"])

    assert track.read("answer.txt") == "right\n"
    assert holding(track.home, "answer rightly") == []


def test_one_passes_and_the_debrief_and_recall_know(track, snapshot):
    track.racer("A", MISS).racer("B", f"git checkout -qb mine; {SOLVE}; git commit -qam x; echo K=1 > .env")
    (track.repo / "draft.txt").write_text("mine\n")

    async def scenario(daemon):
        await daemon.chat.send("run", command="sh check.sh", exit=1, output="")
        await do(daemon, track.line(), "yes")
        assert (daemon.states("race"), daemon.states("task"), track.starts("A")) == (["confirming"], [], 0)
        await do(daemon, "/working")
        assert any("? Start the race?" in message.get("text", "") for message in daemon.chat.received)
        await do(daemon, "/race yes", "/end")

    daemon = play(track, scenario)

    assert daemon.states("race") == ["confirming", *WON, "met"]
    assert daemon.states("task") == ["queued", "running", "completed"]
    assert git(track.repo, "diff", "--name-only", track.base) == "answer.txt"
    assert git(track.repo, "status", "--short") == "?? draft.txt"
    assert track.brief("A", 1) == track.brief("B", 1) == snapshot(name="brief")
    said = "\n".join(daemon.said()).replace(track.head[:7], "HASH").replace(str(track.scratch), "")
    assert said[said.index("Running the") : said.index("The goal is met.")] == snapshot(name="chat")
    [debrief] = daemon.said('A race met the goal "Answer rightly"')
    assert "`sh check.sh` passes again" in debrief and "still fails" not in debrief
    assert daemon.rows('select * from "commit"') == []
    assert daemon.rows(f"select 1 from entry where text like '%B won round 1, merged as {track.head[:7]}%'")
    assert track.leftovers() == []


def test_both_pass_and_the_smaller_diff_wins_whatever_the_setup_left(track):
    track.racer("A", SOLVE_AT_LENGTH).racer("B", f"test -e deps/lib && {SOLVE}; mkdir __pycache__; : > __pycache__/a")
    setup = "mkdir deps; seq 50 > deps/lib; seq 50 >> notes.txt"

    async def scenario(daemon):
        await do(daemon, track.line("--yes", "--setup", setup))
        assert git(track.repo, "diff", "--name-only", track.base) == "answer.txt"
        git(track.repo, "revert", "--no-edit", "HEAD")
        await do(daemon, track.line(), "/race stop")

    daemon = play(track, scenario)

    assert "B wins" in daemon.said("its diff is smaller, 2 lines against 4")[0]
    assert len(daemon.said(f"Setup: `{setup}`")) == 2
    assert (daemon.states("race", 2), track.leftovers()) == (["confirming", "stopped"], [])


def test_a_metric_improves_over_three_rounds(track):
    def cost(value):
        return f"{SOLVE}; echo {value} > cost.txt"

    track.racer("A", cost(80), cost(90), cost(29)).racer("B", "echo 1 > cost.txt", cost(50), cost(30))

    daemon = race(track, *METRIC)

    assert daemon.states("race") == ["confirming", *WON * 3, "met"]
    assert daemon.rows("select winner from raceround") == [("A",), ("B",), ("A",)]
    assert "Still short: the metric is 50, and must be below 30." in daemon.said("Round 2 of 5: B wins")[0]
    assert "the number is 50" in track.brief("A", 3)
    assert (track.read("cost.txt"), track.leftovers()) == ("29\n", [])


def test_both_fail_twice_and_the_race_holds_until_it_is_resumed(track):
    track.racer("A", MISS, MISS, MISS, SOLVE).racer("B", "true")

    async def scenario(daemon):
        constrain(daemon, "Never edit notes.txt, and keep it short")
        await do(daemon, track.line("--yes"))
        assert daemon.states("race") == ["confirming", *ROUND * 2, "held"]
        assert daemon.rows("select state from task") == [("blocked",)]
        assert (track.head, track.leftovers()) == (track.base, [])
        await do(daemon, "/race note it's a five-letter word", "/race resume --rounds 1")
        assert daemon.said("It has run its 3 rounds.")
        await do(daemon, "/approve")

    daemon = play(track, scenario)

    assert "not kept: the check fails" in track.brief("B", 2) and "it changed nothing" in track.brief("B", 2)
    assert "- Never edit notes.txt, and keep it short" in track.brief("B", 1)
    assert daemon.said("Protected: check.sh, tests/test_answer.txt, notes.txt")
    assert ["five-letter" in track.brief("A", number) for number in (2, 3, 4)] == [False, True, False]
    assert (daemon.states("race")[-1], track.leftovers()) == ("met", [])


def test_editing_the_exam_or_failing_the_guard_keeps_nothing(track):
    track.racer("A", "echo wrong > tests/test_answer.txt", f"{SOLVE}; rm notes.txt").racer("B", ": > check.sh", MISS)

    daemon = race(track, "--guard", "test -e notes.txt")

    first, second = daemon.said("no winner")
    assert "A: out, since it touched the protected tests/test_answer.txt" in first
    assert "B: out, since it touched the protected check.sh" in first
    assert "A: the check passes; the guard fails" in second
    assert (track.head, track.leftovers()) == (track.base, [])


def test_one_hangs_and_one_dies(track):
    track.racer("A", f"{SOLVE}; trap '' TERM; (sleep 100 &); sleep 100").racer("B", f"{SOLVE}; echo oops; kill -9 $$")

    daemon = race(track, "--minutes", "0.04", "--rounds", "1", then=["/race stop"])

    assert daemon.said("A: no submission, since it ran past its 0.04 min.")
    assert daemon.said("B: no submission, since it died with exit 137 (oops).")
    assert daemon.states("race")[-2:] == ["held", "stopped"]
    assert (daemon.states("task")[-1], track.head, track.leftovers()) == ("cancelled", track.base, [])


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

    stand_in("claude", "-p --model opus --permission-mode acceptEdits", "", MISS)
    stand_in("codex", "exec -s workspace-write -m gpt -C $PWD -", "", MISS)
    quiet = "--yes-always --no-auto-commits --no-gitignore --no-check-update --no-analytics"
    stand_in("aider", f"--message-file $PAIR_BRIEF {quiet}", "$2", "echo hello > .aider.chat.history.md")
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


def test_the_user_edits_meanwhile(track):
    track.racer("A", f"{SOLVE}; echo mine >> {track.repo}/notes.txt").racer("B", MISS)

    async def scenario(daemon):
        await do(daemon, track.line("--yes"), "/race resume")
        [branch] = track.leftovers()
        assert len(daemon.said("you have uncommitted changes")) == 2 and branch in daemon.said()[-1]
        assert (track.head, track.read("notes.txt")) == (track.base, "one\nmine\n")
        git(track.repo, "checkout", "notes.txt")
        await do(daemon, "/race resume")

    daemon = play(track, scenario)

    assert daemon.states("race")[-4:] == ["blocked", "merging", "proving", "met"]
    assert (track.starts("A"), track.read("answer.txt"), track.leftovers()) == (1, "right\n", [])


@pytest.mark.parametrize("merges_it", [True, False])
def test_the_user_commits_meanwhile(track, merges_it):
    track.racer("A", f"{SOLVE}; git -C {track.repo} commit -q --allow-empty -m Mine", SOLVE).racer("B", MISS)

    async def scenario(daemon):
        await do(daemon, track.line("--yes"))
        [branch] = track.leftovers()
        assert branch in daemon.said("your branch has moved")[0] and track.read("answer.txt") == "wrong\n"
        if merges_it:
            git(track.repo, "merge", "--no-edit", branch)
        await do(daemon, "/race resume")
        assert track.leftovers() == [branch] * (not merges_it)
        assert (branch in daemon.said("The goal is met.")[0]) != merges_it

    play(track, scenario)

    assert (track.starts("A"), track.read("answer.txt")) == (1 if merges_it else 2, "right\n")
    assert "Mine" in git(track.repo, "log", "--format=%s")


def test_an_ignored_file_of_the_users_is_not_overwritten(track):
    (track.repo / ".git/info/exclude").write_text("local.txt\n")
    (track.repo / "local.txt").write_text("mine\n")
    track.racer("A", f"{SOLVE}; echo theirs > local.txt; git add -f local.txt").racer("B", MISS)

    daemon = race(track, then=["/race stop"])

    assert daemon.said("git refused") and (track.head, track.read("local.txt")) == (track.base, "mine\n")
    assert track.leftovers()[0] in daemon.said("The race is stopped.")[0]


def test_the_proof_fails_and_the_merge_is_taken_back(track, monkeypatch):
    stage = "echo staged > notes.txt; git add notes.txt; echo later > notes.txt"
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof(f"{stage}; echo only here; exit 1"))
    track.racer("A", f"{SOLVE}; echo new > new.txt").racer("B", MISS)

    daemon = race(track, "--rounds", "1")

    assert "only here" in daemon.said("On your tree")[0] and daemon.said("the merge is taken back")
    assert git(track.repo, "status", "--short") == "MM notes.txt"
    assert (git(track.repo, "show", ":notes.txt"), track.read("notes.txt")) == ("staged", "later\n")
    assert (track.head, daemon.states("race")[-1], track.leftovers()) == (track.base, "held", [])


def test_a_merge_that_the_user_has_built_on_is_left_and_named(track, monkeypatch):
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof("git commit -q --allow-empty -m Mine; exit 1"))
    track.racer("A", SOLVE).racer("B", MISS)

    daemon = race(track)

    assert daemon.said(f"`git revert {git(track.repo, 'rev-parse', 'HEAD^')[:7]}` undoes it.")
    assert not daemon.said("the merge is taken back")
    assert (daemon.states("race")[-1], track.leftovers()) == ("blocked", [])


def test_stopping_in_the_proof_leaves_nothing_unproved(track, monkeypatch):
    monkeypatch.setenv("CHECK_HOOK", track.in_the_proof(track.gate("proof")))
    track.racer("A", SOLVE).racer("B", MISS)

    async def scenario(daemon):
        await daemon.say(track.line("--yes"))
        await daemon.until(lambda: track.reached("proof"))
        await do(daemon, "/race stop")

    daemon = play(track, scenario)

    [branch] = track.leftovers()
    assert branch in daemon.said("The race is stopped.")[0]
    assert (track.head, git(track.repo, "status", "--short")) == (track.base, "")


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


def test_the_partner_sums_up_and_weighs_the_constraints(track):
    def respond(body):
        asked = json.dumps(body["messages"])
        if "Which is broken" in asked:
            return {"broken": [{"constraint": 1, "line": "shouting"}]}
        return {"short": "The check fails on the answer."} if "What falls short" in asked else {"steps": []}

    track.racer("A", f"{SOLVE}; echo shouting > new.txt").racer("B", SOLVE_AT_LENGTH)

    async def scenario(daemon):
        constrain(daemon, "No shouting")
        await do(daemon, track.line("--yes"))

    with ModelServer(respond=respond) as server:
        daemon = play(track, scenario, model=server.config)

    assert "The check fails on the answer." in track.brief("A", 1)
    assert "Why: A breaks a constraint." in daemon.said("B wins")[0]


REFUSALS = {
    "already met": ["--check", "true"],
    "no-such-runner: not found. A fresh worktree": ["--check", "no-such-runner"],
    "cannot run in a worktree": ["--check", "sh uncommitted.sh"],
    "The guard `./nothing` cannot run": ["--guard", "./nothing"],
    "The setup `exit 3` exited 3": ["--setup", "exit 3"],
    "finds no number": ["--check", "true", *METRIC],
    "goes with one of --below and --above": ["--metric", "x"],
    "no regular expression": ["--metric", "(", "--below", "1"],
    "finite number": ["--metric", "x", "--below", "nan"],
    "not in the range": ["--rounds", "0"],
    "needs two racers": ["--racer", "A"],
    "No such option": ["--fast"],
    "seems to hold a secret": ["--check", "API_TOKEN=a8f3k2j9x7q1 make"],
    "no pattern of paths": ["--protect", "../x"],
}


def test_refusals_start_nothing(track):
    track.racer("A", SOLVE).racer("B", MISS)
    (track.repo / "uncommitted.sh").write_text("exit 1\n")

    async def scenario(daemon):
        for words, options in REFUSALS.items():
            await do(daemon, track.line("--yes", *options))
            assert words in daemon.said()[-1]

    daemon = play(track, scenario)

    assert (daemon.rows("select * from task"), track.starts("A"), track.leftovers()) == ([], 0, [])
    assert not daemon.rows("select 1 from settings where setup != ''")
