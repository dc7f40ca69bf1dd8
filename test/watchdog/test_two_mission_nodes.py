"""Two mission nodes in one namespace."""

import signal
import time
from contextlib import closing

from diagnostic_msgs.msg import DiagnosticArray

from bt_mission.node.lease import Rivals
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS
from support.scripted import SpinningNode
from support.waiting import wait_until

IDLE = ("bt-mission", "node", "--ros-args", "-p", "autostart:=false")


def test_a_node_on_this_machine_is_given_the_whole_time_of_discovery(spawn):
    """A frozen one stands for one that discovery is slow to find."""
    frozen = spawn(*IDLE, "-r", "__ns:=/slow")
    frozen.wait_for_line("Ready")
    frozen.send_signal(signal.SIGSTOP)
    with closing(SpinningNode(namespace="slow")) as newcomer:
        began, rivals = time.monotonic(), newcomer.call(Rivals, newcomer.node)
        wait_until(lambda: newcomer.call(rivals.known))
        assert time.monotonic() - began >= DISCOVERY_SECONDS
        assert not newcomer.call(rivals.present)
    frozen.send_signal(signal.SIGCONT)


def test_each_says_so_and_a_killed_one_does_not_count(spawn, robot):
    reports = robot.collect(DiagnosticArray, "/diagnostics")
    first, second, elsewhere = spawn(*IDLE), spawn(*IDLE), spawn(*IDLE, "-r", "__ns:=/other")
    for process in (first, second):
        process.wait_for_line("Another mission node runs in the namespace '/'")
    wait_until(lambda: any("another mission node" in s.message for r in reports for s in r.status))
    rivals = robot.call(Rivals, robot.node)
    wait_until(lambda: robot.call(rivals.present))
    assert robot.call(rivals.known)

    first.send_signal(signal.SIGKILL)
    second.wait_for_line("The other mission node has left")
    second.send_signal(signal.SIGKILL)
    second.wait()
    wait_until(lambda: not robot.call(rivals.present))
    newcomer = robot.call(Rivals, robot.node)
    wait_until(lambda: robot.call(newcomer.known))
    assert not robot.call(newcomer.present)
    assert "Another" not in elsewhere.output
