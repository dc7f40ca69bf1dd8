"""Where frames lie at present. A picture needs no history, and so does without tf2_ros."""

from __future__ import annotations

import time

from rclpy.node import Node

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.messages.spatial import Pose3D
from bt_mission.ros.settings import Qos
from bt_mission.ui.web.topics import Polled

_MAX_DEPTH, _MAX_FRAMES = 32, 10_000


class Frames:
    """The latest transforms on `tf` and `tf_static` below a namespace."""

    def __init__(self, node: Node, prefix: str) -> None:
        kind = interface_type("tf2_msgs/msg/TFMessage", "msg")
        self._moving = Polled(node, kind, f"{prefix}/tf", Qos("best_effort", "volatile", 200))
        fixed = Qos("reliable", "transient_local", 100)
        self._fixed = Polled(node, kind, f"{prefix}/tf_static", fixed)
        # Each frame's transform from its parent, and the time at which that is too old.
        self._links: dict[str, tuple[object, float]] = {}

    def poll(self) -> None:
        expiry = time.monotonic() + SILENCE_SECONDS
        for topic, until in ((self._fixed, float("inf")), (self._moving, expiry)):
            for link in (each for message in topic.poll() for each in message.transforms):
                child = link.child_frame_id.lstrip("/")
                if child in self._links or len(self._links) < _MAX_FRAMES:
                    self._links[child] = link, until

    def seen_in(self, frame: str, pose: Pose3D) -> Pose3D | None:
        """The pose in a frame above its own. None if a link is missing, or has gone silent."""
        for _ in range(_MAX_DEPTH):
            own = pose.frame.lstrip("/")
            if own == frame:
                return pose
            link, until = self._links.get(own, (None, 0.0))
            if time.monotonic() > until:
                break
            pose = pose.seen_from(Pose3D.of_transform(link))
        return None
