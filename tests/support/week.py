"""Three days that use every feature once, for the record of the public surface and for a release's fixtures."""

from tests.support.agenda import calendar, event
from tests.support.memory import is_distilling
from tests.support.model_server import Calls, ModelServer
from tests.support.partner import is_debrief
from tests.support.story import FILES, Story

# Their rows last only until a meeting's notes are taken, and until a forgetting has struck its copies.
PASSING_TABLES = ("heard_line", "pendingstrike")
WS = "src/ws.py"
ANSWER = "It is reset on every pass."
_MEAN = "```python\ndef mean(prices):\n    return sum(prices) / len(prices)\n```"
_SUGGESTION = {"path": WS, "old": "SETTING_50 = 50", "new": "SETTING_50 = 0", "title": "reset the setting"}
_CALLS = {
    "Where is it set?": ("point", {"path": WS, "line": 42, "note": "here"}),
    "How do I mend it?": ("suggest", _SUGGESTION),
    "Is the tree clean?": ("run", {"command": "sh lint.sh"}),
    "zero the ninth": ("edit", {"path": WS, "old": "SETTING_9 = 9\n", "new": "SETTING_9 = 0\n"}),
}
_FILES = {
    **FILES,
    "tests/test_cap.py": "def test_cap():\n    assert False\n",
    "lint.sh": "true\n",
    "ship.sh": "true\n",
    "cost.txt": "100\n",
    "same.sh": 'test "$(cat cost.txt)" = 100\n',
    "check.sh": 'echo "cost: $(cat cost.txt)"\necho "2 passed in 0.01s"\n',
    "talk.txt": "Ann: We decided to cap the backoff at 30 s.\nBob: I'll write the runbook in two weeks.\n",
    "team.ics": calendar(event("Backoff review", "20261023T100000")),
}
_RACERS = {"A": {"command": ["sh", "-c", "echo 10 > cost.txt"]}, "B": {"command": ["true"]}}
_RACE = "--check 'sh check.sh' --metric 'cost: (\\d+)' --below 20 --guard 'sh lint.sh' --racer A --racer B"


class WeekModel(ModelServer):
    def __init__(self):
        super().__init__(respond=self._reply)

    def _reply(self, body):
        last = body["messages"][-1]
        if is_distilling(body):
            return {"entries": []}
        if is_debrief(body) or last["role"] == "tool":
            return "Done."
        asked = [call for words, call in _CALLS.items() if words in last["content"].rpartition("\n")[2]]
        return Calls(*asked) if asked else _MEAN if "an average" in last["content"] else ANSWER


def week(scratch, model, **more):
    """It ends in the middle of a session, with a promise, a suggestion and a remark waiting."""
    config = {"model": model.config, "watcherModel": None, "plan": False, "racers": _RACERS}
    # With no model, no microphone goes on.
    config["voice"] = {"model": "/nowhere"}
    story = Story(scratch, _FILES, **config | more)
    for day in (_tuesday, _wednesday, _thursday):
        day(story.open("nvim").open("chat").run("sh lint.sh").run("sh ship.sh"))
    return story


def _tuesday(day):
    day.say("/decide use SQLite for the queue, as docs/guide.md#costs says").say("/question do tokens expire?")
    day.say("/decide replaces 1: use Postgres for the queue").say("/close 2 after an hour")
    day.say("/reject Redis because ops will not run it").say("/constraint src/billing.py uses no floats")
    day.say("/convention lines stop at 120").say("/question who owns the queue?")
    day.say("/convention tabs are banned").edit(WS, 1).save(WS).commit("Say that tabs are banned").wait(seconds=10)
    day.say("/forget 8").say("/level chatty").say("/correct 6 lines stop at 100").say("/model default")
    day.edit(WS, 60, "# TODO: cap the backoff").say("/note the jitter belongs here")
    day.pytest("test_reconnect", "test_backoff").say("/plan test_reconnect passes; test_backoff passes")
    day.say("We must drain the queue. Why does it never?").edit(WS, 42).save(WS).pytest("test_backoff", passed=4)
    day.commit("Move the queue to Postgres").after(minutes=1).say("/end").close("chat").close("nvim").after(days=1)


def _wednesday(day):
    day.say("Where is it set?").say("/scout Is the tree clean?").say("/yes").ex("Pair quickfix")
    day.say("/drive zero the ninth").move(WS, 20).say("/gen here an average").ex("Pair accept").save(WS)
    day.say("/gen file mean.py an average").say("/keep").commit("Add a mean")
    day.say(f"/race start 'Cut the cost' {_RACE}").say("/race note keep it small").say("/race yes")
    day.move("tests/test_cap.py", 1).pytest("tests/test_cap.py::test_cap").pytest()
    day.agent("start").agent(files={"cap.py": "CAP = 30\n"}).agent("stop")
    day.say("/meeting notes talk.txt").say("/meeting accept 2").say("/recall queue").say("/listen")
    day.after(minutes=1).say("/end").close("chat").close("nvim").after(days=1)


def _thursday(day):
    day.say("/goal make the backoff grow").say("/plan test_backoff passes; the cap holds").say("p")
    day.say("/promise send the schema by 2026-10-23 15:00").edit(WS, 41).save(WS).pytest("test_backoff", hidden=True)
    day.move("tests/test_ws.py", 1).after(minutes=20).move(WS, 40).say("+").say("/remarks").ex("Pair now")
    day.say("How do I mend it?").edit(WS, 42, "again = 1").save(WS).pytest("test_backoff").wait(minutes=2)


def every_step(scratch):
    """A short day with no model, in which each kind of line occurs."""
    day = Story(scratch).open("nvim", file=WS).open("chat").move(WS, 1).edit(WS, 1).save(WS)
    day.do("start", command="pytest -q").pytest("test_backoff").commit("Try").do("uncommit").do("switch", branch="try")
    day.do("write", file="notes.txt", text="one\n").do("diagnostic", file=WS, line=1, text="unused").restart()
    day.agent(command="make")
    return day.ex("Pair goal grow it").say("/runs").close("nvim").wait(minutes=1).after(hours=1).do("sleep").wait()
