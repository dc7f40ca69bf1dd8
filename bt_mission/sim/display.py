"""What a simulated robot publishes only to be seen, and only while someone subscribes."""

from collections.abc import Sequence

from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from bt_mission.sim import messages
from bt_mission.sim.body import Body
from bt_mission.sim.floor_plan import occupancy_grid
from bt_mission.sim.geometry import Pose
from bt_mission.sim.markers import markers
from bt_mission.sim.topics import LATCHED, publisher
from bt_mission.sim.world import World


class Display:
    """`tf` is in the robot's namespace, as with Navigation2, so a fleet's frames never meet."""

    def __init__(self, node: Node, body: Body, world: World) -> None:
        self._body, self._world = body, world
        self._transforms = publisher(node, TFMessage, "tf")
        self._markers = publisher(node, MarkerArray, "markers", 1)
        self._plan = publisher(node, Path, "plan", 1)
        self._map = publisher(node, OccupancyGrid, "map", LATCHED)
        self._has_map = self._has_plan = False

    def publish_transform(self) -> None:
        if self._transforms.get_subscription_count():
            self._transforms.publish(TFMessage(transforms=[messages.transform(self._body)]))

    def publish_scene(self, route: Sequence[Pose]) -> None:
        if not self._has_map and self._map.get_subscription_count():
            self._has_map = True
            self._map.publish(occupancy_grid(self._world.walls, self._world.bounds))
        if self._markers.get_subscription_count():
            self._markers.publish(markers(self._world.named_places, self._body.objects))
        if (route or self._has_plan) and self._plan.get_subscription_count():
            self._has_plan = bool(route)
            self._plan.publish(messages.path(route, self._body.time))
