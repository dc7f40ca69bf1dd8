"""Opening and closing a gripper, through whichever interface the configuration names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

from bt_mission.config.schema import Choice, KeyValueError, Positive
from bt_mission.engine.errors import Failed
from bt_mission.engine.ports import Output
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import (
    GoalFailed,
    call_service,
    connections_of,
    require_success,
    send_goal,
)
from bt_mission.ros.settings import RosName

_PARALLEL = "control_msgs/action/ParallelGripperCommand"
_ACTIONS = {
    "gripper_command": "control_msgs/action/GripperCommand",
    "parallel_gripper_command": _PARALLEL,
}
_SERVICES = {"set_bool": "std_srvs/srv/SetBool", "trigger": "std_srvs/srv/Trigger"}
# A controller ends an empty grip a little short of closed: ros2_control by 0.01 unless it is told
# otherwise. One whose joint is in radians is usually given more.
_CONTROLLER_TOLERANCE, _CONTROLLER_TOLERANCE_OF_TRAVEL = 0.01, 0.05
_DIGITS = 9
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
    """The joint that a ParallelGripperCommand names."""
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
        if abs(self.open - self.closed) <= self.tolerance:
            raise KeyValueError("open", "'open' and 'closed' must differ by more than 'tolerance'")


class GripperState(NamedTuple):
    """How a gripper's goal ended."""

    position: float
    stalled: bool
    reached_goal: bool


class GripperLeaf(RosLeaf):
    """A leaf that moves the fingers to one end of their travel."""

    closes: ClassVar[bool]

    position = Output(float, description="Where the fingers stopped, if the gripper says so.")

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        return "the gripper"

    def connect(self) -> None:
        gripper = self.tree.settings(GripperSettings)
        if gripper.interface in _ACTIONS:
            self.use_action(self._action_type(gripper), gripper.action)
        else:
            self.use_service(_SERVICES[gripper.interface], self._service(gripper), moves=True)

    async def run(self) -> None:
        gripper = self.tree.settings(GripperSettings)
        if gripper.interface in _ACTIONS:
            fingers = await self._move(gripper, gripper.closed if self.closes else gripper.open)
            self.position = fingers.position
            self.judge(gripper, fingers)
        else:
            name = self._service(gripper)
            request = {"data": self.closes} if gripper.interface == "set_bool" else {}
            require_success(name, await call_service(_SERVICES[gripper.interface], name, request))

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        """Raise Failed unless the fingers ended where this leaf wants them."""
        raise NotImplementedError

    def _service(self, gripper: GripperSettings) -> str:
        if gripper.interface == "set_bool":
            return gripper.service
        return gripper.close_service if self.closes else gripper.open_service

    def _action_type(self, gripper: GripperSettings) -> str:
        is_parallel = connections_of(self).action_types(gripper.action) == {_PARALLEL}
        return _PARALLEL if is_parallel else _ACTIONS[gripper.interface]

    async def _move(self, gripper: GripperSettings, position: float) -> GripperState:
        expected = self._action_type(gripper)
        try:
            return await self._command(expected, gripper, position)
        except GoalFailed:
            # The server may have appeared, as the other type, while the goal waited for it.
            if (found := self._action_type(gripper)) == expected:
                raise
        return await self._command(found, gripper, position)

    async def _command(self, kind: str, gripper: GripperSettings, position: float) -> GripperState:
        parallel = kind == _PARALLEL
        command: dict[str, Any] = {"position": position, "max_effort": gripper.max_effort}
        if parallel:
            effort = [gripper.max_effort] if gripper.max_effort else []
            names = [gripper.joint] if gripper.joint else []
            command = {"name": names, "position": [position], "effort": effort}
        try:
            result = await send_goal(kind, gripper.action, {"command": command})
        except GoalFailed as failure:
            # ros2_control aborts a goal that stalls, unless it is told to allow stalling.
            if not (failure.aborted and failure.result.stalled):
                raise
            result = failure.result
        reached = _joint_position(result.state, gripper.joint) if parallel else result.position
        return GripperState(reached, result.stalled, result.reached_goal)


def _joint_position(state: Any, joint: str | None) -> float:
    index = state.name.index(joint) if joint in state.name else 0
    if index >= len(state.position):
        whose = f" for the joint '{joint}'" if joint else ""
        raise Failed(f"the gripper's result gives no position{whose}")
    return float(state.position[index])


class OpenGripper(GripperLeaf):
    """Open the gripper. FAILURE if it is blocked on the way."""

    closes = False

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        if fingers.stalled and not abs(fingers.position - gripper.open) <= gripper.tolerance:
            raise Failed(
                f"the gripper stalled at {fingers.position:.3f}, short of {gripper.open:g}"
            )


class CloseGripper(GripperLeaf):
    """Close the gripper. SUCCESS if it then holds something; FAILURE if it closed on nothing."""

    closes = True

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        # A gripper may close towards either end of its joint's range.
        opening = 1 if gripper.open > gripper.closed else -1
        gap = (fingers.position - gripper.closed) * opening
        empty_gap = gripper.tolerance
        if not fingers.stalled:
            travel = abs(gripper.open - gripper.closed)
            slack = max(_CONTROLLER_TOLERANCE, _CONTROLLER_TOLERANCE_OF_TRAVEL * travel)
            empty_gap = max(empty_gap, slack)
        if not round(gap, _DIGITS) > empty_gap:
            raise Failed("the gripper closed on nothing")
        if not (fingers.stalled or fingers.reached_goal):
            raise Failed(f"the gripper stopped at {fingers.position:.3f} without gripping anything")
