"""The readers of a run, on damaged recordings and on noise."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from pair.jobs.command_output import read_as_event
from pair.privacy.plain import plain
from tests.support.fuzzing import ends, fuzz, mutated, words

RUNS = [json.loads(file.read_text()) for file in sorted((Path(__file__).parents[1] / "recordings").glob("*.json"))]
OUTPUTS = [run["output"].replace(run["cwd"], ".").encode(errors="replace") for run in RUNS]
COMMANDS = sorted({run["command"].encode() for run in RUNS})


@fuzz(60)
@given(
    command=st.sampled_from(COMMANDS) | mutated(COMMANDS, 8000),
    output=mutated(OUTPUTS) | st.binary() | st.lists(words).map("".join),
    code=st.sampled_from([1, 1, 0, 2, 127, 130, -11]),
)
def test_any_run_is_read_and_can_be_stored(command, output, code, tmp_path):
    if not any(tmp_path.iterdir()):
        for file in {tmp_path / name for run in RUNS for name in run["files"]}:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
    with ends():
        ran = read_as_event(1, tmp_path, tmp_path, command.decode(errors="replace"), code, output, "run", ())
    reading = ran.reading
    texts = [reading.excerpt, *(text for one in reading.failures for text in (one.id, one.name, one.message))]
    assert all(plain(text) == text for text in texts)
    assert all(0 <= (count or 0) < 2**63 for count in (reading.passed, reading.failed))
    assert all((tmp_path / place.file).is_file() and 0 < place.line < 2**31 for place in reading.places)
    assert len(reading.excerpt) <= 2000
