import textwrap
from pathlib import Path

import pytest

from pair.errors import PairError
from pair.features.meetings import prompts, transcript
from pair.language import findings
from pair.language.sentences import sentences
from tests.support.agenda import SAVED_AS
from tests.support.checking import with_checker
from tests.support.model_server import ModelServer
from tests.support.verdicts import doubting

SAMPLES = sorted((Path(__file__).parent / "transcripts").iterdir())


def said_in(file, private=()):
    return sentences(transcript.read(file, file.parent, private))


def found_in(tmp_path, text):
    (tmp_path / "notes.txt").write_text(text)
    return [(one.kind, one.text, one.owner) for one in findings.find(said_in(tmp_path / "notes.txt"))]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_one_talk_gives_the_same_notes_in_each_shape(tmp_path, sample, saved_as):
    text, file = sample.read_text(), tmp_path / sample.name
    file.write_bytes(SAVED_AS[saved_as](text))
    said = said_in(file)
    found = findings.find(said)
    assert len(said) == 12
    assert [(one.kind, one.text, one.source.speaker) for one in found] == [
        ("decision", "We decided to keep the queue in Postgres & drop Redis.", "Host"),
        ("commitment", "send the schema to review by Friday", "Reviewer"),
    ]
    rows = (SAVED_AS[saved_as] if "blank" in saved_as else str.encode)(text).decode().split("\n")
    assert all(" ".join(one.source.text.split()[:3]) in rows[one.source.number - 1] for one in found)


def test_an_abbreviation_ends_no_sentence_and_a_question_word_is_nobodys_name(tmp_path):
    notes = "We chose Redis vs. Postgres.\nHow to test the parser.\nI'll send logs, dumps etc. by Friday.\n"
    assert found_in(tmp_path, notes) == [
        ("decision", "We chose Redis vs. Postgres.", ""),
        ("commitment", "send logs, dumps etc. by Friday", ""),
    ]


def test_notes_as_people_type_them(tmp_path):
    notes = """# Planning
Decision: the API stays on v2.
Action: Ops to rotate the keys by Monday
TODO: write the changelog

## Open questions
- Pricing for the free tier
- Who reviews the migration?

We talked about the weather.
Is CI green?
Yes, since noon.
Should refunds be idempotent?

Decisions:
1. Logs are kept for 30 days
"""
    assert found_in(tmp_path, notes) == [
        ("decision", "The API stays on v2.", ""),
        ("commitment", "rotate the keys by Monday", "Ops"),
        ("commitment", "write the changelog", ""),
        ("question", "Pricing for the free tier", ""),
        ("question", "Who reviews the migration?", ""),
        ("question", "Should refunds be idempotent?", ""),
        ("decision", "Logs are kept for 30 days", ""),
    ]


def captions(*cues):
    return "WEBVTT\n" + "".join(f"\n00:00:{at:02}.000 --> 00:00:{at:02}.900\n{cue}\n" for at, cue in enumerate(cues))


@pytest.mark.parametrize("name", ["iPhone de Marie", "+1 415 555 0100", "Wei Zhang | Acme", "jane doe"])
def test_a_commitment_keeps_its_speaker_whatever_zoom_calls_them(tmp_path, name):
    talk = captions("Host: Hello.", f"{name}: I'll rotate the keys.")
    assert found_in(tmp_path, talk) == [("commitment", "rotate the keys", name)]


def test_a_colon_in_captions_without_names_is_part_of_the_sentence(tmp_path):
    talk = captions("Hello.", "We decided one thing: logs are kept.", "Bye.")
    assert found_in(tmp_path, talk) == [("decision", "We decided one thing: logs are kept.", "")]


def test_a_sentence_goes_on_past_a_listeners_murmur(tmp_path):
    talk = captions("<v Host>We agreed to ship it,</v>", "<v Reviewer>Mm-hmm.</v>", "<v Host>but only in May.</v>")
    assert found_in(tmp_path, talk) == [("decision", "We agreed to ship it, but only in May.", "")]


