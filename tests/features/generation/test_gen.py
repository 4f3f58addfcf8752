"""`/gen`, `/keep`, `/undo` and `/own`, through the whole engine, with a model that has no tool calling."""

import asyncio

import pytest

from pair.features.generation.prompts import Writer
from pair.llm.client import ModelClient
from tests.support.model_server import ModelServer, Scripted
from tests.support.repos import git

CART = "import math\n\n\ndef total(prices):\n    return sum(prices)\n\n"
FILES = {"cart.py": CART, ".env": "KEY=1\n", "dos.txt": "\ufeffone\r\ntwo\r\n"}
MEAN = "def mean(prices):\n    count = len(prices)\n    result = total(prices) / count\n    return result"


def fenced(code):
    return f"Here you are:\n```python\n{code}\n```\nEnjoy."


def plan(*paths):
    return {"files": [{"path": path, "purpose": f"holds {path}"} for path in paths]}


def written(played):
    return git(played.player.root, "status", "--porcelain", "-uall").split("\n")


@pytest.fixture
def server():
    with ModelServer(tools="refused") as serving:
        yield serving


@pytest.fixture
def day(story, server):
    """The Watcher has a server of its own, so that its self-check takes no scripted reply."""
    with ModelServer(model="watcher") as watcher:
        config = {"model": server.config, "watcherModel": watcher.config, "plan": False}
        yield story(files=FILES, **config).open("nvim").open("chat").move("cart.py", 6)


def test_here_survives_a_restart_and_its_lines_are_counted(day, server):
    server.add(fenced(MEAN), fenced("x = 1"))
    day.say("/gen here the mean").restart().wait(minutes=20).ex("Pair accept")
    day.edit("cart.py", 8, "    count = max(len(prices), 1)").edit("cart.py", 1, "import math\nimport os").restart()
    played = day.say("/gen file x.py one").say("/gen drop").say("/stats").say("/own").say("/stats").play()
    assert "reconnect after sleep" in server.requests[0].text
    assert played.states("task") == ["queued", "running", "completed"]
    assert [marks["lines"] for marks in played.received("marks")][-2:] == [[(8, 8), (10, 11)], []]
    assert "/gen: 2 requests (here 1 · file 1 · scaffold 0); pieces taken 1 · dropped 1\n" in played.chat
    assert "4 lines taken: yours 1 (25%) · not yours yet 3 · gone 0" in played.chat
    assert "4 lines taken: yours 4 (100%) · not yours yet 0 · gone 0" in played.chat
    assert written(played) == [""]


def test_a_bug_is_told_at_once_even_when_pair_is_muted(day, monkeypatch, caplog):
    monkeypatch.setattr("pair.features.generation.jobs.Writer", None)
    assert day.say("/mute").say("/gen here the mean").play().said("Task 1 made nothing: Pair hit a bug")
    caplog.clear()


def test_working_lists_a_piece_until_it_is_taken(day, server):
    server.add(fenced(MEAN))
    played = day.say("/gen here the mean").say("/working").ex("Pair accept").say("/working").play()
    assert ["? A change is on offer" in view for view in played.said("Ended\n✓ Task 1")] == [True, False]


@pytest.mark.parametrize(
    ("line", "reply", "taken"),
    [
        (4, "prices = list(prices)", ["    prices = list(prices)"]),
        (6, "def total(prices):\n    return sum(prices)\n\ndef one():\n    return 1", ["def one():", "    return 1"]),
        (3, "RATE = 2\n\n# Example usage:\nprint(RATE)", ["RATE = 2"]),
    ],
)
def test_the_code_is_fitted_to_its_place(day, server, line, reply, taken):
    server.add(fenced(reply))
    played = day.say("/constraint no floats in cart.py").move("cart.py", line).say("/gen here it").play()
    assert [row[1:] for row in played.said("cart.py:")[0].split("\n") if row.startswith("+")] == taken
    assert "no floats in cart.py" in server.requests[0].text


def test_code_for_a_file_with_tabs_gets_tabs(day, server):
    server.add(fenced("if y {\n    log()\n}"))
    played = day.edit("a.go", 1, "func a() {\n\trun()\n}").move("a.go", 2).say("/gen here log").play()
    assert "+\tif y {\n+\t\tlog()\n+\t}" in played.said("a.go:")[0]


def test_a_scaffold_leaves_out_what_could_never_be_written(day, server):
    server.add(plan("cart.py/a.py", "b", "b/c.py", "d/e.py", "d"), fenced("B = 1"), fenced("E = 1"))
    assert day.say("/gen scaffold it").play().said("to review: b, d/e.py.")[0].split("\n")[1:] == [
        "Left out: cart.py/a.py would be inside a file.",
        "Left out: b/c.py would be inside a file.",
        "Left out: d is a folder.",
    ]


