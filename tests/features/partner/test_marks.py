"""What Pair marks under an answer."""

import pytest

from pair.features.checking.answers import CONTRADICTION
from tests.support.partner import Partner
from tests.support.verdicts import doubting


def test_a_place_that_does_not_exist_is_marked_and_the_answer_stays(story):
    answer = "See src/ws.py:42, ws.py:7, src/ws.py:9000, src/gone.py:3, /usr/lib/ssl.py:5 and example.com:8080."
    with Partner(answer=answer) as partner:
        played = story(**partner.settings()).open("chat").say("where?").wait(seconds=5).play()
    assert played.said()[-2:] == [answer, "Pair checked: src/ws.py has no line 9000; this project has no src/gone.py."]
    assert partner.judged == []


@pytest.mark.parametrize("contradicts", [True, False])
def test_a_word_on_the_tests_that_the_runs_contradict_is_marked(story, contradicts):
    with Partner(answer="Alles ist grün.") as partner:
        partner.judge = lambda claim: contradicts if claim == CONTRADICTION else doubting()(claim)
        played = story(**partner.settings()).open("chat").pytest("test_a").say("und?").wait(seconds=5).play()
    assert "Alles ist grün." in partner.judged[-1]
    assert played.said("Pair checked") == ["Pair checked: test_a failed when last run here."] * contradicts


def test_a_place_is_marked_before_the_judge_is_heard(story):
    with Partner(answer="Green, see src/gone.py:3.") as partner:
        partner.judge = lambda claim: claim == CONTRADICTION or doubting()(claim)
        played = story(**partner.settings()).open("chat").pytest("test_a").say("and?").wait(seconds=5).play()
    assert played.said("Pair checked") == [
        "Pair checked: this project has no src/gone.py.",
        "Pair checked: test_a failed when last run here.",
    ]
