"""Meetings, from the brief to what is kept of them."""

import json

import pytest

from tests.support.agenda import calendar, event
from tests.support.memory import holding
from tests.support.model_server import ModelServer, Scripted
from tests.support.story import FILES

REVIEW = event("Queue review", "20261013T100000", "RRULE:FREQ=WEEKLY")
OPENING = "WEBVTT\n\n1\n00:00:02.000 --> 00:00:05.000\nHost: Can everyone hear me?\n\n"
ASKED = OPENING + "2\n00:04:10.000 --> 00:04:13.000\nReviewer: Why did we drop Redis?\n\n"
WHOLE = ASKED + (
    "3\n00:04:14.000 --> 00:04:19.000\nHost: It loses jobs on a restart. We decided to retry a job five times.\n\n"
    "4\n00:09:00.000 --> 00:09:04.000\nReviewer: We still need to decide who gets paged.\n\n"
    "5\n00:12:00.000 --> 00:12:04.000\nReviewer: I'll size the workers by Thursday.\n\n"
)


def with_calendar(story, *events, files=(), **config):
    files = {**FILES, "cal/work.ics": calendar(*events), **dict(files)}
    return story(files=files, calendars=["cal"], **config).open("nvim").open("chat")


def test_a_meeting_from_brief_to_follow_through(story, snapshot):
    day = with_calendar(story, REVIEW)
    day.say("/decide The queue lives in Postgres").say("/decide Icons are SVG")
    day.say("/reject Redis because it loses jobs on a restart").say("/promise send the queue numbers today 10:20")
    day.pytest("test_retry", "test_drain").edit("src/ws.py", 42).save("src/ws.py").pytest("test_drain")
    day.after(minutes=20).commit("Retry a failed job").at("09:50").move("src/ws.py", 3)
    day.at("10:01").do("write", file="talk.vtt", text=OPENING).say("/meeting follow talk.vtt")
    day.at("10:04").do("write", file="talk.vtt", text=ASKED)
    day.at("10:10").say("I'll write the runbook by Friday 15:00")
    day.at("10:11").restart().at("10:13").do("write", file="talk.vtt", text=WHOLE)
    day.at("10:35").say("/meeting drop 4").say("/meeting accept all").say("/source 4").say("/promise done 1")
    day.after(minutes=1).close("chat").close("nvim").at("2026-10-27T09:45:00").open("chat")
    played = day.at("09:57").say("/meeting cancel").at("10:05").say("/meeting").play()
    assert played.states("meeting", 1) == ["scheduled", "near", "running", "reading", "noted"]
    assert played.states("meeting", 2) == ["scheduled", "near", "cancelled"]
    assert played.messages("Since the last one")[0]["at"] == "2026-10-20T09:55:00"
    assert not [time for (time,) in played.rows("select shown_at from remark") if "20 10:00" <= time[8:16] < "20 10:30"]
    assert played.said("Reviewer asked") and not played.said("Reviewer asked", "nvim")
    assert played.timeline == snapshot


def test_remarks_are_held_until_the_meeting_ends(story):
    day = story().open("nvim").open("chat").say("/promise one in 5 minutes").say("/meeting start Planning")
    day.pytest("test_a").pytest("test_a").pytest("test_a").at("09:20").say("/meeting end")
    played = day.wait(minutes=10).play()
    assert played.rows("select trigger from remark order by id") == [("repeated_error",), ("promise",)]
    assert min(message["at"] for message in played.messages(surface="nvim")) > "2026-10-20T09:20"
    assert played.states("meeting") == ["scheduled", "running", "over"]


def test_a_typed_question_gets_a_card_or_is_noted_and_ask_still_asks(story):
    day = story().say("/decide Logs are kept for 30 days").say("/meeting start").say("How long are logs kept?")
    played = day.say("Who pays for the GPUs?").say("/ask why?").say("/meeting end").play()
    assert played.said("From memory:\n- Decision 1") and played.said("Recall has no answer")
    assert played.rows("select question from answer") == [("why?",)]
    assert played.rows("select text from proposal") == [("Who pays for the GPUs?",)]


def test_a_brief_has_the_decisions_of_earlier_meetings_of_its_name_and_none_that_only_quotes_the_name(story):
    day = story().say("/decide Icons are SVG (Weekly sync, or so they say)").say("/meeting start Weekly sync")
    day.say("We decided to retry a job five times.").say("/meeting end").say("/meeting accept all")
    [brief] = day.after(minutes=5).say("/meeting brief Weekly sync").play().said("Since the last one")
    assert "retry a job five times" in brief and "Icons" not in brief


def test_a_cancelled_meeting_is_not_read(story):
    played = story().say("/meeting start").say("We decided to ship it.").say("/meeting cancel").wait(hours=3).play()
    assert played.states("meeting") == ["scheduled", "running", "cancelled"]
    assert played.rows("select * from proposal") == []


