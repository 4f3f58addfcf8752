"""Waiting for a condition, so that no test sleeps and hopes."""

import time


def wait_for(condition, explain=lambda: "", seconds=40):
    """Poll until `condition()` is truthy, and return it. The limit only ends a test that has already failed."""
    give_up, pause = time.monotonic() + seconds, 0.01
    while not (result := condition()):
        assert time.monotonic() < give_up, f"the condition never held\n{explain()}"
        time.sleep(pause)
        # Many a condition starts a process, and asking often would slow what is waited for.
        pause = min(pause * 1.4, 0.15)
    return result
