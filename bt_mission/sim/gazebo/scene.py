"""The SDF world. It is made of primitives, so Gazebo downloads nothing."""

import math
from collections.abc import Iterator, Sequence

from bt_mission.sim.body import CUBE_SIZE
from bt_mission.sim.gazebo.rooms import Room
from bt_mission.sim.gazebo.rover import rover
from bt_mission.sim.gazebo.sdf import Shape, at, box, cylinder, inertial, system, tag, values
from bt_mission.sim.geometry import Capsule, Pose
from bt_mission.sim.messages import FRAME
from bt_mission.sim.world import DROP_OFF_RADIUS

_PHYSICS_STEP = 0.004
_WALL_HEIGHT = 0.2
_CUBE_COLOURS = {"red": (0.9, 0.1, 0.1), "green": (0.1, 0.7, 0.2), "blue": (0.1, 0.3, 0.95)}
_FLOOR, _WALL, _OTHER_CUBE = (0.82, 0.82, 0.8), (0.35, 0.4, 0.48), (0.6, 0.2, 0.7)
_SKY = (0.9, 0.92, 0.95, 1)
_DROP_OFF, _DOCK = (0.98, 0.9, 0.55), (0.45, 0.8, 0.65)
_PLACE, _PLACE_RADIUS = (0.6, 0.72, 0.9), 0.2


def scene(rooms: Sequence[Room], speed: float, paced: bool) -> str:
    # Gazebo's own limit is set higher, so that the pacer can make up for delays.
    physics = values(max_step_size=_PHYSICS_STEP, real_time_factor=speed * (2 if paced else 1))
    floor = Shape(tag("plane", values(normal=(0, 0, 1), size=(1000, 1000))))
    world = tag(
        "world",
        tag("physics", physics, name="default", type="ignored"),
        system("Physics"),
        system("UserCommands"),
        system("SceneBroadcaster"),
        system("PythonSystemLoader", module_name="bt_mission_pacer") if paced else "",
        tag("scene", values(ambient=(0.55, 0.55, 0.55, 1), background=_SKY, grid=False)),
        tag(
            "light",
            values(cast_shadows=True, diffuse=(0.8, 0.8, 0.8, 1), direction=(-0.3, 0.4, -0.9)),
            values(visualize=False),
            name="sun",
            type="directional",
        ),
        _window(rooms),
        _fixture("floor", at(), floor.collision("floor")),
        *map(_room, rooms),
        name=FRAME,
    )
    return '<?xml version="1.0"?>\n' + tag("sdf", world, version="1.9")


def _fixture(name: str, pose: str, *parts: str) -> str:
    return tag("model", values(static=True), pose, tag("link", *parts, name="link"), name=name)


def _room(room: Room) -> str:
    world = room.world
    left, bottom, right, top = world.bounds
    floor = box(
        right - left, top - bottom, 0.01, at((left + right) / 2, (bottom + top) / 2, -0.005)
    )
    post = world.dock.ahead(0.25)
    building = _fixture(
        f"{room.prefix}room",
        at(y=room.shift),
        floor.visual("floor", _FLOOR),
        *(_wall(wall).solid(f"wall{index}", _WALL) for index, wall in enumerate(world.walls)),
        *_marks(room),
        box(0.6, 0.5, 0.002, at(*world.dock.point, 0, world.dock.yaw)).visual("dock", _DOCK),
        box(0.06, 0.3, 0.003, at(*post.point, 0, post.yaw)).visual("contacts", _WALL),
    )
    cubes = (_cube(room, name, room.to_gazebo(pose)) for name, pose in world.objects.items())
    return building + "".join(cubes) + rover(f"{room.prefix}rover", room.to_gazebo(world.start))


def _marks(room: Room) -> Iterator[str]:
    if (drop_off := room.world.drop_off) is not None:
        yield cylinder(DROP_OFF_RADIUS, 0.002, at(*drop_off.point)).visual("drop_off", _DROP_OFF)
    for index, place in enumerate(room.world.places.values()):
        yield cylinder(_PLACE_RADIUS, 0.002, at(*place.point)).visual(f"place{index}", _PLACE)


def _wall(wall: Capsule) -> Shape:
    (ax, ay), (bx, by) = wall.a, wall.b
    pose = at((ax + bx) / 2, (ay + by) / 2, _WALL_HEIGHT / 2, math.atan2(by - ay, bx - ax))
    return box(math.dist(wall.a, wall.b) + 2 * wall.radius, 2 * wall.radius, _WALL_HEIGHT, pose)


def _cube(room: Room, name: str, pose: Pose) -> str:
    size = (CUBE_SIZE,) * 3
    solid = box(*size).solid("cube", _CUBE_COLOURS.get(name, _OTHER_CUBE))
    return tag(
        "model",
        at(pose.x, pose.y, CUBE_SIZE / 2, pose.yaw),
        tag("link", inertial(0.1, size), solid, name="link"),
        system(
            "PosePublisher",
            publish_model_pose=True,
            publish_nested_model_pose=True,  # older versions publish no model's pose without it
            publish_link_pose=False,
            update_frequency=4,
        ),
        name=room.prefix + name,
    )


def _window(rooms: Sequence[Room]) -> str:
    """The 3D view from above the first room, the pause button and the clock."""
    left, bottom, right, top = rooms[0].world.bounds
    depth = top - bottom + rooms[-1].shift
    camera = ((left + right) / 2, bottom + 0.02 * depth, 0.83 * depth, 0, 1.15, math.pi / 2)

    def plugin(name: str, *content: str, corner: str = "", size: tuple[int, int] = (5, 5)) -> str:
        is_view = name == "MinimalScene"
        properties = {"showTitleBar": "false", "state": "docked" if is_view else "floating"}
        types = {"showTitleBar": "bool", "state": "string"}
        if not is_view:
            properties |= {"width": str(size[0]), "height": str(size[1]), "z": "1"}
        layout = [
            tag("property", value, key=key, type=types.get(key, "double"))
            for key, value in properties.items()
        ]
        if corner:
            lines = (tag("line", own=side, target=side) for side in (corner, "bottom"))
            layout.append(tag("anchors", *lines, target="3D View"))
        title = "3D View" if is_view else name
        return tag(
            "plugin",
            tag("gz-gui", values(title=title), *layout),
            *content,
            filename=name,
            name=title,
        )

    return tag(
        "gui",
        plugin("MinimalScene", values(engine="ogre2", scene="scene", camera_pose=camera)),
        plugin("GzSceneManager"),
        plugin("InteractiveViewControl"),
        plugin("CameraTracking"),
        plugin("EntityContextMenuPlugin"),
        plugin(
            "WorldControl",
            values(play_pause=True, step=True, start_paused=False, use_event=True),
            corner="left",
            size=(160, 72),
        ),
        plugin(
            "WorldStats",
            values(sim_time=True, real_time_factor=True),
            corner="right",
            size=(290, 110),
        ),
    )
