"""The five kinds of knowledge, by hand and distilled."""

from datetime import UTC, datetime

from pair.features.knowledge.reports import items
from pair.models import database
from tests.support.memory import Distiller
from tests.support.partner import Partner

KNOWLEDGE = "select kind, text from entry where slot % (1 << 44) < (1 << 22) order by slot"
SQLITE = ("We'll use SQLite for the queue.", "decision", "Use SQLite for the queue.")


def test_a_later_decision_supersedes_and_both_stay_readable(story):
    day = story().open("chat").say("/decide use Redis for the queue").say("/decide use Redis for the cache")
    day.say("/decide use SQLite for the queue").say("/decide replaces 2: no cache at all").say("/source 1")
    played = day.say("/decide replaces 1: use files").say("/decide Use SQLite for the queue.").play()

    assert played.said("supersedes") == [
        "Decision 3 is kept: use SQLite for the queue\nIt supersedes decision 1: use Redis for the queue",
        "Decision 4 is kept: no cache at all\nIt supersedes decision 2: use Redis for the cache",
    ]
    (source,) = played.said("It came from")
    assert "by Test, superseded by decision 3: use Redis for the queue" in source
    assert source.endswith("2026-10-20 09:00: /decide use Redis for the queue")
    assert played.said("already") == ["Decision 1 is superseded already."]
    assert len(played.rows(KNOWLEDGE)) == 4
    with database.reading(played.player.data / "sessions.sqlite") as db:
        oldest = items(db, 1, datetime.now(UTC))[-1]
    assert oldest.text == "Decision 1, superseded by 3: use Redis for the queue"
    assert oldest.actions == ("source 1", "forget 1")


def test_a_decision_cites_its_commit_or_else_the_diff(story):
    day = story().open("nvim").open("chat").say("/decide back off with jitter").commit("Mend the docs")
    day.commit("Add jitter").say("/new billing").say("/decide round half up").edit("src/billing.py", 1)
    played = day.say("/end").say("/source 1").say("/source 2").play()

    ((commit,),) = played.rows("select hash from \"commit\" where subject = 'Add jitter'")
    first, second = played.said("It came from")
    assert f"Source: commit {commit[:12]}" in first
    assert "uncommitted diff of src/billing.py" in second


def test_a_decision_does_not_cite_what_was_done_after_it_was_given_up(story):
    day = story().open("nvim").open("chat").say("/decide use Redis for the queue").say("/decide use NATS for the queue")
    day.commit("Move the queue to NATS").say("/new billing").say("/decide round up").say(
        "/decide replaces 3: round down"
    )
    played = day.edit("src/billing.py", 1).say("/end").play()

    cited = played.rows("select \"commit\" is not null, section is not null from entry where kind = 'decision'")
    assert cited == [(0, 0), (1, 0), (0, 0), (0, 1)]


def test_a_convention_is_rewritten_and_a_rejection_has_its_reason(story):
    day = story().open("chat").say("/convention lines stop at 100").say("/convention lines stop at 120")
    played = day.say("/reject Kafka because of its weight, see docs/queue.md#costs").say("/reject gRPC").play()

    assert played.rows("select text, reason, section from entry") == [
        ("lines stop at 120", None, None),
        (
            "Kafka because of its weight, see docs/queue.md#costs",
            "its weight, see docs/queue.md#costs",
            "docs/queue.md#costs",
        ),
        ("gRPC", None, None),
    ]
    assert len(played.said("It gives no reason")) == 1


def test_an_open_question_heads_each_session_until_it_is_closed(story):
    day = story().open("chat").say("/question do tokens expire?").say("why is it red?").say("/end").close("chat")
    day.at("2026-10-23T09:00:00").open("chat").say("/close 1 after a day").say("/close 1 never").say("/end")
    played = day.close("chat").at("2026-10-24T09:00:00").open("chat").say("/recall tokens").play()

    morning = [entry["text"] for entry in played.messages() if entry["at"].startswith("2026-10-23")]
    assert morning[0].startswith("Last time:")
    assert morning[1] == "Open question 1, 3 days old: do tokens expire?"
    assert morning[2].startswith("Goal")
    assert len(played.said("Open question")) == 1
    assert "closed on 2026-10-23: do tokens expire? — Answer: after a day" in played.chat


