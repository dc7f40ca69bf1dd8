"""The SDF of the world and the robot. It is made of primitives, so Gazebo downloads nothing."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from bt_mission.sim import body
from bt_mission.sim.body import CUBE_SIZE
from bt_mission.sim.gazebo.rooms import Room
from bt_mission.sim.geometry import Capsule, Pose
from bt_mission.sim.messages import FRAME
from bt_mission.sim.world import DROP_OFF_RADIUS

Vector = Sequence[float]

_PHYSICS_STEP = 0.004
WALL_HEIGHT = 0.2
_CUBE_COLOURS = {"red": (0.9, 0.1, 0.1), "green": (0.1, 0.7, 0.2), "blue": (0.1, 0.3, 0.95)}
_FLOOR, _WALL, _OTHER_CUBE = (0.82, 0.82, 0.8), (0.35, 0.4, 0.48), (0.6, 0.2, 0.7)
_OBSTACLE = (0.55, 0.3, 0.15)
_SKY = (0.9, 0.92, 0.95, 1)
_DROP_OFF, _DOCK = (0.98, 0.9, 0.55), (0.45, 0.8, 0.65)
_PLACE, _PLACE_RADIUS = (0.6, 0.72, 0.9), 0.2

_ORANGE, _DARK, _STEEL = (0.95, 0.5, 0.1), (0.12, 0.12, 0.14), (0.7, 0.72, 0.76)
_SIDES = {"left": 1, "right": -1}
_FINGER_HEIGHT, _FINGER_CLEARANCE = 0.03, 0.006
_LIP_LENGTH, _LIP_DEPTH = 0.006, 0.006
_VOLTS, _AMPERE_HOURS = body.BATTERY_VOLTAGE, 0.1


def tag(kind: str, *content: object, **attributes: str) -> str:
    """An XML element, as text."""
    opening = " ".join([kind, *(f'{key}="{value}"' for key, value in attributes.items())])
    return f"<{opening}>{''.join(map(_text, content))}</{kind}>\n"


def _text(content: object) -> str:
    if isinstance(content, tuple):
        return " ".join(map(str, content))
    return str(content).lower() if isinstance(content, bool) else str(content)


def values(**children: object) -> str:
    """An element for each keyword, which holds its value."""
    return "".join(tag(name, value) for name, value in children.items())


def at(x: float = 0.0, y: float = 0.0, z: float = 0.0, yaw: float = 0.0) -> str:
    """A pose element."""
    return tag("pose", (x, y, z, 0, 0, yaw))


def system(name: str, *content: str, **settings: object) -> str:
    """One of Gazebo's own systems, such as DiffDrive."""
    words = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
    library = "-linearbatteryplugin" if name == "LinearBatteryPlugin" else words
    identity = {"filename": f"gz-sim{library}-system", "name": f"gz::sim::systems::{name}"}
    return tag("plugin", *content, values(**settings), **identity)


class Shape(NamedTuple):
    """A primitive, placed in its link."""

    geometry: str
    pose: str = at()

    def visual(self, name: str, colour: Vector) -> str:
        material = tag("material", values(ambient=(*colour, 1), diffuse=(*colour, 1)))
        return tag("visual", self.pose, tag("geometry", self.geometry), material, name=name)

    def collision(self, name: str, friction: float = 1.0) -> str:
        surface = tag("surface", tag("friction", tag("ode", values(mu=friction, mu2=friction))))
        return tag("collision", self.pose, tag("geometry", self.geometry), surface, name=name)

    def solid(self, name: str, colour: Vector, friction: float = 1.0) -> str:
        return self.visual(f"{name}_visual", colour) + self.collision(name, friction)


def box(x: float, y: float, z: float, pose: str = at()) -> Shape:
    return Shape(tag("box", values(size=(x, y, z))), pose)


def sphere(radius: float, pose: str = at()) -> Shape:
    return Shape(tag("sphere", values(radius=radius)), pose)


def cylinder(radius: float, length: float, pose: str = at()) -> Shape:
    return Shape(tag("cylinder", values(radius=radius, length=length)), pose)


def inertial(mass: float, size: Vector, pose: str = at()) -> str:
    """That of a solid box."""
    x, y, z = (mass * side * side / 12 for side in size)
    inertia = tag("inertia", values(ixx=y + z, iyy=x + z, izz=x + y))
    return tag("inertial", pose, values(mass=mass), inertia)


def scene(rooms: Sequence[Room], speed: float, paced: bool, mesh: Path | None = None) -> str:
    """The whole SDF file, with a room and a robot for each of `rooms`. `mesh` has a map's walls."""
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
        *(_room(room, mesh) for room in rooms),
        name=FRAME,
    )
    return '<?xml version="1.0"?>\n' + tag("sdf", world, version="1.9")


