"""Lending a scratch worktree the user's installed packages, while the code that it imports stays its own.

A link to the user's `.venv` would not do: an editable install would import their tree, and `uv run` would repoint it.
"""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from pair.processes.run import base_environment

_VENVS = (".venv", "venv", "env", ".env")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_SCRIPT_BYTES = 64 * 1024
_SITE = "lib/*/site-packages"


def environment_for(top: Path, scratch: Path) -> dict[str, str | None]:
    """The user's search paths, with what led into their tree leading into `scratch`."""
    theirs = base_environment()
    return {
        name: os.fsdecode(_repointed(os.fsencode(theirs[name]), {top: scratch}))
        for name in _SEARCH_PATHS
        if name in theirs
    }


def imports_first(top: Path, scratch: Path, env: Mapping[str, str | None]) -> dict[str, str]:
    """The PYTHONPATH under which what is installed as editable from the user's tree is imported from `scratch`."""
    python = shutil.which("python3", path=env.get("PATH"))
    prefixes = [
        Path.home() / ".local",
        *(top / name for name in _VENVS),
        *([Path(python).parents[1]] if python else []),
    ]
    folders = (env.get("PYTHONPATH") or "").split(os.pathsep)
    for hook in (hook for prefix in prefixes for site in prefix.glob(_SITE) for hook in _import_hooks(site)):
        text = os.fsdecode(hook.read_bytes())
        # A .pth file lists folders to search, and setuptools' finder maps each package's name to its place.
        mapped = [str(Path(place).parent) for place in re.findall(r"'\w+': '(/[^']+)'", text)]
        folders += [folder for folder in (*text.splitlines(), *mapped) if _is_source(top, folder)]
    moved = (str(scratch / Path(one).resolve().relative_to(top)) if _is_source(top, one) else one for one in folders)
    return {"PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, moved)))} if any(folders) else {}


def _is_source(top: Path, folder: str) -> bool:
    return folder.startswith("/") and "site-packages" not in folder and Path(folder).resolve().is_relative_to(top)


def borrow(top: Path, scratch: Path, folders: Iterable[Path], env: dict[str, str | None]) -> list[str]:
    """Stand in for what the user's `folders` have installed and `scratch` lacks, and name it. It adds to `env`."""
    borrowed, venvs = [], []
    for folder in folders:
        for theirs in (folder / name for name in (*_VENVS, "node_modules")):
            name = theirs.relative_to(top)
            is_venv, ours = (theirs / "pyvenv.cfg").is_file(), scratch / name
            if not os.path.lexists(ours) and (is_venv or (theirs.name == "node_modules" and theirs.is_dir())):
                (_stand_in_venv if is_venv else _link_modules)(theirs, ours, top, scratch)
                borrowed.append(str(name))
            if (ours / "pyvenv.cfg").is_file():
                venvs.append(ours)
    path = env.get("PATH") or os.defpath
    if not venvs and (theirs_elsewhere := _venv_that_imports(top, path)):
        venvs.append(scratch.with_name("venv"))
        _stand_in_venv(theirs_elsewhere, venvs[0], top, scratch)
        borrowed.append(str(theirs_elsewhere))
    if venvs:
        env |= {"PATH": f"{venvs[0] / 'bin'}{os.pathsep}{path}", "VIRTUAL_ENV": str(venvs[0])}
    if venvs and borrowed:
        env["UV_NO_SYNC"] = "1"
    return borrowed


def _repointed(text: bytes, moves: dict[Path, Path]) -> bytes:
    to = {os.fsencode(old): os.fsencode(new) for old, new in moves.items()}
    return re.sub(rb"(?<![\w./-])(%s)(?![\w.-])" % b"|".join(map(re.escape, to)), lambda found: to[found[1]], text)


def _import_hooks(site: Path) -> list[Path]:
    """The files by which an editable install is found."""
    return [*site.glob("*.pth"), *site.glob("_*editable*.py")]


def _venv_that_imports(top: Path, path: str) -> Path | None:
    """The active environment, if it is kept elsewhere and has the user's tree installed as editable."""
    venvs = (Path(folder).parent for folder in path.split(os.pathsep) if Path(folder, "../pyvenv.cfg").is_file())
    venv = next(venvs, None)
    texts = (hook.read_bytes() for site in (venv.glob(_SITE) if venv else ()) for hook in _import_hooks(site))
    return venv if any(_repointed(text, {top: Path()}) != text for text in texts) else None


def _stand_in_venv(theirs: Path, ours: Path, top: Path, scratch: Path) -> None:
    """Make a virtual environment that imports the user's packages in place. An installer can change only it."""
    (ours / "bin").mkdir(parents=True)
    (ours / "pyvenv.cfg").write_bytes((theirs / "pyvenv.cfg").read_bytes())
    for program in theirs.glob("bin/*"):
        copy = ours / "bin" / program.name
        if program.is_file() and not program.is_symlink() and program.stat().st_size <= _SCRIPT_BYTES:
            text = program.read_bytes()
            copy.write_bytes(text if b"\0" in text else _repointed(text, {theirs: ours, top: scratch}))
            copy.chmod(program.stat().st_mode)
        else:
            copy.symlink_to(program.resolve())
    for site in theirs.glob(_SITE):
        own = ours / site.relative_to(theirs)
        own.mkdir(parents=True)
        # It is read first, since the other hooks may import from there.
        (own / "00-borrowed.pth").write_bytes(os.fsencode(site) + b"\n")
        for hook in _import_hooks(site):
            (own / hook.name).write_bytes(_repointed(hook.read_bytes(), {theirs: theirs, top: scratch}))


def _link_modules(theirs: Path, ours: Path, top: Path, scratch: Path) -> None:
    """Link each Node package singly, so that tools keep their caches here and a workspace's own are this tree's."""
    ours.mkdir(parents=True)
    for entry in theirs.iterdir():
        real = entry.resolve()
        if entry.name.startswith("@") or entry.name == ".bin":
            _link_modules(entry, ours / entry.name, top, scratch)
        elif real.is_relative_to(top) and "node_modules" not in real.relative_to(top).parts and entry.is_symlink():
            (ours / entry.name).symlink_to(scratch / real.relative_to(top))
        elif not entry.name.startswith("."):
            (ours / entry.name).symlink_to(real)
