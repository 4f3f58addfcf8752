"""The real daemon, sent noise, hostile values, messages out of order and the names of its own events."""

from contextlib import suppress

import pytest
from hypothesis import Phase, given
from hypothesis import strategies as st

from pair import events, paths
from pair.daemon import client, protocol
from pair.daemon.features import FEATURES
from pair.privacy.plain import plain
from tests.support.fuzzing import TIMES, WORDS, fuzz, json_lines, scalars
from tests.support.story import pytest_output
from tests.support.wire import Wire, words

LAST = 2**52


def event_names(kind=events.Event):
    return sorted({kind.__name__, *(name for below in kind.__subclasses__() for name in event_names(below))})


def sound_messages(repo):
    file, hunk = {"file": str(repo / "ws.py")}, {"first": 1, "removed": 1, "added": 1, "lines": ["TIMEOUT = 6"]}
    hello = {"protocol": 1, "client": "nvim", "cwd": str(repo), "purpose": "edit", "env": {"A": "b"}, **file}
    run = {"command": "true", "cwd": str(repo)}
    return {
        "hello": {**hello, "resume": {"first": 1, "last": 1}},
        "line": {"text": "why is it red?"},
        "command": {"text": "goal", "range": [1, 2], "suggestion": 1, **file},
        "stop": {},
        "activity": {"kind": "typing", "insert": True},
        "cursor": {"line": 2, "moved": True, **file},
        **dict.fromkeys(("buffer", "unload", "save"), file),
        "text": {"lines": ["TIMEOUT = 5", "RETRIES = 3"], "modified": True, **file},
        "edit": {"hunks": [hunk, hunk], "by": "user", "suggestion": None, **file},
        "unapplied": {"suggestion": 1, "reason": "changed"},
        "keep": {"suggestion": 1, "lines": ["a"]},
        "goto": {"line": 1, "remark": 1, **file},
        "diagnostics": {"errors": [{"line": 1, "text": "no"}], **file},
        "run_started": run,
        "output": {"text": "Found 1 error. Watching for file changes.", "in_shell": True, **run, "command": "tsc -w"},
        "run": {"exit": 1, "output": pytest_output(["test_backoff"], place="ws.py:2"), "seconds": 1.5, **run},
        "agent": {
            "agent": "claude",
            "stage": "after",
            "exit": 1,
            "output": "no",
            "edits": [{"file": "ws.py", "original": "", "replaced": [["a", "b"]]}],
            **run,
        },
        "rate": {"remark": 1, "verdict": "noise"},
        "propose": {"kind": "rejection", "text": "Redis", "reason": "a server"},
        "view": {"name": "now"},
    }


class Sender:
    """Its choices come from one seed, since the daemon's state would not let Hypothesis shrink them anyway."""

    def __init__(self, repo, chance, values):
        self.chance, self.sound = chance, sound_messages(repo)
        self.values = [*values, 0, 1, 2, 10**6, 2**31 - 1, 2**53 - 1]
        self.paths = [f"{repo}/{word}" for word in (*WORDS, ".env", ".git/HEAD", "ws.py/x", "x" * 300, "loop")]

    def spoil(self, value):
        pick = self.chance.choice
        if isinstance(value, dict | list) and value and self.chance.random() < 0.9:
            copy, key = value.copy(), pick(list(value) if isinstance(value, dict) else range(len(value)))
            copy[key] = self.spoil(value[key])
            return copy
        # Mostly of the right type, to get past the validation.
        alike = [one for one in (*self.values, *WORDS) if type(one) is type(value)]
        is_path = isinstance(value, str) and value.startswith("/")
        return pick(self.paths if is_path else alike if alike and self.chance.random() < 0.8 else self.values)

    def command(self):
        pick = self.chance.choice
        command = pick(list(FEATURES.routes.commands.values()))
        usual = [*command.arguments.translate(str.maketrans("[]|", "   ")).split(), "1", "2", "--yes", "tomorrow"]
        return " ".join([command.name, *(pick(pick([usual, usual, WORDS])) for _ in range(pick([0, 1, 1, 2, 2, 3])))])

    def line(self):
        pick, kind = self.chance.choice, self.chance.choice(list(self.sound))
        fields = self.spoil(self.sound[kind])
        sound = {"type": kind, **self.sound[kind]}
        raw = json_lines([sound])
        cut = self.chance.randrange(len(raw))
        return pick(
            [
                *[json_lines([{"type": kind, **fields} if isinstance(fields, dict) else fields])] * 4,
                *[json_lines([{"type": "command", **self.sound["command"], "text": self.command()}])] * 3,
                json_lines([{"type": "line", "text": f"/{self.command()}"}]),
                json_lines([{**sound, "id": pick(self.values)}]),
                json_lines([{"type": pick(event_names()), "project": 1, "session": 1}]),
                raw[:cut] + pick([b"\n", b"\xff" + raw[cut:], self.chance.randbytes(4) + raw[cut:]]),
                raw,
                raw,
            ]
        )

    def greeting(self):
        hello = {"type": "hello", **self.sound["hello"], "client": self.chance.choice(["nvim", "chat", "cli"])}
        hello["resume"] = self.chance.choice([None, hello["resume"]])
        return self.chance.choice([*[json_lines([hello])] * 5, json_lines([self.spoil(hello)]), self.line()])


@pytest.mark.timeout(120 * TIMES)
def test_the_daemon_refuses_or_carries_on(repo):
    (repo / "loop").symlink_to("loop")
    # So that no command switches a microphone on, or downloads a speech model.
    paths.config_file().write_text('{"voice": {"model": "/nowhere"}}')
    pid = client.start()["pid"]
    kinds = protocol._MESSAGE.json_schema()["discriminator"]["mapping"]
    assert sound_messages(repo).keys() == kinds.keys()

    @fuzz(6, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True), st.lists(scalars, min_size=8, max_size=8))
    def converse(chance, values):
        sender = Sender(repo, chance, values)
        lines = [sender.greeting(), *(sender.line() for _ in range(20))]
        with Wire() as wire, suppress(ConnectionError):
            wire.write(b"".join(lines) + json_lines([{"type": "stop", "id": LAST}]))
            wire.until("done", id=LAST)
        types = [message["type"] for message in wire.received]
        assert types[-1:] == ["done"] or "error" in types[:2], "only a refused greeting ends a connection"
        assert all(plain(text) == text for message in wire.received if (text := message.get("text")))
        # `/forget` empties the log.
        assert "bug of its own" not in words(wire.received)
        assert "Traceback" not in paths.log_file().read_text()

    converse()
    assert client.status()["pid"] == pid
