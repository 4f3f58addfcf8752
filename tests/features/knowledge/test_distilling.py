"""What the checks let through of a model's claims."""

import pytest

from pair.features.knowledge.prompts import Claim, Said, borne_out
from pair.search.past_questions import looks_back


def kept(turns, quote, kind, text=None):
    """A turn that starts with `>` is Pair's."""
    chat = [Said(str(n), "pair" if turn[0] == ">" else "you", turn.lstrip(">")) for n, turn in enumerate(turns)]
    return borne_out([Claim(quote=quote, kind=kind, text=text or quote)], chat)


@pytest.mark.parametrize(
    ("turns", "quote", "kind", "text"),
    [
        (["We go with SQLite for jobs."], "We go with Redis for jobs.", "decision", None),
        (["We go with SQLite for jobs."], "", "decision", "We go with SQLite for jobs."),
        (["We go with SQLite for jobs."], "We go with SQLite", "decision", "We go with SQLite 3.40 for jobs."),
        (["We go with SQLite for jobs."], "We go with SQLite", "decision", "Backups run nightly, off site."),
        (["Should we go with SQLite for jobs?"], "go with SQLite for jobs", "decision", None),
        (["Maybe we go with SQLite for jobs."], "we go with SQLite for jobs", "decision", None),
        (["How do I sort jobs?"], "How do I sort jobs?", "question", None),
        (["Thanks, the tests pass."], "Thanks, the tests pass.", "decision", None),
        (["See:\n```\nnames must be short\n```"], "names must be short", "constraint", None),
        (["We're not adding Redis."], "We're not adding Redis.", "rejection", None),
        (["Ideas?", ">I suggest SQLite for jobs."], "I suggest SQLite for jobs.", "decision", None),
        ([">I suggest SQLite for jobs.", "yes, but not now"], "I suggest SQLite for jobs.", "decision", None),
        ([">The list has three jobs.", "yes"], "The list has three jobs.", "decision", None),
    ],
)
def test_a_doubtful_claim_is_dropped(turns, quote, kind, text):
    assert kept(turns, quote, kind, text) == []


@pytest.mark.parametrize(
    "turns",
    [
        ["I'll grab lunch now."],
        ["I have to leave at five."],
        ["Bob says we must use tabs, but I disagree."],
        ["Sam wants to switch to Postgres."],
        ["If we switch to Postgres we lose the single file."],
        ['The linter says "lines must not exceed 100 characters".'],
        ["TypeError: argument must be str, not bytes"],
        ["Explain why we must use tabs."],
        ["I don't know why test_backoff fails."],
        ["We'll use Redis for jobs.", ">Fine.", "Actually no, scratch that."],
    ],
)
def test_a_cue_alone_settles_nothing(turns):
    assert [kept(turns, turns[0], kind) for kind in ("decision", "constraint", "question")] == [[], [], []]


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        ("I'll use argon2 for passwords.", "decision"),
        ("lets cap retries at five", "decision"),
        ("Legal says we must keep invoices for 7 years.", "constraint"),
        ("We dropped Celery since it might lose tasks.", "rejection"),
        ("I need to decide whether tokens expire.", "question"),
    ],
)
def test_what_the_user_settled_or_left_open_is_kept(turn, kind):
    assert [(finding.kind, finding.text) for finding in kept([turn], turn, kind)] == [(kind, turn)]


@pytest.mark.parametrize(
    ("turn", "quote", "kind", "text"),
    [
        ("We won't use Redis, since it loses jobs.", "use Redis", "rejection", "Use Redis, since it loses jobs."),
        ("We go with tabs instead of spaces.", "we go with TABS", "decision", "We go with spaces instead of tabs."),
        ("Let's cap retries at five.", "cap retries", "decision", "Cap retries at five, forever."),
        ("Payloads must stay under 4 KB.", "must stay", "constraint", "Payloads must stay over 4 KB."),
        ("The pool must be < 9.", "must be", "constraint", "The pool must be > 9."),
        ("Locks must be taken before a write.", "must be", "constraint", "Locks must be taken after a write."),
        ("We'll migrate from MySQL to Postgres.", "migrate", "decision", "We'll migrate to MySQL from Postgres."),
        ("We'll use Redis for jobs in staging.", "use Redis", "decision", "We'll use Redis for jobs."),
        ("ok, we go with postgres for events", "postgres", "decision", "Use PostgreSQL for events."),
    ],
)
def test_words_that_stray_give_way_to_the_users_own(turn, quote, kind, text):
    (finding,) = kept([turn], quote, kind, text)

    assert (finding.kind, finding.text, finding.quote) == (kind, turn, turn)


@pytest.mark.parametrize(
    ("turn", "quote", "text"),
    [
        ("Ok, let's go with sqlite for the job queue", "sqlite", "Use SQLite for the job queue."),
        ("Icons come from a CDN. They must stay under 4 KB.", "They must", "Icons must stay under 4 KB."),
    ],
)
def test_the_model_may_reword_the_opening(turn, quote, text):
    assert [finding.text for finding in kept([turn], quote, "decision", text)] == [text]


def test_the_kind_follows_the_users_wording():
    (finding,) = kept(["Hm. We won't use Redis, since it loses jobs."], "We won't use Redis", "decision")

    assert (finding.kind, finding.reason) == ("rejection", "it loses jobs")


@pytest.mark.parametrize("quote", ["I suggest jitter for the retries.", "yes, do that"])
def test_a_yes_confirms_what_pair_proposed(quote):
    turns = [">Hm. I suggest jitter for the retries.", "yes, do that"]
    (finding,) = kept(turns, quote, "decision", "Use jitter for the retries.")

    assert (finding.quote, finding.cites) == ("I suggest jitter for the retries.", ("0", "1"))


def test_another_script_needs_no_english_cue():
    assert [finding.text for finding in kept(["队列决定用数据库。"], "队列决定用数据库", "decision")] == [
        "队列决定用数据库"
    ]


def test_which_questions_look_back():
    past = ["Why did we drop it?", "we’ve tried that, no?", "what broke LAST WEEK", "do you remember the fix?"]
    past += ["have I seen this error before?", "didn't I fix this?", "why was redis ruled out?"]
    present = ["what is the last item?", "did it pass?", "should we try redis?", "why is `yesterday()` slow?"]
    present += ["what did I just break?", "why was my push rejected?"]

    assert list(filter(looks_back, past + present)) == past
