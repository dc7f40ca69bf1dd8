"""The skills' sections: `navigation`, `places`, `battery`, `docking`, `gripper` and `arm`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Literal

from bt_mission.config.general import Qos, RosName
from bt_mission.config.json_schema import Schema, any_of
from bt_mission.config.schema import (
    Anything,
    Choice,
    Converted,
    Item,
    KeyValueError,
    Kind,
    MapOf,
    Number,
    Positive,
)
from bt_mission.engine.errors import suggest
from bt_mission.messages.poses import MESSAGE_KEYS, Pose2D


@dataclass(frozen=True)
class NavigationSettings:
    """How ApproachObject, Recharge and the other leaves that drive reach Navigation2 and TF."""

    action: RosName = "navigate_to_pose"
    """A nav2_msgs/action/NavigateToPose server."""
    frame: str = "map"
    """The frame of a target that names none. Messages are transformed into it."""
    stand_off: float = 0.0
    """Metres to stop short of a target that is not one of the places."""
    robot_frame: str = "base_link"
    """The robot's own frame in TF."""
    transform_max_age: Positive = 2.0
    """Seconds of ROS time after which TF's latest transform is stale."""


@dataclass(frozen=True)
class PoseKind(Kind):
    """A pose in any of the forms that Pose2D takes."""

    def read(self, item: Item) -> Pose2D:
        numbers = item.value if isinstance(item.value, list) else []
        if isinstance(item.value, dict) and item.value.keys().isdisjoint(MESSAGE_KEYS):
            item.names(Pose2D._fields)
            numbers = [item[key].value for key in ("x", "y", "yaw")]
        if any(isinstance(number, bool) for number in numbers):
            raise item.misfit("a pose of numbers")
        with item.blamed():
            return Pose2D.of(Anything().read(item))

    def json_schema(self) -> Schema:
        number = {"type": ["number", "string"]}
        meanings = {"x": "Metres.", "y": "Metres.", "yaw": "Radians. Default: 0"}
        keys: Schema = {key: {**number, "description": text} for key, text in meanings.items()}
        frame = {"frame": {"description": "Its frame. Default: `navigation.frame`"}}
        mapping = {"properties": keys | frame, "required": ["x", "y"]}
        return any_of(
            {"type": "array", "items": list(keys.values()), "minItems": 2, "maxItems": 3},
            {"type": "object", **mapping, "additionalProperties": False},
            *({"type": "object", "required": [key]} for key in MESSAGE_KEYS),
            {"type": "string", "pattern": ";", "description": "x;y;yaw"},
        )


class Places(dict[str, Pose2D]):
    """Poses by name, each [x, y, yaw] in metres and radians. A name can stand for any pose."""

    bt_schema = MapOf(PoseKind())


@dataclass(frozen=True)
class BatterySettings:
    """Where CheckBattery and Recharge get the charge from."""

    topic: RosName = "battery_state"
    """A sensor_msgs/msg/BatteryState topic."""
    scale: Literal["fraction", "percent"] = "fraction"
    """What the message's `percentage` holds: 0 to 1, or 0 to 100."""
    max_age: Positive = 5.0
    """Seconds of ROS time after which a reading is stale."""
    charge_timeout: Positive = 600.0
    """Recharge fails if the charge does not rise for this many seconds."""
    qos: Qos = field(default_factory=Qos)
    """The subscription's quality of service."""


@dataclass(frozen=True)
class DockingSettings:
    """The configuration's `docking`. With it, Recharge uses Navigation2's docking server."""

    # Required, as the server cannot otherwise undock a robot that it has not docked itself.
    dock_type: str
    """The name of the dock's plugin. It must be a charging dock."""
    dock_id: str = ""
    """A dock in the server's database. Without it, the place `dock` is sent."""
    dock_action: RosName = "dock_robot"
    """A nav2_msgs/action/DockRobot server."""
    undock_action: RosName = "undock_robot"
    """A nav2_msgs/action/UndockRobot server."""
    max_staging_time: Positive = 1000.0
    """Seconds for the drive to the dock."""
    max_undocking_time: Positive = 30.0
    """Seconds for leaving the dock."""