def obstacle(name: str, pose: Pose, radius: float) -> str:
    """The SDF of a round obstacle, to be added to a running world."""
    solid = cylinder(radius, 2 * WALL_HEIGHT).solid("obstacle", _OBSTACLE)
    return tag("sdf", _fixture(name, at(*pose.point, WALL_HEIGHT), solid), version="1.9")


def _fixture(name: str, pose: str, *parts: str) -> str:
    return tag("model", values(static=True), pose, tag("link", *parts, name="link"), name=name)


def _room(room: Room, mesh: Path | None) -> str:
    world = room.world
    left, bottom, right, top = world.bounds
    floor = box(
        right - left, top - bottom, 0.01, at((left + right) / 2, (bottom + top) / 2, -0.005)
    )
    post = world.dock.ahead(0.25)
    walls = [_wall(wall) for wall in world.walls]
    if mesh is not None:
        walls.append(Shape(tag("mesh", values(uri=escape(str(mesh)))), at(left, bottom)))
    building = _fixture(
        f"{room.prefix}room",
        at(y=room.shift),
        floor.visual("floor", _FLOOR),
        *(wall.solid(f"wall{index}", _WALL) for index, wall in enumerate(walls)),
        *_marks(room),
        box(0.6, 0.5, 0.002, at(*world.dock.point, 0, world.dock.yaw)).visual("dock", _DOCK),
        box(0.06, 0.3, 0.003, at(*post.point, 0, post.yaw)).visual("contacts", _WALL),
    )
    cubes = (_cube(room, name, room.to_gazebo(pose)) for name, pose in world.objects.items())
    return (
        building
        + "".join(cubes)
        + rover(f"{room.prefix}rover", room.to_gazebo(world.start), world.drain)
    )


def _marks(room: Room) -> Iterator[str]:
    if (drop_off := room.world.drop_off) is not None:
        yield cylinder(DROP_OFF_RADIUS, 0.002, at(*drop_off.point)).visual("drop_off", _DROP_OFF)
    for index, place in enumerate(room.world.places.values()):
        yield cylinder(_PLACE_RADIUS, 0.002, at(*place.point)).visual(f"place{index}", _PLACE)


def _wall(wall: Capsule) -> Shape:
    (ax, ay), (bx, by) = wall.a, wall.b
    pose = at((ax + bx) / 2, (ay + by) / 2, WALL_HEIGHT / 2, math.atan2(by - ay, bx - ax))
    return box(math.dist(wall.a, wall.b) + 2 * wall.radius, 2 * wall.radius, WALL_HEIGHT, pose)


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


def rover(name: str, pose: Pose, drain: float) -> str:
    """The robot's model: a differential drive, a lift, two fingers and a battery."""
    return tag(
        "model",
        at(pose.x, pose.y, 0.0, pose.yaw),
        _base(),
        *map(_wheel, _SIDES),
        _carriage(),
        *map(_finger, _SIDES),
        _drive(name),
        # The battery drains from the first joint command that it sees until the next odometry
        # message. Placed here it sees only the wheels', so it drains only while they turn.
        _battery(name, drain),
        _gripper(name),
        name=name,
    )


def _base() -> str:
    size = (body.BASE_FRONT - body.BASE_REAR - 0.01, 2 * body.BASE_HALF_WIDTH, 0.06)
    middle = body.BASE_REAR + size[0] / 2
    return tag(
        "link",
        inertial(4.0, size, at(-0.07, 0, 0.05)),
        box(*size, at(middle, 0, 0.05)).solid("hull", _ORANGE),
        sphere(0.02, at(-0.18, 0, 0.02)).solid("caster", _DARK, friction=0.0),
        box(0.14, 0.14, 0.03, at(-0.11, 0, 0.095)).visual("battery", _DARK),
        box(0.02, 0.06, 0.1, at(0.08, 0, 0.1)).visual("mast", _STEEL),
        name="base_link",
    )


def _joint(name: str, kind: str, parent: str, child: str, *axis: str) -> str:
    return tag(
        "joint", values(parent=parent, child=child), tag("axis", *axis), name=name, type=kind
    )


