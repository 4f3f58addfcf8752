"""Adding a value to a JSON file's text and taking it out again, with every other character left as it was."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pair.install import changes

TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?\*/|(?P<code>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$.+-]+|[^\s\ufeff])""", re.DOTALL
)
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)")

# The keys and indexes that lead to a value.
Keys = Sequence[str | int]


@dataclass
class _Value:
    # Where its key begins, if it has one, where it begins itself, and where it ends.
    first: int
    start: int
    end: int
    members: dict[str | int, "_Value"] = field(default_factory=dict)
    # Where the commas before it and after it are.
    comma_before: int | None = None
    comma_after: int | None = None


def parsed(text: str) -> object:
    """What the text holds, or None if it has only comments and blanks. Raises ValueError."""
    code = TOKEN.sub(lambda token: token["code"] or "\n" * token[0].count("\n"), text).replace("\ufeff", " ", 1)
    return json.loads(code) if code.strip() else None


def _read(token: re.Match[str], tokens: Iterator[re.Match[str]], first: int) -> _Value:
    value, comma, last = _Value(first, token.start(), token.end()), None, None
    while token[0] in ("{", "[") and (inner := next(tokens))[0] not in ("}", "]"):
        if inner[0] == "," and last:
            last.comma_after = comma = inner.start()
            continue
        key, begins = len(value.members), inner.start()
        if token[0] == "{":
            key, _, inner = json.loads(inner[0]), next(tokens), next(tokens)
        # Of two with one key, the last counts, as it does for the agents.
        value.members.pop(key, None)
        value.members[key] = last = _read(inner, tokens, begins)
        last.comma_before = comma
    if token[0] in ("{", "["):
        value.end = inner.end()
    return value


def _at(text: str, keys: Keys) -> _Value:
    tokens = (token for token in TOKEN.finditer(text) if token["code"])
    value = _read(opening := next(tokens), tokens, opening.start())
    for key in keys:
        value = value.members[key]
    return value


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def inside(text: str, keys: Keys) -> str:
    """What stands between the brackets of an object or an array."""
    value = _at(text, keys)
    return text[value.start + 1 : value.end - 1]


def with_inside(text: str, keys: Keys, blank: str) -> str:
    value = _at(text, keys)
    return text[: value.start + 1] + blank + text[value.end - 1 :]


def appended(text: str, keys: Keys, key: str | None, new: object) -> str:
    """`new` goes last in the object or, with no `key`, the array. In a blank one it replaces the blanks."""
    holder, ending = _at(text, keys), changes.newline(text)
    outer, step = _indent_at(text, holder.start), re.search(r'\n([ \t]+)"', text)
    unit = step[1] if step else "  "
    last = next(reversed(holder.members.values()), None)
    indent = _indent_at(text, last.first) if last and "\n" in text[holder.start : last.first] else outer + unit
    member = (f"{json.dumps(key)}: " if key else "") + json.dumps(new, indent=unit)
    member = f"\n{member}".replace("\n", ending + indent)
    if last:
        # A comment stays on the line of the value that it is about.
        line_end = _REST_OF_LINE.match(text, last.end)
        at = line_end.end() if line_end else last.end
        return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"
    between = inside(text, keys)
    return with_inside(text, keys, member + (between if between.strip() else ending + outer))


def removed(text: str, keys: Keys) -> str:
    """Without that value, its key, one comma, and the line break before it."""
    value = _at(text, keys)
    before = re.sub(r"\r?\n[ \t]*\Z", "", text[: value.first])
    if value.comma_after is not None:
        return before + text[value.end : value.comma_after] + text[value.comma_after + 1 :]
    if value.comma_before is not None:
        before = before[: value.comma_before] + before[value.comma_before + 1 :]
    return before + text[value.end :]
