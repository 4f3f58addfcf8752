"""What a question carries to the Partner, and how chat lines are sorted."""

import re

import pytest

from pair.features.partner.context import Context
from pair.workspace.files import Files
from tests.support.partner import Partner
from tests.support.story import FILES


@pytest.fixture
def partner():
    with Partner(answer=["It is ", "the timeout."]) as server:
        yield server


def changes(prompt):
    return re.findall(r"^(\S+:\d+: .*)$", prompt.partition("any earlier read of them is stale")[2], re.MULTILINE)


def test_it_carries_the_goal_the_cursor_and_the_runs_and_is_streamed(story, partner):
    day = story(**partner.settings()).open("chat").move("src/billing.py", 12)
    played = day.pytest("test_backoff", error="TimeoutError").run("ls", 0, "src\n").say("why {{ x }}?").play()

    prompt = partner.asked("why {{ x }}?")
    for expected in ("reconnect after sleep", "src/billing.py:12", "RATE_12 = 12", "pytest -q", "TimeoutError"):
        assert expected in prompt
    assert "".join(delta["text"] for delta in played.received("delta", "chat")) == "It is the timeout."
    assert played.said("timeout.") == ["It is the timeout."]


def test_it_carries_the_lines_changed_since_the_last_turn_as_they_are_now(story, partner):
    day = story(**partner.settings()).edit("src/ws.py", 20, "old = 1").edit("src/ws.py", 20, "new = 2")
    day.edit("src/ws.py", 1, "a = 1\nb = 2").say("one?").edit("src/billing.py", 3, "late = 3").say("two?").say("three?")
    day.edit("docs/guide.md", 1, "\n".join(f"word {number}" for number in range(80))).say("four?").play()

    assert changes(partner.asked("one?")) == ["src/ws.py:1: a = 1", "src/ws.py:2: b = 2", "src/ws.py:21: new = 2"]
    assert changes(partner.asked("two?")) == ["src/billing.py:3: late = 3"]
    assert "stale" not in partner.asked("three?")
    assert len(changes(partner.asked("four?"))) == 60


def test_deleted_lines_come_beside_what_replaced_them(story, partner):
    day = story(**partner.settings()).edit("src/ws.py", 20, "new = 2").say("one?")
    day.edit("src/ws.py", 20, "newer = 3").save("src/ws.py").say("two?").play()

    assert "src/ws.py:20 was: SETTING_20 = 20\nsrc/ws.py:20: new = 2" in partner.asked("one?")
    assert "src/ws.py:20 was: new = 2\nsrc/ws.py:20: newer = 3" in partner.asked("two?")


@pytest.mark.parametrize(
    ("file", "shown"), [("a.py", ["a.py:2-3\n    2 two\n    3 API_TOKEN=[masked]"]), ("hr.py", [])]
)
def test_a_selection_is_the_buffers_text_masked_unless_the_file_is_private(tmp_path, file, shown):
    files = Files(tmp_path, ("hr.py",), {file: ["one", "two", "API_TOKEN=hunter2hunter2", "four"]})
    context = Context(files, {}, None, [], (), frozenset(), selection=(file, 2, 3))

    assert [part.text for part in context.parts()] == shown


def test_named_files_errors_and_instructions_go_along_masked_and_private_files_do_not(story, partner):
    more = {
        "AGENTS.md": "Use tabs.\nAPI_TOKEN=hunter2hunter2\n",
        "my notes.md": "Spaced out.\n",
        ".env": "CLOSED=word\n",
    }
    day = story(files=FILES | more, **partner.settings(contextWindow=32_000)).move("src/ws.py", 1)
    day.do("diagnostic", file="src/ws.py", line=2, text="undefined name")
    question = 'see @src/billing.py:3, @"my notes.md" (@.env) @../x @./ and @property, me@docs/guide.md?'
    played = day.say("/context @src/billing.py").say(question).say("and then?").play()

    prompt, card = partner.asked(question), played.said("With each question")[0]
    for expected in ("   30 RATE_30 = 30", "src/ws.py:2: undefined name", "Use tabs.", "API_TOKEN=[masked]"):
        assert expected in prompt and expected in card
    for expected in ("Spaced out.", ".env is private", "../x is outside the project", " entries:\nAGENTS.md"):
        assert expected in prompt
    assert not re.search("hunter2|CLOSED|Words\\.|property is", prompt)
    assert partner.asked("and then?").index("Use tabs.") < partner.asked("and then?").index(question)


