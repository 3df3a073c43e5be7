"""Waiting for a condition, so that no test depends on how fast the machine is."""
import os
import time

TIMEOUT_S = int(os.environ.get("PATIENCE_S", 60))


def wait_until(condition, what, timeout=TIMEOUT_S):
    """Returns the first true value of condition(). `what` is text, or a function that gives it on failure."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(0.03)
    return value
