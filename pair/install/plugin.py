"""Having the plugin in every Neovim: a link that is a native package, and a spec for lazy.nvim, which ignores those."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from pair import paths
from pair.errors import PairError
from pair.install import neovim
from pair.install.changes import LinkChange

_LAZY = re.compile(r"""require\s*\(?\s*["']lazy["']""")
_COMMENT = re.compile(r"^\s*--.*", re.MULTILINE)
_ASKS_PAIR = re.compile(r"""["']pair["']\s*,\s*["']nvim-path|pair nvim-path""")
_FOLDER = re.compile(r"""[^"'\[\n]*\bpair/nvim\b""")
_LINK = "site/pack/pair/start/pair"


class Mention(NamedTuple):
    """A file of the user's Neovim config, and which folder it takes the plugin from."""

    file: Path
    of: Literal["this copy", "the link", "another copy"]


def link() -> Path:
    return neovim.data_folder() / _LINK


def is_linked() -> bool:
    return link().resolve() == paths.nvim_folder().resolve()


def adding() -> LinkChange:
    if link().exists() and not link().is_symlink():
        raise PairError(f"{link()} is in the way of the plugin's link. Move it, and run `pair setup` again.")
    return LinkChange(link(), link().readlink() if link().is_symlink() else None, paths.nvim_folder())


def removing(path: Path) -> LinkChange | None:
    return LinkChange(path, path.readlink(), None) if path.is_symlink() else None


def uses_lazy() -> bool:
    traces = (neovim.config_folder() / "lazy-lock.json", neovim.data_folder() / "lazy/lazy.nvim")
    return any(trace.exists() for trace in traces) or any(_LAZY.search(text) for text in _config_texts().values())


def lazy_spec() -> str:
    """The line for lazy.nvim. It names the link if it can, since the plugin's folder moves with Python's version."""
    folder = link() if is_linked() else paths.nvim_folder()
    if folder == link() and folder.is_relative_to(Path.home()):
        folder = "~" / folder.relative_to(Path.home())
    return f'{{ dir = {neovim.lua_string(folder)}, name = "pair", lazy = false }},'


def mention() -> Mention | None:
    mine = paths.nvim_folder()
    for file, text in _config_texts().items():
        # A config may join a folder's path from parts, so its end is all that can be compared.
        ends = [folder.lstrip("~") for folder in _FOLDER.findall(text)]
        if _LINK in text:
            return Mention(file, "the link")
        if _ASKS_PAIR.search(text) or neovim.lua_string(mine) in text or any(_leads_to(mine, end) for end in ends):
            return Mention(file, "this copy")
        if ends:
            return Mention(file, "another copy")
    return None


def _leads_to(folder: Path, end: str) -> bool:
    return str(folder).endswith(end) or folder in (Path(end).resolve(), (Path.home() / end.lstrip("/")).resolve())


def _config_texts() -> dict[Path, str]:
    folder = neovim.config_folder()
    files = [*folder.glob("init.*"), *(folder / "lua").rglob("*.lua"), *(folder / "plugin").rglob("*.lua")]
    return {file: _COMMENT.sub("", file.read_text("utf-8", "replace")) for file in files if file.is_file()}
