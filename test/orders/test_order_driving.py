"""`DriveOrder` on the simulated robot, through the mission node's requests and without a broker."""

import math
import signal

import pytest
import rclpy
from nav_msgs.msg import Odometry

from bt_mission.client.connection import Connection
from bt_mission.client.robot import Robot
from bt_mission.protocol.wire import to_plain
from bt_mission.share import share_path
from support.orders import as_order, order
from support.waiting import wait_until

HOSPITAL = share_path("config/hospital")
SERVE = ("serve", HOSPITAL / "missions", "--config", HOSPITAL / "robot.yaml", "--state", "state")
PARAMETERS = ("--ros-args", "-p", "use_sim_time:=true", "-p", "master_control:=true")


class Corridor:
    """The hospital's robot, which starts at x = 1.2. `track` has each (x, y, speed)."""

    def __init__(self, spawn, folder, context):
        self._spawn, self._folder, self.track, self.passed = spawn, folder, [], []
        self._connection = Connection("test", context)
        self._robot = Robot(self._connection, "/", self._note_node)
        self._robot.watch_order()
        self._connection.node.create_subscription(Odometry, "odom", self._note_pose, 100)
        spawn("bt-mission", "sim", "--world", HOSPITAL / "world.yaml", "--speed", "3")
        self.start()

    def start(self):
        self.node = self._spawn("bt-mission", *SERVE, *PARAMETERS, cwd=self._folder)
        self.node.wait_for_line("Ready for jobs")
        self.until(lambda: self.track and self._robot.order)

    @property
    def order(self):
        return self._robot.order.order

    def until(self, condition):
        wait_until(lambda: (self._connection.serve(0.01), condition())[1], 120, interval=0)

    def send(self, message):
        replies = []
        fields = {"order": to_plain(as_order(message)), "pose": [*self.track[-1][:2], 0]}
        self._robot.ask("order", fields, replies.append)
        self.until(lambda: replies)
        assert (replies[0].ok, replies[0].rejection) == (True, None)

    def reach(self, name):
        self.until(lambda: self.passed[-1:] == [name])

    def speeds(self, least, most):
        return [speed for x, _, speed in self.track if least < x < most]

    def close(self):
        self._connection.close()

    def _note_pose(self, odometry):
        at = odometry.pose.pose.position
        self.track.append((at.x, at.y, odometry.twist.twist.linear.x))

    def _note_node(self, robot):
        node = robot.order and robot.order.order.last_node
        if node and self.passed[-1:] != [node.id]:
            self.passed.append(node.id)


@pytest.fixture
def corridor(spawn, ros_domain, tmp_path):
    context = rclpy.Context()
    context.init(args=[])
    made = Corridor(spawn, tmp_path, context)
    yield made
    made.close()
    context.shutdown()


def test_the_robot_drives_on_through_nodes_keeps_to_limits_and_loops_and_survives_a_kill(corridor):
    first = order(4, base=3, points=[(1.2, 0), (2, 0), (3, 0), (5, 0), (6, 0)])
    first["edges"][2]["maxSpeed"] = 0.2
    corridor.send(first)
    corridor.reach("n1")
    corridor.send(order(5, first=3, base=4, update=1, points=[(5, 0), (6.5, 0), (6.5, 2)]))
    corridor.reach("n4")
    assert min(corridor.speeds(1.7, 6.1)) > 0.1
    assert max(corridor.speeds(3, 5)) == pytest.approx(0.2, abs=0.01)
    assert max(corridor.speeds(5.8, 6.3)) > 0.3
    assert math.dist(corridor.track[-1][:2], (6.5, 0)) < 0.5

    corridor.track[:] = corridor.track[-1:]
    loop = [(6.5, 0), (5.5, 0), (2.5, 0), (5.5, 0), (6.5, 0)]
    corridor.send(order(8, first=4, update=2, points=loop))
    corridor.reach("n5")
    corridor.node.send_signal(signal.SIGKILL)
    corridor.node.wait()
    corridor.start()
    corridor.reach("n8")
    assert min(x for x, _, _ in corridor.track) < 2.8
    assert max(abs(y) for _, y, _ in corridor.track) < 0.5

    corridor.send(order(9, first=8, update=3, points=[(6.5, 0), (50, 0)]))
    corridor.until(lambda: corridor.order.failure)
    assert "on the way to 'n9'" in corridor.order.failure
    assert corridor.passed[-1] == "n8"
