"""Finding the loose ends that a session made, and looking for those of earlier sessions. It blocks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from pair import syntax
from pair.features.changes.comparing import Pair, safe_name
from pair.features.changes.own_changes import OwnChanges
from pair.features.changes.versions import current
from pair.models.changes import FoundEnd
from pair.models.code_change import spelled
from pair.privacy.masking import mask
from pair.processes.child import ChildFailedError, in_child
from pair.workspace.files import Files

_MOST = 50
_WORDS_CHARS = 100


def made_in(own: OwnChanges) -> list[FoundEnd]:
    found: list[FoundEnd] = []
    for path, pair in own.net.items():
        ends = new_in(pair) if len(found) < _MOST else []
        if ends and path in own.parts:
            keys = {end.key for part in own.parts[path] for end in new_in(part)}
            ends = [end for end in ends if end.key in keys]
        found += described(pair, ends)
    return found[:_MOST]


def conflicts_in(pairs: Iterable[Pair]) -> list[FoundEnd]:
    """The first conflict marker that each file has gained."""
    return [
        found
        for pair in pairs
        for found in described(pair, [end for end in new_in(pair) if end.kind == "conflict"][:1])
    ]


def new_in(pair: Pair) -> list[syntax.LooseEnd]:
    """The loose ends that a file has gained."""
    if pair.differs and (texts := pair.texts()):
        with suppress(ChildFailedError):
            return in_child(partial(syntax.loose_ends, pair.path, texts.old, texts.new))
    return []


def described(pair: Pair, ends: Sequence[syntax.LooseEnd]) -> Iterator[FoundEnd]:
    masked = mask(pair.new.text or "") if ends else ""
    for end in ends:
        definition = spelled(end.definition.kind, safe_name(end.definition.label)) if end.definition else ""
        # Words that hold a secret may look harmless without the lines around them.
        is_safe = all(word in masked for word in end.words.split()) or mask(end.words) != end.words
        words = safe_name(end.words, _WORDS_CHARS) if is_safe else ""
        file = safe_name(pair.path, None)
        yield FoundEnd(kind=end.kind, key=end.key, file=file, line=end.line, definition=definition, words=words)


def locate(files: Files, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], int | None]:
    """For each file and key, its line now, or None if it is gone. One that cannot be told is left out."""
    keys = defaultdict(list)
    for path, key in wanted:
        keys[path].append(key)
    located: dict[tuple[str, str], int | None] = {}
    for path in keys:
        version = current(files, path)
        if version.text is not None or not version.exists:
            with suppress(ChildFailedError):
                lines = in_child(partial(syntax.locate_loose_ends, path, version.text, keys[path]))
                if len(lines) < len(keys[path]) and version.text and (masked := mask(version.text)) != version.text:
                    # It may have been found in the masked text.
                    lines |= in_child(partial(syntax.locate_loose_ends, path, masked, keys[path]))
                located |= {(path, key): lines.get(key) for key in keys[path]}
    return located
