"""The tests keep to themselves."""

import os
import sys

from support.domains import reserved_domain
from support.processes import CHECKOUT

_RESERVE_MANY = """
from support.domains import _DOMAINS, _try_next_domain
import os
for _ in _DOMAINS:
    if reserved := _try_next_domain():
        print(reserved[0])
        os.close(reserved[1])
"""


def test_another_test_run_cannot_take_a_domain_that_is_in_use(spawn, ros_domain):
    assert os.environ["ROS_DOMAIN_ID"] == str(ros_domain)
    with reserved_domain() as second:
        other = spawn(sys.executable, "-c", _RESERVE_MANY, cwd=CHECKOUT / "test")
        assert other.wait() == 0
    offered = set(map(int, other.stdout.split()))
    assert offered
    assert not offered & {ros_domain, second}
