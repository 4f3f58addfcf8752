"""Having the plugin in every Neovim: a native package, or a spec for lazy.nvim, which ignores those."""

import re
from pathlib import Path

from pair import paths
from pair.errors import PairError
from pair.install import neovim
from pair.install.changes import LinkChange

_LAZY = re.compile(r"""^(?!\s*--).*require\s*\(?\s*["']lazy["']""", re.MULTILINE)
_SPEC = re.compile(r"""^(?!\s*--).*(?:["']pair["']\s*,\s*["']nvim-path|pair nvim-path|pair/nvim)""", re.MULTILINE)


def link() -> Path:
    return neovim.data_folder() / "site/pack/pair/start/pair"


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
    return f'{{ dir = {neovim.lua_string(paths.nvim_folder())}, name = "pair", lazy = false }},'


def loaded_from() -> Path | None:
    """The file of the user's Neovim config that names the plugin's folder."""
    folder = neovim.lua_string(paths.nvim_folder())
    return next((file for file, text in _config_texts().items() if folder in text or _SPEC.search(text)), None)


def _config_texts() -> dict[Path, str]:
    folder = neovim.config_folder()
    files = [*folder.glob("init.*"), *(folder / "lua").rglob("*.lua"), *(folder / "plugin").rglob("*.lua")]
    return {file: file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file()}
