"""What is drawn around one robot while a page shows it: markers, and the way to its goal."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from nav_msgs.msg import Path
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.config.general import Qos
from bt_mission.messages.poses import Pose3D, nanoseconds
from bt_mission.protocol.wire import display_text
from bt_mission.ros.transport.inbox import Polled
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.ui.web.sensors import Sensors, flat

_SHAPES = (Marker.CUBE, Marker.SPHERE, Marker.CYLINDER)
_UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
_MAX_MARKERS, _ROUTE_POINTS = 500, 100


class Scene:
    """One robot's markers and route, in the map's frame."""

    def __init__(self, node: Node, namespace: str, sensors: Sensors) -> None:
        prefix, self._sensors = namespace.rstrip("/"), sensors
        several = Qos("best_effort", "volatile", 20)
        self._markers = Polled(node, MarkerArray, f"{prefix}/markers", several)
        self._plan = Polled(node, Path, f"{prefix}/plan")
        goals = f"{prefix}/navigate_to_pose/_action/status"
        self._goals = Polled(node, GoalStatusArray, goals, LATCHED)
        # Each marker as it is drawn, and when its lifetime ends.
        self._marks: dict[tuple[str, int], tuple[dict[str, Any], float]] = {}
        self._route: list[list[float]] = []
        self._is_driving = False

    @property
    def marks(self) -> list[dict[str, Any]]:
        return [mark for mark, until in self._marks.values() if time.monotonic() < until]

    @property
    def route(self) -> list[list[float]]:
        """The planned path, whose last point is the goal.

        Navigation2 never takes a plan back, and may not renew it.
        """
        is_current = self._plan.age <= SILENCE_SECONDS or self._is_driving
        return self._route if is_current else []

    def poll(self) -> None:
        for goals in self._goals.poll():
            self._is_driving = any(goal.status in _UNDER_WAY for goal in goals.status_list)
            self._route = self._route if self._is_driving else []
        self._is_driving = self._is_driving and self._goals.is_published
        for path in self._plan.poll():
            poses = [*path.poses[: -1 : len(path.poses) // _ROUTE_POINTS + 1], *path.poses[-1:]]
            placed = (self._placed(each.pose, path.header.frame_id) for each in poses)
            self._route = list(filter(None, placed))
        for message in self._markers.poll():
            for marker in message.markers:
                self._take(marker)
        if self._markers.age > SILENCE_SECONDS and not self._markers.is_published:
            self._marks.clear()

    def close(self) -> None:
        for topic in (self._markers, self._plan, self._goals):
            topic.close()

    def _take(self, marker: Any) -> None:
        key = marker.ns, marker.id
        if marker.action == Marker.DELETEALL:
            self._marks.clear()
        elif marker.action == Marker.DELETE:
            self._marks.pop(key, None)
        elif marker.type in _SHAPES and marker.ns != "robot":
            at = self._placed(marker.pose, marker.header.frame_id)
            if at and (key in self._marks or len(self._marks) < _MAX_MARKERS):
                parts = (marker.color.r, marker.color.g, marker.color.b)
                mark = {"name": display_text(marker.text[:80]), "at": at}
                mark["color"] = [round(255 * part) if 0 <= part <= 1 else 0 for part in parts]
                mark["kind"] = "place" if marker.ns == "places" else "object"
                if marker.ns == "obstacles" and math.isfinite(marker.scale.x):
                    mark |= {"kind": "obstacle", "radius": abs(marker.scale.x) / 2}
                lifetime = nanoseconds(marker.lifetime) / 1e9 or float("inf")
                self._marks[key] = mark, time.monotonic() + lifetime

    def _placed(self, pose: Any, frame: str) -> list[float] | None:
        with suppress(ValueError):
            found = self._sensors.on_map(Pose3D.of(pose)._replace(frame=frame))
            return flat(found) if found else None
        return None
