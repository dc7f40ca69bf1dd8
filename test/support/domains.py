"""ROS domains that no other test on this machine is using."""

import contextlib
import fcntl
import itertools
import os
from pathlib import Path

from support.waiting import wait_until

# Domain N takes UDP ports from 7400 + 250 N, so those up to 100 stay below Linux's ephemeral
# range. The lowest are left out: they are the ones that people give their robots.
_DOMAINS = range(20, 101)
_turns = itertools.count(os.getpid() * 7)


@contextlib.contextmanager
def reserved_domain():
    """Hold a domain, by a file lock that ends with this process at the latest."""
    domain, lock = wait_until(_try_next_domain, what="a free ROS domain")
    try:
        yield domain
    finally:
        os.close(lock)


def _try_next_domain():
    # In rotation, so that a test does not meet what the one before it left on the graph.
    domain = _DOMAINS[next(_turns) % len(_DOMAINS)]
    # Not under TMPDIR, which may differ between runs that share the loopback interface.
    path = Path("/tmp", f"bt_mission-test-domain-{domain}.lock")
    lock = os.open(path, os.O_RDONLY | (0 if path.exists() else os.O_CREAT), 0o444)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return domain, lock
