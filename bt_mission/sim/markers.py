"""The robot, the places and the objects, as RViz and the console draw them."""

from collections.abc import Iterator, Mapping

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from bt_mission.sim import messages
from bt_mission.sim.body import BASE_FRONT, BASE_HALF_WIDTH, BASE_REAR, CUBE_SIZE
from bt_mission.sim.geometry import Pose

_Triple = tuple[float, float, float]
_COLORS = {"red": (0.86, 0.2, 0.2), "green": (0.15, 0.65, 0.3), "blue": (0.2, 0.4, 0.9)}
_OBJECT, _PLACE, _ROBOT, _TEXT = (0.9, 0.6, 0.1), (0.6, 0.7, 0.8), (0.1, 0.4, 0.8), (0.1, 0.1, 0.1)
_BASE = (BASE_FRONT - BASE_REAR, 2 * BASE_HALF_WIDTH, 0.1)


def markers(places: Mapping[str, Pose], objects: Mapping[str, Pose]) -> MarkerArray:
    robot = _marker("robot", Marker.CUBE, Pose((BASE_FRONT + BASE_REAR) / 2, 0), _BASE, _ROBOT)
    robot.header.frame_id, robot.frame_locked = messages.BASE_FRAME, True
    shown = [robot, *_things(places, objects)]
    for number, marker in enumerate(shown):
        marker.id = number
    return MarkerArray(markers=shown)


def _things(places: Mapping[str, Pose], objects: Mapping[str, Pose]) -> Iterator[Marker]:
    for name, pose in places.items():
        yield _marker("places", Marker.CYLINDER, pose, (0.4, 0.4, 0.005), _PLACE, name)
        yield _marker("labels", Marker.TEXT_VIEW_FACING, pose, (0.0, 0.0, 0.15), _TEXT, name)
    for name, pose in objects.items():
        color = _COLORS.get(name, _OBJECT)
        yield _marker("objects", Marker.CUBE, pose, (CUBE_SIZE,) * 3, color, name)


def _marker(
    group: str, shape: int, pose: Pose, size: _Triple, color: _Triple, name: str = ""
) -> Marker:
    at = messages.pose_stamped(pose, 0.0)
    at.pose.position.z = size[2] / 2
    return Marker(
        header=at.header,
        ns=group,
        type=shape,
        pose=at.pose,
        scale=Vector3(x=size[0], y=size[1], z=size[2]),
        color=ColorRGBA(r=color[0], g=color[1], b=color[2], a=1.0),
        text=name,
    )
