"""Races with real git and real racer processes, through a daemon in this process: the rounds and their winners."""

import json

from tests.support.memory import holding
from tests.support.model_server import ModelServer
from tests.support.races import (
    METRIC,
    MISS,
    ROUND,
    SOLVE,
    SOLVE_AT_LENGTH,
    WON,
    constrain,
    do,
    open_track,  # noqa: F401
    play,
    race,
)
from tests.support.repos import git


def test_a_race_is_forgotten_with_its_session(track):
    track.racer("A", SOLVE).racer("B", MISS)
    race(track, then=["/new later", "/race status", "/forget session 1 --yes"])

    assert track.read("answer.txt") == "right\n"
    assert holding(track.home, "answer rightly") == []


def test_a_note_is_forgotten_with_the_session_in_which_it_was_given(track):
    track.racer("A", MISS).racer("B", MISS)
    later = ["/race note mind the first owl", "/new later", "/race note mind the zebra keeper", "/race resume"]
    daemon = race(track, "--rounds", "1", then=[*later, "/race status", "/new again", "/forget session 2 --yes"])

    assert holding(track.home, "zebra keeper") == []
    assert "mind the first owl" in daemon.rows("select notes from race")[0][0]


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
    assert daemon.said("kept nothing. /race note TEXT tells the racers more.\n/race resume goes on")
    assert (track.head, track.leftovers()) == (track.base, [])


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
