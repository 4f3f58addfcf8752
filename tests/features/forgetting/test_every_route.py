"""By whatever route words come in, they go with their session and no other, and a secret among them is never kept."""

import json
import re

from pair.daemon.features import FEATURES
from tests.support.memory import holding
from tests.support.model_server import ModelServer
from tests.support.story import FILES, pytest_output

WS = "src/ws.py"
# The earlier session makes the rows that the next one amends. Each word that begins with `kept` must outlast that one.
EARLIER = [
    "/goal the keptgoal",
    "/question is it keptquestion?",
    "/decide on keptdecision",
    "/convention tabs are banned",
    "/promise send the schema next session",
    "/note a keptnote",
    "/plan a keptstep",
    "/meeting notes talk.txt",
    "/promise a keptpromise after the next commit",
]
# Each `{}` becomes words of its own. A command is given in Neovim, and any other line in the chat.
TYPED = [
    "/first {}",
    "/move change 2 note {}",
    "/close 1 {}",
    "/correct 2 {}",
    "/convention replaces 3: {}",
    "/promise edit 1 {}",
    "/promise edit 3 next session",
    "/promise defer 1 {}",
    "/promise accept 2 {}",
    "/routine edit lint-ship 1 echo {}",
    "/routine rename lint-ship {word}",
    "/decide {}",
    "/reject it because {}",
    "/constraint {}",
    "/question {}",
    "/note {}",
    "/goal {}",
    "/plan {}; rest",
    "/recall {}",
    "/ask {}",
    "/scout {}",
    "/drive {}",
    "/gen here {}",
    "/gen file mean.py {}",
    "/gen scaffold {}",
    "/race start '{}' --check '{}'",
    "/race note {}",
    "/investigate --setup '{}'",
    "/meeting brief {}",
    "/meeting start {}",
    "We decided to {}",
    "/meeting end",
    "/meeting notes {}",
    "/meeting follow {}",
    "/context @{}",
    "/help {}",
    "/mute {}",
    "/unmute {}",
    "/model {}",
    "/own {}",
    "/keep {}",
    "/leftover {}",
    "why did we {}?",
    "I will {} next session",
    "/end {}",
    "/promise {} next session",
]
# These take nothing, a number, or the name of something that is there.
WORDLESS = {
    "forget": "note commit session project",
    "gen": "drop",
    "help": "all",
    "investigate": "--show",
    "meeting": "cancel listen accept drop",
    "move": "take decline undo",
    "own": "all",
    "plan": "off edit done undo",
    "promise": "done drop undo",
    "race": "yes status watch takeover stop resume",
    "routine": "accept decline forget run",
}
# Their choices are names, and no subcommands.
CHOOSING = ("context", "mute", "unmute")
VIEWS = ["/now", "/memory", "/last all", "/handoff", "/working", "/today", "/note"]
NEW = "/new {}"


def test_the_table_has_every_command_that_takes_words():
    missing = []
    for name, command in FEATURES.routes.commands.items():
        if set(re.findall(r"[A-Z]{2,}", command.arguments)) - {"DAYS"}:
            verbs = set(command.choices) - set(WORDLESS.get(name, "").split()) if name not in CHOOSING else ()
            forms = [f"/{name} {verb}" for verb in verbs] if verbs or name in WORDLESS else [f"/{name} "]
            missing += [form for form in forms if not any(line.startswith(form) for line in (*TYPED, NEW))]

    assert missing == []


def echo(body):
    """Repeat a question. Any other request is refused, which is quick, and leaves the work to Pair."""
    return "So: " + body["messages"][-1]["content"].rpartition("\n")[2] if body.get("tools") else 400


def enter(day, lines):
    for line in lines:
        day.ex(f"Pair {line[1:]}") if line.startswith("/") else day.say(line)


def work(day, fill):
    """The routes that are no line of the user's."""
    day.edit(WS, 7, fill("# TODO: {}")).save(WS).do("diagnostic", file=WS, line=1, text=fill("{}"))
    day.pytest(fill("test_{word}"), error=fill("{}"), command=fill("pytest -k '{}'"))
    day.agent(command=fill("pytest {}"), exit=1, output=pytest_output(["test_a"], error=fill("{}"))).agent("stop")
    day.run(fill("make {}"), 2, fill("error: {}\n")).commit(fill("Add {}"))
    day.do("write", file="call.txt", text=fill("Ann: We decided to {}.\n")).say("/meeting notes call.txt")
    day.do("write", file="call.txt", text=None).do("diagnostic", file=WS, line=1, text=None).edit(WS, 7).save(WS)


def test_a_new_sessions_goal_goes_with_it_after_one_that_had_no_work(story):
    played = story().open("chat").say("/new tame zanzibar").say("/forget session --yes").play()

    assert holding(played.player.data, "zanzibar") == []


def test_words_go_with_their_session_and_secrets_are_never_kept(story):
    routes = {}

    def marked(line):
        def mark(found):
            word = f"zq{len(routes)}x"
            routes[word] = line
            return word if found[1] else f"mind the {word} keeper"

        return re.sub(r"\{(word)?\}", mark, line)

    def with_secrets(line):
        return line.format(*["API_TOKEN=hunter2owl https://ann:hunter2emu@db.invalid/x"] * 2, word="plain")

    files = {**FILES, "talk.txt": "Bob: I'll write the keptrunbook next session.\n"}
    with ModelServer(respond=echo) as model:
        day = story(files=files, model=model.config, watcherModel=None, plan=False).open("nvim").open("chat")
        # Three sessions teach the routine.
        for lines in (["/new"], ["/new"], EARLIER):
            enter(day.run("sh lint.sh").run("sh ship.sh"), lines)
        enter(day.move(WS, 1), [marked(NEW), "/now", *map(marked, TYPED[:-2])])
        work(day, marked)
        enter(day, [*map(marked, TYPED[-2:]), "/new the sequel", *VIEWS, "/note a keptlater"])
        work(day, with_secrets)
        enter(day, [with_secrets(line) for line in TYPED[TYPED.index("/decide {}") :]])
        enter(day, ["/forget session 4 --yes", "/now", "/recall keptquestion"])
        played = day.play()

    data = played.player.data
    assert played.said("So: mind the zq")
    assert played.said("is forgotten", "nvim")
    assert "is it keptquestion?" in played.said("best matches", "nvim")[-1]
    assert {line for word, line in routes.items() if holding(data, word)} == set()
    assert holding(data, "hunter2") == []
    sent = json.dumps([request.body for request in model.requests])
    assert "API_TOKEN=[masked]" in sent
    assert "hunter2" not in sent
    rows = str([played.rows(f"select text from {table}") for table in ("entry", "promise")])
    assert set(re.findall(r"kept\w+", f"{EARLIER} {files} keptlater")) <= set(re.findall(r"kept\w+", rows))
    assert played.rows("select answer, closed_at from entry where text = 'is it keptquestion?'") == [(None, None)]
