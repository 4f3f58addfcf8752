"""Private files, and the one way that Pair reads a project's file."""

import os
import posixpath
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

BUILT_IN = (
    *(".env*", "*.env", ".dev.vars", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.gpg", "*.keytab"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".ssh/", ".gnupg/", ".aws/", ".secrets", "*.secret"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials", ".vault-token"),
    *(".vault_pass*", ".authinfo", ".s3cfg", ".boto", ".dockercfg", "kubeconfig", "*.kubeconfig", ".credentials*"),
    *("**/.kube/config", "**/.docker/config.json", "**/.git/config", "service[-_]account*.json", "client_secret*.json"),
    *(
        f"{name}.{ending}"
        for name in ("credentials", "*[-_.]credentials", "secret", "secrets", "secrets.*", "*[-_.]secrets")
        for ending in ("json", "yaml", "yml", "toml", "ini", "txt", "xml", "csv", "properties")
    ),
)
_FOLDERS = frozenset(pattern.removesuffix("/") for pattern in BUILT_IN if pattern.endswith("/"))
# Their config files are private, and are known by the folder's name alone.
_CONFIG_FOLDERS = (".kube", ".docker")


def holds_credentials(folder: Path) -> bool:
    """Whether a project there would have private files that their names within it do not give away."""
    return folder.name.lower() in _CONFIG_FOLDERS or any(part.lower() in _FOLDERS for part in folder.parts)


@lru_cache(maxsize=1024)
def is_private(relative_path: str, patterns: tuple[str, ...]) -> bool:
    """Whether a path within a project is private, by the built-in patterns or the user's `patterns`."""
    path = posixpath.normpath(relative_path).replace("\n", " ")
    # The built-in ones stand apart, so that no `!` reopens them, and ignore case, as macOS does.
    # A file named `credentials` is private, while a package of that name is ordinary code.
    lowered = path.lower()
    return (
        posixpath.basename(lowered) == "credentials"
        or _compile(BUILT_IN).match_file(lowered)
        or _compile(patterns).match_file(path)
    )


def read_text(root: Path, relative: str, patterns: tuple[str, ...], limit_bytes: int) -> str | None:
    """A project file's text. None if it is private, outside `root`, missing, special, binary or over the limit."""
    try:
        real_root = root.resolve()
        file = (root / relative).resolve(strict=True)
        if is_private(relative, patterns) or is_private(file.relative_to(real_root).as_posix(), patterns):
            return None
        raw = _read_regular(file, limit_bytes)
    except (OSError, ValueError, RuntimeError):
        return None
    return None if raw is None or b"\0" in raw else raw.decode(errors="replace")


def _read_regular(file: Path, limit_bytes: int) -> bytes | None:
    status = file.stat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > limit_bytes:
        return None
    # The flags cover a file that was swapped for a link or a pipe since it was checked.
    with os.fdopen(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
        raw = stream.read(limit_bytes + 1)
    return raw if len(raw) <= limit_bytes else None


@lru_cache(maxsize=16)
def _compile(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    spec = GitIgnoreSpec.from_lines([])
    for pattern in patterns:
        # Like git, skip a malformed pattern and keep the others.
        with suppress(ValueError):
            spec += GitIgnoreSpec.from_lines([pattern])
    return spec