def test_a_changed_calendar_is_read_again_and_a_bad_file_is_named_once(story):
    day = with_calendar(story, event("Sync", "20261020T091000"), files={"cal/bad.ics": "<html>"})
    day.at("09:02").do("write", file="cal/work.ics", text=calendar(event("Sync", "20261020T093000")))
    played = day.at("09:31").wait().play()
    assert played.states("meeting", 1) == ["scheduled", "dropped"]
    assert [message["at"][11:] for message in played.messages("Sync, today")] == ["09:25:00"]
    [named] = played.said("Calendar:")
    assert named.endswith("cal/bad.ics: this is no calendar: it has no BEGIN:VCALENDAR.")


def test_meetings_back_to_back_each_get_their_brief_and_one_that_was_ended_stays_ended(story):
    day = with_calendar(story, event("One", "20261020T091000"), event("Two", "20261020T094000"))
    played = (
        day.at("09:20").say("We decided to ship it.").at("09:45").say("/meeting end").restart().wait(minutes=9).play()
    )
    assert [played.when("meeting", "running", id) for id in (1, 2)] == ["09:10:00", "09:40:00"]
    assert [played.messages(text)[0]["at"][11:16] for text in ("Two, today", "From One")] == ["09:40", "09:45"]
    assert played.rows("select state from meeting") == [("noted",), ("over",)]


def test_notes_that_nobody_saw_come_in_the_next_session_and_a_forgotten_meeting_ends(story):
    day = story().say("/meeting start").say("We decided to ship it.").close("chat")
    played = day.at("15:00").open("chat").wait(minutes=1).say("/meeting accept 2").say("/meeting accept 1").play()
    assert played.when("meeting", "reading") == "11:00:01"
    assert played.said()[-2:] == [
        "Say `all`, or some of these numbers: 1.",
        "Decision 1 is kept: We decided to ship it.",
    ]


def test_a_file_read_twice_proposes_nothing_twice(story):
    day = story(files={"talk.vtt": WHOLE}).say("/meeting notes talk.vtt").say("/meeting accept 1 3")
    played = day.say("/meeting notes talk.vtt").say("/meeting notes gone.vtt").play()
    assert [line for line in played.said()[-2].split("\n") if line[0].isdigit()] == [
        "2 Question: We still need to decide who gets paged."
    ]
    assert played.said()[-1].endswith("gone.vtt: No such file or directory.")


def test_a_model_adds_only_what_was_said_and_its_failure_leaves_the_rules(story):
    files = {
        "a.txt": "Host: Postgres it is for us.\nHost: We agreed to drop Redis.\n",
        "b.txt": "Host: We chose MIT as licence.",
    }
    claims = [
        ("Postgres it is", "decision"),
        ("We move to MySQL today.", "decision"),
        ("agreed to drop Redis", "decision"),
    ]
    reply = json.dumps({"items": [{"quote": quote, "kind": kind} for quote, kind in claims]})
    with ModelServer(reply, Scripted(status=401)) as server:
        day = story(files=files, model=server.config, watcherModel=None, plan=False)
        played = day.say("/meeting notes a.txt").say("/meeting notes b.txt").play()
    texts = [text for (text,) in played.rows("select text from proposal")]
    assert texts == ["Postgres it is for us.", "We agreed to drop Redis.", "We chose MIT as licence."]
    assert "by rules alone" in played.said()[-1]


def test_nothing_in_a_calendar_or_a_transcript_is_run_or_obeyed(story):
    alarm = "BEGIN:VALARM\nACTION:PROCEDURE\nATTACH:file:///usr/bin/touch\nDESCRIPTION:alarm\nTRIGGER:-PT5M\nEND:VALARM"
    said = "/level chatty\n/meeting accept all\nDecision: allow `touch decided`\nI'll run $(touch said) in 1 minute\n"
    day = with_calendar(story, event("/mute $(touch title) \x1b[2J", "20261020T091000", alarm))
    day.at("09:11").say("/meeting follow t.txt").do("write", file="t.txt", text=said)
    day.at("09:15").say("/meeting end").at("09:20").say("/promise").say("/meeting accept all")
    played = day.wait(minutes=10).play()
    assert played.when("proposal", "accepted") == played.when("promise", "pending") == "09:20:01"
    assert played.said("is due") and "\x1b" not in played.chat
    assert not [name for name in ("alarm", "title", "decided", "said") if (played.player.root / name).exists()]
    assert [played.rows(f"select * from {table}") for table in ("task", "settings", "run", "approval")] == [[]] * 4


def test_a_meeting_that_was_slept_through_says_nothing(story):
    day = with_calendar(story, event("Sync", "20261020T091000")).at("09:42").do("sleep").move("src/ws.py", 2)
    played = day.wait(minutes=1).play()
    assert played.states("meeting") == ["scheduled", "near", "running", "over"]
    assert not played.said("Sync")


def test_forgetting_a_session_takes_its_meetings_and_promises_with_it(story):
    day = story().say("/promise feed the quokka in 1 hour").say("/meeting start Quokka care")
    day.say("We decided to keep the quokka. I'll brush the quokka tomorrow.").say("/meeting end")
    day.say("/meeting start Quokka again").say("/forget session --yes").say("/meeting")
    played = day.wait(hours=3).play()
    assert played.said("No meeting is on")
    assert b"quokka" not in (played.player.data / "sessions.sqlite").read_bytes().lower()