def test_bad_commands_are_refused_and_keep_nothing(story):
    day = story().open("chat").say("/constraint API_TOKEN=abc123secret stays put")
    lines = ["/decide", "/decide " + "x" * 2001, "/decide replaces 1: no", "/decide replaces 9: no", "/close 1 yes"]
    lines += [
        "/close",
        "/source ²",
        "/source 99999999999999999999",
        "/recall",
        "/forget",
        "/forget 7",
        "/forget session x",
    ]
    for line in lines:
        day.say(line)
    played = day.play()

    assert played.rows("select count(*) from message where kind = 'error'") == [(len(lines),)]
    assert played.rows("select text, quote like '%abc123%' from entry") == [("API_TOKEN=[masked] stays put", 0)]


def test_constraints_go_along_with_the_turns_that_they_touch(story):
    with Partner() as partner:
        day = story(**partner.settings()).open("nvim").open("chat").say("/constraint src/billing.py uses no floats")
        day.say("/convention no new dependencies").move("src/ws.py", 3).say("first?").move("src/billing.py", 3)
        day.say("second?").say("/context off constraints").say("third?").play()

    assert "no new dependencies" in partner.asked("first?")
    assert "no floats" not in partner.asked("first?")
    assert "- Constraint 1: src/billing.py uses no floats\n- Convention 2" in partner.asked("second?")
    assert "no new dependencies" not in partner.asked("third?")


def test_a_dotted_name_is_not_taken_for_the_only_file_that_a_rule_is_about(story):
    rules = ["never use console.log", "it runs on Node.js 18", "tests never call api.stripe.com"]
    day = story().open("nvim").open("chat").say("/constraint billing.py uses no floats")
    for rule in rules:
        day.say(f"/constraint {rule}")
    (sent,) = day.move("src/ws.py", 3).say("/context").play().said("would be sent")

    assert [rule for rule in rules if rule not in sent] == []
    assert "no floats" not in sent


def test_distilling_keeps_what_the_user_said_once_and_after_the_debrief(story):
    invented = ("We'll use Kafka for the queue.", "decision", "Use Kafka for the queue.")
    with Distiller([SQLITE, SQLITE, invented]) as partner:
        day = story(**partner.settings()).open("chat").say("/constraint stay small").say(f"Good. {SQLITE[0]}")
        played = day.say("/end").restart().say("/debrief").say("/source 2").play()

    assert played.rows(KNOWLEDGE)[1:] == [("decision", "Use SQLite for the queue.")]
    assert played.said("It came from")[0].endswith(f"the user: Good. {SQLITE[0]}")
    assert played.rows("select author from entry where kind = 'decision'") == [("Test",)]
    assert len(partner.chats) == 1
    assert "stay small" not in partner.chats[0]
    order = [entry.get("machine") or entry["text"][:13] for entry in played.entries]
    assert order.index("Session's end") < order.index("distillation")


def test_a_chat_in_which_the_user_said_nothing_costs_no_call(story):
    with Distiller([SQLITE]) as partner:
        day = story(**partner.settings()).open("nvim").edit("src/ws.py", 1).say("/new later")
        played = day.edit("src/ws.py", 2).say("/end").play()

    assert len(played.said("'s end: ")) == 2
    assert partner.chats == []


def test_distilling_is_tried_again_after_a_restart_and_yields_to_a_newer_decision(story):
    with Distiller(401, [SQLITE]) as partner:
        day = story(**partner.settings()).open("chat").say(SQLITE[0]).say("/end").say("/decide use files for the queue")
        played = day.restart().wait(minutes=11).say("/source 2").play()

    assert played.states("distillation") == ["waiting", "reading", "waiting", "reading", "done"]
    assert "superseded by decision 1: Use SQLite for the queue." in played.chat


def test_distilling_gives_up_in_the_end(story):
    with Distiller(401) as partner:
        played = story(**partner.settings()).open("chat").say(SQLITE[0]).say("/end").wait(days=5).play()

    assert played.states("distillation").count("reading") == 4
    assert played.states("distillation")[-1] == "abandoned"
