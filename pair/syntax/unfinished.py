"""Finds loose ends: TODOs, stubs, debugging aids, focused and skipped tests, conflicts and syntax errors."""

import ast
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pair.syntax.languages import PYTHON, Language, language_of
from pair.syntax.outline import Definition, Name, Outline
from pair.syntax.reading import digest, is_docs, is_unreadable, read

LooseEndKind = Literal[
    "todo", "stub", "breakpoint", "debug_print", "focused_test", "skipped_test", "conflict", "syntax_error"
]

# A marker opens its comment, or has a colon. "The TODO list" is only prose.
_TODO = re.compile(
    r"^[\W_]*((?:(?:TODO|FIXME|XXX)(?![\w/-])|(?i:todo|fixme):).*)|(?<![`\"'])\b((?:TODO|FIXME)(?:\(.*?\))?:.*)"
)
_CONFLICT = re.compile(r"(?m)^<{7}(?: .*)?$")
_EMPTY_BODY = re.compile(r"|pass|\.\.\.")
_REFUSING_BODY = re.compile(
    r"(?is)(raise|throw|panic!?|error)\b[^;\n]*(not.?(yet.?)?implemented|unimplemented|\btodo\b)[^;\n]*;?"
    r"|unimplemented!\(.*\);?"
)
_ABSTRACT = re.compile(r"(?i)abstract|overload|virtual|sub.?class|must (be )?(implement|overrid)")
_ABSTRACT_CLASS = re.compile(r"Abstract|Protocol|ABC|Interface|Base|Mixin|\b(abstract|interface|trait)\b")
_DELIBERATELY_EMPTY = re.compile(r"(?i)no.?op|nothing|overrid|\.(group|callback)\(|cfg\(")
_STAND_IN_NAME = re.compile(r"(?i)no.?op|null|dummy|mock|fake")
_CALLBACK_NAME = re.compile(r"(on|before|after)[_A-Z].*|__.*__|~.*|constructor|initialize|(?i:close|flush)")
_TEST_PATH = re.compile(r"(?i)(^|[/_.-])(tests?|specs?|fixtures?|mocks?|testdata)[/_.-]|(?-i:Test\.java)")
_DATA_PATH = re.compile(r"(?i)(^|/)_*(fixtures?|testdata|data|templates?|snippets?)_*/")
_DEBUGGING_WORDS = re.compile(
    r"(?i)[( ]f?[\"'`][ \[*=-]*((debug|dbg|xxx+)\b|(got )?here\W*\d*[\"'`]|>>>|@@@|!!!)|\{\w+=\}"
)
_PRINTING_NAME = re.compile(r"(?i)print|show|log|dump|report|usage|help|warn|err")
_MESSAGE = re.compile(r"(?i)stderr|eprint|cerr|\berr(or)?\b|[\"'`][^\"'`]*\w \w+ \w|\($")
_PROGRAM_PATH = re.compile(r"(?i)(^|[/_.-])(bin|cli|cmd|main|scripts?|tools?|examples?|demos?|bench\w*|build)[/_.-]")
_PROGRAM_TEXT = re.compile(rb"\bmain ?\(|__main__|(require|import\.meta)\.main|argparse|import (click|typer)")
_ARGUMENTS = re.compile(rb"argv|ARGV")
_EXPORT = re.compile(rb"(?m)^(export|exports|module\.exports)\b")


@dataclass(frozen=True)
class LooseEnd:
    """Something left unfinished. Its `key` holds no text, and stays the same while the code around it is edited."""

    kind: LooseEndKind
    line: int
    definition: Name | None
    words: str  # The TODO, the stub's body or the line of code. Empty for a syntax error or an empty body.

    @property
    def key(self) -> str:
        if self.kind == "syntax_error":
            return self.kind
        words = "" if self.kind == "stub" else re.sub(r"\W", "", self.words)
        return f"{self.kind}:{digest(words)}:{_place_digest(self.definition)}"


def loose_ends(path: str, old: str | None, new: str | None) -> list[LooseEnd]:
    """The loose ends that the new text has and the old had not, in order. A huge or binary text has none."""
    if not new or new == old or is_unreadable(new) or is_unreadable(old or ""):
        return []
    outline = read(path, new)
    found = _find(path, outline)
    if not found:
        return []
    old_outline = read(path, old or "")
    before = _find(path, old_outline)
    language = language_of(path)
    # A grammar may fail on a whole valid file, and a test's data may be broken on purpose.
    is_new_code = language and not language.is_data and not _DATA_PATH.search(path)
    is_sure = language is PYTHON or outline.is_unbalanced
    has_parsed = language is PYTHON or not old_outline.error_line
    if not (is_new_code and is_sure if old is None else has_parsed):
        found = [end for end in found if end.kind != "syntax_error"]

    # Cancel those that are where they were, and then those that only went to another definition.
    found, before = _without(found, [end.key for end in before]), _without(before, [end.key for end in found])
    moved = [_without_place(end.key) for end in before if end.kind != "stub"]
    fresh = _without(found, moved, _without_place)
    if language:
        is_out_of_place = old is not None and _is_silent_library(path, old_outline, outline, language)
        fresh = [end for end in fresh if end.kind != "debug_print" or _is_for_debugging(end, language, is_out_of_place)]
    if any(end.kind == "conflict" for end in fresh):  # Markers break the syntax, which is no news.
        fresh = [end for end in fresh if end.kind != "syntax_error"]
    return sorted(fresh, key=lambda end: end.line)


