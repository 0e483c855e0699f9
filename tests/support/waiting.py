"""Waiting for a condition, never for a fixed time."""

import time


def eventually(condition, what="the condition", seconds=120):
    """Return the first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result
