"""The leaves that drive an order's base, through Navigation2's NavigateThroughPoses."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from bt_mission.config.skills import NavigationSettings
from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.engine.coroutines import next_tick, until
from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import Action, AsksAgain
from bt_mission.engine.robot import TO_POSE, Pose
from bt_mission.engine.status import Status
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import Pose2D
from bt_mission.orders import rules
from bt_mission.orders.actions import own_desk
from bt_mission.orders.route import Approach, Point, end_reached, one_goal, point_of
from bt_mission.protocol.orders import OrderState, Waypoint
from bt_mission.ros.leaves.base import RosLeaf, ToField
from bt_mission.ros.leaves.calls import connections_of, publishing_qos, steer_goal
from bt_mission.ros.leaves.motions import goal_through
from bt_mission.skills.dock import connect_undocking
from bt_mission.skills.frames import where_is_robot

T = TypeVar("T")

_THROUGH_POSES = "nav2_msgs/action/NavigateThroughPoses"
_SPEED_LIMIT = "nav2_msgs/msg/SpeedLimit"
# Navigation2 strikes off the poses within 0.7 m, but only when it plans, every three seconds.
# It would turn back for one that the robot has passed between two plans.
_STRAY_METRES = 0.5
# This near to a node, the lower limit of its two edges holds.
_BRAKING_METRES = 0.75


class WaitUntilMayDrive(AsksAgain, Action):
    """SUCCESS if the order's next node is released, and no action blocks. Else RUNNING."""

    bt_needs_ros = bt_yields_to_trees = True
    bt_answers = (Status.SUCCESS, Status.RUNNING)

    def on_start(self) -> Status:
        desk = own_desk(self)
        awaited = rules.why_standing(desk.state) if desk.is_stored else "the disk"
        self.feedback_message = awaited and f"waiting for {awaited}"
        return Status.RUNNING if awaited else Status.SUCCESS

    on_running = on_start