def locate_loose_ends(path: str, text: str | None, keys: Iterable[str]) -> dict[str, int]:
    """The line of each of these loose ends that is still in a text.

    One is left out only when it is known to be gone, which a huge text or a syntax error may hide.
    """
    if text is None:
        return {}
    if is_unreadable(text):
        return dict.fromkeys(keys, 1)
    outline = read(path, text)
    lines = {end.key: end.line for end in reversed(_find(path, outline))}
    places = {_place_digest(definition.name) for definition in outline.definitions}
    located = {}
    for key in keys:
        line = lines.get(key)
        if line is None and key.rpartition(":")[2] not in places:  # Its definition has another name by now.
            if key.startswith("stub"):
                line = lines.get("syntax_error")
            else:
                line = next((lines[each] for each in lines if _without_place(each) == _without_place(key)), None)
        if line:
            located[key] = line
    return located


def _place_digest(name: Name | None) -> str:
    return digest(".".join(name.parts) if name else "")


def _without_place(key: str) -> str:
    return key.rsplit(":", 1)[0]


def _without(ends: list[LooseEnd], keys: list[str], part: Callable[[str], str] = str) -> list[LooseEnd]:
    """The loose ends that are left when each key has cancelled one. `part` gives the part of a key that is compared."""
    spare = Counter(keys)
    left = []
    for end in ends:
        spare[part(end.key)] -= 1
        if spare[part(end.key)] < 0:
            left.append(end)
    return left


def _is_program(outline: Outline) -> bool:
    """A module that exports, and reads the command line only in its functions, does so for another file's program."""
    code = outline.blanked(outline.comments + outline.docstrings)
    readers = [outline.name_at(outline.line_at(found.start())) for found in _ARGUMENTS.finditer(code)]
    if _EXPORT.search(code):
        readers = [name for name in readers if name is None or name.kind != "function"]
    return bool(readers or outline.source.startswith(b"#!") or _PROGRAM_TEXT.search(code))


def _is_silent_library(path: str, old: Outline, new: Outline, language: Language) -> bool:
    """Whether a file is not a program and printed nothing before, so that a new print is out of place."""
    if _PROGRAM_PATH.search(path) or _is_program(new):
        return False
    code = old.blanked(old.comments + old.docstrings + old.strings)
    return not re.search(rf"(?<![\w.])({language.any_print})".encode(), code)


def _is_for_debugging(end: LooseEnd, language: Language, is_out_of_place: bool) -> bool:
    """Whether a print says that it is for debugging, or is out of place and does not read like a message."""
    if _DEBUGGING_WORDS.search(end.words) or (language.debug_print and re.search(language.debug_print, end.words)):
        return True
    is_its_job = end.definition and _PRINTING_NAME.search(end.definition.name)
    return is_out_of_place and not is_its_job and not _MESSAGE.search(end.words)


def _find(path: str, outline: Outline) -> list[LooseEnd]:
    marks = [*_todos(outline), *_conflicts(path, outline)]
    if language := language_of(path):
        marks.extend(_marked_code(outline, language))
        marks.extend(_stubs(path, outline))
        if line := syntax_error_line(path, outline, language):
            marks.append(("syntax_error", line, ""))
    return [LooseEnd(kind, line, outline.name_at(line), words) for kind, line, words in dict.fromkeys(marks)]


_Mark = tuple[LooseEndKind, int, str]


def _todos(outline: Outline) -> Iterator[_Mark]:
    for start, end in outline.comments + outline.docstrings:
        for offset, line in enumerate(outline.source[start:end].decode(errors="replace").split("\n")):
            if found := _TODO.search(line):
                words = re.sub(r"(\*/|-->|\"\"\"|\]\])\s*$", "", found[1] or found[2]).strip()
                yield "todo", outline.line_at(start) + offset, words


def _conflicts(path: str, outline: Outline) -> Iterator[_Mark]:
    """Conflict markers, apart from those that a page about git shows at the top of a code block."""
    last_closing = max((number for number, line in enumerate(outline.lines, 1) if line[:7] == ">" * 7), default=0)
    for number, line in enumerate(outline.lines[:last_closing], 1):
        if _CONFLICT.match(line) and not (is_docs(path) and outline.lines[number - 2].startswith("```")):
            yield "conflict", number, line


