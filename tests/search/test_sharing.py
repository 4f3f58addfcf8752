"""`pair memory` and `pair recall`, with no daemon."""

import io
import json
import sys

import pytest

from pair.search import export_format as exchange
from pair.search import store
from pair.ui import cli
from tests.support.repos import git, make_repo

AT = "2026-10-20T14:02:00+00:00"
CHAT = {
    "id": "a1",
    "kind": "chat",
    "session": "s1",
    "at": AT,
    "speaker": "you",
    "text": "Drop Redis, café 重连\u2028ok",
}
DECISION = {"id": "a2", "kind": "decision", "session": "s1", "at": AT, "text": "Use SQLite", "cites": ["a1"]}
QUESTION = {"id": "a3", "kind": "question", "session": "s1", "at": AT, "text": "Windows?", "author": "Ada"}


def jsonl(*lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


@pytest.fixture
def pair(capsys, monkeypatch, repo):
    """Runs the command line in this process, in `repo`. Gives its output, or its error when that is expected."""
    monkeypatch.chdir(repo)

    def run(*arguments, stdin="", fails=False):
        given = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(given))))
        monkeypatch.setattr(sys, "argv", ["pair", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        out, run.errors = capsys.readouterr()
        assert bool(ended.value.code) == fails, run.errors
        return run.errors if fails else out

    return run


def test_an_import_is_searchable_and_twice_adds_nothing(pair, zone):
    zone("UTC")
    assert pair("recall", "redis", "--json") == "[]\n"
    assert pair("memory", "import", "-", stdin=jsonl(CHAT, DECISION, CHAT)) == "Imported 2 entries.\n"
    assert pair("memory", "import", "-", stdin=jsonl(CHAT, DECISION)) == "Imported 0 entries. Already here: 2.\n"
    assert json.loads(pair("recall", "--sqlite", "--json")) == [{**DECISION, "number": 1}]
    assert pair("memory").startswith("Knowledge\n· Decision 1: Use SQLite\n  2026-10-20\n")
    answers = pair("recall", "-", "--limit", "1", "--json", stdin=b"redis\r\n\n\xff\nredis sqlite").split("\n")[:-1]
    assert [[hit["id"] for hit in json.loads(line)] for line in answers] == [["a1"], [], [], ["a2"]]


def test_export_then_import_gives_the_same_memory(pair, tmp_path, monkeypatch):
    goal = {"id": "g", "kind": "goal", "session": "s1", "at": "2026-10-20T14:00:00.250000+00:00", "text": "cache"}
    old = {**DECISION, "id": "a0", "supersededBy": "a2", "commit": "9f3c2ab", "section": "a.md#x", "quote": "Drop"}
    closed = {**QUESTION, "answer": "no", "closedAt": AT}
    pair("memory", "import", "-", stdin=jsonl(old, CHAT, DECISION, closed, goal))
    pair("memory", "export", "--all", tmp_path / "all.jsonl")
    backup, found = (tmp_path / "all.jsonl").read_text(), pair("recall", "redis sqlite", "--json")
    lines = [json.loads(line) for line in backup.splitlines()]
    assert lines == [{**goal, "goal": "cache"}, {**CHAT, "goal": "cache"}, old, DECISION, closed]
    assert [json.loads(line) for line in pair("memory", "export").splitlines()] == [old, DECISION, closed]

    monkeypatch.chdir(make_repo(tmp_path / "clone", {"a": "b"}))
    assert "has no memory of" in pair("memory", "export", "--all", tmp_path / "all.jsonl", fails=True)
    assert (tmp_path / "all.jsonl").read_text() == backup
    pair("memory", "import", tmp_path / "all.jsonl")
    assert (pair("memory", "export", "--all"), pair("recall", "redis sqlite", "--json")) == (backup, found)


def test_a_random_id_stays_as_it_is(pair):
    pair("memory", "import", "-", stdin=jsonl({**CHAT, "id": "h7Kq2Vx9Lp4Rt8WzJm3Xc"}))

    assert json.loads(pair("memory", "export", "--all"))["id"] == "h7Kq2Vx9Lp4Rt8WzJm3Xc"


def test_a_secret_in_an_id_is_masked_and_ids_stay_apart(pair):
    one, two, session = f"ghp_{'a1' * 12}", f"ghp_{'b2' * 12}", "s1?token=abc123def456"
    old = {**DECISION, "id": two, "session": session, "cites": [one], "supersededBy": one}
    given = jsonl({**CHAT, "id": one, "session": session}, old)
    assert pair("memory", "import", "-", stdin=given) == "Imported 2 entries.\n"

    backup = pair("memory", "export", "--all")
    chat, decision = map(json.loads, backup.splitlines())
    assert "ghp_" not in backup
    assert "abc123" not in backup
    assert decision["cites"] == [chat["id"]] == [decision["supersededBy"]]
    assert pair("memory", "import", "-", stdin=given + backup) == "Imported 0 entries. Already here: 2.\n"


def test_worktrees_share_their_memory(pair, repo, tmp_path, monkeypatch):
    pair("memory", "import", "-", stdin=jsonl(DECISION))
    git(repo, "worktree", "add", "-q", str(tmp_path / "side"))
    monkeypatch.chdir(tmp_path / "side")
    assert "Use SQLite" in pair("recall", "sqlite")


def test_knowledge_only_moves_forward(pair):
    closed = {**QUESTION, "answer": "no", "closedAt": AT}
    pair("memory", "import", "-", stdin=jsonl(QUESTION, CHAT))
    assert pair("memory", "import", "-", stdin=jsonl(closed, {**CHAT, "text": "other words"})) == (
        "Imported 0 entries. Brought up to date: 1. Left out, because other entries here have their ids: 1.\n"
    )
    pair("memory", "import", "-", stdin=jsonl(QUESTION))
    assert [json.loads(line) for line in pair("memory", "export", "--all").splitlines()] == [CHAT, closed]


def entries(raw):
    return [draft for _, draft in exchange.read(io.BufferedReader(io.BytesIO(raw)), "file")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n \n\n"])
def test_encodings_and_line_ends_read_the_same(encoding, ending):
    text = jsonl(CHAT, DECISION)
    assert entries(text.replace("\n", ending).rstrip().encode(encoding)) == entries(text.encode())


def test_spellings_of_a_time_read_the_same(zone):
    zone("Europe/Paris")
    spellings = ["2026-10-20T14:02Z", "2026-10-20t14:02:00.000z", "20261020T140200Z", "2026-10-20 09:02:00 -0500"]
    spellings += ["2026-10-20T16:02:00", "2026-W43-2T14:02:00,0+00", "2026-293T14:02Z", "2026-10-20 14:02:00 UTC"]
    read = entries(jsonl(*({**CHAT, "at": at} for at in spellings)).encode())
    assert [draft.at.isoformat() for draft in read] == [AT] * len(spellings)


BAD_LINES = {
    "not one JSON object": b"{oops",
    "in braces": b"[1]",
    "not UTF-8": b'{"text": "caf\xe9"}',
    "nested more than": b"[" * 5000,
    "longer than": b" " * (exchange.LINE_CHARS + 1),
    '"id" is missing': b"{}",
    '"kind": it should be': {"kind": "command"},
    "not an ISO time": {"at": "10/11/2026"},
    "from 1970 on": {"at": "0001-01-01T00:00:00+14:00"},
    'needs a "speaker"': {"speaker": None},
    '"text" is blank': {"text": " "},
    '"text" should be a string': {"text": ["x"]},
    '"cites": it should be': {"cites": "a1"},
    "control characters": {"session": "\x1b[2J"},
    "already used on line 1": {"id": "a1", "text": "other words"},
}


@pytest.mark.parametrize("reason", BAD_LINES)
def test_a_bad_line_is_named_and_nothing_changes(pair, home, reason):
    bad = BAD_LINES[reason]
    line = bad if isinstance(bad, bytes) else json.dumps({**CHAT, "id": "b", **bad}).encode()
    [error] = pair("memory", "import", "-", stdin=jsonl(CHAT).encode() + b"\n" + line, fails=True).splitlines()
    assert error.startswith("pair: Standard input, line 3: ")
    assert reason in error
    assert list(home.iterdir()) == []


def test_imported_text_is_masked(pair):
    line = json.dumps({**CHAT, "text": "API_TOKEN=f81d4fae7dec11d0a765 \x1b]0;title\x07\ud83d"})
    pair("memory", "import", "-", stdin=line)
    assert json.loads(pair("memory", "export", "--all"))["text"] == "API_TOKEN=[masked]"


def test_an_interrupted_import_is_completed_by_the_next(pair, monkeypatch):
    lines = [{**CHAT, "id": f"m{number}"} for number in range(40)]
    insert, calls = store.insert, []

    def interrupted(*arguments):
        calls.append(insert(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(store, "insert", interrupted)
    pair("memory", "import", "-", stdin=jsonl(*lines), fails=True)
    assert pair("memory", "import", "-", stdin=jsonl(*lines)).endswith(f"Already here: {calls[0]}.\n")
    assert [json.loads(line) for line in pair("memory", "export", "--all").splitlines()] == lines


def test_an_export_of_nothing_leaves_an_earlier_backup(pair, tmp_path):
    pair("memory", "import", "-", stdin=jsonl(CHAT))
    pair("memory", "export", "--all", tmp_path / "backup.jsonl")
    assert "nothing to export" in pair("memory", "export", tmp_path / "backup.jsonl", fails=True)
    assert json.loads((tmp_path / "backup.jsonl").read_text()) == CHAT


def test_an_export_never_replaces_the_database(pair, home):
    pair("memory", "import", "-", stdin=jsonl(DECISION))
    assert "Pair's own database" in pair("memory", "export", home / "sessions.sqlite", fails=True)
    assert "No such file or directory" in pair("memory", "export", home / "missing/out.jsonl", fails=True)


def test_without_the_meaning_extra_words_are_searched_and_the_user_is_told(pair, home, monkeypatch):
    (home / "config.json").write_text('{"recall": {"meaning": true}}')
    monkeypatch.setitem(sys.modules, "pair.search.embedder", None)
    assert pair("memory", "import", "-", stdin=jsonl(DECISION)) == "Imported 1 entry.\n"
    assert "pair-nvim[meaning]" in pair.errors
    assert "Use SQLite" in pair("recall", "sqlite")
    assert "Searching by words alone." in pair.errors