def talk_in(tmp_path, text):
    (tmp_path / "talk.txt").write_text(text)
    return [f"{line.speaker}|{line.text}" for line in said_in(tmp_path / "talk.txt")]


@pytest.mark.parametrize("width", range(32, 80, 3))
def test_a_hard_wrapped_transcript_reads_as_it_did_unwrapped(tmp_path, width):
    turns = [
        "Host: We decided to drop the old tables only after the backup has reached Frankfurt. Nobody objects to it.",
        "Reviewer: That is what we did last year. I'll send the new schema and the runbook to Ann by Friday 15:00.",
    ]
    wrapped = "\n".join(textwrap.fill(turn, width) for turn in turns)
    assert talk_in(tmp_path, wrapped) == talk_in(tmp_path, "\n".join(turns))


def test_a_wrapped_note_is_whole_and_notes_without_full_stops_stay_apart(tmp_path):
    assert talk_in(tmp_path, "We decided to drop the tables only\nafter the backup.") == [
        "|We decided to drop the tables only after the backup."
    ]
    for notes in (
        "Queue Review\nwe chose Postgres\nredis goes",
        "We decided to keep the queue in Postgres\nSam will go.",
    ):
        assert len(talk_in(tmp_path, notes)) == notes.count("\n") + 1
    assert found_in(tmp_path, "Decisions:\n- Logs are kept\n  thirty days\n- Redis goes\n") == [
        ("decision", "Logs are kept thirty days", ""),
        ("decision", "Redis goes", ""),
    ]


@pytest.mark.parametrize(
    ("cues", "said"),
    [
        (["Keep it <200 ms and errors >1."], ["|Keep it <200 ms and errors >1."]),
        (["{\\an8}<i>Use</i> Vec<String>, Box<U> &amp; a&not."], ["|Use Vec<String>, Box<U> & a&not."]),
        (
            ["we chose<00:00:01.000><c> Redis</c>", "we chose Redis\nfor now", "for now\nat least"],
            ["|we chose Redis for now at least"],
        ),
        (
            ["Host: We", "Host: We chose Redis.", "We chose Redis.\nIt is fast."],
            ["Host|We chose Redis.", "Host|It is fast."],
        ),
        (["<v A>I'll do it.</v>", "<v B>I'll do it.</v>"], ["A|I'll do it.", "B|I'll do it."]),
        (["No.", "No tests go."], ["|No.", "|No tests go."]),
        (["<v A>Who?</v> <v.loud B>I will.</v>"], ["A|Who?", "B|I will."]),
        (["Ann: Who? Bob: I will."], ["Ann|Who?", "Bob|I will."]),
        (["- Ann: We could wait\n- I will not"], ["Ann|We could wait", "|I will not"]),
        (["Redis Streams\nis what we chose."], ["|Redis Streams is what we chose."]),
        (["Hello.", "Next Monday\nI will go.", "Bye."], ["|Hello.", "|Next Monday I will go.", "|Bye."]),
        (["Ann Lee\nHello.", "Bob Ray\nBye."], ["Ann Lee|Hello.", "Bob Ray|Bye."]),
        (["The limit is\n42", "Bye."], ["|The limit is 42 Bye."]),
    ],
)
def test_captions_give_what_was_said_by_who_said_it(tmp_path, cues, said):
    assert talk_in(tmp_path, captions(*cues)) == said


@pytest.mark.parametrize("shape", [str, captions])
def test_a_meeting_on_one_line_is_read_to_its_end(tmp_path, shape):
    talk = shape("Host: " + "It rained all day. " * 300 + "We decided to drop Redis.")
    assert found_in(tmp_path, talk) == [("decision", "We decided to drop Redis.", "")]


def test_a_placeholder_or_a_ticked_box_is_no_item(tmp_path):
    notes = "Action items:\n- [x] book the room\n- [ ] renew the cert\nOpen questions:\n- None\n\nIt rained all day.\n"
    assert found_in(tmp_path, notes) == [("commitment", "renew the cert", "")]


def test_a_spoken_question_is_open_only_when_somebody_says_so(tmp_path):
    talk = "Host: Should we shard the database?\nReviewer: We still need to decide on sharding."
    assert found_in(tmp_path, talk) == [("question", "We still need to decide on sharding.", "")]


