"""A bare yes or no is never the goal, and Pair says what does answer its question."""

import pytest


@pytest.mark.parametrize("word", ["y", "n", "Yes", "no.", "OK"])
def test_it_is_not_the_goal(story, word):
    played = story(branch="main").open("chat").say("/runs").say(word).say("no more retries").play()
    assert played.said("is no goal")
    assert played.said("Goal: ") == ["Goal: no more retries"]


@pytest.mark.parametrize("branch", ["main", "fix/the-branch-gives-a-goal"])
def test_after_a_question_pair_names_the_command_that_answers_it(story, branch):
    played = story(branch=branch).open("chat").say("/forget session").say("y").say("yes").play()
    command = played.messages("It cannot be undone")[0]["actions"]
    assert played.said("A bare") == [f"A bare yes or no does nothing. You can say: {command}"] * 2
    assert not played.said("Goal: ")
    assert not played.said("is forgotten")
