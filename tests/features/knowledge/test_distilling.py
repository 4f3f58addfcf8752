"""What the checks let through of a model's claims."""

import pytest

from pair.features.knowledge.prompts import Said, distil
from pair.search.past_questions import looks_back
from tests.support.checking import with_checker
from tests.support.memory import Distiller
from tests.support.model_server import ModelServer
from tests.support.verdicts import agreeing, doubting


def kept(turns, quote, kind="decision", text=None, judge=None, **more):
    """The findings, and the judge's last request. A turn that starts with `>` is Pair's."""
    chat = [Said(str(n), "pair" if turn[0] == ">" else "you", turn.lstrip(">")) for n, turn in enumerate(turns)]
    with ModelServer({"entries": [{"quote": quote, "kind": kind, "text": text or quote, **more}]}) as server:
        server.judge = judge or doubting()
        return with_checker(server.model_config(), lambda checker: distil(checker, chat)), "".join(server.judged[-1:])


@pytest.mark.parametrize(
    ("turns", "quote", "kind", "text"),
    [
        (["We go with SQLite for jobs."], "We go with Redis for jobs.", "decision", None),
        (["We go with SQLite for jobs."], "", "decision", "We go with SQLite for jobs."),
        (["We go with SQLite for jobs."], "We go with SQLite", "decision", "We go with SQLite 3.40 for jobs."),
        (["See:\n```\nnames must be short\n```"], "names must be short", "constraint", None),
        (["We're not adding Redis."], "We're not adding Redis.", "rejection", None),
        (["Ideas?", ">I suggest SQLite for jobs."], "I suggest SQLite for jobs.", "decision", None),
    ],
)
def test_code_drops_what_the_user_did_not_say(turns, quote, kind, text):
    assert kept(turns, quote, kind, text) == ([], "")


def test_a_rejection_in_any_language_keeps_its_whole_sentence_and_reason():
    said = "Redis kommt nicht rein weil es Jobs verliert."
    [finding], _ = kept([f"Hm. {said}"], "redis kommt", "rejection", "Kein Redis.", reason="weil es Jobs verliert")
    assert (finding.text, finding.quote, finding.reason) == ("Kein Redis.", said, "weil es Jobs verliert")


def test_the_judge_sees_the_turns_that_may_take_a_decision_back():
    found, judged = kept(["Redis for jobs.", ">Fine.", "Scratch that."], "Redis for jobs", judge=doubting("Redis"))
    assert (found, "Scratch that." in judged) == ([], True)


def test_a_yes_confirms_what_pair_proposed():
    [finding], _ = kept([">Hm. I suggest jitter.", "sí, hazlo"], "I suggest jitter", text="Usar jitter.")
    assert (finding.quote, finding.cites) == ("I suggest jitter.", ("0", "1"))


def test_with_a_model_that_fails_the_exam_the_rules_find_the_decisions():
    found, _ = kept(["I'll grab lunch. We'll use SQLite for jobs."], "I'll grab lunch.", judge=agreeing)
    assert [finding.text for finding in found] == ["We'll use SQLite for jobs."]


def test_a_promise_that_the_rules_cannot_read_is_proposed_when_the_session_ends(story):
    said = "Ich schicke Ann morgen das Schema."
    with Distiller([(said, "promise", "Ann das Schema schicken")]) as partner:
        played = story(**partner.settings()).open("chat").say(said).say("/end").wait(minutes=1).play()
    assert played.rows("SELECT text, state FROM promise") == [("Ann das Schema schicken", "proposed")]


def test_which_questions_look_back():
    past = ["Why did we drop it?", "we’ve tried that, no?", "what broke LAST WEEK", "do you remember the fix?"]
    past += ["have I seen this error before?", "didn't I fix this?", "why was redis ruled out?"]
    past += ["why do we return the descriptor?", "why don't we use redis?"]
    present = ["what is the last item?", "did it pass?", "should we try redis?", "why is `yesterday()` slow?"]
    present += ["what did I just break?", "why was my push rejected?"]

    assert list(filter(looks_back, past + present)) == past
