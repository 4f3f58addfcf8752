"""Striking forgotten words out of whatever rows repeat them.

The tables are read from the schema, so one that a later feature adds is covered without a word here.
"""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pair.engine.contract.forget import FORGOTTEN
from pair.models.strike import PendingStrike, Strike
from pair.phrasing import folded
from pair.search.terms import UNSPACED, terms

# A copy may be cut short, so it is known by its beginning, and by less of that where `…` shows a cut.
_HEAD_CHARS, _CUT_HEAD_CHARS = 80, 36
_STOPS = " .,;:!?…。"
# Fewer characters than this turn up by chance, and count only as the whole of what was said.
_TELLING_CHARS = 12
# One word that is no chance all the same: a code with a digit in it, or a phrase of an unspaced script.
_CODE_CHARS, _UNSPACED_CHARS = 6, 4
# What comes before the words in a command, or in a line of Pair's.
_LEAD = re.compile(r": |^/ ?\w+ |(?:(?<=^/close )|(?<=^/correct ))#?[0-9]+ ")
# What may stand around an item of a list: a bullet, and an aside in brackets or a test's result.
_TRIMMINGS = re.compile(r"^[^\w\s] | \([^()]*\)$| (?:passes|fails)$")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_JSON_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[\\bfnrt])+")
_PROSE_COLUMNS = ("text", "question", "query", "answer", "reason", "subject", "name", "note")
# A lone word is struck from what is only read, since a command or a path would stop working without it.
_READ_COLUMNS = (
    *("text", "question", "query", "answer", "reason", "subject", "quote", "title", "goal", "evidence", "result"),
    *("needs", "detail", "message", "excerpt"),
)
# What these hold was the user's own doing in its session, however like another session's it reads.
_ORIGINAL_TABLES = (
    *("session", "goal", "note", "commit", "check", "run", "touch", "plan", "step", "promise", "meeting", "thought"),
)


class Words:
    """Some forgotten texts, prepared for finding their copies. `named` and `whole` are as in a `Strike`."""

    def __init__(self, texts: Iterable[str | None], *, named: Collection[str] = (), whole: bool = False) -> None:
        telling = _HEAD_CHARS if whole else _TELLING_CHARS
        said = {text.strip() for text in (*texts, *named) if text and text.strip() not in ("", FORGOTTEN)}
        passages = {text for text in said if "\n" in text}
        lines = {folded(line).rstrip(_STOPS) for text in said for line in text.splitlines()}
        short = {folded(text).rstrip(_STOPS) for text in said - passages} - {""}
        self._passages = {folded(text).rstrip(_STOPS)[:_HEAD_CHARS] for text in passages}
        self._lines = {line[:_HEAD_CHARS] for line in lines if len(line) >= telling}
        self._short = {text for text in short if len(text) < telling}
        phrases = self._short & {folded(text).rstrip(_STOPS) for text in named}
        self._phrases = [
            re.compile(rf"(?<!\w){re.escape(text)}(?!\w)", re.ASCII) for text in phrases if _is_distinct(text)
        ]
        lone = (text.strip().rstrip(_STOPS) for text in named if folded(text).rstrip(_STOPS) in phrases)
        self._lone = [
            re.compile(rf"(?<![\w\[])(?!{re.escape(FORGOTTEN)}){re.escape(word)}(?!\w)", re.IGNORECASE)
            for word in lone
            if terms(word) and not re.fullmatch("[0-9]{1,3}", word)
        ]

        # Each copy has at least the longest word of its beginning, however it is spaced, quoted or cased.
        beginnings = (text[:_CUT_HEAD_CHARS] for text in (*self._passages, *self._lines, *self._short))
        self._clues = {max(re.findall(r"\w+", beginning), key=len, default="") for beginning in beginnings}

    def may_be_in(self, stored: str) -> bool:
        """A quick test of stored text, which may be JSON. If it says no, there is nothing to strike."""
        text = _JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), stored) if "\\" in stored else ""
        text = f"{stored}\n{text}"
        lowered = text.casefold()
        return any(clue in lowered for clue in self._clues) or any(word.search(text) for word in self._lone)

    def __bool__(self) -> bool:
        return bool(self._passages or self._lines or self._short)

    def struck(self, text: str) -> str:
        """`text` without the lines that repeat any of them, and without a named one that is a single word."""
        text = self.struck_lines(text)
        for word in self._lone:
            text = word.sub(FORGOTTEN, text)
        return text

    def struck_lines(self, text: str) -> str:
        whole = folded(text)
        if any(passage in whole for passage in self._passages):
            return FORGOTTEN
        if not any(words[:_CUT_HEAD_CHARS] in whole for words in (*self._lines, *self._short)):
            return text
        return "\n".join(FORGOTTEN if self._is_in(folded(line)) else line for line in text.split("\n"))

    def _is_in(self, line: str) -> bool:
        if any(phrase.search(line) for phrase in self._phrases):
            return True
        bare, head = line.strip(f"“”{_STOPS}"), _CUT_HEAD_CHARS if "…" in line else _HEAD_CHARS
        said = {bare, *(bare[lead.end() :] for lead in _LEAD.finditer(bare)), *_QUOTED.findall(line)}
        said.add(_TRIMMINGS.sub("", bare).rstrip(_STOPS))
        return any(words[:head] in line for words in self._lines) or not self._short.isdisjoint(said)


