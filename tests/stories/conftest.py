import itertools
import logging

import pytest

from tests.support.story import Story


@pytest.fixture
def story(tmp_path, caplog):
    """Makes stories. The engine survives a handler that raises, so a test must look in the log to know of one."""
    numbers = itertools.count(1)
    yield lambda **header: Story(tmp_path / f"story-{next(numbers)}", **header)
    faults = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not faults, "\n".join(logging.Formatter().format(record) for record in faults[:2])
