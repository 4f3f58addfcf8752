"""How a model describes a change: the text that is there, and the text to put in its place."""

import os
import re

from pydantic import BaseModel

from pair.errors import PairError
from pair.privacy.plain import plain
from pair.tools.paths import inside
from pair.workspace.change import Change
from pair.workspace.files import Files, shown

EXPLAINED = (
    "`old` is text copied exactly from the file `path`, without line numbers, and enough of it to occur only once; "
    "`new` takes its place. With an empty `old`, `new` goes at the end of the file. `title` says what it does, briefly."
)

_TAB_WIDTHS = (4, 8, 2, 3, 1)


class Replacement(BaseModel):
    path: str
    old: str
    new: str
    title: str = ""


def change_of(files: Files, asked: Replacement) -> Change:
    """The change that a model asked for. Its `old` must be in the file, which shows that it has read those lines."""
    file = inside(files, asked.path)
    unmasked = files.unmasked(file)
    if unmasked is None and (asked.old or os.path.lexists(files.root / file)):
        raise PairError(f"{file} does not exist, is not text, or is too large.")
    before = shown(unmasked or [""])
    text = _replaced("\n".join(before), plain(asked.old), plain(asked.new), file)
    change = Change.between(file, before, text.split("\n"))
    change.restored(unmasked or [""])
    return change


def _replaced(text: str, old: str, new: str, file: str) -> str:
    if not old:
        return "\n".join(filter(None, (text, new.removesuffix("\n"))))
    if old not in text:
        old, new = old.strip("\n"), new.strip("\n")
    if old not in text and "\t" in text:
        old, new = _with_tabs(text, old, new)
    # Deleting whole lines takes their line end along.
    if not new and f"\n{old}\n" in f"\n{text}":
        old = f"{old}\n"
    elif not new and old and text.endswith(f"\n{old}") and text.count(old) == 1:
        old = f"\n{old}"
    padded = f"\n{text}\n"
    if text.count(old) > 1 and padded.count(f"\n{old}\n") == 1:
        return padded.replace(f"\n{old}\n", f"\n{new}\n")[1:-1]
    if not old or old not in text:
        raise PairError(f"`old` is not in {file} as it is now.")
    if text.count(old) > 1:
        raise PairError(f"`old` occurs {text.count(old)} times in {file}; quote more lines.")
    return text.replace(old, new)


def _with_tabs(text: str, old: str, new: str) -> tuple[str, str]:
    """`old` and `new` with tabs where the model copied them as spaces, at the width that finds `old` in `text`."""
    for width in _TAB_WIDTHS:
        indented = _indented_with_tabs(old, width)
        pattern = r"[ \t]+".join(map(re.escape, re.split(r"(?<=\S)[ \t]+(?=\S)", indented)))
        if found := re.search(f"^{pattern}" if indented.startswith("\t") else pattern, text, re.MULTILINE):
            return found[0], new if indented == old else _indented_with_tabs(new, width)
    return old, new


def _indented_with_tabs(text: str, width: int) -> str:
    return re.sub(r"(?m)^ +", lambda indent: indent[0].replace(" " * width, "\t"), text)
