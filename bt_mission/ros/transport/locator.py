"""Where the robot is: by TF, or else by `amcl_pose`, or else by `odom`."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rclpy.node import Node

from bt_mission.engine.clock import Clock
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import Pose3D
from bt_mission.ros.transport.inbox import Polled
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS, SETTLE_SECONDS
from bt_mission.ros.transport.transforms import NoTransform, Transforms

# For this long TF alone is asked, so that most robots' other topics are never subscribed to.
_WAIT_FOR_TF_SECONDS = 1.0
# Over twice the time between the polls of a mission node, whose ticks so never pay for one.
_POLL_DUE_SECONDS = 0.25


class Location(NamedTuple):
    """The robot's pose, and its source: `tf`, `amcl_pose` or `odom`.

    A topic's pose stays in its own frame if TF cannot bring it into the one that was asked for.
    """

    pose: Pose3D
    source: str


class _Topics:
    """The subscriptions that stand in for TF."""

    def __init__(self, node: Node, prefix: str, clock: Clock) -> None:
        estimate = interface_type("geometry_msgs/msg/PoseWithCovarianceStamped", "msg")
        odometry = interface_type("nav_msgs/msg/Odometry", "msg")
        # AMCL latches its pose, but others that publish on its topic do not.
        self._latched = Polled(node, estimate, f"{prefix}amcl_pose", LATCHED, clock)
        self._volatile = Polled(node, estimate, f"{prefix}amcl_pose", clock=clock)
        self.odom = Polled(node, odometry, f"{prefix}odom", clock=clock)
        self.all = self._latched, self._volatile, self.odom
        self.opened_at = time.monotonic()

    @property
    def amcl(self) -> Polled:
        return self._volatile if self._volatile.age < self._latched.age else self._latched


class Locator:
    """The one source of a robot's pose, for leaves and for viewers. It never waits."""

    def __init__(
        self, node: Node, transforms: Transforms, prefix: str = "", clock: Clock = time.monotonic
    ) -> None:
        """`prefix` goes before the topics' names. Their ages are counted on `clock`."""
        self._node, self._transforms, self._prefix, self._clock = node, transforms, prefix, clock
        self._topics: _Topics | None = None
        self._was_located = False
        self._last_by_tf: Pose3D | None = None
        self._tf_news_at = self._polled_at = -math.inf
        # The arguments of a call of `pose` that has had no answer yet.
        self._unanswered: tuple[str, str, float] | None = None

    def poll(self) -> None:
        """Read TF and the topics now, so that `pose` need not. It does so itself if nobody has."""
        self._polled_at = time.monotonic()
        self._transforms.poll()
        self._poll_topics()
        if self._unanswered is not None:
            self._look_up(*self._unanswered)

    def pose(self, frame: str, robot_frame: str, max_age: float) -> Pose3D | None:
        """Where the robot is now: in `frame`, unless nothing is there to place it in that.

        None if that is unknown or stale.
        """
        if time.monotonic() - self._polled_at > _POLL_DUE_SECONDS:
            self.poll()
        if self._unanswered is not None and not self._was_located:
            return None  # The robot may have no source at all, and `poll` is looking for one.
        return self._look_up(frame, robot_frame, max_age)

    def _look_up(self, frame: str, robot_frame: str, max_age: float) -> Pose3D | None:
        self._unanswered = frame, robot_frame, max_age
        with suppress(NoTransform):
            found = self.locate(frame, [(self._transforms, robot_frame)], max_age).pose
            if found.frame == frame or not self.is_localized_in(frame):
                self._unanswered, self._was_located = None, True
                return found
        return None

    def locate(
        self,
        frame: str,
        robot_frames: Sequence[tuple[Transforms, str]],
        max_age: float,
        is_alive: bool = True,
    ) -> Location:
        """Ask for each of `robot_frames` in its TF, and then the topics. Raises NoTransform.

        AMCL says nothing while the robot stands. So its last pose counts while the robot `is_alive`
        by some other sign, or its odometry is heard.
        """
        self._transforms.listen(for_good=True)
        failures = []
        for transforms, robot_frame in robot_frames:
            try:
                pose = transforms.current(frame, robot_frame, max_age)
            except NoTransform as failure:
                failures.append(failure)
            else:
                if pose != self._last_by_tf:
                    self._last_by_tf, self._tf_news_at = pose, time.monotonic()
                self._close_topics()
                return Location(pose, "tf")
        found = self._by_topics(max_age, is_alive)
        if found is None:
            raise failures[0]
        for transforms, _ in robot_frames:
            with suppress(NoTransform):
                origin = transforms.current(frame, found.pose.frame or frame, max_age)
                return found._replace(pose=found.pose.seen_from(origin))
        return found

    def base_heard_at(self, robot_frame: str) -> float:
        """When the base last gave its pose in TF or on `odom`, in steady time; or -inf.

        AMCL is no sign of life, since it says nothing while the robot stands.
        """
        by_odometry = self._topics.odom.heard_at if self._topics else -math.inf
        return max(self._transforms.frames.heard_at(robot_frame), by_odometry)

    @property
    def discovering(self) -> bool:
        """Whether the topics' publishers may only seem to be missing."""
        if self._topics is None:
            return False
        return time.monotonic() - self._topics.opened_at < DISCOVERY_SECONDS

    def is_localized_in(self, frame: str) -> bool:
        """Whether anything is there to place the robot in that frame, even if it does not now."""
        has_amcl = self._topics is not None and self._topics.amcl.is_published
        return has_amcl or frame in self._transforms.frames

    def _by_topics(self, max_age: float, is_alive: bool) -> Location | None:
        # In a fast simulation, TF is often stale for a moment.
        silence = min(self._transforms.listened(), time.monotonic() - self._tf_news_at)
        if silence < _WAIT_FOR_TF_SECONDS:
            return None
        if self._topics is None:
            self._topics = _Topics(self._node, self._prefix, self._clock)
        self._poll_topics()
        amcl, odom = self._topics.amcl, self._topics.odom
        # A lost robot's publishers stay on the graph for a while.
        is_there = is_alive or min(amcl.age, odom.age) <= max_age
        if amcl.message is not None and is_there and amcl.is_published:
            with suppress(ValueError):
                pose = _pose_in(amcl.message)
                # One from before TF fell silent is no news, and may be far behind.
                if self._last_by_tf is None or pose.stamp >= self._last_by_tf.stamp:
                    return Location(pose, "amcl_pose")
        amcl_had_time = time.monotonic() - self._topics.opened_at >= SETTLE_SECONDS
        if odom.age <= max_age and amcl_had_time:
            with suppress(ValueError):
                return Location(_pose_in(odom.message), "odom")
        return None

    def _poll_topics(self) -> None:
        if self._topics is not None:
            for topic in self._topics.all:
                topic.poll()

    def _close_topics(self) -> None:
        if self._topics is not None:
            for topic in self._topics.all:
                topic.close()
            self._topics = None


def _pose_in(message: Any) -> Pose3D:
    pose = Pose3D.of(message)
    if not pose.is_finite:
        raise ValueError("the pose is not finite")
    return pose
