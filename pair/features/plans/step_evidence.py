"""Pair's own rule, which needs no model, for a step that says no more than a fact does."""

import re
from collections.abc import Iterable, Sequence

from pair.models.facts import Fact
from pair.workspace.file_names import TEST_WORDS, subject, words

# Words that say no more than "make it pass".
_FILLER = TEST_WORDS | set(
    words(
        "a again all an and are be clean failing fix fixed fixes for get green in is it make makes now of pass passes "
        "passing py should succeed succeeds the to turn unit work working works"
    )
)
_PASSING = set(words("fix fixed green pass passes passing"))
_COMMITTING = set(words("a all and change changes commit committed everything fix it the this work"))


def plainly_done_by(step: str, done: Sequence[Fact], unfinished: Sequence[Fact]) -> Fact | None:
    """The done fact that `step` names and says nothing beyond. `unfinished` are the tests not known to pass."""
    if names_any(step, unfinished):
        return None
    said = set(words(step))
    fixed = [fact for fact in done if fact.kind == "test_fixed" and _names_test(step, fact)]
    if fixed and said <= _FILLER.union(*(words(f"{fact.subject} {fact.detail}") for fact in fixed)):
        return fixed[0]
    return next((fact for fact in done if _names_command(said, fact) or _names_commit(said, fact)), None)


def names_any(step: str, tests: Sequence[Fact]) -> bool:
    return any(_names_test(step, test) for test in tests)


def _names_test(step: str, test: Fact) -> bool:
    """By its own name or that name's words, as one of its file's tests, or as one of "the tests"."""
    if re.search(rf"(?<!\w){re.escape(test.subject.partition('[')[0])}(?!\w)", step, re.IGNORECASE):
        return True
    said = set(words(step))
    if not said & TEST_WORDS:
        return False
    files = re.findall(r"[\w./-]+\.\w+", test.detail)[:1] or ([test.place.file] if test.place else [])
    # `test_total` in a step is one test, unless it is this test's file.
    others = [name for name in re.findall(r"\btest_\w+", step) if not any(name in file for file in files)]
    if others:
        return False
    # `the bogo test passes` names `test_bogo`, where `add tests` does not name `test_add`.
    is_in_words = bool(said & _PASSING) and said - _FILLER <= set(words(test.subject))
    return is_in_words or not said - _FILLER or any(set(subject(file)) <= said for file in files)


def _names_command(said: set[str], fact: Fact) -> bool:
    telling = (said - _FILLER) or (said & TEST_WORDS)
    return fact.kind == "command_fixed" and bool(telling) and _singular(telling) <= _singular(words(fact.subject))


def _names_commit(said: set[str], fact: Fact) -> bool:
    """By its subject line, or by asking for nothing but a commit."""
    telling = said - {"commit", "the", "a"}
    is_its_subject = bool(telling) and telling == set(words(fact.subject)) - {"commit", "the", "a"}
    return fact.kind == "commit" and (is_its_subject or (bool(said & {"commit", "committed"}) and said <= _COMMITTING))


def _singular(found: Iterable[str]) -> set[str]:
    return {word.removesuffix("s") for word in found}
