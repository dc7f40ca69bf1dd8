"""The robot's dimensions, and what the servers need from a simulator."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from bt_mission.sim.geometry import Capsule, Pose

# Metres from the middle of the axle, x forwards.
BASE_REAR, BASE_FRONT, BASE_HALF_WIDTH = -0.22, 0.10, 0.10
WHEEL_RADIUS, WHEEL_SEPARATION = 0.05, 0.25
REACH = 0.15  # to the middle of the fingers
FINGER_LENGTH, FINGER_THICKNESS = 0.08, 0.01
TURNING_RADIUS = 0.245  # no part of the robot or its load lies further out

MAX_GAP = 0.08
LIFT_HEIGHT = 0.04
CUBE_SIZE = 0.04

MAX_SPEED, MAX_TURN_RATE = 0.5, 1.5
ACCELERATION, TURN_ACCELERATION = 1.0, 4.0
CONTROL_PERIOD = 0.05

BATTERY_VOLTAGE = 12.0
# Fractions of a full battery, and of one per second.
INITIAL_CHARGE, DRIVING_DRAIN, CHARGING_RATE = 0.52, 0.005, 0.06


class Velocity(NamedTuple):
    """A speed and a turn rate, in metres and radians per second."""

    linear: float = 0.0
    angular: float = 0.0

    @property
    def at_rest(self) -> bool:
        return abs(self.linear) < 0.002 and abs(self.angular) < 0.005


STOP = Velocity()


class Body(ABC):
    """A robot in a simulator: its latest readings, and its actuators."""

    def __init__(self, start: Pose, objects: Mapping[str, Pose]) -> None:
        self.time = 0.0
        self.pose = start
        self.velocity = self._wanted_velocity = STOP
        self.gap = self.wanted_gap = MAX_GAP
        self.lift = self._wanted_lift = 0.0
        self.battery = INITIAL_CHARGE
        self.objects = dict(objects)
        self.holding: str | None = None
        # What faults have put in the robot's way.
        self.obstacles: tuple[Capsule, ...] = ()
        self._charging = False

    def drive(self, velocity: Velocity) -> None:
        self._wanted_velocity = velocity

    def move_fingers(self, gap: float) -> None:
        self.wanted_gap = gap

    def move_lift(self, height: float) -> None:
        self._wanted_lift = height

    def set_charging(self, charging: bool) -> None:
        self._charging = charging

    def add_obstacle(self, obstacle: Capsule) -> None:
        self.obstacles += (obstacle,)

    def remove_obstacle(self, obstacle: Capsule) -> None:
        self.obstacles = tuple(each for each in self.obstacles if each != obstacle)

    @abstractmethod
    def move_object(self, name: str, pose: Pose) -> None: ...

    @abstractmethod
    def move_robot(self, pose: Pose) -> None: ...

    @abstractmethod
    def set_battery(self, level: float) -> None: ...


def outline(pose: Pose, gap: float) -> list[Capsule]:
    """The robot seen from above: the base's edges, the wheels and the two fingers."""
    corners = [
        pose.to_world(corner)
        for corner in (
            (BASE_FRONT, BASE_HALF_WIDTH),
            (BASE_FRONT, -BASE_HALF_WIDTH),
            (BASE_REAR, -BASE_HALF_WIDTH),
            (BASE_REAR, BASE_HALF_WIDTH),
        )
    ]
    parts = [Capsule(corners[index - 1], corner) for index, corner in enumerate(corners)]
    left, right = (pose.to_world((0.0, side * WHEEL_SEPARATION / 2)) for side in (1, -1))
    parts.append(Capsule(left, right, WHEEL_RADIUS))
    tip = REACH + (FINGER_LENGTH - FINGER_THICKNESS) / 2
    for y in ((gap + FINGER_THICKNESS) / 2, -(gap + FINGER_THICKNESS) / 2):
        ends = pose.to_world((BASE_FRONT, y)), pose.to_world((tip, y))
        parts.append(Capsule(*ends, FINGER_THICKNESS / 2))
    return parts


def touches(pose: Pose, gap: float, solid: Capsule, margin: float = 0.0) -> bool:
    """Whether any part of the robot comes within `margin` of the solid."""
    if solid.distance(pose.point) > TURNING_RADIUS + margin:
        return False
    return any(part.gap(solid) <= margin for part in outline(pose, gap))


def between_fingers(pose: Pose, gap: float, cube: Pose) -> bool:
    """Whether closing the fingers would grasp the cube."""
    x, y = pose.to_local(cube.point)
    return abs(x - REACH) <= FINGER_LENGTH / 2 and abs(y) <= gap / 2 and gap > CUBE_SIZE / 2
