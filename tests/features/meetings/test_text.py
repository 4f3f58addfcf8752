from pathlib import Path

import pytest

from pair.errors import PairError
from pair.features.meetings.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_short_file_reads_the_same_in_every_encoding(encoding):
    for said in ("A: ok\n", "Zoë: cafés\n", "José: it’s “fine” – €5\n"):
        assert decode(said.replace("\n", "\r\n").encode(encoding), Path("notes.txt")) == said


def test_a_terminals_colours_are_text_and_an_image_is_not():
    assert decode(b"Ann: \x1b[31mred\x1b[0m\n", Path("notes.txt")) == "Ann: \x1b[31mred\x1b[0m\n"
    with pytest.raises(PairError, match="not a text file"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", Path("notes.txt"))
