"""Five sessions over real commits, each with Pair's own note beside the one from a model's recorded replies.

    python benchmarks/model_notes.py FOLDER REPOSITORY...

The repositories are clones of ky, oil.nvim, chi, sinatra and click. The changes are theirs, and the runs and the chat
are made up. Each run writes the requests that still lack a reply to FOLDER. Answer them and run it again: the notes are
asked for first, then the exam, then the verdicts.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from recorded_model import RecordedModel
from workday import scratch_home

from pair.config import ModelConfig
from pair.evidence.exam import EXAM
from pair.llm.calls import Reply
from pair.llm.client import ModelClient, Schema
from pair.llm.errors import ModelError
from pair.llm.prompt import Prompt
from pair.replay.player import play
from pair.replay.script import parse

# Nothing is sent to it.
MODEL = {"model": "recorded", "baseUrl": "http://127.0.0.1:9/v1", "contextWindow": 128_000}


class Session(NamedTuple):
    name: str
    commit: str
    # Each is a question and its answer.
    chat: list[tuple[str, str]]
    # A command, and its output before and after the change. An empty output is a pass.
    runs: tuple[str, str, str] | None = None
    is_only_talk: bool = False


SESSIONS = (
    Session(
        "ky",
        "8cd79d3",
        [("why does json() sometimes say the body is already used?", "It clones the response to measure it first.")],
        ("npm test", "TypeError: Body is unusable: Body has already been read", ""),
    ),
    Session(
        "oil",
        "d278dc4",
        [],
        ("make test", "lua/oil/fs.lua:221: expected an error, got nil", "lua/oil/fs.lua:330: cb was called twice"),
    ),
    Session(
        "chi",
        "d9d5e31",
        [
            ("Soll 101 auch als Zwischenstatus gelten?", "Nein, nach 101 folgt kein weiterer Status."),
            ("Gut, 101 bleibt endgültig. Ob wir 103 loggen, weiß ich noch nicht.", "In Ordnung."),
        ],
    ),
    Session("sinatra", "3fe8c38d", []),
    Session(
        "click",
        "1ac08db9",
        [
            ("should the completion templates move into their own files?", "You could, with importlib.resources."),
            ("no, frozen apps lose data files. they stay inline", "Then long lines need variables or an exemption."),
            ("variables. not sure yet if we support PowerShell 5, I have to ask the others", "That can wait."),
        ],
        is_only_talk=True,
    ),
)


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=False).stdout


def script_for(session: Session, root: Path, model: dict[str, Any] | None) -> bytes:
    names = git(root, "show", "--name-only", "--format=", session.commit).split()
    files = {name: git(root, "show", f"{session.commit}^:{name}") for name in names}
    command, *outputs = session.runs or [""]
    runs = [{"do": "run", "command": command, "exit": int(bool(output)), "output": output} for output in outputs]
    writes = [{"do": "write", "file": name, "text": git(root, "show", f"{session.commit}:{name}")} for name in names]
    steps: list[dict[str, Any]] = [
        {"do": "open", "client": "chat"},
        *(runs[:1] or ([] if session.chat else [{"do": "run", "command": "make", "exit": 0, "output": ""}])),
        *({"do": "say", "text": f"/ask {question}"} for question, _ in session.chat),
        *(() if session.is_only_talk else writes),
        *runs[1:],
        {"do": "say", "text": "/end"},
    ]
    config = {"board": None, "model": model, "watcherModel": None, "plan": False, "level": "quiet"}
    lines = [{"project": session.name, "files": files, "config": config}]
    lines += [{"at": f"2026-10-20T16:{4 * number:02}:00", **step} for number, step in enumerate(steps)]
    return "\n".join(map(json.dumps, lines)).encode()


def note_for(session: Session, root: Path, folder: Path | None) -> str:
    """With no folder, it is Pair's own."""
    recorded = RecordedModel(folder, session.name) if folder else None
    answers = iter(answer for _, answer in session.chat)

    async def step(*_: Any, **__: Any) -> Reply:
        return Reply(next(answers), truncated=False)

    async def structured(
        _: ModelClient, model: ModelConfig, prompt: Prompt, schema: type[Schema], **more: Any
    ) -> Schema:
        shown = "".join(part.text for part in prompt.parts)
        if not (folder and recorded) or schema.__name__ == "Entries" or "The answer:" in shown:
            raise ModelError("Only the debrief is recorded.")
        answering = RecordedModel(folder, "exam") if EXAM[0][0].text in shown else recorded
        return await answering.structured(model, prompt, schema, **more)

    with scratch_home() as scratch, patch.multiple(ModelClient, step=step, structured=structured):
        player = play(parse(script_for(session, root, MODEL if folder else None), session.name), scratch)
    said = [entry["text"] for entry in player.transcript.entries if entry.get("surface") == "chat"]
    start = next(index for index, text in enumerate(said) if "'s end: " in text)
    return "\n".join(said[start:])


def main() -> None:
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    folder, *roots = (Path(argument).resolve() for argument in sys.argv[1:])
    for session in SESSIONS:
        root = next((root for root in roots if git(root, "cat-file", "-t", session.commit) == "commit\n"), None)
        if root is None:
            raise SystemExit(f"None of the repositories has the commit {session.commit} of {session.name}.")
        print(f"## {session.name} {session.commit}\n\nPair's own:\n{note_for(session, root, None)}\n")
        print(f"With the model:\n{note_for(session, root, folder)}\n")


if __name__ == "__main__":
    main()
