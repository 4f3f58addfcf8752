"""The commands that a remark names are spelled for where it shows."""


def test_neovim_gets_its_own_commands_and_the_users_words_as_they_are(story):
    day = story().open("nvim").open("chat").edit("src/ws.py", 1)
    played = day.say("/promise document /promise in 1 minute").wait(minutes=5).play()

    [due] = [message for message in played.received("message") if message["kind"] == "remark"]
    assert due["text"].endswith("document /promise. /promise done|defer|edit|drop 1")
    assert due["editorText"].endswith("document /promise. :Pair promise done|defer|edit|drop 1")
