"""The robot's pose and surroundings, from topics as Navigation2 publishes them."""

import math

import pytest
import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import BatteryState
from tf2_msgs.msg import TFMessage

from bt_mission.ros.transport.qos import LATCHED, profile
from bt_mission.sim import messages
from bt_mission.sim.geometry import Pose
from bt_mission.ui.web.scene import Scene
from bt_mission.ui.web.sensors import Sensors, Site
from support.waiting import wait_until


class Rig:
    """`sent` has what is being published, again and again, while `until` waits."""

    def __init__(self, node):
        self.node, self.site, self.sent, self._publishers = node, Site(node, ""), {}, {}
        self.is_heard = True
        self.sensors = Sensors(node, "/r1", self.site)
        self.scene = Scene(node, "/r1", self.sensors)

    def until(self, condition):
        def step():
            for topic, message in self.sent.items():
                if topic not in self._publishers:
                    made = self.node.create_publisher(type(message), topic, profile(LATCHED))
                    self._publishers[topic] = made
                self._publishers[topic].publish(message)
            self.site.poll()
            self.sensors.poll(is_alone=False, is_heard=self.is_heard)
            self.scene.poll()
            return condition()

        return wait_until(step, what=lambda: self.sensors.pose, interval=0.05)

    def pose_by(self, source):
        self.until(lambda: self.sensors.pose and self.sensors.pose["source"] == source)
        return self.sensors.pose


@pytest.fixture
def rig(ros_domain):
    context = rclpy.Context()
    context.init(args=[])
    node = rclpy.create_node("rig", context=context)
    yield Rig(node)
    node.destroy_node()
    context.shutdown()


def link(parent, child, x, y, yaw=0.0):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    message.transform.translation.x, message.transform.translation.y = float(x), float(y)
    message.transform.rotation = messages.pose_stamped(Pose(0, 0, yaw), 0).pose.orientation
    return message


def located(message, frame, x):
    message.header.frame_id, message.pose.pose.position.x = frame, x
    return message


def test_tf_goes_before_amcl_and_that_before_odometry(rig):
    # Another robot's, for all that the console can tell.
    rig.sent["/tf"] = TFMessage(transforms=[link("map", "base_link", 9, 9)])
    rig.sent["/r1/odom"] = located(Odometry(), "odom", 1.0)
    pose = rig.pose_by("odom")
    assert (pose["at"], pose["exact"]) == ([1, 0, 0], False)

    del rig.sent["/r1/odom"]
    rig.until(lambda: not rig.sensors.pose["live"])
    rig.sent["/r1/amcl_pose"] = located(PoseWithCovarianceStamped(), "map", 2.0)
    pose = rig.pose_by("amcl_pose")
    assert (pose["at"], pose["exact"], pose["live"]) == ([2, 0, 0], True, True)

    # A robot that stands is told from one that is lost by its mission node's status.
    del rig.sent["/r1/amcl_pose"]
    rig.is_heard = False
    rig.until(lambda: not rig.sensors.pose["live"])
    rig.is_heard = True
    rig.until(lambda: rig.sensors.pose["live"])

    chain = [link("map", "odom", 1, 2, math.pi / 2), link("odom", "base_footprint", 3, 0)]
    rig.sent["/r1/tf"] = TFMessage(transforms=chain)
    assert rig.pose_by("tf")["at"] == [1, 5, 1.571]
    rig.sent["/r1/tf_static"] = TFMessage(transforms=[link("base_footprint", "base_link", 1, 0)])
    rig.until(lambda: rig.sensors.pose["at"] == [1, 6, 1.571])

    rig.sent["/r1/tf"] = TFMessage(transforms=chain[1:])
    rig.pose_by("amcl_pose")
    rig.sent["/tf"] = TFMessage(transforms=[link("map", "r1/base_link", 7, 8)])
    assert rig.pose_by("tf")["at"] == [7, 8, 0]


def test_a_plan_shows_until_its_goal_ends_and_nonsense_shows_never(rig):
    def goals(status):
        return GoalStatusArray(status_list=[GoalStatus(status=status)])

    status = "/r1/navigate_to_pose/_action/status"
    rig.sent[status] = goals(GoalStatus.STATUS_EXECUTING)
    poses = [Pose(math.nan, 0), *(Pose(step / 100, 1) for step in range(1001))]
    rig.sent["/r1/plan"] = messages.path(poses, 0)
    route = rig.until(lambda: rig.scene.route)
    assert len(route) <= 101 and route[-1] == [10, 1, 0]
    del rig.sent["/r1/plan"]
    rig.sent[status] = goals(GoalStatus.STATUS_SUCCEEDED)
    rig.until(lambda: not rig.scene.route)

    rig.sent["/map"] = grid = OccupancyGrid(data=[0, 100, -1, 0])
    grid.info.width, grid.info.height, grid.info.resolution = 2, 2, 0.5
    rig.sent["/r1/battery_state"] = BatteryState(percentage=55.0)
    assert rig.until(lambda: rig.sensors.plan).cells == bytes([0, 100, 255, 0])
    assert rig.until(lambda: rig.sensors.battery)["level"] == 0.55
    rig.sent["/r1/battery_state"] = BatteryState(percentage=104.5)
    rig.until(lambda: rig.sensors.battery["level"] == 1)
    grid.info.width, rig.sent["/r1/battery_state"] = 3, BatteryState(percentage=math.nan)
    rig.until(lambda: rig.sensors.plan is None and rig.sensors.battery is None)
