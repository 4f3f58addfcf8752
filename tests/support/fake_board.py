"""A stand-in for the board's program, in either published shape.

    board = FakeBoard(tmp_path, [{"name": "hookd", "prefix": "HKD", "folder": str(repo)}], {"HKD-7": "Retries"})
    config = {"board": board.program}

This file is also the program: it reads its data from the folder given as its first argument.
"""

import json
import shlex
import signal
import sys
from pathlib import Path

_PIECE_BYTES = 24 * 1024
_PAGE_TASKS = 2


class FakeBoard:
    """`faults` maps "space list", "task list" or "task show" to "refuse", "hang", "junk" or "endless"."""

    def __init__(self, folder, spaces, tasks, version="2.1", description="", faults=None):
        self._folder = Path(folder) / "board"
        self._folder.mkdir()
        data = {"spaces": spaces, "tasks": tasks, "version": version, "desc": description, "faults": faults or {}}
        (self._folder / "data.json").write_text(json.dumps(data))
        (self._folder / "calls").touch()
        program = self._folder / "shepherdr"
        command = shlex.join([sys.executable, "-IS", __file__, str(self._folder)])
        program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)
        self.program = str(program)

    @property
    def calls(self):
        return [json.loads(line) for line in (self._folder / "calls").read_text().splitlines()]


def _refuse(reason):
    print(json.dumps({"error": reason}))
    sys.exit(1)


def _options(arguments):
    options, rest = {}, iter(arguments)
    for argument in rest:
        flag, joined, value = argument.partition("=")
        if flag in ("--space", "--after", "--from", "--revision"):
            options[flag] = value if joined else next(rest)
            if not joined and options[flag].startswith("-"):
                _refuse(f"{flag} needs a value")
    return options


def _space_list(data):
    if data["version"] == "2.1":
        return json.dumps([{"machine": "laptop", "home": False} | space for space in data["spaces"]])
    return "\n".join(
        "  ".join(
            [space["name"], space["prefix"], space["folder"], "(home space)" if space.get("home") else "github:o/r"]
        )
        for space in data["spaces"]
    )


def _task_list(data, options):
    prefixes = [space["prefix"] for space in data["spaces"] if space["name"] == options["--space"]]
    tasks = [
        {"id": task_id, "title": title, "status": "todo"}
        for task_id, title in data["tasks"].items()
        if task_id.rpartition("-")[0] in prefixes
    ]
    if data["version"] == "2.0":
        return json.dumps(tasks)
    start = int(options.get("--after", 0))
    end = start + _PAGE_TASKS
    has_more = end < len(tasks) or data["faults"].get("task list") == "endless"
    return json.dumps({"tasks": tasks[start:end], "total": len(tasks), "next": str(end) if has_more else None})


def _task_show(data, task_id, options):
    if task_id not in data["tasks"]:
        _refuse("no such task")
    text = json.dumps({"id": task_id, "desc": data["desc"], "name": data["tasks"][task_id], "status": "todo"})
    if data["version"] == "2.0" or len(text) <= _PIECE_BYTES:
        return text
    start = int(options.get("--from", 0))
    if start and options.get("--revision") != "r1":
        _refuse("the task has changed")
    end = start + _PIECE_BYTES
    onward = end if end < len(text) or data["faults"].get("task show") == "endless" else None
    return json.dumps({"data": text[start:end], "nextFrom": onward, "revision": "r1", "totalBytes": len(text)})


def _answer(folder, arguments):
    with (folder / "calls").open("a") as calls:
        print(json.dumps(arguments), file=calls)
    data = json.loads((folder / "data.json").read_text())
    command = " ".join(arguments[:2])
    match data["faults"].get(command), command:
        case "hang", _:
            signal.pause()
        case "junk", _:
            return '[1, {"name": 2}, null]'
        case "refuse", _:
            _refuse("not now")
        case _, "space list":
            return _space_list(data)
        case _, "task list":
            return _task_list(data, _options(arguments))
        case _, "task show":
            return _task_show(data, arguments[2], _options(arguments))
    return _refuse("unknown command")


if __name__ == "__main__":
    print(_answer(Path(sys.argv[1]), sys.argv[2:]))
