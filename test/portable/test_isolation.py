"""The tests keep to themselves."""

import os
import sys
from contextlib import closing
from functools import partial

from nav2_msgs.action import NavigateToPose

from support.domains import reserved_domain
from support.processes import CHECKOUT
from support.scripted import SpinningNode
from support.waiting import wait_until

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


def test_a_scripted_robot_leaves_the_graph_without_the_garbage_collector():
    with closing(SpinningNode("probe")) as probe:
        servers = partial(probe.call, probe.node.count_publishers, "drive/_action/status")
        with closing(SpinningNode()) as robot:
            still_referred_to = robot.action(NavigateToPose, "drive")
            wait_until(servers)
        wait_until(lambda: not servers(), what=f"the end of {still_referred_to}")