def test_the_whole_chat_goes_along_and_is_summed_up_once_it_outgrows_the_window(story):
    def respond(body):
        return "They asked about sleep." if "new summary" in body["messages"][-1]["content"] else "word " * 140

    with Partner() as partner:
        partner.respond = respond
        day = story(**partner.settings())
        for number in range(12):
            day.say(f"question {number}?")
        played = day.say("/context").say("/clear").say("afresh?").play()

    [summing] = [request.text for request in partner.requests if "new summary" in request.text]
    last = partner.asked("question 11?")
    assert "question 0?" in partner.asked("question 8?")
    assert all((f"question {number}?" in summing) != (f"question {number}?" in last) for number in range(12))
    assert "They asked about sleep." in last and played.said("summary: They asked about sleep.")
    assert "They asked" not in partner.asked("afresh?")


def test_unsaved_changes_still_go_along_after_a_restart(story, partner):
    story(**partner.settings()).edit("src/ws.py", 20, "unsaved = 1").restart().ex("Pair ask well?").play()

    assert changes(partner.asked("well?")) == ["src/ws.py:20: unsaved = 1"]


def test_it_carries_the_last_note_and_nothing_older(story, partner):
    day = story(**partner.settings()).open("chat").commit("Oldest work").say("an old question?").say("/end")
    day.after(hours=2).move("src/ws.py", 1).commit("Newer work").say("/end").after(hours=2).say("what now?").play()

    prompt = partner.asked("what now?")
    assert "Newer work" in prompt
    assert "Oldest work" not in prompt
    assert "an old question?" not in prompt


def test_a_small_window_keeps_the_question_and_the_goal(story, partner):
    day = story(**partner.settings(contextWindow=1200))
    day.edit("src/ws.py", 1, "\n".join(f"value_{number} = {'word ' * 40}" for number in range(60))).say("fits?").play()

    prompt = partner.asked("fits?")
    assert "reconnect after sleep" in prompt
    assert len(prompt) < 1200 * 4


def test_the_context_card_shows_what_goes_along_and_switches_a_source_off(story, partner):
    day = story(**partner.settings()).edit("src/ws.py", 9, "mine = 1").pytest("test_backoff").say("/context")
    day.say("/context off runs").say("/context off nonsense").restart().say("one?").say("/context on runs").say("two?")
    played = day.play()

    card, without_runs, _ = played.said("With each question")
    assert "Goal, from the branch: reconnect after sleep" in card
    assert "test_backoff" in card
    assert "runs: (switched off)" in without_runs
    assert all(line[4:] in partner.asked("one?") for line in without_runs.splitlines() if line.startswith("    "))
    assert "test_backoff" not in partner.asked("one?")
    assert "test_backoff" in partner.asked("two?")
    assert played.said("The sources are")


def test_an_answer_that_a_restart_cut_off_comes_once(story, partner):
    played = story(**partner.settings()).say("why?").after(seconds=0).restart().wait(seconds=1).play()

    assert played.said("timeout.") == ["It is the timeout."]


def test_a_failing_model_gets_one_clear_line(story):
    with Partner(answer=401) as refusing:
        played = story(**refusing.settings()).ex("Pair ask why?").play()

    assert played.states("answer")[-1] == "failed"
    assert [text.count("\n") for text in played.said("No answer: ", "nvim")] == [0]


def test_without_a_model_pair_says_how_to_set_one_up_and_sorts_lines(story):
    played = story().say("/etc/hosts is wrong").say("/ned").say("  /Help   END ").ex("Pair contxt").play()

    assert played.rows("SELECT text FROM thought") == [("/etc/hosts is wrong",)]
    assert len(played.said("`pair setup`")) == 1
    assert played.said("There is no /ned. Did you mean /")
    assert played.said("/end [STEP]\n    End the session")
    assert played.said("Did you mean :Pair context?", "nvim")


def test_help_in_neovim_knows_the_commands_that_the_plugin_carries_out(story):
    played = story().ex("Pair help panel").ex("Pair pannel").ex("Pair start now").say("/panel").play()

    assert played.said(":Pair panel\n    Go into the panel.", "nvim")
    assert played.said("Did you mean :Pair panel?", "nvim")
    assert played.said("takes no argument", "nvim")
    assert played.said("There is no /panel.")