# A controller ends an empty grip a little short of closed: ros2_control by 0.01 unless it is told
# otherwise. One whose joint is in radians is usually given more.
_CONTROLLER_TOLERANCE, _CONTROLLER_TOLERANCE_OF_TRAVEL = 0.01, 0.05
_NEEDS = {
    "gripper_command": (),
    "parallel_gripper_command": (),
    "set_bool": ("service",),
    "trigger": ("open_service", "close_service"),
}


@dataclass(frozen=True)
class GripperSettings:
    """The action or services that OpenGripper and CloseGripper use."""

    interface: Annotated[str, Choice(tuple(_NEEDS))] = "gripper_command"
    """The kind of action or service that moves the gripper."""
    action: RosName = "gripper_controller/gripper_cmd"
    """The action's name."""
    open: float = 0.08
    """The position to command for opening."""
    closed: float = 0.0
    """The position to command for closing."""
    tolerance: Positive = 0.005
    """A gripper that stalls further than this from `closed` holds something."""
    max_effort: float = 10.0
    """Passed on in the goal."""
    joint: str | None = None
    """The fingers' joint, in a ParallelGripperCommand and on `joint_states`."""
    joint_states: RosName = "joint_states"
    """A sensor_msgs/msg/JointState topic. If it has the fingers' joint, a lost load is noticed."""
    service: RosName = ""
    """With `interface: set_bool`, the service. True closes."""
    open_service: RosName = ""
    """With `interface: trigger`, the service that opens."""
    close_service: RosName = ""
    """With `interface: trigger`, the service that closes."""

    def __post_init__(self) -> None:
        needed = _NEEDS[self.interface]
        for key in needed:
            if getattr(self, key) == getattr(GripperSettings, key):
                raise KeyValueError(key, f"'gripper' needs '{key}'")
        for key in ("service", "open_service", "close_service"):
            if getattr(self, key) and key not in needed:
                raise KeyValueError(key, f"'{key}' has no meaning with interface: {self.interface}")
        if self.travel <= self.tolerance:
            raise KeyValueError("open", "'open' and 'closed' must differ by more than 'tolerance'")

    @property
    def travel(self) -> float:
        return abs(self.open - self.closed)

    @property
    def slack(self) -> float:
        """How far short of closed an empty grip may end."""
        of_travel = _CONTROLLER_TOLERANCE_OF_TRAVEL * self.travel
        return max(self.tolerance, _CONTROLLER_TOLERANCE, of_travel)

    def gap(self, position: float) -> float:
        """How far from closed. A gripper may close towards either end of its joint's range."""
        return position - self.closed if self.open > self.closed else self.closed - position

    def is_empty(self, position: float, held_at: float) -> bool:
        """Whether fingers that held a load at `held_at` have closed on nothing."""
        return self.gap(position) <= min(self.slack, self.gap(held_at) / 2)


def _with_joints(posture: dict[str, float]) -> dict[str, float]:
    if not posture:
        raise ValueError("a posture needs at least one 'joint: position'")
    return posture


_Posture = Annotated[dict[str, float], Converted(MapOf(Number()), _with_joints)]


@dataclass(frozen=True)
class ArmSettings:
    """The controller and the postures for MoveJoints."""

    action: RosName = "joint_trajectory_controller/follow_joint_trajectory"
    """A control_msgs/action/FollowJointTrajectory server."""
    duration: Positive = 5.0
    """Seconds for a motion, unless the leaf gives its own."""
    tolerance: Annotated[float, Number(least=0)] = 0.05
    """Radians or metres by which a joint may miss its position. 0 leaves that to the controller."""
    joint_tolerances: dict[str, Positive] = field(default_factory=dict)
    """Joints with a tolerance of their own, such as a lift's in metres."""
    settle_time: Positive = 3.0
    """Seconds after a motion's duration in which the joints must come within their tolerance."""
    postures: dict[str, _Posture] = field(default_factory=dict)
    """Postures by name. Each maps joints to positions, in radians or metres."""

    def __post_init__(self) -> None:
        joints = {joint for posture in self.postures.values() for joint in posture}
        for joint in self.joint_tolerances:
            if joint not in joints:
                problem = f"no posture has the joint '{joint}'.{suggest(joint, joints)}"
                raise KeyValueError("joint_tolerances", problem)

    def tolerance_of(self, joint: str) -> float:
        return self.joint_tolerances.get(joint, self.tolerance)
