"""Reading a file that another program wrote, in whichever encoding it chose."""

import codecs
import os
import re
import stat
from pathlib import Path

from pair.errors import PairError

_SAMPLE_CHARS = 200
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_bytes(file: Path, limit_bytes: int) -> bytes:
    """The contents of an ordinary file of at most `limit_bytes`. Anything else is a PairError."""
    try:
        # A pipe with no writer must not block.
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise PairError(f"{file}: this is not an ordinary file.")
        with os.fdopen(descriptor, "rb") as stream:
            raw = stream.read(limit_bytes + 1)
    except (OSError, ValueError) as error:
        raise PairError(f"{file}: {getattr(error, 'strerror', error)}.") from error
    if len(raw) > limit_bytes:
        raise PairError(f"{file}: it is larger than {limit_bytes // 2**20} MB.")
    return raw


def decode(raw: bytes, file: Path) -> str:
    """The text of `file`, with `\\n` at the end of each line. A character that is cut off at the end is left out."""
    # Imported late: detecting takes some 40 MB, and most daemons never read a meeting's file.
    import chardet

    encoding = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    # chardet names no encoding for ASCII with many control characters, such as a terminal's colours.
    text = codecs.getincrementaldecoder(encoding or "utf-8")("replace").decode(raw)
    if text.count("\0", 0, _SAMPLE_CHARS) > 1 or text.startswith(("PK\3\4", "%PDF")):
        raise PairError(f"{file}: this is not a text file.")
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", ""))