def _marked_code(outline: Outline, language: Language) -> Iterator[_Mark]:
    """Statements that match one of the language's patterns, outside strings and comments."""
    patterns: list[tuple[LooseEndKind, str]] = [
        ("breakpoint", language.breakpoint),
        ("debug_print", "|".join(filter(None, [language.debug_print, language.any_print]))),
        ("focused_test", language.focused_test),
        ("skipped_test", language.skipped_test),
    ]
    code = outline.blanked(outline.comments + outline.docstrings + outline.strings)
    for kind, pattern in patterns:
        for found in re.finditer(rf"(?m)(?:^[ \t]*|[;{{] *|\b(?=dbg!))(?:{pattern})".encode(), code) if pattern else ():
            line = outline.line_at(found.start())
            yield kind, line, outline.lines[line - 1].strip()


def _stubs(path: str, outline: Outline) -> Iterator[_Mark]:
    if path.endswith((".pyi", ".d.ts")):
        return
    code = outline.blanked(outline.comments + outline.docstrings)
    name_counts = Counter(definition.name.name for definition in outline.definitions)
    for definition in outline.definitions:
        if definition.name.kind not in ("function", "test") or definition.body is None:
            continue
        if outline.lines[definition.last_line - 1].endswith(":"):  # No body at all is a syntax error.
            continue
        body = code[slice(*definition.body)].decode(errors="replace").strip()
        body = body.removeprefix("{").removesuffix("}").strip()
        if ("todo", "!") in pairwise(outline.tokens[definition.start : definition.end]):
            yield "stub", definition.line, "todo!()"
        elif _EMPTY_BODY.fullmatch(body) or _REFUSING_BODY.fullmatch(re.sub(r"(?<=\()\s+|\s+(?=\))", "", body)):
            is_overridden = name_counts[definition.name.name] > 1
            is_test_double = definition.name.kind != "test" and _TEST_PATH.search(path)
            if not (is_overridden or is_test_double or _is_deliberate(outline, definition, body)):
                yield "stub", definition.line, " ".join(body.split())


def _is_deliberate(outline: Outline, definition: Definition, body: str) -> bool:
    """Whether a function that does nothing, or only refuses, is meant to stay that way."""
    written = "\n".join(outline.text_of(definition))
    if "TODO" in written or "FIXME" in written:
        return False
    parent = definition.parent or outline.root
    header = "" if parent is outline.root else outline.lines[parent.line - 1]
    if _ABSTRACT.search(written) or _ABSTRACT_CLASS.search(header):
        return True
    if not _EMPTY_BODY.fullmatch(body):
        return False
    name = definition.name
    is_constructor = name.within[-1:] == (name.name,)
    is_explained = re.search(r"(^|\s)(//|/\*|# |-- )", written)
    above = outline.lines[max(0, definition.first_line - 4) : definition.first_line - 1]
    is_trait_method = re.match(r"\s*impl\b.* for ", header)
    is_idiom = "\n" not in written and re.search(r"^func \(|\bend\b", written)  # As in `def close; end`.
    return bool(
        parent.name.kind in ("function", "constant", "key")
        or any((is_constructor, is_explained, is_trait_method, is_idiom))
        or _CALLBACK_NAME.fullmatch(name.name)
        or _STAND_IN_NAME.search(name.label)
        or _DELIBERATELY_EMPTY.search(written)
        or re.search(r"(?im)^\s*(//|/?\*|#|--).*(no.?op|nothing)", "\n".join(above))
        or b"//go:build" in outline.source  # The stand-in for another platform.
    )


def syntax_error_line(path: str, outline: Outline, language: Language) -> int | None:
    """Where a text is surely broken. A grammar also fails on macros and on new syntax, so it takes a second sign."""
    if language is PYTHON:
        return _python_error_line(outline)
    if outline.error_line is None:
        return None
    if language.name == "toml":
        try:
            tomllib.loads(outline.source.decode())
        except (tomllib.TOMLDecodeError, RecursionError):
            return outline.error_line
        return None
    if language.name == "yaml":
        is_broken = not re.search(rb"(?<!\$)\{\{|\{%|<%", outline.source)  # Templates are not YAML yet.
    elif language.name == "json":
        allows_trailing_commas = re.search(r"[jt]sconfig|\.jsonc$|\.vscode/|devcontainer|eslintrc", path)
        is_broken = outline.is_unbalanced or not allows_trailing_commas
    elif language.name in ("c", "cpp"):
        is_broken = outline.is_unbalanced and not re.search(rb"#\s*(el|if 0)", outline.source)
    else:
        is_broken = outline.is_unbalanced or language.name == "lua"
    return outline.error_line if is_broken else None


def _python_error_line(outline: Outline) -> int | None:
    """This Python may be older than the project's, so it is believed alone only about indentation."""
    try:
        ast.parse(outline.source)
    except SyntaxError as error:
        if outline.error_line or isinstance(error, IndentationError):
            return error.lineno or 1
    except (ValueError, RecursionError, MemoryError):
        return None
    return None
