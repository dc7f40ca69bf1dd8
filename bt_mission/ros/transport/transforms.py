"""TF: where frames lie in each other, now and in the last seconds.

It reads `tf` and `tf_static` itself, since `tf2_ros` is missing where ROS comes from PyPI.
"""

from __future__ import annotations

import math
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from rclpy.node import Node

from bt_mission.config.general import Qos
from bt_mission.engine.errors import Failed
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import IDENTITY, Pose3D
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS

_HISTORY_SECONDS = 30
_MAX_FRAMES = 10_000
# The queues are emptied about ten times a second.
_DEPTH = 1000
_STATIC_QOS = Qos("reliable", "transient_local", _DEPTH)
# A stamp that goes back further than this is from a simulation that has started again.
_RESTART_NANOSECONDS = 10**9
# A lookup first takes what has arrived, unless that was done so recently. It is short, so that
# the pose on arriving is no older than the drive's result, also in a fast simulation.
_FRESH_SECONDS = 0.001
_STAMP = attrgetter("stamp")


class NoTransform(Failed):
    """TF cannot relate two frames."""

    def __init__(self, source: str, target: str, cause: str) -> None:
        super().__init__(f"no transform from '{source}' to '{target}': {cause}")


class Link:
    """Where one frame lay in its parent, oldest first."""

    def __init__(self, child: str, parent: str, is_static: bool) -> None:
        self.child, self.parent, self.is_static = child, parent, is_static
        self.poses: deque[Pose3D] = deque()
        # In steady time.
        self.heard_at = 0.0

    def add(self, pose: Pose3D, history: float) -> None:
        """Keep the pose, and those of the `history` seconds before the latest."""
        poses, self.heard_at = self.poses, time.monotonic()
        if poses and (self.is_static or pose.stamp < poses[-1].stamp - _RESTART_NANOSECONDS):
            poses.clear()
        if not poses or pose.stamp > poses[-1].stamp:
            poses.append(pose)
        else:
            index = bisect_left(poses, pose.stamp, key=_STAMP)
            if poses[index].stamp == pose.stamp:
                poses[index] = pose
            else:
                poses.insert(index, pose)
        while poses[-1].stamp - poses[0].stamp > history * 1e9:
            poses.popleft()

    def at(self, stamp: int) -> Pose3D:
        """The pose at a stamp, or for 0 the latest. Raises LookupError."""
        poses = self.poses
        if self.is_static or not stamp:
            return poses[-1]
        if not poses[0].stamp <= stamp <= poses[-1].stamp:
            side = "past" if stamp < poses[0].stamp else "future"
            raise LookupError(
                f"the stamp {stamp / 1e9:.3f} would need extrapolation into the {side}: "
                f"'{self.child}' is known from {poses[0].stamp / 1e9:.3f} "
                f"to {poses[-1].stamp / 1e9:.3f}"
            )
        index = bisect_left(poses, stamp, key=_STAMP)
        if poses[index].stamp == stamp:
            return poses[index]
        return poses[index - 1].towards(poses[index], stamp)


class FrameTree:
    """The frames that TF has told of, each linked to its parent."""

    def __init__(self, history: float = _HISTORY_SECONDS) -> None:
        self._history = history
        self._links: dict[str, Link] = {}

    def __contains__(self, frame: str) -> bool:
        return frame in self._links or any(link.parent == frame for link in self._links.values())

    def add(self, transform: Any, is_static: bool) -> None:
        """Take a TransformStamped. One that makes no sense is left out, as tf2 does."""
        pose, child = Pose3D.of_transform(transform), transform.child_frame_id.lstrip("/")
        parent = pose.frame.lstrip("/")
        if not (child and parent and child != parent and pose.orientation and pose.is_finite):
            return
        link = self._links.get(child)
        if link is None and len(self._links) >= _MAX_FRAMES:
            return
        if link is None or (link.parent, link.is_static) != (parent, is_static):
            link = self._links[child] = Link(child, parent, is_static)
        link.add(pose._replace(frame=parent), self._history)

    def at(self, target: str, source: str, stamp: int) -> Pose3D:
        """Where `source` lay in `target`. Raises LookupError.

        For the stamp 0 it takes each link's latest, and gives the oldest of their stamps.
        """
        up, down = self._path(target, source)
        pose = Pose3D((0.0, 0.0, 0.0), IDENTITY, source)
        for link in up:
            pose = pose.seen_from(link.at(stamp))
        for link in down:
            pose = pose.seen_from(link.at(stamp).inverse(link.child))
        if not stamp:
            moving = (link for link in (*up, *down) if not link.is_static)
            stamp = min((link.poses[-1].stamp for link in moving), default=0)
        return pose._replace(stamp=stamp)

    def silence(self, target: str, source: str) -> float:
        """Seconds of steady time for which a link between the frames has not been heard."""
        up, down = self._path(target, source)
        now = time.monotonic()
        return max((now - link.heard_at for link in up + down if not link.is_static), default=0.0)

    def heard_at(self, frame: str) -> float:
        """When the moving link nearest above a frame was last heard, in steady time; or -inf."""
        link = self._moving_link_above(frame)
        return link.heard_at if link else -math.inf

    def track(self, target: str, source: str, seconds: float) -> Iterator[Pose3D]:
        """Where `source` lay in `target` in the last `seconds`, the latest first."""
        link = self._moving_link_above(source)
        if link is None:
            return
        oldest = link.poses[-1].stamp - seconds * 1e9
        for stamp in map(_STAMP, reversed(link.poses)):
            if stamp < oldest:
                return
            with suppress(LookupError):  # Another link may not reach that far.
                yield self.at(target, source, stamp)

    def _moving_link_above(self, frame: str) -> Link | None:
        with suppress(LookupError):
            return next((link for link in self._links_above(frame) if not link.is_static), None)
        return None

    def _path(self, target: str, source: str) -> tuple[list[Link], list[Link]]:
        """The links from `source` up to the nearest common frame, and from there to `target`."""
        up, down = self._links_above(source), self._links_above(target)
        source_root = up[-1].parent if up else source
        target_root = down[-1].parent if down else target
        if source_root != target_root:
            for frame in (source, target):
                if frame not in self:
                    raise LookupError(f"the frame '{frame}' does not exist")
            raise LookupError(f"they are in separate trees, of '{source_root}' and '{target_root}'")
        while up and down and up[-1] is down[-1]:
            del up[-1], down[-1]
        return up, down[::-1]

    def _links_above(self, frame: str) -> list[Link]:
        links: dict[str, Link] = {}
        while frame in self._links:
            if frame in links:
                raise LookupError(f"TF has a loop through '{frame}'")
            links[frame] = self._links[frame]
            frame = links[frame].parent
        return list(links.values())