def test_undo_takes_back_code_in_a_buffer(day, server):
    server.add(fenced(MEAN))
    played = day.say("/gen here the mean").ex("Pair accept").say("/undo").save("cart.py").say("/stats").play()
    assert written(played) == [""]
    assert played.states("suggestion") == ["offered", "accepted", "undone"]
    assert "yours 0 (0%) · not yours yet 0 · gone 4" in played.chat


def test_a_secret_that_the_model_wrote_is_taken_as_it_is_and_never_stored(day, server):
    line = 'API_TOKEN = "f00dfeed5eed1234abcd"'
    server.add(fenced(line), fenced(line), fenced(line), fenced(line))
    day.say("/gen here a token").ex("Pair accept").save("cart.py").say("/gen file a.py one").say("/keep")
    day.say("/gen file b.py one").say("/keep").say("/undo")
    played = day.say("/gen file c.py one").restart().say("/keep").say("/stats").play()
    assert written(played) == ["M cart.py", "?? a.py"]
    assert all(line in (played.player.root / file).read_text() for file in ("cart.py", "a.py"))
    assert next(shown["new"] for shown in played.received("scratch") if "new" in shown) == [line]
    assert played.said("c.py is left as it is: The change would write [masked]")
    assert not any(b"f00dfeed" in file.read_bytes() for file in played.player.data.glob("sessions.*"))


def test_a_scaffold_is_kept_file_by_file(day, server, snapshot):
    paths = "pkg/a.py", ".env", "../out.py", ".git/hooks/pre-commit", "pkg/b.py", "dos.txt"
    server.add(plan(*paths), fenced("A = 1"), fenced("B = 2"), fenced("one\nthree"))
    day.say("/gen scaffold a package beside cart.py").say("/keep").restart().say("/keep dos.txt").say("/keep")
    played = day.say("/gen").say("/dismiss").say("/keep").play()
    assert written(played) == ["M dos.txt", "?? pkg/a.py"]
    assert (played.player.root / "dos.txt").read_bytes() == "\ufeffone\r\nthree\r\n".encode()
    assert "A = 1" in server.requests[2].text
    assert "return sum(prices)" in server.requests[0].text
    assert ".env" not in server.requests[0].text
    assert played.chat == snapshot


def test_undo_takes_a_whole_request_back_but_for_what_was_changed_since(day, server):
    server.add(plan("deep/er/a.py", "b.py", "cart.py", "c.py"), *(fenced(f"N = {n}") for n in range(4)))
    day.say("/gen scaffold it").say("/keep").say("/keep").say("/keep").do("write", file="b.py", text="mine = 1\n")
    played = day.say("/undo").say("/keep").play()
    assert written(played) == ["?? b.py"]
    assert not (played.player.root / "deep").exists()
    assert played.said("b.py has changed since")
    assert played.states("suggestion", 4) == ["offered", "dismissed"]


@pytest.mark.parametrize(
    ("path", "meanwhile", "words"),
    [
        ("new.py", lambda day: day.do("write", file="new.py", text="mine = 1\n"), "lines have changed"),
        ("cart.py", lambda day: day.do("write", file="cart.py", text=CART + "mine = 1\n"), "lines have changed"),
        ("cart.py", lambda day: day.edit("cart.py", 1), "unsaved changes"),
    ],
)
def test_nothing_unseen_is_overwritten(day, server, path, meanwhile, words):
    server.add(fenced("N = 1"))
    played = meanwhile(day.say(f"/gen file {path} it")).say("/keep").wait().play()
    assert played.said(words)
    assert "N = 1" not in (played.player.root / path).read_text()


@pytest.mark.parametrize(
    ("command", "replies", "words"),
    [
        ("file .env keys", [], ".env is private"),
        ("file ../x.py it", [], "outside the project"),
        ("file src/ it", [], "is a folder"),
        ("file x.py", [], "Say /gen here"),
        ("there it", [], "Say /gen here"),
        ("here it", [Scripted("```\ndef cut(", truncated=True)], "past its length limit"),
        ("here it", ["I cannot help with that."], "wrote no code"),
        ("here it", [fenced('key = "[masked]"')], "would write [masked]"),
        ("here it", [400], "made nothing"),
        ("scaffold it", [plan(*(f"{n}.py" for n in range(41)))], "41 files, and the limit is 40"),
        ("scaffold it", [plan("a.py", "b.py"), *[fenced("x\n" * 2001)] * 2], "4,002 lines"),
    ],
)
def test_a_bad_request_or_reply_gets_a_line_and_changes_nothing(day, server, command, replies, words):
    server.add(*replies)
    played = day.say(f"/gen {command}").wait().play()
    assert played.said(words)
    assert (played.transitions("suggestion"), written(played)) == ([], [""])


