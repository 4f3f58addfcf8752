"""Which commits a session is credited with."""


def subjects(played):
    return [subject for (subject,) in played.rows('SELECT subject FROM "commit" ORDER BY id')]


def test_a_commit_that_no_shell_reported_is_work_and_done(story):
    played = story().open("nvim").do("write", file="new.py", text="").commit("Add a module").ex("Pair end").play()

    assert subjects(played) == ["Add a module"]
    assert "Add a module" in played.said("✓")[0]


def test_an_amended_commit_counts_once_and_an_undone_one_not_at_all(story):
    day = story().open("nvim").commit("Frist").do("commit", message="First", amend=True).restart()
    played = day.edit("src/ws.py", 1).save("src/ws.py").commit("A mistake").do("uncommit").ex("Pair end").play()

    assert subjects(played) == ["First"]
    assert "mistake" not in played.said("✓")[0]


def test_commits_before_and_after_are_not_the_sessions(story):
    day = story().commit("Before").open("nvim").edit("src/ws.py", 1).after(hours=5).do("sleep")
    played = day.after(seconds=0).commit("Hours later").move("src/ws.py", 2).ex("Pair end").play()

    assert subjects(played) == []


def test_a_commit_in_the_last_minute_or_on_a_branch_that_was_left_counts(story):
    day = story().open("nvim").commit("On the first branch").do("switch", branch="other").edit("src/ws.py", 1).ex("wq")
    played = day.after(seconds=30).commit("After quitting").wait(minutes=5).play()

    assert subjects(played) == ["On the first branch", "After quitting"]


def test_a_commit_between_two_joined_sessions_is_in_the_second_note(story):
    day = story().edit("src/ws.py", 1).ex("wq").after(minutes=10).commit("In the gap")
    played = day.after(minutes=5).edit("docs/guide.md", 1).ex("Pair end").play()

    assert "In the gap" in played.said("✓")[-1]


def test_a_secret_in_the_name_of_a_branch_is_masked(story):
    played = story(branch="fix/revoke.ghp" + "_" + "a1b2c3" * 6).open("nvim").commit("Revoke it").play()

    assert played.rows("SELECT branch FROM session") == [("fix/revoke.[masked]",)]
    assert played.rows("SELECT text FROM goal") == [("revoke.[masked]",)]


def test_work_that_is_committed_on_waking_is_in_the_note_of_the_session_that_slept(story):
    day = story().open("nvim").open("chat").edit("src/ws.py", 1, "SETTING_1 = 99").save("src/ws.py")
    played = day.after(hours=9).do("sleep").after(seconds=0).commit("Raise it").wait(minutes=1).play()
    assert "SETTING_1 in src/ws.py is now 99" in played.said("'s end")[0]
