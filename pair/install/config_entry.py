"""Putting `model` into the config's text and taking it out again, with every other character left as it was."""

import json
import re

from pair.install import changes
from pair.install.json_text import TOKEN
from pair.install.receipt import ModelEntry


def add(text: str, base_url: str, model: str) -> tuple[str, ModelEntry]:
    """Put a model into `text`, a valid config that has none. Returns the new text, and what was added."""
    value = json.dumps({"api": "openai", "baseUrl": base_url, "model": model})
    ending = changes.newline(text)
    tokens = _code(text)
    if not tokens:
        gap = ending if text.strip("\ufeff") and not text.endswith("\n") else ""
        added = f'{gap}{{{ending}  "model": {value}{ending}}}{ending}'
        return text + added, ModelEntry(added=added, replaced="")
    if null := _model_value(tokens):
        return text[: null.start()] + value + text[null.end() :], ModelEntry(added=value, replaced=null[0])
    opening, first = tokens[:2]
    comma = "" if first[0] == "}" else ","
    at = opening.end()
    if line_end := re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)").match(text, at):
        before_first = text[text.rfind("\n", 0, first.start()) + 1 : first.start()]
        indent = before_first if comma and before_first.isspace() else "  "
        at, added = line_end.end(), f'{ending}{indent}"model": {value}{comma}'
    else:
        added = f'"model": {value}{comma and ", "}'
    return text[:at] + added + text[at:], ModelEntry(added=added, replaced="")


def remove(text: str, entry: ModelEntry) -> str | None:
    """`text` without the entry, or None when the user has since made it their own."""
    value = _model_value(_code(text))
    if value is None:
        return None
    # The same text may also stand elsewhere, as the Watcher's model or in a comment.
    for found in re.finditer(re.escape(entry.added), text):
        if found.start() <= value.start() < found.end():
            after = text[found.end() :]
            if not entry.replaced:
                # Keys added since have put a comma after it.
                after = re.sub(r"\A\s*,", "", after)
            return text[: found.start()] + entry.replaced + after
    return None


def _code(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(text) if token["code"]]


def _model_value(tokens: list[re.Match[str]]) -> re.Match[str] | None:
    """The first token of the outermost object's `model`. Of two, the last counts, as it does for the reader."""
    depth, found = 0, None
    for token, colon, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 1 and token[0].strip("\"'") == "model" and colon[0] == ":":
            found = value
    return found
