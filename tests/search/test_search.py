"""What a search finds, and in which order."""

import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair import paths
from pair.models import database
from pair.search import store
from pair.search.dates import take_dates
from pair.search.search import search
from pair.search.wording import NO_MATCH, render
from tests.support.recalled import NOW, THEN, Recalled

SPELLINGS = {
    "call parseHttpHeader on it": ["http", "header parse", "parseHttpHeader", "parse_http_header", "PARSEHTTPHEADER"],
    "RETRY_LIMIT is low": ["limit", "retryLimit", "retry OR", "retries", '"retry'],
    "the résumé of Łukasz Größe": ["resume", "lukasz", "grosse", "re\u0301sume\u0301"],
    "naive cafe": ["naïve café", "ＣＡＦＥ"],
    "我们把重连超时改成了三十秒": ["超时", "重连", "秒", "为什么之前要修改重连超时？"],
    "キャッシュを削除した": ["キャッシュ", "削除"],
    "Перезапуск сервера": ["ПЕРЕЗАПУСК", "сервер"],
    "कैश हटाया गया": ["हटाया"],
    "port it to C++": ["c++", "C++17 port"],
    "plain C is fine": ["c"],
    "see src/ws.ts:42": ["src/ws.ts", "ws.ts", "NEAR(ws"],
    "we don't flush Maria’s queue": ["don't flush", "maria", "queue*", "-queue"],
    "reverted 9f3c2ab41d77e0": ["9f3c2ab", "9f3c2ab41d77e0"],
    "the websocket will reconnect": ["web socket", "reconect", "reconnnect", "reocnnect"],
    "its load balancer needs authentication": ["loadbalancer", "authenticaton"],
    "we bought a licence and rewrote it": ["what did we buy?", "rewrite"],
}


def test_a_line_is_found_by_every_spelling_of_its_words(project):
    for text in SPELLINGS:
        project.chat(text)
    found = {query: project.find(query, 1) for queries in SPELLINGS.values() for query in queries}
    assert found == {query: [text] for text, queries in SPELLINGS.items() for query in queries}


def test_a_word_is_not_respelled_as_another_real_one(db, project):
    project.chat("we moved to mssql and postgis", "the planner is slow", "the planer is sharp")
    Recalled(db, "/other").chat("kubernetes")
    assert [project.find(query) for query in ("mysql", "postgres", "kuberntes")] == [[], [], []]
    assert project.find("planner", 1) == ["the planner is slow"]


def test_any_text_is_a_query_and_stays_in_its_project(db, project):
    other = Recalled(db, "/other")
    for text in SPELLINGS:
        project.chat(text, "and a reply")
        other.chat(text)
        other.know("decision", text)
    pieces = [
        *"\"'*^:(){}+-#\0\ud800_ ",
        "OR",
        "NOT",
        "NEAR",
        "c++",
        "retry",
        "超",
        "May",
        "31 Feb",
        "2026-13-45",
        "in ",
    ]
    pieces += ["last ", "999 years ago", "yesterday", "decisions", "1900-01", "week"]

    @given(st.text() | st.lists(st.sampled_from(pieces)).map("".join) | st.lists(st.sampled_from(pieces)).map(" ".join))
    def holds(query):
        hits = project.hits(query)
        assert {hit.entry.project_id for hit in hits} <= {project.family}
        assert render(hits).encode()

    holds()
    assert project.find("retry " * 50_000) == ["RETRY_LIMIT is low", "and a reply"]


@pytest.mark.parametrize(
    "query",
    [
        "",
        '"',
        "what is it?",
        "kubernetes",
        "did we try Kafka?",
        "why did we drop Kafka?",
        "which gardening timeout suits winter tomatoes?",
        "what did we do yesterday?",
    ],
)
def test_nothing_relevant_gives_no_match(project, query):
    project.chat("Let us try a longer timeout, as yesterday", "It still drops")
    project.know("rejection", "Redis", reason="one more service")
    assert render(project.hits(query)) == NO_MATCH


def test_an_answer_is_found_by_its_question(project):
    project.chat("good morning", "which port does the staging proxy use?", "8443, since June", "thanks", "bye")
    assert set(project.find("staging proxy port")) == {"which port does the staging proxy use?", "8443, since June"}


def test_neighbours_and_the_session_settle_a_tie(project):
    [_, beside] = project.chat("the websocket closes", "raise the timeout")
    [_, _, _, _, apart] = project.chat("the websocket closes", "one", "two", "three", "raise the timeout")
    [alone] = project.chat("raise the timeout")
    project.chat(*["nothing to it"] * 5)
    order = [hit.entry.id for hit in project.hits("websocket timeout", 10) if "timeout" in hit.entry.text]
    assert order == [beside, apart, alone]


def test_a_rejection_and_its_reason_come_before_the_chat(project):
    for _ in range(8):
        project.chat("why did we drop redis", "drop redis, drop it")
    project.know("decision", "Keep Redis keys short")
    project.know("rejection", "A Redis cache in front of the orders table", reason="one more service to run")
    first, second, *rest = project.hits("why did we drop redis?")
    assert first.entry.paragraph == "A Redis cache in front of the orders table — Reason: one more service to run"
    assert [hit.entry.kind for hit in (second, *rest)] == ["decision", "chat", "chat", "chat"]


