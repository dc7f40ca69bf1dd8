"""A robot's TF tree, as a test moves it: map > base_link > camera_link > camera_optical_frame."""

import math

import pytest
from geometry_msgs.msg import PointStamped, PoseStamped, TransformStamped
from tf2_msgs.msg import TFMessage

from support.operating import LATCHED

OPTICAL = "camera_optical_frame"


def transform(parent, child, translation, rotation):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    at, q = message.transform.translation, message.transform.rotation
    at.x, at.y, at.z = map(float, translation)
    q.x, q.y, q.z, q.w = map(float, rotation)
    return message


def detection(frame, x=0, y=0, z=0, stamp=None, orientation=(0, 0, 0, 1)):
    """A PoseStamped, or without an orientation a PointStamped."""
    message = PoseStamped() if orientation else PointStamped()
    message.header.frame_id, message.header.stamp = frame, stamp or message.header.stamp
    at = message.pose.position if orientation else message.point
    at.x, at.y, at.z = float(x), float(y), float(z)
    if orientation:
        q = message.pose.orientation
        q.x, q.y, q.z, q.w = map(float, orientation)
    return message


def goal_pose(goal):
    """x, y and yaw of a scripted server's goal, which must be on the map's floor."""
    stamped = goal.request.pose
    at, q = stamped.pose.position, stamped.pose.orientation
    assert (stamped.header.frame_id, at.z, q.x, q.y) == ("map", 0, 0, 0)
    return pytest.approx((at.x, at.y, 2 * math.atan2(q.z, q.w)), abs=1e-6)


class Broadcaster:
    """Set `pose` to move the robot, and cancel `timer` for silence. The camera is 0.1 m ahead."""

    def __init__(self, robot, pose=(1, 1, math.pi / 2), prefix="/", now=None):
        self.pose, self.sent = pose, 0
        self.now = now or (lambda: robot.node.get_clock().now().to_msg())
        self.publisher = robot.publisher(TFMessage, prefix + "tf", 100)
        mounts = [
            transform("base_link", "camera_link", (0.1, 0, 0.3), (0, 0, 0, 1)),
            transform("camera_link", OPTICAL, (0, 0, 0), (-0.5, 0.5, -0.5, 0.5)),
        ]
        static = robot.publisher(TFMessage, prefix + "tf_static", LATCHED)
        static.publish(TFMessage(transforms=mounts))
        self.timer = robot.call(robot.node.create_timer, 0.02, self._send)

    def _send(self):
        x, y, yaw = self.pose
        base = transform(
            "map", "base_link", (x, y, 0), (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
        )
        base.header.stamp = self.now()
        self.publisher.publish(TFMessage(transforms=[base]))
        self.sent += 1
