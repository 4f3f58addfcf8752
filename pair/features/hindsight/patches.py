"""The lines that differ between two states of the code, and whether such a patch is still in a file. It all blocks."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import partial

from pair import syntax
from pair.features.changes.comparing import safe_name
from pair.features.changes.versions import current, versions_in
from pair.models.changes import Code
from pair.models.code_change import spelled
from pair.models.hindsight import Patch
from pair.phrasing import clipped
from pair.privacy.masking import mask
from pair.processes.child import ChildFailedError, in_child
from pair.syntax.reading import is_docs
from pair.workspace.files import Files

# More than this is no single idea, and nobody would read its diff.
MOST_FILES, MOST_LINES = 10, 200
_LINE_CHARS = 200
_PROBES = ("debug_print", "breakpoint")


def patches_between(files: Files, old: Code, new: Code, paths: Collection[str]) -> list[Patch]:
    """In those of `paths` that are code and may be read. Empty when there is too much."""
    before, after = (versions_in(files, code, paths) for code in (old, new))
    texts = [
        (path, before[path].text or "", after[path].text or "")
        for path in paths
        if not (is_docs(path) or before[path].is_same_as(after[path]))
        and all(one.text is not None or not one.exists for one in (before[path], after[path]))
    ]
    with suppress(ChildFailedError):
        return in_child(partial(_patches, texts)) if 0 < len(texts) <= MOST_FILES else []
    return []


def _patches(texts: list[tuple[str, str, str]]) -> list[Patch]:
    found = [patch for path, old, new in texts for patch in _in_file(path, old, new)]
    return found if sum(len(patch.added) + len(patch.removed) for patch in found) <= MOST_LINES else []


def _in_file(path: str, old: str, new: str) -> Iterator[Patch]:
    """A debug print is a way of looking, and neither an attempt nor a fix."""
    probes = {end.line for end in syntax.loose_ends(path, old, new) if end.kind in _PROBES}
    old_probes = {end.line for end in syntax.loose_ends(path, new, old) if end.kind in _PROBES}
    before, after = _numbered(old, old_probes), _numbered(new, probes)
    old_lines, new_lines = ([line for _, line in lines] for lines in (before, after))
    patched = Text(new)
    for first, last, new_first, new_last in _hunks(old_lines, new_lines):
        text, line = (new, after[new_first][0]) if new_first < new_last else (old, before[first][0])
        name = syntax.definition_at(path, text, line)
        patch = Patch(
            file=safe_name(path, None),
            line=line,
            within=spelled(name.kind, safe_name(name.label)) if name else "",
            removed=old_lines[first:last],
            added=new_lines[new_first:new_last],
            above=old_lines[first - 1] if first else "",
            below="".join(old_lines[last : last + 1]),
        )
        yield _pinned(patch, ["", *old_lines[:first]], patched)


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each as far down as it can be, so that a new function does not begin with the `}` of the one above."""
    for change, first, last, new_first, new_last in SequenceMatcher(None, old, new, False).get_opcodes():
        if change == "equal":
            continue
        while last < len(old) and new_last < len(new) and (old[first], old[last]) == (new[new_first], new[new_last]):
            first, last, new_first, new_last = first + 1, last + 1, new_first + 1, new_last + 1
        yield first, last, new_first, new_last


def _pinned(patch: Patch, lines_above: list[str], patched: "Text") -> Patch:
    """With enough lines above it that `patched` does not read as before it, as a new block that ends in `}` would."""
    for count in range(1, min(len(lines_above), MOST_LINES) + 1):
        wider = patch.model_copy(update={"above": "\n".join(lines_above[-count:])})
        if not patched.is_as_before(wider):
            return wider
    return patch


def _numbered(text: str, without: Collection[int] = ()) -> list[tuple[int, str]]:
    """The lines that are not blank, masked."""
    lines = enumerate(mask(text).split("\n"), 1)
    return [
        (number, clipped(line.rstrip(), _LINE_CHARS))
        for number, line in lines
        if line.strip() and number not in without
    ]


class Text:
    """A file's text, to look for patches in."""

    def __init__(self, text: str) -> None:
        self._lines = "\n".join(["", "", *(line for _, line in _numbered(text)), "", ""])

    def _has(self, *lines: str) -> bool:
        return "\n".join(["", *lines, ""]) in self._lines

    def is_as_before(self, patch: Patch) -> bool:
        return self._has(patch.above, *patch.removed, patch.below)

    def is_as_after(self, patch: Patch) -> bool:
        if not patch.added:
            return self._has(patch.above, patch.below)
        return self._has(patch.above, *patch.added) or self._has(*patch.added, patch.below)

    def lacks_all_of(self, patch: Patch) -> bool:
        """Whether no line with words that the patch added is there, however it is indented."""
        worded = [line.strip() for line in patch.added if any(map(str.isalnum, line))]
        return bool(worded) and {line.strip() for line in self._lines.split("\n")}.isdisjoint(worded)


def texts_now(files: Files, patches: Iterable[Patch]) -> dict[str, Text]:
    """Those of the patches' files that Pair may still read. One that is gone is empty."""
    now = {path: current(files, path) for path in {patch.file for patch in patches}}
    return {path: Text(one.text or "") for path, one in now.items() if one.text is not None or not one.exists}


def names_of(patches: Iterable[Patch]) -> list[str]:
    return list(dict.fromkeys(patch.within or patch.file for patch in patches))


def diff_lines(patches: Iterable[Patch]) -> Iterator[str]:
    for patch in patches:
        yield f"{patch.file}:{patch.line}"
        yield from (f"- {line}" for line in patch.removed)
        yield from (f"+ {line}" for line in patch.added)
