"""What a model is told of a command that has run: its result, its failures and its output, masked."""

from typing import NamedTuple

from pair.phrasing import tally
from pair.privacy.cleaning import cleaned
from pair.privacy.masking import mask
from pair.privacy.quoting import shows_private
from pair.readers.read import read_run
from pair.readers.reading import Reading
from pair.readers.scope import Invocation
from pair.tools.paths import is_closed
from pair.tools.programs import Output
from pair.workspace.files import Files

_HEAD_CHARS, _TAIL_CHARS = 2_000, 10_000


class RunReport(NamedTuple):
    code: int
    reading: Reading
    text: str


def report_of(run: Invocation, output: Output, files: Files, note: str = "") -> RunReport:
    """The result and any `note` on it come first in the text, since a small window cuts off the end."""
    cwd = files.root / run.folder
    reading = read_run(run.command, output.code, output.text, cwd, files.root, mask)
    counts = tally(reading.failed, reading.passed)
    result = f"exit {output.code}" + (f", {counts}" if counts else "") + (f" {note}" if note else "")
    points_at_one = any(is_closed(files, place.file) for place in reading.places)
    if points_at_one or shows_private(output.text, files.root, cwd, files.private):
        return RunReport(output.code, reading, f"{result}\n[the output is left out, since it may quote a private file]")
    text = cleaned(output.text)
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = f"{text[:_HEAD_CHARS]}\n[... output left out ...]\n{text[-_TAIL_CHARS:]}"
    failures = [f"failed: {failure.id} {failure.message}" for failure in reading.failures[:5]]
    return RunReport(output.code, reading, "\n".join([result, *failures, text]))
