"""Where Pair keeps its files. Every client imports this, so it stays on the standard library."""

import os
import stat
from pathlib import Path

from pair.errors import PairError

# sockaddr_un holds 104 bytes on macOS and 108 on Linux.
_SOCKET_PATH_BYTES = 100

DATABASE = "sessions.sqlite"
LAST_GOOD_CONFIG = "last-good-config.json"


def _base(variable: str, fallback: str) -> Path:
    if home := os.environ.get("PAIR_HOME"):
        return Path(home).expanduser().resolve()
    chosen = Path(os.environ.get(variable, ""))
    return ((chosen if chosen.is_absolute() else Path.home() / fallback) / "pair").resolve()


def config_file() -> Path:
    return _base("XDG_CONFIG_HOME", ".config") / "config.json"


def data_folder() -> Path:
    return _base("XDG_DATA_HOME", ".local/share")


def database_file() -> Path:
    return data_folder() / DATABASE


def log_file() -> Path:
    return data_folder() / "daemon.log"


def lock_file() -> Path:
    return data_folder() / "daemon.lock"


def socket_file() -> Path:
    """The daemon's socket. It depends on the data folder alone, so every client finds the same one."""
    beside_data = data_folder() / "daemon.sock"
    if len(bytes(beside_data)) <= _SOCKET_PATH_BYTES:
        return beside_data
    import hashlib

    # Not $TMPDIR or $XDG_RUNTIME_DIR: clients started by cron, ssh or a GUI disagree about those.
    folder = private_folder(Path(f"/tmp/pair-{os.getuid()}"))
    return folder / f"{hashlib.sha256(bytes(beside_data)).hexdigest()[:24]}.sock"


def nvim_folder() -> Path:
    """The plugin: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "nvim" if (package / "nvim").is_dir() else package.parent / "nvim"


def private_folder(folder: Path) -> Path:
    """Make `folder` if need be, for this user alone. One that belongs to somebody else is refused."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.lstat()
        if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
            raise PairError(f"{folder} is not a folder of yours, so Pair will not use it.")
        if stat.S_IMODE(found.st_mode) != 0o700:
            folder.chmod(0o700)
    except OSError as error:
        raise PairError(f"Cannot use the folder {folder}: {error.strerror}.") from error
    return folder