def test_a_rejection_with_no_reason_brings_the_turn_that_it_cites(project):
    cites = project.chat("it would be one more service to run")
    project.chat("redis redis")
    project.know("rejection", "Redis", cites=cites)
    assert project.find("redis") == ["Redis", "it would be one more service to run", "redis redis"]


def test_knowledge_that_shares_a_word_does_not_crowd_out_the_exact_line(project):
    for part in ("database", "login", "upload", "build", "mail"):
        project.know("constraint", f"The {part} timeout is fixed")
    project.chat("the reconnect timeout is 30 s")
    assert "the reconnect timeout is 30 s" in project.find("reconnect timeout", 2)


def test_a_superseded_decision_follows_its_successor(db, project):
    old, new = project.know("decision", "Sessions live in Redis"), project.know("decision", "Use signed cookies")
    store.supersede(db, old, new)
    assert render(project.hits("redis sessions")).splitlines()[1:] == [
        f"- Decision 2 of {THEN.astimezone().date()}: Use signed cookies",
        f"- Decision 1 of {THEN.astimezone().date()}, superseded by decision 2: Sessions live in Redis",
    ]
    store.supersede(db, new, old)
    assert len(project.find("redis")) == 2


def test_a_kind_alone_lists_its_entries(project):
    project.know("constraint", "No network in tests")
    project.know("question", "Do we ship on Windows?")
    project.know("rejection", "Redis")
    assert project.find("constraints") == ["No network in tests"]
    assert project.find("what are the open questions?") == ["Do we ship on Windows?"]
    assert project.find("drops") == []


def test_dates_favour_local_days(project, zone):
    zone("Pacific/Auckland")
    # It is already 01:00 on Thursday the 19th there.
    days = {"yesterday": (2026, 11, 17, 12), "last week": (2026, 11, 10, 3), "in March": (2025, 3, 9, 3)}
    ids = {words: project.chat("the timeout", at=datetime(*at, tzinfo=UTC))[0] for words, at in days.items()}
    project.chat("timeout timeout", at=NOW)
    assert {words: project.hits(f"the timeout {words}")[0].entry.id for words in days} == ids
    assert len(project.find("the timeout yesterday")) == 4


def test_a_date_alone_gives_that_days_note_first(project):
    project.chat("older", at=NOW - timedelta(days=3))
    project.chat("the note", kind="note", session="s", at=NOW - timedelta(days=1))
    project.chat("hello", session="s", at=NOW - timedelta(days=1))
    assert project.find("what did we work on yesterday?") == ["the note", "hello"]


@pytest.mark.parametrize(
    ("words", "first", "days"),
    [
        ("3 days ago", "2026-11-15", 1),
        ("two weeks ago", "2026-11-02", 7),
        ("last month", "2026-10-01", 31),
        ("on Wednesday", "2026-11-11", 1),
        ("the past 3 days", "2026-11-15", 4),
        ("last weekend", "2026-11-14", 2),
        ("in December", "2025-12-01", 31),
        ("last November", "2025-11-01", 30),
        ("Oct 3rd, 2024", "2024-10-03", 1),
        ("3 May", "2026-05-03", 1),
        ("2026-02-28", "2026-02-28", 1),
        ("in 2024", "2024-01-01", 366),
    ],
)
def test_date_words(zone, words, first, days):
    zone("UTC")
    [[latest, *_]], rest = take_dates(f"retry {words}", NOW)
    assert (latest.first, (latest.after - latest.first).days) == (date.fromisoformat(first), days)
    assert rest.replace("the", "").strip() == "retry"


def test_a_verb_is_no_month():
    assert take_dates("we may march on", NOW) == ([], "we may march on")


def test_old_entries_are_found_among_common_words(project):
    long_ago = datetime(2026, 3, 3, 12, tzinfo=UTC)
    project.chat("socket buffer", at=long_ago - timedelta(days=90))
    project.chat("a socket then", at=long_ago)
    project.know("constraint", "One socket only")
    for _ in range(14):
        project.chat(*["socket"] * 50)
        project.chat(*["buffer"] * 50)
    assert "socket buffer" in project.find("socket buffer")
    assert "a socket then" in project.find("socket in March")
    assert project.find("socket", 1) == ["One socket only"]


def test_hits_are_shown_with_their_sessions(project, zone):
    zone("UTC")
    project.chat("did raising the timeout help?", goal="reconnect drops")
    project.chat("✓ The reconnect waits 30 s now.", kind="note", goal="reconnect drops")
    assert render(project.hits("reconnect waits timeout")) == (
        "From the earlier sessions of this project, best matches first:\n"
        "- Session of 2026-10-20 (goal: reconnect drops), its note:\n"
        "  ✓ The reconnect waits 30 s now.\n"
        "- 2026-10-20 14:02 (goal: reconnect drops), the user: did raising the timeout help?"
    )


def test_a_reader_searches_while_the_writer_holds_the_lock(db, project):
    project.chat("the timeout")
    db.commit()
    project.chat("an uncommitted timeout")
    with closing(database.connect(paths.database_file())) as connection:
        assert [hit.entry.text for hit in search(connection, project.family, "timeout", 5, NOW)] == ["the timeout"]
        assert not connection.in_transaction


def test_words_still_work_without_the_meaning_extra(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pair.search.embedder", None)
    project.chat("the timeout")
    assert project.find("timeout", meaning=True) == ["the timeout"]
