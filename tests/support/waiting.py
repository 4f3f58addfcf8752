"""Waiting for a condition, so that no test sleeps and hopes."""

import time


def wait_for(condition, explain=lambda: "", seconds=40):
    """Poll until `condition()` is truthy, and return it. The limit only ends a test that has already failed."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"the condition never held\n{explain()}"
        time.sleep(0.03)
    return result
