"""Opening and closing a gripper through the configured interface, and watching its load."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from bt_mission.config.general import Qos
from bt_mission.config.skills import GripperSettings
from bt_mission.engine.errors import Failed
from bt_mission.engine.places import is_step
from bt_mission.engine.ports import Output
from bt_mission.engine.robot import STAYS
from bt_mission.messages.interfaces import interface_type
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import (
    GoalFailed,
    call_service,
    connections_of,
    require_success,
    send_goal,
)

_PARALLEL = "control_msgs/action/ParallelGripperCommand"
_ACTIONS = {
    "gripper_command": "control_msgs/action/GripperCommand",
    "parallel_gripper_command": _PARALLEL,
}
_SERVICES = {"set_bool": "std_srvs/srv/SetBool", "trigger": "std_srvs/srv/Trigger"}
_DIGITS = 9
_GRIPPER_JOINT = re.compile("gripper|finger", re.IGNORECASE)
# Deep enough for the gripper's message to be among those of the robot's other joints.
_JOINT_QOS = Qos("best_effort", "volatile", 20)


class GripperState(NamedTuple):
    """How a gripper's goal ended."""

    position: float
    stalled: bool
    reached_goal: bool


class GraspWatch:
    """Follows the fingers' joint from a grasp to the next command. One serves all missions.

    A joint counts only once it has shown the position at which the grasp ended. So a message from
    before the grasp raises no alarm, nor does a joint in other units, or one that is always 0.
    A load can go before its joint has shown it. So a joint that has counted before may show that.
    """

    def __init__(self, node: Any, gripper: GripperSettings) -> None:
        from bt_mission.ros.transport.inbox import Inbox

        kind = interface_type("sensor_msgs/msg/JointState", "msg")
        self._inbox = Inbox(node, kind, gripper.joint_states, _JOINT_QOS)
        self._gripper = gripper
        self._positions: dict[str, float] = {}
        # Where the grasp ended, and the joint that has shown that.
        self.held_at: float | None = None
        self.joint = ""
        self._proven_joint = ""

    def begin(self, held_at: float | None, joint: str = "") -> None:
        """Watch a new grasp, or for None, none."""
        self.held_at, self.joint = held_at, joint
        self._positions = {}
        if held_at is None:
            self._inbox.take()

    def position(self) -> float | None:
        """The joint's latest position. None while no joint counts, or it has not been heard."""
        if self.held_at is None:
            return None
        for message in self._inbox.take():
            self._positions.update(zip(message.name, message.position, strict=False))
            self.joint = self.joint or self._joint_at(self.held_at)
        proven = self._proven_joint = self.joint or self._proven_joint
        if proven in self._positions and self._gripper.is_empty(
            self._positions[proven], self.held_at
        ):
            self.joint = proven
        return self._positions.get(self.joint)

    def _joint_at(self, position: float) -> str:
        gripper = self._gripper
        for name, shown in self._positions.items():
            may_be_it = name == gripper.joint if gripper.joint else _GRIPPER_JOINT.search(name)
            if may_be_it and abs(shown - position) <= gripper.tolerance:
                return name
        return ""


class GripperLeaf(RosLeaf):
    """A leaf that moves the fingers to one end of their travel."""

    bt_motion = STAYS
    bt_progress = ("grasp",)
    closes: ClassVar[bool]

    # The watch's `held_at` and `joint`, for a run that is resumed.
    grasp: tuple[float, str] | None = None

    position = Output(float, description="Where the fingers stopped, if the gripper says so.")

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        return "the gripper"

    def connect(self) -> None:
        gripper = self.tree.settings(GripperSettings)
        if gripper.interface in _ACTIONS:
            self.use_action(self._action_type(gripper), gripper.action)
            self._watch()
        else:
            self.use_service(_SERVICES[gripper.interface], self._service(gripper), moves=True)

    async def run(self) -> None:
        gripper = self.tree.settings(GripperSettings)
        if gripper.interface in _ACTIONS:
            self._watch_grasp(None)
            fingers = await self._move(gripper, gripper.closed if self.closes else gripper.open)
            self.position = fingers.position
            self.judge(gripper, fingers)
            if self.closes:
                self._watch_grasp(fingers.position)
        else:
            name = self._service(gripper)
            request = {"data": self.closes} if gripper.interface == "set_bool" else {}
            require_success(name, await call_service(_SERVICES[gripper.interface], name, request))

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        """Raise Failed unless the fingers ended where this leaf wants them."""
        raise NotImplementedError

    def bt_has_lost_load(self) -> bool:
        gripper = self.tree.settings(GripperSettings)
        if gripper.interface not in _ACTIONS:
            return False
        watch = self._watch()
        position = watch.position()
        if position is None or watch.held_at is None:
            return False
        self.grasp = self.grasp or (watch.held_at, watch.joint)
        gap, held_gap = gripper.gap(position), gripper.gap(watch.held_at)
        is_open = gap > max(held_gap + gripper.tolerance, gripper.travel - gripper.tolerance)
        if is_open and self._may_be_opened_by_another_leaf():
            self._watch_grasp(None)
            self.tree.robot.let_go(self.bt_takes or self.bt_releases)
            return False
        return is_open or gripper.is_empty(position, watch.held_at)

    def bt_restored(self) -> None:
        super().bt_restored()
        if self.grasp is not None and "connections" in self.tree.resources:
            watch = self._watch()
            if watch.held_at is None:
                watch.begin(*self.grasp)

    def bt_missing_at_start(self) -> str:
        if self.grasp is None or not self.tree.robot.loads or self._watch().position() is not None:
            return ""
        return f"the joint '{self.grasp[1]}', which shows whether the load is still there"

    def _watch(self) -> GraspWatch:
        connections, gripper = connections_of(self), self.tree.settings(GripperSettings)
        return connections.kept(
            (GraspWatch, gripper), lambda: GraspWatch(connections.node, gripper)
        )

    def _watch_grasp(self, held_at: float | None) -> None:
        self._watch().begin(held_at)
        # At once, so that a load that slips right away is noticed too.
        self._watch().position()
        for node in self.tree.nodes:
            if isinstance(node, GripperLeaf) and node.grasp is not None:
                node.grasp = None

    def _may_be_opened_by_another_leaf(self) -> bool:
        """One that declares nothing, such as a SendGoal, may have let the load go on purpose."""
        steps = filter(is_step, self.tree.nodes)
        return any(not step.bt_motion_with(step.bt_attributes) for step in steps)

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

    bt_releases = "gripper"
    closes = False

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        if fingers.stalled and not abs(fingers.position - gripper.open) <= gripper.tolerance:
            raise Failed(
                f"the gripper stalled at {fingers.position:.3f}, short of {gripper.open:g}"
            )


class PutBack(OpenGripper):
    """Drive back to where the gripper took its load, and open it there.

    Without a load it only opens the gripper, so it suits the clean-up of a Finally.
    """

    bt_yields_to_trees = True
    bt_puts_back = True


class CloseGripper(GripperLeaf):
    """Close the gripper. SUCCESS if it then holds something; FAILURE if it closed on nothing."""

    bt_takes = "gripper"
    closes = True

    def judge(self, gripper: GripperSettings, fingers: GripperState) -> None:
        empty_gap = gripper.tolerance if fingers.stalled else gripper.slack
        if not round(gripper.gap(fingers.position), _DIGITS) > empty_gap:
            self.tree.robot.let_go(self.bt_takes)
            raise Failed("the gripper closed on nothing")
        if not (fingers.stalled or fingers.reached_goal):
            raise Failed(f"the gripper stopped at {fingers.position:.3f} without gripping anything")
