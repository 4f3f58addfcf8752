"""Taking a debugging aid out of a text, where a change to its one line is sure to do no more than that."""

import re

from pair.syntax.languages import Language, language_of

_FOCUS = re.compile(r"\.only\b|(?<![\w.])f(?=(?:it|describe|context)\b)|, *(?::focus\b|focus: true)")
_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1).)*+\1""")
_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
_DEBUGGER_IMPORT = re.compile(r"import \w*db; *")
# With its strings and brackets gone: one statement that ends on its line, and perhaps a comment.
_ONE_STATEMENT = re.compile(r"""[^;()\[\]{}"'`#/]*[\w!];?(\s*(#|//|--).*)?""")
# A line that continues the one above it, and one that the next continues.
_GOES_ON = re.compile(r"[.?)<|&+]")
_LEADS_ON = re.compile(r"(\}\s*)?(if|else|for|while)\b.*(?<![{:;}])(?<!then)(?<!do)$|.*(=>|[=(\[,\\|&])$")


def without_aid(path: str, lines: list[str], line: int) -> list[str] | None:
    """`lines` without the print or breakpoint that is all of `line`, or without the focus of the test there."""
    language, before, code, after = language_of(path), lines[: line - 1], lines[line - 1], lines[line:]
    if language is None:
        return None
    if language.focused_test and re.match(language.focused_test, _STRING.sub("", code.strip())):
        return [*before, _FOCUS.sub("", code, count=1), *after]
    above, below = (next(filter(_is_code, side), "") for side in (before[::-1], after))
    is_whole_block = max(_indent(above), _indent(below)) < _indent(code) and not above.rstrip().endswith("{")
    is_part = _LEADS_ON.match(above.strip()) or _GOES_ON.match(below.strip())
    return [*before, *after] if _is_only_an_aid(code.strip(), language) and not (is_whole_block or is_part) else None


def _is_only_an_aid(code: str, language: Language) -> bool:
    code = _DEBUGGER_IMPORT.sub("", code)
    if not re.match("|".join(filter(None, [language.breakpoint, language.debug_print, language.any_print])), code):
        return False
    bare, count = _STRING.sub("x", code), 1
    while count:
        bare, count = _BRACKETS.subn("x", bare)
    # Without its semicolon, `dbg!(x)` is a value.
    return bool(_ONE_STATEMENT.fullmatch(bare)) and (language.name != "rust" or ";" in bare)


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//", "-- "))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
