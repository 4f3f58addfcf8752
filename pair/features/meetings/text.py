"""Reading a file that another program wrote, in whichever encoding it chose."""

import codecs
import os
import re
import stat
from pathlib import Path

from pair.errors import PairError

_SAMPLE_BYTES = 200


def read_bytes(file: Path, limit_bytes: int) -> bytes:
    """Its text as UTF-8 where the encoding is plain to see, with no BOM and with `\\n` at the end of each line."""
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
    if wide := _wide_encoding(raw):
        raw = raw.decode(wide, errors="replace").encode()
    if raw.count(b"\0", 0, _SAMPLE_BYTES) > 1 or raw.startswith((b"PK\3\4", b"%PDF")):
        raise PairError(f"{file}: this is not a text file.")
    return re.sub(rb"\r+\n|\r", b"\n", raw.replace(codecs.BOM_UTF8, b""))


def decode(raw: bytes) -> str:
    """UTF-8, or else what Windows writes in western Europe and America. A character cut off at the end is left out."""
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(raw)
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def _wide_encoding(raw: bytes) -> str | None:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    sample = raw[:_SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if 3 * max(even, odd) > len(sample) and not min(even, odd):
        return "utf-16-be" if even else "utf-16-le"
    return None
