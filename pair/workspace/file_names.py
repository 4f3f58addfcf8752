"""What file names and words say about each other."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_NOT_SOURCE = frozenset(
    {"", ".md", ".markdown", ".rst", ".txt", ".adoc", ".org", ".log", ".lock", ".csv", ".tsv", ".svg"}
    | {".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf"}
)
TEST_WORDS = frozenset({"test", "tests", "spec", "specs"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[0-9]+")
_TEST_FILE = re.compile(
    r"(^|[/_.-])([Tt]ests?|[Ss]pecs?|testdata|fixtures|conftest)[/_.-]|[a-z](Tests?|Spec)[./]|(^|/)Test[A-Z]"
)
_NAMED_AS_TESTS = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests?\.\w+|__tests__/.*)$|(?:[_.-](?:test|spec)|[a-z]Tests?)\.\w+$"
)
# Suffixes whose files can use one another.
_KINDRED = (
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
    (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp"),
)
SUFFIX_OF_TOOL = {"go": ".go", "cargo": ".rs", "rspec": ".rb", "busted": ".lua"}
SUFFIX_OF_TOOL |= dict.fromkeys(("pytest", "unittest", "python", "python3"), ".py")
SUFFIX_OF_TOOL |= dict.fromkeys(("jest", "vitest", "mocha", "ava", "node", "tsc"), ".js")


def words(text: str) -> list[str]:
    """The words of `text` in lower case, with `snake_case` and `camelCase` taken apart."""
    return [word.lower() for word in _WORD.findall(text)]


def is_source(file: str) -> bool:
    return PurePosixPath(file).suffix.lower() not in _NOT_SOURCE


def subject(file: str) -> tuple[str, ...]:
    """What a file is about: `tests/test_cart.py`, `cart.spec.ts` and `cart/__init__.py` are all about `cart`."""
    path = PurePosixPath(file)
    stem = path.parent.name if path.stem in ("__init__", "index", "mod", "init") else path.stem
    return tuple(word for word in words(stem) if word not in TEST_WORDS) or (stem,)


def is_named(file: str, named: Iterable[str]) -> bool:
    """Whether `file` is one of `named`, or their subject, or in the folder that is."""
    own = {subject(file), tuple(words(PurePosixPath(file).parent.name))}
    return any(other == file or subject(other) in own for other in named)


def is_test_file(file: str) -> bool:
    """Whether it is a test, or a helper or data for tests."""
    return bool(_TEST_FILE.search(file))


def is_named_as_tests(file: str) -> bool:
    """Whether runners take it for a file of tests, unlike the helpers and the data beside it."""
    return bool(_NAMED_AS_TESTS.search(file))


def kindred_suffixes(file: str) -> tuple[str, ...]:
    """Those of the files in the same language as `file`."""
    suffix = PurePosixPath(file).suffix
    return next((suffixes for suffixes in _KINDRED if suffix in suffixes), (suffix,))


def is_in_other_language(file: str, tool: str) -> bool:
    """Whether `tool` runs one language and `file` is in that of another tool, unlike a template or a query."""
    own = set(SUFFIX_OF_TOOL.values()).intersection(kindred_suffixes(file))
    return tool in SUFFIX_OF_TOOL and bool(own) and SUFFIX_OF_TOOL[tool] not in own
