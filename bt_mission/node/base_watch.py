"""Notices a base that has fallen silent, and a drive that makes no progress."""

from __future__ import annotations

import math
import time

from action_msgs.msg import GoalStatus
from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock as ClockMessage

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.node import Node
from bt_mission.engine.robot import MOVED_METRES, TO_POSE, Pose, distance
from bt_mission.engine.status import SUCCESS
from bt_mission.mission.mission import Mission
from bt_mission.protocol.states import MissionState
from bt_mission.ros.leaves.motions import is_drive
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.goal import Goal
from bt_mission.ros.transport.inbox import Polled
from bt_mission.skills.navigation import NavigationLeaf

# With the time until the next look, and until the status is out, this stays below 3 s.
_SILENCE_SECONDS = 2.3
# A longer gap between two looks is the node's own stall, and says nothing about the robot.
_LONGEST_STEP = 0.5
_UNDER_WAY = (MissionState.RUNNING, MissionState.STOPPING)
_ANY_DEADLINE = Duration(seconds=3600)


class BaseWatch:
    """Follows the robot's base. `update` is due about five times a second.

    A second counts only if it has passed both on the steady clock and in ROS time. So neither a
    paused simulator nor a fast one makes a robot seem silent or stuck.
    """

    def __init__(self, connections: Connections, navigation: NavigationSettings) -> None:
        self._connections = connections
        self._frames = navigation.frame.lstrip("/"), navigation.robot_frame.lstrip("/")
        self._max_age = navigation.transform_max_age
        self._simulator = _SimulatorClock(connections)
        self._progress = _Progress(connections.config.timeouts.progress)
        self._looked_at = time.monotonic(), connections.clock()
        self._heard_at = -math.inf
        self._quiet_seconds = 0.0

    @property
    def is_silent(self) -> bool:
        """Whether the base was heard, and no longer is."""
        was_heard = self._heard_at > -math.inf
        return was_heard and (self._quiet_seconds >= _SILENCE_SECONDS or self._simulator.is_gone)

    @property
    def is_stuck(self) -> bool:
        """Whether the robot has been driving for `timeouts.progress`, and has got nowhere."""
        return self._progress.is_stuck

    def update(self, mission: Mission | None) -> None:
        """The first call starts the listening. `mission` is the one under way."""
        connections, before = self._connections, self._looked_at
        self._looked_at = time.monotonic(), connections.clock()
        steady_step = min(self._looked_at[0] - before[0], _LONGEST_STEP)
        step = min(steady_step, self._looked_at[1] - before[1])
        self._simulator.update(steady_step, is_standing=step == 0)

        pose = connections.locator.pose(*self._frames, self._max_age)
        heard_at = connections.locator.base_heard_at(self._frames[1])
        if heard_at > self._heard_at:
            self._heard_at, self._quiet_seconds = heard_at, 0.0
        else:
            self._quiet_seconds += step

        if mission is None or mission.state not in _UNDER_WAY or self.is_silent:
            return self._progress.reset()
        drives = self._drives(mission)
        if not drives and mission.tree.bt_questions():
            return self._progress.reset()
        where = (*pose.position[:2], 0.0, pose.frame) if pose else _distance_left(drives)
        self._progress.update(mission.id, drives, where, step)

    def _drives(self, mission: Mission) -> list[Goal | Node]:
        """The open goals that move the base, and the leaves that drive in a way of their own."""
        trackers = (each for each in self._connections.trackers if is_drive(each.type_name))
        goals = [goal for tracker in trackers for goal in tracker.goals() if not goal.done]
        # A leaf of that class drives by such goals, and may do other work between them.
        leaves = (node for node in mission.tree.running if not isinstance(node, NavigationLeaf))
        return [*goals, *filter(_is_driving, leaves)]


def _is_driving(node: Node) -> bool:
    drives = node.bt_motion_with(node.bt_attributes) == TO_POSE
    return drives and node.bt_has_turn() and not node.bt_waits


def _has_arrived(drive: Goal | Node) -> bool:
    if isinstance(drive, Goal):
        return bool(drive.status == GoalStatus.STATUS_SUCCEEDED)
    return drive.bt_outcome is SUCCESS


def _distance_left(drives: list[Goal | Node]) -> Pose | None:
    """For a robot without a pose: what its server says is left, as a point on a line."""
    for drive in drives:
        if isinstance(drive, Goal) and (left := getattr(drive.feedback, "distance_remaining", 0)):
            return left, 0.0, 0.0, "the way"
    return None


class _Progress:
    """Adds up the time of driving since the robot last got anywhere, also over retries."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._run = ""
        self._drives: list[Goal | Node] = []
        self._start: Pose | None = None
        self._driving_seconds = self._resting_seconds = 0.0

    @property
    def is_stuck(self) -> bool:
        return self._driving_seconds >= self._limit

    def reset(self) -> None:
        self._start, self._driving_seconds = None, 0.0

    def update(self, run: str, drives: list[Goal | Node], where: Pose | None, step: float) -> None:
        self._resting_seconds = 0.0 if drives else self._resting_seconds + step
        has_moved = where and self._start and distance(self._start, where) > MOVED_METRES
        has_given_up = self._resting_seconds >= self._limit
        if has_moved or has_given_up or run != self._run or any(map(_has_arrived, self._drives)):
            self.reset()
        self._run, self._drives = run, drives
        if drives and where:
            self._start = self._start or where
            self._driving_seconds += step


class _SimulatorClock:
    """Tells a simulator that has died from one that is paused. ROS time stands still in both.

    A paused one still has its publisher of `/clock`. A killed one's stays on the graph for 20 s,
    so silence is the sooner sign, where the publisher has promised a deadline.
    """

    def __init__(self, connections: Connections) -> None:
        self.is_gone = False
        self._node = connections.node
        self._clock: Polled | None = None
        self._quiet_seconds = 0.0

    def update(self, steady_step: float, is_standing: bool) -> None:
        if self._clock is None and self._node.get_parameter("use_sim_time").value:
            self._clock = Polled(self._node, ClockMessage, "/clock")
        if self._clock is None or self._clock.poll() or not is_standing:
            self.is_gone, self._quiet_seconds = False, 0.0
            return
        self._quiet_seconds += steady_step
        if self._quiet_seconds >= _SILENCE_SECONDS:
            topic = self._node.resolve_topic_name("/clock")
            offers = (each.qos_profile for each in self._node.get_publishers_info_by_topic(topic))
            self.is_gone = all(Duration() < qos.deadline < _ANY_DEADLINE for qos in offers)