class DriveOrder(RosLeaf):
    """Drive through the order's released nodes, and report each. A halt cancels the drive.

    SUCCESS at the base's end, or at a node where the robot must stand or turn. If the base grows
    meanwhile, the robot drives on without a stop.
    """

    bt_yields_to_trees = True
    bt_motion = TO_POSE
    bt_progress = ("speed_limit",)

    behavior_tree = ToField(
        "behavior_tree",
        str,
        default=None,
        description="The file of the tree that Navigation2 is to run, if not its usual.",
    )

    # The limit that Navigation2 has from this leaf, which a crash does not take back.
    speed_limit = 0.0
    # The poses of the latest goal, and how many of them Navigation2 has struck off.
    _goal: Sequence[Waypoint] = ()
    _struck_off = 0
    # The last node of each goal that has been sent since the robot set off.
    _ends: Sequence[Waypoint] = ()
    _approach: Approach | None = None
    _published_limit = 0.0

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        return "the base"

    def connect(self) -> None:
        self.use_action(_THROUGH_POSES, self._settings.action)
        self._limit_writer()
        connect_undocking(self)
        where_is_robot(self.tree)

    def bt_destination(self) -> tuple[str, Pose | None]:
        if not self._goal:
            return "the order's next node", None
        return self._goal[-1].id, self._pose_at(self._goal[-1])

    def bt_way_back(self, place: Any) -> None:
        """Only the master control knows whether the way back is free."""

    def bt_stop(self) -> None:
        super().bt_stop()
        self._limit_speed(0.0)

    async def run(self) -> None:
        self._goal, self._approach = (), None
        try:
            await self._until(self._robot, "the robot's pose is not known")
            if leg := self._leg():
                await self._drive(leg)
        finally:
            self._limit_speed(0.0)

    @property
    def _settings(self) -> Vda5050Settings:
        return self.tree.settings(Vda5050Settings)

    @property
    def _state(self) -> OrderState:
        return own_desk(self).state

    def _leg(self) -> list[Waypoint]:
        """Empty unless the robot may drive, whatever tree this leaf is in."""
        return [] if rules.why_standing(self._state) else rules.leg(self._state)

    def _robot(self) -> Point | None:
        pose = where_is_robot(self.tree)
        return None if pose is None else (pose.x, pose.y)

    async def _drive(self, leg: list[Waypoint]) -> None:
        """One goal, and those that take its place on the way."""
        robot = self._robot() or point_of(self._state.last_node or leg[0])
        if any(node.max_speed for node in leg):
            await until(self._limit_writer().discovered)
        self._limit_speed(self._limit_at(robot))
        self._ends, self._approach = (), Approach(leg[0], robot, self._settings.tolerance)
        goal = self._goal_for(one_goal(robot, leg, self._settings.tolerance))
        try:
            await steer_goal(
                _THROUGH_POSES, self._settings.action, goal, self._take_feedback, self._steer
            )
        except Failed as failure:
            raise Failed(f"on the way to '{self._state.nodes[0].id}': {failure}") from None
        problem = f"Navigation2 has ended the drive, but not at '{self._goal[-1].id}'"
        end = await self._until(self._end_reached, problem)
        while self._state.nodes and self._state.nodes[0].sequence_id <= end.sequence_id:
            self._pass_node()
            if self._state.last_node != end:
                await next_tick()  # For the actions of that node and of the next edge.

    async def _until(self, find: Callable[[], T | None], problem: str) -> T:
        """What `find` gives, once that is not None. A pose may be older than a goal's result."""
        deadline = time.monotonic() + connections_of(self).config.timeouts.server
        while (found := find()) is None:
            if time.monotonic() > deadline:
                raise Failed(problem)
            await next_tick()
        return found

    def _end_reached(self) -> Waypoint | None:
        robot, state = self._robot(), self._state
        ends = [node for node in self._ends if node in (state.last_node, *state.nodes)]
        return end_reached(robot, ends, self._settings.tolerance) if robot and ends else None

    def _goal_for(self, nodes: list[Waypoint]) -> dict[str, Any]:
        self._goal, self._struck_off, self._ends = nodes, 0, (*self._ends, nodes[-1])
        poses = [self._pose_at(node).stamped_fields() for node in nodes]
        goal = goal_through(interface_type(_THROUGH_POSES, "action").Goal, poses)
        return {**goal, "behavior_tree": self.behavior_tree or ""}

    def _pose_at(self, node: Waypoint) -> Pose2D:
        yaw = node.heading if node.theta is None else node.theta
        return Pose2D(node.x, node.y, yaw, self.tree.settings(NavigationSettings).frame)

    def _take_feedback(self, feedback: Any) -> None:
        if feedback.number_of_poses_remaining > 0:
            self._struck_off = len(self._goal) - feedback.number_of_poses_remaining

    def _steer(self, may_replace: bool) -> dict[str, Any] | None:
        """Due on each tick of a drive. Gives the goal that is to take the present one's place."""
        robot, leg = self._robot(), self._leg()
        if robot is None or not leg:
            return None
        if len(leg) > 1 and self._has_passed(leg[0], robot):
            self._pass_node()
            # The next tick follows at once. No goal may have a node that lies behind the robot.
            return None
        self.feedback_message = f"to '{leg[0].id}'"
        self._limit_speed(self._limit_at(robot))
        if not may_replace:
            return None
        goal = self._goal
        nodes = one_goal(robot, leg, self._settings.tolerance)
        is_longer = nodes[-1].sequence_id > goal[-1].sequence_id
        behind = (n for n in goal[self._struck_off :] if n.sequence_id < leg[0].sequence_id)
        if is_longer or any(math.dist(robot, point_of(node)) > _STRAY_METRES for node in behind):
            return self._goal_for(nodes)
        return None

    def _has_passed(self, node: Waypoint, robot: Point) -> bool:
        assert self._approach is not None
        if self._approach.node != node:
            self._approach = Approach(node, self._approach.robot, self._settings.tolerance)
        return self._approach.has_passed(robot, node in self._goal[: self._struck_off])

    def _pass_node(self) -> None:
        own_desk(self).note(rules.pass_node)
        self.tree.wake()

    def _limit_at(self, robot: Point) -> float:
        state = self._state
        edges = list(state.nodes[:1])
        if edges and math.dist(robot, point_of(edges[0])) < _BRAKING_METRES:
            edges += [node for node in state.nodes[1:2] if node.released]
        last = state.last_node
        # A node counts as passed a little before the robot has left the edge that leads to it.
        if last and last in self._goal and math.dist(robot, point_of(last)) < _BRAKING_METRES:
            edges.append(last)
        return min((edge.max_speed for edge in edges if edge.max_speed), default=0.0)

    def _limit_speed(self, limit: float) -> None:
        """Zero lifts the limit. Nothing is sent for an order that has none."""
        if limit != self.speed_limit or limit != self._published_limit:
            writer = self._limit_writer()
            writer.publish(interface_type(_SPEED_LIMIT, "msg")(speed_limit=float(limit)))
            self.speed_limit = self._published_limit = limit

    def _limit_writer(self) -> Any:
        kind, topic = interface_type(_SPEED_LIMIT, "msg"), self._settings.speed_limit_topic
        return connections_of(self).writer(kind, topic, publishing_qos(latch=False))