def _is_distinct(text: str) -> bool:
    """Whether a short text is more than one ordinary word, or a few that say nothing."""
    if " " in text:
        return bool(terms(text))
    is_code = len(text) >= _CODE_CHARS and any(map(str.isdigit, text))
    return is_code or sum(map(len, UNSPACED.findall(text))) >= _UNSPACED_CHARS


def project_tables(connection: sqlite3.Connection) -> list[str]:
    """Those whose rows belong to a project, but for recall's own."""
    query = """SELECT t.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table' AND c.name = 'project_id'
        AND t.name != 'entry' AND t.name NOT LIKE 'recall!_%' ESCAPE '!'"""
    return [name for (name,) in connection.execute(query)]


class Target(NamedTuple):
    """A strike, and its texts prepared for the search."""

    words: Words
    strike: Strike

    @classmethod
    def of(cls, strike: Strike) -> "Target":
        return cls(Words(strike.texts, named=strike.named, whole=strike.whole), strike)


class RowCopy(NamedTuple):
    """A row that repeats forgotten words: the columns that do, as they are and as they are to be."""

    table: str
    rowid: int
    before: dict[str, str]
    after: dict[str, str]

    def strike(self, connection: sqlite3.Connection) -> None:
        """It leaves a row that has changed since it was read."""
        cells = [f'"{column}" = ?' for column in self.before]
        query = f'UPDATE "{self.table}" SET {", ".join(cells)} WHERE {" AND ".join(cells)} AND rowid = ?'
        connection.execute(query, (*self.after.values(), *self.before.values(), self.rowid))


def copies_in_tables(
    connection: sqlite3.Connection, projects: Collection[int], targets: Sequence[Target]
) -> Iterator[RowCopy]:
    """Pending strikes keep their words, which they need to find their own copies."""
    for table in (table for table in project_tables(connection) if targets and table != PendingStrike.__tablename__):
        types = dict(connection.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
        query = f'SELECT rowid, * FROM "{table}" WHERE project_id IN (SELECT value FROM json_each(?))'
        for rowid, *values in connection.execute(query, (json.dumps(list(projects)),)):
            stored = "\n".join([value for value in values if isinstance(value, str)])
            if likely := [target for target in targets if target.words.may_be_in(stored)]:
                row = dict(zip(types, values, strict=True))
                if after := _struck_cells(table, types, row, likely):
                    yield RowCopy(table, rowid, {column: row[column] for column in after}, after)


def _struck_cells(table: str, types: dict[str, str], row: dict[str, Any], targets: Sequence[Target]) -> dict[str, str]:
    """Those that change."""
    cells = {column: value for column, value in row.items() if isinstance(value, str)}
    session = row.get("id" if table == "session" else "session_id")
    for words, strike in targets:
        spares_originals = strike.sessions is not None and session not in strike.sessions
        for column, value in cells.items():
            is_original = table in _ORIGINAL_TABLES or row.get("speaker") == "you" or column == "question"
            if not (spares_originals and is_original):
                cells[column] = _struck_cell(words, column, types[column], value)
    return {column: value for column, value in cells.items() if value != row[column]}


def _struck_cell(words: Words, column: str, type_name: str, value: str) -> str:
    if type_name == "JSON":
        data = json.loads(value)
        struck = _struck_data(words, column, data)
        return value if struck == data else json.dumps(struck)
    return value if type_name == "DATETIME" else str(_struck_data(words, column, value))


def _struck_data(words: Words, name: str, data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _struck_data(words, key, value) for key, value in data.items()}
    if isinstance(data, list):
        return [_struck_data(words, name, value) for value in data]
    if isinstance(data, str) and name in _READ_COLUMNS and (name in (*_PROSE_COLUMNS, "goal", "title") or " " in data):
        return words.struck(data)
    # A single word is a state, a kind or a path, unless its column is one for prose.
    is_prose = isinstance(data, str) and (name in _PROSE_COLUMNS or " " in data or "::" in data or not data.isascii())
    return words.struck_lines(data) if is_prose else data
