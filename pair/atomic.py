"""Replacing a file of the user's in one step, so that neither a crash nor a full disk leaves half of it."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path


def replace_file(file: Path, chunks: Iterable[bytes]) -> None:
    """It keeps its mode, and a new one is for this user alone. Raises OSError, with `file` as it was."""
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=".pair-")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
