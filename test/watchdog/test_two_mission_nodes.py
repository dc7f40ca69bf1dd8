"""Two mission nodes in one namespace."""

import signal
import time

from diagnostic_msgs.msg import DiagnosticArray

from bt_mission.node.lease import OtherNodes
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS
from support.waiting import wait_until

IDLE = ("bt-mission", "node", "--ros-args", "-p", "autostart:=false")


def test_each_says_so_and_a_killed_one_does_not_count(spawn, robot):
    reports = robot.collect(DiagnosticArray, "/diagnostics")
    first, second, elsewhere = spawn(*IDLE), spawn(*IDLE), spawn(*IDLE, "-r", "__ns:=/other")
    for process in (first, second):
        process.wait_for_line("Another mission node runs in the namespace '/'")
    wait_until(lambda: any("another mission node" in s.message for r in reports for s in r.status))
    others = robot.call(OtherNodes, robot.node, "nobody")
    wait_until(lambda: robot.call(others.present))
    assert robot.call(others.known)

    first.send_signal(signal.SIGKILL)
    second.wait_for_line("The other mission node has left")
    second.send_signal(signal.SIGKILL)
    second.wait()
    wait_until(lambda: not robot.call(others.present))
    began = time.monotonic()
    newcomer = robot.call(OtherNodes, robot.node, "nobody")
    wait_until(lambda: robot.call(newcomer.known))
    assert time.monotonic() - began >= DISCOVERY_SECONDS
    assert not robot.call(newcomer.present)
    assert "Another" not in elsewhere.output
