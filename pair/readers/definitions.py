"""Finding a test's definition in source code, and the marks there that keep it from running."""

import re
from collections.abc import Iterator, Sequence

from pair.readers.report import indent

# For `git grep -E`: a line that begins a test.
BEGINS_A_TEST = (
    r"^[[:space:]]*((async )?def test|func Test|#\[([a-z_]+::)?test|@Test|TEST(_[A-Z]+)?\(|(it|test) ?[(\"'])"
)

_COMMENT = re.compile(r"\s*+(?:#(?!\[)|//|--|/?\*)")
_TITLED = re.compile(r"""\s*+[@xf]?(?:it|test|specify|scenario|TEST_CASE)\b[\w.]*+[ (]++(["'`])(.+?)\1""")
_NAMED = re.compile(r"(?:\b(?:def|fn|func|function|void|fun) (?:\([^)]*+\) )?|\bTEST\w*+\(\w++, ?)(\w++)")
_ATTRIBUTE = re.compile(r"\s*+(?:@|#\[|[)\]]++$)")
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)|\b(?:pytest|self|t)\.(?:[Ss]kip|xfail|importorskip)|\bSkipTest\b|\bGTEST_SKIP\b"
    r"|@(?:\w++\.)?(?:skip|xfail|expectedFailure|Disabled|Ignore)|#\[(?:ignore|should_panic)"
    r"|\b(?:it|test|describe|suite|this)\.(?:skip|todo|fail)|\b(?:skip|todo): |, :(?:skip|pending)\b"
    r"|^\s*+(?:x(?:it|test|describe|context|specify)|skip|pending)(?:$|[ (][^=])"
)
_SKIPS_THE_FILE = re.compile(r"(?:pytestmark\b|pytest\.|\w++ = pytest\.importorskip)")


def begins_a_test(line: str) -> bool:
    return re.match(BEGINS_A_TEST.replace("[[:space:]]", r"\s"), line) is not None


def skip_marks(name: str, lines: Sequence[str]) -> int | None:
    """How many marks in `lines` skip the test or expect it to fail. None if they do not define it."""
    code = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    words = re.split(r"::|[.#]", re.split(r"[\[/( ]", name)[0])
    defining = [at for at, line in enumerate(code) if _defines(line, name, words[-1])]
    if not defining:
        return None
    bearing = {line for at in defining for line in _bearing_on(code, at)}
    bearing |= {at for at, line in enumerate(code) if _SKIPS_THE_FILE.match(line)}
    return sum(bool(_SKIP.search(code[at])) for at in bearing)


def _defines(line: str, name: str, identifier: str) -> bool:
    """Whether `line` defines the test `name`, which may begin with the titles of the test's groups."""
    if titled := _TITLED.match(line):
        return f" {name}".endswith(f" {titled[2]}")
    return (named := _NAMED.search(line)) is not None and named[1] == identifier


def _bearing_on(code: list[str], definition: int) -> Iterator[int]:
    """The lines of the definition, the headings that enclose it, and the attributes of each."""
    depth = indent(code[definition])
    yield definition
    for at in range(definition + 1, len(code)):
        if indent(code[at]) <= depth and code[at].strip() != "{" and not code[at].rstrip().endswith("):"):
            break
        if _NAMED.search(code[at]) and indent(code[at]) <= depth:
            break
        yield at
    is_above_a_heading = True
    for at in range(definition - 1, -1, -1):
        if indent(code[at]) < depth:
            depth, is_above_a_heading = indent(code[at]), True
            yield at
        elif indent(code[at]) == depth:
            is_above_a_heading = is_above_a_heading and bool(_ATTRIBUTE.match(code[at]))
            if is_above_a_heading:
                yield at