def _wheel(side: str) -> str:
    name, radius = f"{side}_wheel", body.WHEEL_RADIUS
    upright = tag("pose", (0, 0, 0, math.pi / 2, 0, 0))
    link = tag(
        "link",
        at(0, _SIDES[side] * body.WHEEL_SEPARATION / 2, radius),
        inertial(0.3, (0.08, 0.08, 0.08)),
        # A sphere meets the floor in one point, so the robot turns without scrubbing.
        sphere(radius).collision("tyre"),
        cylinder(radius, 0.04, upright).visual("rim", _DARK),
        name=name,
    )
    # Without friction, a robot whose battery is empty would coast for ever.
    axis = values(xyz=(0, 1, 0)), tag("dynamics", values(friction=0.02))
    return link + _joint(f"{name}_joint", "revolute", "base_link", name, *axis)


def _slide(name: str, parent: str, child: str, axis: tuple[int, int, int], travel: float) -> str:
    limit = tag("limit", values(lower=-0.001, upper=travel + 0.002))
    return _joint(name, "prismatic", parent, child, values(xyz=axis), limit)


def _carriage() -> str:
    size = (0.01, body.MAX_GAP + 2 * body.FINGER_THICKNESS, _FINGER_HEIGHT)
    link = tag(
        "link",
        at(body.BASE_FRONT - size[0] / 2, 0, _FINGER_CLEARANCE + _FINGER_HEIGHT / 2),
        inertial(0.25, size),
        box(*size).solid("palm", _STEEL),
        name="carriage",
    )
    return link + _slide("lift", "base_link", "carriage", (0, 0, 1), body.LIFT_HEIGHT)


def _finger(side: str) -> str:
    name, outwards = f"{side}_finger", _SIDES[side]
    tip = body.REACH + body.FINGER_LENGTH / 2
    size = (tip - body.BASE_FRONT, body.FINGER_THICKNESS, _FINGER_HEIGHT)
    # Without a lip, the load creeps out of the fingers in long turns.
    lip_at = at((size[0] - _LIP_LENGTH) / 2, -outwards * (size[1] + _LIP_DEPTH) / 2)
    lip = box(_LIP_LENGTH, _LIP_DEPTH, _FINGER_HEIGHT, lip_at)
    link = tag(
        "link",
        at(tip - size[0] / 2, outwards * size[1] / 2, _FINGER_CLEARANCE + _FINGER_HEIGHT / 2),
        inertial(0.05, size),
        box(*size).solid("pad", _STEEL),
        lip.solid("lip", _STEEL),
        name=name,
    )
    return link + _slide(f"{name}_joint", "carriage", name, (0, outwards, 0), body.MAX_GAP / 2)


def _drive(name: str) -> str:
    return system(
        "DiffDrive",
        left_joint="left_wheel_joint",
        right_joint="right_wheel_joint",
        wheel_separation=body.WHEEL_SEPARATION,
        wheel_radius=body.WHEEL_RADIUS,
        min_linear_acceleration=-body.ACCELERATION,
        max_linear_acceleration=body.ACCELERATION,
        min_angular_acceleration=-body.TURN_ACCELERATION,
        max_angular_acceleration=body.TURN_ACCELERATION,
        odom_topic=f"/model/{name}/wheel_odometry",
        odom_publish_frequency=1,
    ) + system("OdometryPublisher", odom_publish_frequency=1 / body.CONTROL_PERIOD)


def _battery(name: str, drain: float) -> str:
    return system(
        "LinearBatteryPlugin",
        battery_name="main",
        voltage=_VOLTS,
        open_circuit_voltage_constant_coef=_VOLTS,
        open_circuit_voltage_linear_coef=0.0,
        resistance=0.0,
        smooth_current_tau=0.02,
        capacity=_AMPERE_HOURS,
        initial_charge=body.INITIAL_CHARGE * _AMPERE_HOURS,
        power_load=drain * _VOLTS * _AMPERE_HOURS * 3600,
        stop_power_draining_topic=f"/model/{name}/odometry",
        enable_recharge=True,
        recharge_by_topic=True,
        charging_time=1 / (body.CHARGING_RATE + drain) / 3600,
        fix_issue_225=True,
    )


def _gripper(name: str) -> str:
    def servo(joint: str, topic: str, force: float, **gains: float) -> str:
        return system(
            "JointPositionController",
            values(joint_name=joint, topic=f"/model/{name}/{topic}", i_gain=0),
            values(cmd_max=force, cmd_min=-force, **gains),
        )

    fingers = [f"{side}_finger_joint" for side in _SIDES]
    return (
        "".join(servo(joint, "fingers", 10, p_gain=300, d_gain=5) for joint in fingers)
        + servo("lift", "lift", 30, p_gain=500, d_gain=30, cmd_offset=3.5)
        + system(
            "JointStatePublisher",
            *(values(joint_name=joint) for joint in (*fingers, "lift")),
            topic=f"/model/{name}/joint_states",
        )
    )
