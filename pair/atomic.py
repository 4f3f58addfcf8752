"""Replacing a file of the user's in one step, so that neither a crash nor a full disk leaves half of it."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path


def replace_file(file: Path, chunks: Iterable[bytes], new_mode: int = 0o600) -> None:
    """Replace `file`, keeping its mode, or make it with `new_mode`. On OSError, `file` is as it was."""
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=".pair-")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        draft.chmod(file.stat().st_mode if file.exists() else new_mode)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