@pytest.mark.parametrize("code", ["", "A = 2\n# ... rest of the file unchanged ...", "// ... existing code ...\nB = 3"])
def test_a_rewrite_that_leaves_the_rest_out_is_not_offered(story, server, code):
    server.add(fenced(code))
    played = story(files={"a.py": "A = 1\nB = 2\n"}, model=server.config, plan=False).say("/gen file a.py tidy").play()
    assert played.said("left out what is in a.py")
    assert played.transitions("suggestion") == []


def test_a_file_that_the_model_cannot_read_whole_is_not_rewritten(story, server):
    files = {"big.py": "".join(f"SETTING_{n} = {n}\n" for n in range(2000))}
    played = story(files=files, model=server.config, plan=False).say("/gen file big.py tidy it").play()
    assert played.said("too long for the model")
    assert server.requests == []


def test_a_request_under_way_at_a_restart_is_run_again(day, server):
    server.respond = lambda body: fenced(MEAN)
    day.edit("cart.py", 6, "# not saved")
    played = day.say("/gen here the mean").after(seconds=0).restart().wait().play()
    assert played.states("task")[-3:] == ["queued", "running", "completed"]
    assert [entry["to"] for entry in played.transitions("suggestion")] == ["offered"]


def test_marks_follow_a_renamed_file_and_not_a_copy(day, server):
    server.add(fenced(MEAN))
    day.say("/gen file mean.py the mean").say("/keep").close("nvim").do("write", file="copy.py", text=MEAN)
    day.move("copy.py", 1).close("nvim").do("write", file="mean.py", text=None)
    day.do("write", file="stats/average.py", text=f"import math\n{MEAN}\n").move("cart.py", 1)
    played = day.move("stats/average.py", 1).restart().edit("stats/average.py", 3, "    count = 1").say("/stats").play()

    drawn = [(marks["file"].rpartition("/")[2], marks["lines"]) for marks in played.received("marks")]
    assert {file for file, lines in drawn if lines} - {"mean.py"} == {"average.py"}
    assert drawn[-1] == ("average.py", [(2, 2), (4, 5)])
    assert "4 lines taken: yours 1 (25%) · not yours yet 3 · gone 0" in played.chat


def test_undo_does_not_claim_to_have_removed_a_file_that_has_moved(day, server):
    server.add(fenced(MEAN))
    day.say("/gen file mean.py the mean").say("/keep").close("nvim")
    played = day.do("write", file="mean.py", text=None).do("write", file="average.py", text=MEAN).say("/undo").play()
    assert played.said("mean.py has been moved or deleted since, so Pair removed nothing.")
    assert not played.said("Took back")


def test_a_file_that_is_deleted_unopened_counts_as_gone_until_it_is_back(day, server):
    server.add(fenced(MEAN))
    day.say("/gen file mean.py the mean").say("/keep").do("write", file="mean.py", text=None)
    day.wait(minutes=60).say("/stats").do("write", file="mean.py", text=MEAN).edit("cart.py", 1, "import os")
    played = day.save("cart.py").do("commit", message="mean").wait(minutes=1).say("/stats").play()
    assert [text.partition("(0%) · ")[2].split("\n")[0] for text in played.said("4 lines taken")] == [
        "not yours yet 0 · gone 4",
        "not yours yet 4 · gone 0",
    ]


@pytest.mark.parametrize(
    ("text", "first", "last", "selected", "code", "wanted"),
    [
        ("a = 1\n\nb = 2\n\n\nc = 3", 2, 5, True, "b = 4", "a = 1\n\nb = 4\n\n\nc = 3"),
        ("a = 1\n\n\nc = 3", 2, 2, False, "def b(): ...", "a = 1\n\n\ndef b(): ...\n\n\nc = 3"),
        ("a = 1\n\nc = 3", 1, 1, False, "def b(): ...", "a = 1\n\ndef b(): ...\n\nc = 3"),
        ("# Bees.\n\nc = 3", 2, 2, False, "def b(): ...", "# Bees.\ndef b(): ...\n\nc = 3"),
        ("a = 1\n\nc = 3", 2, 2, False, "b = 2\n\n\nd = 4", "a = 1\nb = 2\n\n\nd = 4\nc = 3"),
    ],
)
def test_blank_lines_around_the_place_are_kept(server, text, first, last, selected, code, wanted):
    async def write():
        client = ModelClient()
        try:
            return await Writer(client, server.model_config(), "it", ()).here("a.py", lines, first, last, selected)
        finally:
            await client.close()

    server.add(fenced(code))
    lines = text.split("\n")
    assert "\n".join(asyncio.run(write()).applied_to(lines)) == wanted
