"""An agent's hook: one payload in, one message to the daemon. It runs at every tool call, so it imports little."""

import json
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from pair import limits, paths
from pair.agents import AGENTS
from pair.agents.agent import Agent, Call, Edit, Payload, may_write
from pair.daemon import client
from pair.errors import PairError
from pair.readers.clip import head_and_tail

_MOST_SECONDS = 10
# For a daemon to take a message, and to hand over the brief. Past that it counts as frozen.
_PATIENCE_SECONDS = 0.5
# For it to look at the files that a tool is about to change.
_LOOK_SECONDS = 0.05
_LOG_BYTES = 1024 * 1024


def run(name: str) -> None:
    """Whatever goes wrong, this returns, and prints nothing but the brief: any other exit would disturb the agent."""
    signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
    signal.alarm(_MOST_SECONDS)
    try:
        _pass_on(AGENTS[name], _payload())
    except (PairError, OSError):
        pass
    except Exception as error:
        # Only a missing key is named, since any other error may quote the payload.
        _log(
            f"{name[:20]!a}: {error!a:.60}" if isinstance(error, KeyError) else f"{name[:20]!a}: {type(error).__name__}"
        )
    signal.alarm(0)


def _payload() -> Payload:
    raw = sys.stdin.buffer.read(limits.AGENT_PAYLOAD_BYTES + 1)
    if len(raw) > limits.AGENT_PAYLOAD_BYTES:
        # The agent's write must not fail.
        while sys.stdin.buffer.read(1 << 20):
            pass
        raise OverflowError
    payload: Payload = json.loads(raw.decode("utf-8-sig", errors="replace"))
    return payload


def message_for(agent: Agent, payload: Payload) -> client.Json:
    """The protocol's `agent` message."""
    stage = agent.stages[payload["hook_event_name"]]
    read = agent.tools.get(payload["tool_name"]) if stage in ("before", "after") else None
    call = read(payload) if read else Call()
    edits = call.edits[: limits.AGENT_EDITS]
    return {
        "type": "agent",
        "agent": agent.name,
        "session": str(payload.get("session_id"))[:100],
        "stage": stage,
        "cwd": os.path.normpath(Path(payload["cwd"], call.folder).absolute()),
        "command": call.command[: limits.CHAT_LINE_CHARS],
        "exit": call.exit,
        "output": call.output and head_and_tail(call.output),
        "seconds": call.seconds,
        "edits": [_within(edit, limits.BUFFER_BYTES // len(edits))._asdict() for edit in edits],
    }


def _within(edit: Edit, chars: int) -> Edit:
    size = len(edit.original or "") + sum(len(old) + len(new) for old, new in edit.replaced)
    return edit if size <= chars else Edit(edit.file)


def _pass_on(agent: Agent, payload: Payload) -> None:
    message = message_for(agent, payload)
    cwd = Path(message["cwd"]).resolve()
    # The home folder is no project. Pair's own racers work in its data folder, and their race has the record of them.
    if cwd == Path.home().resolve() or cwd.is_relative_to(paths.data_folder()):
        return
    try:
        brief = _send(message)
    except client.NoDaemonError:
        if message["stage"] not in ("start", "prompt") or (message["stage"] == "prompt" and _leave_to_a_child()):
            return
        client.start()
        brief = _send(message)
    if brief:
        said = {"hookEventName": payload["hook_event_name"], "additionalContext": brief}
        os.write(1, json.dumps({"hookSpecificOutput": said}).encode() + b"\n")


def _leave_to_a_child() -> bool:
    """True in the hook, which is done. False in a child that the agent does not wait for."""
    if os.fork():
        return True
    os.setsid()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return False


def _send(message: client.Json) -> str:
    """Returns the brief, for an agent that starts. The daemon reads the other messages after the hook has gone."""
    is_start = message["stage"] == "start"
    is_about_to_write = message["stage"] == "before" and (message["edits"] or may_write(message["command"]))
    with client.Connection(_PATIENCE_SECONDS) as connection:
        connection.send({"type": "hello", "protocol": client.PROTOCOL, "client": "cli", "cwd": message["cwd"]})
        connection.send({**message, "id": 1})
        if is_about_to_write:
            connection.wait_up_to(_LOOK_SECONDS)
        elif is_start:
            connection.receive()
            # One that has greeted is awake, but may have a new project to ask git about.
            connection.wait_up_to(_MOST_SECONDS / 2)
        while (is_start or is_about_to_write) and (reply := connection.receive())["type"] != "ack":
            if reply["type"] == "brief":
                return str(reply["text"])
    return ""


def _log(what: str) -> None:
    file = paths.log_file()
    with suppress(OSError):
        file.touch(0o600)
        with file.open("a") as log:
            if log.tell() < _LOG_BYTES:
                log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} WARNING {__name__}: Passed over a payload of {what}\n")
