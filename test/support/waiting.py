"""Waiting on a condition rather than for a time."""

import time


def wait_until(predicate, timeout=60.0, what=None, interval=0.01):
    """Return the first true value of `predicate()`, or fail naming `what` (a text or a callable).

    The timeout only bounds a failing test, so it is generous.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        expired = time.monotonic() > deadline
        if value := predicate():
            return value
        if expired:
            subject = what() if callable(what) else what or getattr(predicate, "__name__", "it")
            raise AssertionError(f"Waited {timeout:g} s in vain for {subject}")
        time.sleep(interval)