class Transforms:
    """A mission node's TF. It listens from a tree's first need until its mission's end."""

    history: float = _HISTORY_SECONDS
    qos = Qos("reliable", "volatile", _DEPTH)

    def __init__(self, node: Node, prefix: str = "/") -> None:
        self.frames = FrameTree(self.history)
        self.has_heard = False
        self._node = node
        self._prefix = prefix
        # `tf` and `tf_static`, while it listens.
        self._inboxes: tuple[Inbox, ...] = ()
        self._listens_for_good = False
        self._since = self._taken_at = -math.inf

    def listen(self, for_good: bool = False) -> None:
        self._listens_for_good = self._listens_for_good or for_good
        if not self._inboxes:
            self._since = time.monotonic()
            self._subscribe()

    def stop(self) -> None:
        """At a mission's end."""
        if not self._listens_for_good:
            self._unsubscribe()

    def listened(self) -> float:
        """For how many seconds it has been listening."""
        return time.monotonic() - self._since

    @property
    def discovering(self) -> bool:
        """Whether a publisher, such as a camera's static one, may only seem to be missing."""
        return self.listened() < DISCOVERY_SECONDS

    def is_absent(self) -> bool:
        """Whether there is no TF to wait for."""
        if self.has_heard or self.discovering:
            return False
        return not any(self._node.count_publishers(inbox.topic) for inbox in self._inboxes)

    def poll(self) -> None:
        """Due about ten times a second."""
        if not self._inboxes:
            return
        if self._prefix == "/" and self.has_own_topics():
            self._prefix = ""
            self._subscribe()
        self._take_waiting()

    def at(self, target: str, source: str, stamp: int) -> Pose3D:
        """Where `source` lay in `target` at that stamp. Raises NoTransform, and never waits."""
        self.listen()
        if time.monotonic() - self._taken_at > _FRESH_SECONDS:
            self._take_waiting()
        try:
            return self.frames.at(target, source, stamp)
        except LookupError as error:
            topics = " or ".join(f"'{inbox.topic}'" for inbox in self._inboxes)
            cause = str(error) if self.has_heard else f"nothing has arrived on {topics}"
            raise NoTransform(source, target, cause) from None

    def current(self, target: str, source: str, max_age: float) -> Pose3D:
        """As `at`, for the latest transform, which must be recent unless it is static."""
        latest = self.at(target, source, 0)
        age = self._age(latest, source)
        if abs(age) <= max_age:
            return latest
        cause = f"the latest is stale: {age:.1f} s old, and {max_age:g} s are allowed"
        if not 0 < age < self.listened() + _HISTORY_SECONDS:
            cause = f"the latest is {abs(age):.1f} s off this node's clock; check use_sim_time"
        raise NoTransform(source, target, cause)

    def _age(self, latest: Pose3D, source: str) -> float:
        if not latest.stamp:
            return self.frames.silence(latest.frame, source)
        return float(self._node.get_clock().now().nanoseconds - latest.stamp) / 1e9

    def has_own_topics(self) -> bool:
        """Navigation2 publishes `tf` in a robot's namespace. A remapping of `/tf` goes first."""
        own, shared = map(self._node.resolve_topic_name, ("tf", "/tf"))
        return shared == "/tf" and own != shared and bool(self._node.count_publishers(own))

    def _subscribe(self) -> None:
        self._unsubscribe()
        kind = interface_type("tf2_msgs/msg/TFMessage", "msg")
        self._inboxes = (
            Inbox(self._node, kind, f"{self._prefix}tf", self.qos),
            Inbox(self._node, kind, f"{self._prefix}tf_static", _STATIC_QOS),
        )

    def _unsubscribe(self) -> None:
        for inbox in self._inboxes:
            inbox.destroy()
        self._inboxes, self.frames, self.has_heard = (), FrameTree(self.history), False

    def _take_waiting(self) -> None:
        self._taken_at = time.monotonic()
        for inbox, is_static in zip(self._inboxes, (False, True), strict=True):
            for message in inbox.take():
                self.has_heard = True
                for transform in message.transforms:
                    self.frames.add(transform, is_static)


class ViewerTransforms(Transforms):
    """A viewer's TF for one namespace. It has neither a history nor the robot's clock."""

    history = 0
    qos = Qos("best_effort", "volatile", 200)

    def _age(self, latest: Pose3D, source: str) -> float:
        return self.frames.silence(latest.frame, source)

    def has_own_topics(self) -> bool:
        return False
