"""Gemini CLI. A transcript is one JSON object, or JSON Lines in which a message is written again as it grows."""

import json
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain, takewhile
from pathlib import Path

from pair.agents.agent import folder_from
from pair.agents.gemini import shell_call
from pair.transcripts.format import (
    Format,
    In,
    Item,
    PassedOver,
    Ran,
    Record,
    items_in,
    opened,
    records_in,
    said,
    texts_of,
    time_of,
)

_NO_TALK = ("info", "warning", "error")
# What follows it is the text of the files that the user named with `@`.
_FILES_FOLLOW = "--- Content from referenced files ---"


def _read(file: Path, root: Path, passed: PassedOver) -> Iterator[Item]:
    records = iter([dict(json.loads(file.read_bytes()))]) if file.suffix == ".json" else records_in(file, passed)
    header, marker = next(records, {}), file.parent.parent / ".project_root"
    # The transcript itself has only a digest of its folder.
    if header.get("projectHash") == sha256(bytes(root)).hexdigest():
        yield In(root)
    elif marker.is_file():
        yield In(Path(marker.read_text(errors="replace").strip()))
    messages = (one for one in chain(header.get("messages", ()), records) if isinstance(one, dict) and "type" in one)
    yield from items_in({str(one.get("id", at)): one for at, one in enumerate(messages)}.values(), _message, passed)


def _message(message: Record) -> Iterator[Item]:
    if message["type"] in _NO_TALK:
        return
    texts = takewhile(
        lambda text: _FILES_FOLLOW not in text, texts_of(message.get("displayContent") or message["content"])
    )
    yield said(message, {"user": True, "gemini": False}[message["type"]], texts)
    for call in message.get("toolCalls") or ():
        yield from opened(call["args"])
        if call["name"] == "run_shell_command" and call.get("result"):
            told = call["result"][0]["functionResponse"]["response"].get("output", "")
            ran = shell_call(call["args"], told)
            yield Ran(time_of({**message, **call}), ran.command, ran.exit, ran.output or "")


FORMAT = Format(lambda root: folder_from("GEMINI_CLI_HOME", ".") / ".gemini/tmp", "session-*.json*", _read)
