"""The tests that a file defines."""

from dataclasses import dataclass

from pair.syntax.outline import Definition
from pair.syntax.reading import digest, is_unreadable, read


@dataclass(frozen=True)
class DefinedTest:
    # Its own name, after those of the classes, suites and modules around it.
    parts: tuple[str, ...]
    line: int
    text: str
    # The line that opens each of those around it.
    headings: tuple[str, ...]
    # A digest of its code and of all in the file that is no test. Layout and comments do not count.
    code: str


def tests_in(path: str, text: str) -> list[DefinedTest]:
    if is_unreadable(text):
        return []
    outline = read(path, text)
    tests = [each for each in outline.definitions if each.name.kind == "test"]
    in_tests = {position for test in tests for position in range(test.start, test.end)}
    shared = digest(" ".join(token for position, token in enumerate(outline.tokens) if position not in in_tests))

    def around(definition: Definition) -> list[Definition]:
        parent = definition.parent
        return [*around(parent), parent] if parent and parent is not outline.root else []

    return [
        DefinedTest(
            test.name.parts,
            test.line,
            "\n".join(outline.text_of(test)),
            tuple(outline.lines[each.line - 1] for each in around(test)),
            digest(" ".join([shared, *outline.tokens[test.start : test.end]])),
        )
        for test in tests
    ]