@pytest.mark.parametrize(
    "line",
    [
        "Maybe we'll use Kafka.",
        "If we decided to drop it, that would hurt.",
        "I don't think we agreed on that.",
        "I won't send the schema by Friday.",
        "I'll be out on Friday.",
        "It will ship by Friday.",
        "Agreed.",
        "I doubt we'll ship this by March.",
        "I'll go ahead and stop sharing.",
        "Let's keep it short today.",
        "Any other questions?",
    ],
)
def test_talk_that_settles_nothing_is_left_alone(tmp_path, line):
    assert found_in(tmp_path, f"Host: {line}\nReviewer: We talked about that at length.") == []


@pytest.mark.parametrize(
    ("line", "deed"),
    [
        ("I’ll send the schema by Friday", "send the schema by Friday"),
        ("Thanks. Tomorrow I will rerun the benchmark.", "rerun the benchmark Tomorrow"),
        ("remind me to rotate the keys", "rotate the keys"),
        ("Remind me in 2 hours to talk to Ann.", "talk to Ann in 2 hours"),
        ("remind me how to rebase", None),
        ("I need to answer the review by 15:00", "answer the review by 15:00"),
        ("I'll try that", None),
        ("I'll grab a coffee in 5 minutes", None),
        ("I'll run out of time tomorrow", None),
        ("I'll walk the dog at 15:00", None),
        ("I'll rename the class", None),
        ("Maybe I'll send it by Friday", None),
        ("Do you think I'll finish this by Friday?", None),
        ('The ticket says "I\'ll send the schema by Friday"', None),
    ],
)
def test_a_chat_line_is_a_promise_only_in_the_users_own_firm_words(line, deed):
    found = findings.promised_in(line)
    assert (found and found.text) == deed


def test_a_models_item_stands_only_on_a_sentence_that_was_said_and_that_the_judge_accepts(tmp_path):
    (tmp_path / "t.txt").write_text("Host: Dann eben Postgres, nicht Redis.\nHost: Maybe Kafka is better.\n")
    items = [{"quote": quote, "kind": "decision"} for quote in ("dann eben postgres", "MySQL it is", "Kafka is better")]

    async def read(checker):
        return [found.text async for found in prompts.read(checker, said_in(tmp_path / "t.txt"))]

    with ModelServer({"items": items}) as server:
        server.judge = doubting("Maybe")
        assert with_checker(server.model_config(), read) == ["Dann eben Postgres, nicht Redis."]


def test_secrets_are_masked_and_lines_keep_their_numbers(tmp_path):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA7\nMIIEowIBAAKCAQEA8\n-----END RSA PRIVATE KEY-----\n"
    (tmp_path / "t.txt").write_text(f"{key}Host: We decided to use \x1b[31mAPI_TOKEN=hunter2hunter2 for now.\n")
    [found] = findings.find(said_in(tmp_path / "t.txt"))
    assert found.source.number == 5 and "hunter2" not in found.text and "\x1b" not in found.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".env", b"A=1", "private"),
        ("hr/one.txt", b"Words.", "private"),
        ("t.docx", b"PK\3\4", "not a text file"),
        ("t.vtt", b"<html>Sign in</html>", "no cue"),
    ],
)
def test_a_bad_transcript_is_named_with_its_cause(tmp_path, name, content, cause):
    file = tmp_path / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    with pytest.raises(PairError, match=f"{name}: .*{cause}"):
        transcript.read(file, tmp_path, ("hr/",))


@pytest.mark.parametrize(
    "said",
    ["the password is\n\n00:02.000 --> 00:03.000\nhunter2x now", "use <b>API_TOKEN</b>=hunter2x now"],
    ids=["two captions", "markup"],
)
def test_a_secret_is_masked_that_only_shows_in_the_whole_sentence(tmp_path, said):
    (tmp_path / "talk.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{said}\n")
    [sentence] = said_in(tmp_path / "talk.vtt")
    assert sentence.text.endswith("[masked] now")
