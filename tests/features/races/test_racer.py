"""The file tools of the `pair` racer."""

import asyncio

import pytest

from pair.config import ModelConfig
from pair.errors import PairError
from pair.features.races.own_racer import Write, _Bench
from pair.features.races.protected import Protection
from pair.features.races.racers import Entry
from pair.workspace.files import shown

LINES = ["DATA = " + "9, " * 200, 'password = "hunter2-hunter2"', "N = 1"]
TEXT = "\ufeff" + "".join(f"{line}\r\n" for line in LINES)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_bytes(TEXT.encode())
    model = ModelConfig.model_validate({"baseUrl": "http://127.0.0.1:1/v1", "model": "coder"})
    nothing = Protection(frozenset(), frozenset(), (), ())
    bench = _Bench(Entry(model=model, check="true", seconds=1, private=(), protection=nothing, python_variables={}), [])
    return lambda path, lines: asyncio.run(bench._write(Write(path=path, text="\n".join(lines))))


def test_a_rewritten_file_keeps_what_the_model_was_not_shown(tmp_path, write):
    write("a.py", [*shown(LINES)[:2], "N = 2"])
    write("new/b.py", ["B = 1"])
    assert (tmp_path / "a.py").read_bytes().decode() == TEXT.replace("N = 1", "N = 2")
    assert (tmp_path / "new/b.py").read_text() == "B = 1\n"


@pytest.mark.parametrize("dropped", [0, 1])
def test_a_rewrite_that_would_lose_hidden_text_is_refused(tmp_path, write, dropped):
    with pytest.raises(PairError, match="would lose"):
        write("a.py", [line for at, line in enumerate(shown(LINES)) if at != dropped])
    assert (tmp_path / "a.py").read_bytes().decode() == TEXT


@pytest.mark.parametrize("before", [b"# caf\xe9\nN = 1\n", b"\0\1\2"], ids=["latin-1", "binary"])
def test_a_file_that_cannot_be_read_whole_is_not_rewritten(tmp_path, write, before):
    (tmp_path / "b.py").write_bytes(before)
    with pytest.raises(PairError, match=r"b\.py"):
        write("b.py", ["# caf\ufffd", "N = 2"])
    assert (tmp_path / "b.py").read_bytes() == before