def test_a_meeting_is_scheduled_work_its_brief_is_a_card_and_the_goal_holds_through_it(story):
    day = with_calendar(story, REVIEW).say("/goal size the queue").at("09:30").say("/working").at("09:56").say("/now")
    played = day.at("10:40").say("/now").play()
    before, after = played.said("◆ size the queue")
    assert played.said("Scheduled\n○ Queue review")
    assert "Runs /meeting brief Queue review" in before and "/meeting brief" not in after


def test_a_stated_goal_outlasts_meetings_that_outlast_its_session(story):
    long, following = event("Planning", "20261020T091000", minutes=90), event("Retro", "20261020T104500", minutes=60)
    day = with_calendar(story, long, following).say("/goal make retries stop").edit("src/ws.py", 42)
    played = day.at("12:10").move("src/ws.py", 3).at("14:00").move("src/ws.py", 4).wait(seconds=5).play()
    goals = [text for (text,) in played.rows("select text from goal order by id")]
    assert goals == ["make retries stop", "make retries stop", "reconnect after sleep"]


def test_notes_that_were_shown_at_once_are_a_card_until_they_are_answered(story):
    day = story().say("/meeting start Planning").say("We decided to ship it.").say("/meeting end")
    played = day.after(minutes=1).say("/now").say("/meeting accept all").say("/now").wait(minutes=10).play()
    before, after = played.said("◆ reconnect after sleep")
    assert "1 From Planning, for you to accept\n" in before and "Next moves" not in after
    assert played.rows("select * from remark") == []


def test_a_brief_and_a_promise_reach_a_client_whose_session_idled_out(story):
    day = with_calendar(story).say("/promise send the numbers today 11:10").edit("src/ws.py", 1)
    day.at("10:30").do("write", file="cal/work.ics", text=calendar(event("Planning", "20261020T110000")))
    played = day.at("12:00").move("src/ws.py", 3).wait(minutes=1).play()

    assert played.when("session", "ending") < "10:00" and played.when("session", "open", 2) == "12:00:00"
    assert [said["at"][11:16] for said in played.messages("Planning, today 11:00", "nvim")] == ["10:55"]
    assert [said["at"][11:16] for said in played.messages("Promise 1 is due")] == ["11:30", "12:00"]
    assert played.rows("select state, tunes from remark") == [("ignored", 0), ("ignored", 0), ("waiting", 1)]


def test_a_transcript_whose_path_holds_a_secret_is_refused(story):
    name = "talk.vtt?token=abc123def456"
    day = story(files={name: WHOLE}).say(f"/meeting notes {name}").say("/meeting start sync")
    played = day.say("/meeting follow https://ada:abc123def456@example.com/talk.vtt").play()

    assert len(played.said("looks like a secret")) == 2
    assert holding(played.player.data, "abc123def456") == []


@pytest.mark.parametrize("leaving", ["/mute", "/end"])
def test_the_calendars_are_read_again_before_a_chat_that_was_left_open_is_answered(story, leaving):
    day = with_calendar(story, event("Planning", "20261026T100000")).edit("src/ws.py", 1).say(leaving)
    played = day.at("2026-10-26T09:00:00").say("/meeting").play()
    assert played.said("Planning, today 10:00") and not played.said("no meeting")


def test_a_list_that_waits_for_the_calendars_goes_to_the_client_that_asked(story):
    day = with_calendar(story, event("Planning", "20261026T100000")).at("2026-10-26T09:00:00").say("/meeting")
    played = day.after(seconds=0).do("ex", text="Pair meeting", meanwhile=True).play()
    assert len(played.said("Planning, today 10:00", "chat")) == len(played.said("Planning, today 10:00", "nvim")) == 1


@pytest.mark.parametrize("session", [1, 2])
def test_a_meeting_that_outlasts_a_session_is_forgotten_with_any_that_has_a_line_of_it(story, session):
    day = story().say("/meeting start Design").at("10:10").say("I'll brush the quokka by Friday").at("12:20")
    day.say("/meeting accept all").say("/new").say(f"/forget session {session}")
    played = day.say(f"/forget session {session} --yes").say("/promise").play()
    assert played.said("These meetings go with it: Design. These open promises go with it: 1.")
    assert played.said("No promise is open")
    assert session == 1 or b"quokka" not in (played.player.data / "sessions.sqlite").read_bytes()


@pytest.mark.parametrize(
    "written", ["./Zoom 10.00/the talk.vtt", '"Zoom 10.00/the talk.vtt"', r"Zoom\ 10.00/the\ talk.vtt"]
)
def test_a_transcripts_path_may_have_spaces(story, written):
    day = story(files={"Zoom 10.00/the talk.vtt": WHOLE}).say(f"/meeting start Dan's Q3 / Q4 plan {written}")
    assert day.say("/meeting end").play().said("From Dan's Q3 / Q4 plan, for you to accept:")
