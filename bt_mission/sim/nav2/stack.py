"""One robot's Navigation2 servers."""

from typing import Any

import nav2_msgs.action
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.node import Node

from bt_mission.sim.body import Body
from bt_mission.sim.geometry import Pose
from bt_mission.sim.nav2 import behaviors, docking, navigators
from bt_mission.sim.nav2.motion import MotionServer
from bt_mission.sim.world import World

_FURTHER_SERVERS: tuple[type[MotionServer[Any]], ...] = (
    navigators.NavigateThroughPosesServer,
    navigators.FollowWaypointsServer,
    behaviors.SpinServer,
    behaviors.BackUpServer,
    behaviors.DriveOnHeadingServer,
    docking.DockRobotServer,
    docking.UndockRobotServer,
)


class Nav2Stack:
    """With `on_demand`, only navigate_to_pose is served before it has a client.

    Each server takes eight DDS endpoints, and time on every spin of the executor.
    """

    def __init__(self, node: Node, body: Body, world: World, on_demand: bool) -> None:
        self.servers: list[MotionServer[Any]] = []
        self._node = node
        self._arguments = node, body, world, self.servers
        self.servers.append(navigators.NavigateToPoseServer(*self._arguments))
        self._unserved = {
            f"{node.resolve_topic_name(kind.name)}/_action/status": kind
            for kind in _FURTHER_SERVERS
            if hasattr(nav2_msgs.action, kind.type_name)  # Humble has no docking.
        }
        self.serve_more(only_if_wanted=on_demand)
        for costmap in ("local_costmap", "global_costmap"):
            # The planner knows the room as it is, so there is nothing to forget.
            name = f"{costmap}/clear_entirely_{costmap}"
            node.create_service(ClearEntireCostmap, name, lambda _, response: response)

    @property
    def busy(self) -> bool:
        return any(server.busy for server in self.servers)

    @property
    def route(self) -> list[Pose]:
        """Empty unless the robot is on its way to a pose."""
        planning = (each for each in self.servers if isinstance(each, navigators.TourServer))
        return [pose for server in planning for pose in server.route]

    def serve_more(self, only_if_wanted: bool = True) -> None:
        for topic in list(self._unserved):
            if not only_if_wanted or self._node.count_subscribers(topic):
                self.servers.append(self._unserved.pop(topic)(*self._arguments))
