"""Claude Code."""

import re
from collections.abc import Iterator
from pathlib import Path

from pair.agents.agent import folder_from
from pair.agents.claude import FAILED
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

_NO_TALK = re.compile(
    r"summary|system|attachment|progress|queue-operation|last-prompt|file-history-.*|api-request.*"
    r"|(.*-)?(title|state|mode|name|link|latch)|call-started|tools-used"
)
# A subagent's "user" is the agent.
_NOT_THE_USERS = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")


def _read(file: Path, root: Path, passed: PassedOver) -> Iterator[Item]:
    commands: dict[str, str] = {}

    def read(record: Record) -> Iterator[Item]:
        if record.get("cwd"):
            yield In(Path(record["cwd"]))
        if _NO_TALK.fullmatch(record["type"]) or any(map(record.get, _NOT_THE_USERS)):
            return
        by_user, content = {"user": True, "assistant": False}[record["type"]], record["message"]["content"]
        yield said(record, by_user, (text for text in texts_of(content) if not text.startswith("[Request interrupted")))
        for part in (part for part in content if isinstance(part, dict)):
            if part["type"] == "tool_use":
                yield from opened(part["input"])
                if part["name"] == "Bash" and not part["input"].get("run_in_background"):
                    commands[part["id"]] = part["input"]["command"]
            elif command := commands.pop(part.get("tool_use_id", ""), None):
                yield _ran(record, command, part)

    return items_in(records_in(file, passed), read, passed)


def _ran(record: Record, command: str, result: Record) -> Ran:
    """An error with no exit code is a command that was refused."""
    output, details = "\n".join(texts_of(result.get("content"))), record.get("toolUseResult")
    if failed := result.get("is_error") and FAILED.match(output):
        return Ran(time_of(record), command, int(failed[1]), output[failed.end() :])
    is_unfinished = isinstance(details, dict) and (details.get("interrupted") or details.get("backgroundTaskId"))
    return Ran(time_of(record), command, None if result.get("is_error") or is_unfinished else 0, output)


FORMAT = Format(lambda root: folder_from("CLAUDE_CONFIG_DIR", ".claude") / "projects", "*.jsonl", _read)
