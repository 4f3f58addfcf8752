"""The environment of the user who started a race: what may be stored of it, and what a new daemon must not lack."""

import contextlib
import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from pair.privacy.masking import mask

_PLACES = re.compile(r"(PATH|HOME|DIR|ROOT|PREFIX|VIRTUAL_ENV)$|^(LANG|LC_\w+|CC|CXX)$")
_SECRETS = re.compile(r"(^|_)((API)?KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|CREDENTIALS?)(_|$)", re.IGNORECASE)
# Without these an agent would turn to its maker's server instead of the user's choice.
_ADDRESSES = re.compile(r"(API_BASE|BASE_URL|ENDPOINT|OLLAMA_HOST|_PROXY)$", re.IGNORECASE)
# A shorter value would also be found where it is no secret.
_SECRET_CHARS = 8


def storable(env: Mapping[str, str]) -> dict[str, str]:
    """Where things are, such as PATH."""
    return {name: value for name, value in env.items() if _PLACES.search(name) and not _is_secret(name, value)}


def needed_names(env: Mapping[str, str]) -> list[str]:
    """The keys and the servers, whose values are never stored."""
    return sorted(name for name, value in env.items() if value and (_SECRETS.search(name) or _ADDRESSES.search(name)))


def secrets_in(env: Mapping[str, str]) -> list[str]:
    """Longest first, since one may hold another."""
    values = (value for name, value in env.items() if len(value) >= _SECRET_CHARS and _SECRETS.search(name))
    return sorted(values, key=len, reverse=True)


def imports_from(env: Mapping[str, str], root: Path) -> bool:
    """Whether Python would import the project from `root` wherever it runs, so that no attempt would be tested."""
    python = shutil.which("python3", path=env.get("PATH"))
    installs = (
        Path(python).parent.parent.glob("lib/python*/site-packages/*.dist-info/direct_url.json") if python else ()
    )
    folders = [folder for folder in env.get("PYTHONPATH", "").split(":") if folder.startswith("/")]
    for install in installs:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            origin = json.loads(install.read_text())
            folders += [unquote(origin["url"].removeprefix("file://"))] * origin["dir_info"]["editable"]
    return any(Path(folder).resolve().is_relative_to(root) for folder in folders)


def reaches_into(command: str, top: Path) -> bool:
    """Whether it names the user's own tree, other than for the installed packages that a worktree lacks."""
    return bool(re.search(rf"""(?<![\w./-]){re.escape(str(top))}(?![^\s/'";&|)]|/(\.?venv|node_modules)\b)""", command))


def _is_secret(name: str, value: str) -> bool:
    return bool(_SECRETS.search(name)) or mask(value) != value
