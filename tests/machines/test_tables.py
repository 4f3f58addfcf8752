"""What must hold of every machine's table, and of the pages drawn from them."""

import shutil

import pytest

from pair.daemon.features import FEATURES
from scripts import generate_docs

# The states that wait with no deadline of their own, and what moves each on.
MOVED_BY = {
    ("session", "unnoted"): "the next daemon's start, if it had work and still lacks its note; at rest until then",
    ("goal", "asking"): "the user's next line; it is of no account once its session's deadline has passed",
    ("goal", "found"): "a branch switch or /goal; at rest until then",
    ("goal", "stated"): "/goal; at rest until then",
    ("goal", "declined"): "a branch switch or /goal; at rest until then",
    ("answer", "queued"): "the closing of the answer before it, which has a deadline",
    ("meeting", "transcribing"): "the end of its listening and of its recording's task, which have deadlines",
    ("plan", "settled"): "a new goal or a last step done; at rest until then",
    ("step", "proposed"): "the saying of its plan, or a plan that replaces it",
    **{("step", state): "a fact or /plan; a step never lapses" for state in ("open", "next", "done")},
    ("step", "shelved"): "the return of its goal; at rest until then",
    ("remark", "shown"): "its handing over to `waiting`, in the same turn",
    **{("remark", state): "a late verdict; at rest until then" for state in ("seen", "ignored", "useful", "noise")},
    **{("routine", state): "/routine; at rest until then" for state in ("proposed", "accepted", "declined")},
    **{
        ("suggestion", state): "a late word from the editor, an undo or a redo; at rest until then"
        for state in ("dismissed", "ignored", "stale", "edited", "undone", "kept")
    },
    **{
        ("race", state): "the end of its job, whose every process has a time limit"
        for state in ("briefing", "racing", "judging", "merging", "proving")
    },
    **{("promise", state): "/promise undo; at rest until then" for state in ("completed", "dismissed")},
    ("meeting", "noted"): "/meeting notes, with another record; at rest until then",
    **{
        ("move", state): "the user's word, or what comes of its action; at rest until then"
        for state in ("taken", "changed", "declined", "taken_back", "carried_through")
    },
    ("raceround", "running"): "the judging or the teardown of its race",
    ("raceround", "unmerged"): "its merge and its proof; at rest if its race is stopped first",
    ("teardown", "running"): "the end of its job, whose every process has a time limit",
    ("time_request", "reading"): "the end of its job",
    ("time_request", "asked"): "the user's answer, or the end of its promise; at rest until then",
    ("task", "queued"): "the end of a running task, which has a deadline",
}

each_machine = pytest.mark.parametrize("machine", FEATURES.machines, ids=lambda machine: machine.name)


@each_machine
def test_every_state_is_reachable(machine):
    reached = {next(iter(machine.states))}
    for _ in machine.states:
        reached |= {edge.dest for edge in machine.edges if edge.dest and reached.intersection(edge.sources)}

    assert reached == machine.states.keys()
    assert {source for edge in machine.edges for source in edge.sources} <= reached


@each_machine
def test_every_waiting_state_has_a_deadline_or_a_known_mover(machine):
    waiting = {source for edge in machine.edges if edge.dest for source in edge.sources}
    timed = {source for timeout in machine.timeouts for source in timeout.sources}

    assert waiting - timed == {state for name, state in MOVED_BY if name == machine.name}


@each_machine
def test_every_timeout_is_explained_and_has_an_edge(machine):
    edges = {(source, edge.trigger) for edge in machine.edges for source in edge.sources}

    assert {(source, timeout.trigger) for timeout in machine.timeouts for source in timeout.sources} <= edges
    assert [timeout.trigger for timeout in machine.timeouts if not timeout.due.__doc__] == []


def test_the_docs_check_finds_stale_missing_and_left_over_pages(tmp_path):
    shutil.copytree(generate_docs.ROOT / "nvim/doc", tmp_path / "nvim/doc")
    generate_docs.refresh(tmp_path, write=True)
    states = tmp_path / "docs/states"
    # Another version of dot draws the same table differently.
    (states / "answer.svg").write_text((states / "answer.svg").read_text().replace("<svg", "<svg "))
    assert generate_docs.refresh(tmp_path, write=False) == []

    (states / "session.md").write_text("# session\n")
    (states / "goal.md").rename(states / "old.md")
    shutil.copy(states / "goal.svg", states / "session.svg")
    found = generate_docs.refresh(tmp_path, write=False)

    assert found == [f"docs/states/{name}" for name in ("session.md", "goal.md", "session.svg", "old.md")]
    assert generate_docs.refresh(tmp_path, write=True) == found
    assert generate_docs.refresh(tmp_path, write=False) == []
