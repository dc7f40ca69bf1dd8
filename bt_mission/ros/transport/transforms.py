"""TF, through tf2_ros's buffer. It listens only from a tree's first need to its mission's end."""

from __future__ import annotations

import time
from functools import cache
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time

from bt_mission.engine.errors import Failed
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.messages.spatial import Pose3D
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS, SETTLE_SECONDS

_HISTORY_SECONDS = 30
# The queues are emptied about ten times a second.
_DEPTH = 1000
_QOS = {"tf": Qos("reliable", "volatile", _DEPTH), "tf_static": Qos("reliable", "auto", _DEPTH)}
_RESTART_NANOSECONDS = 10**9
_NOT_INSTALLED = "tf2_ros is not installed"


class NoTransform(Failed):
    """TF cannot relate two frames."""

    def __init__(self, source: str, target: str, cause: str) -> None:
        super().__init__(f"no transform from '{source}' to '{target}': {cause}")


@cache
def _tf2_ros() -> Any:
    try:
        import tf2_ros
    except ImportError:
        return None
    return tf2_ros


class Transforms:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._buffer: Any = None
        self._inboxes: dict[str, Inbox] = {}
        self._prefix = "/"
        self._heard = False
        self._polled_at = 0
        self._since = 0.0
        # Each is a (target, source) pair that a mission should start with; None is any at all.
        self._expected: set[tuple[str, str] | None] = set()

    @property
    def installed(self) -> bool:
        return _tf2_ros() is not None

    def listen(self) -> None:
        if self._buffer is None and self.installed:
            self._since = time.monotonic()
            self._subscribe()

    def expect(self, frames: tuple[str, str] | None) -> None:
        """Listen, and have the mission's first tick wait for TF. Raises ValueError."""
        if not self.installed:
            raise ValueError(f"this leaf needs TF, but {_NOT_INSTALLED}")
        self.listen()
        self._expected.add(frames)

    def awaited(self, patience: float) -> str:
        """What is expected and has not come, for the first `patience` seconds of listening."""
        for frames in self._expected if self.listened() < patience else ():
            if frames is None and not self._heard:
                return "a first transform from TF"
            if frames is not None and not self._buffer.can_transform_core(*frames, Time())[0]:
                return f"the transform from '{frames[1]}' to '{frames[0]}'"
        return (
            "TF's other publishers" if self._expected and self.listened() < SETTLE_SECONDS else ""
        )

    @property
    def discovering(self) -> bool:
        """Whether a publisher, such as a camera's static one, may only seem to be missing."""
        return self.listened() < DISCOVERY_SECONDS

    def listened(self) -> float:
        return time.monotonic() - self._since

    def is_absent(self) -> bool:
        """Whether there is no TF to wait for."""
        if not self.installed:
            return True
        return not self._heard and not self.discovering and not self._publishers()

    def stop(self) -> None:
        self._unsubscribe()
        self._expected.clear()

    def poll(self) -> None:
        if self._buffer is None:
            return
        now, before = self._node.get_clock().now().nanoseconds, self._polled_at
        self._polled_at = now
        if self._prefix and self._has_own_topics():
            self._prefix = ""
            self._subscribe()
        elif now < before - _RESTART_NANOSECONDS:  # The simulation has started again.
            self._subscribe()
        self._take_waiting()

    def at(self, target: str, source: str, stamp: int) -> Pose3D:
        """Where `source` lay in `target` at that stamp. Raises NoTransform, and never waits."""
        if not self.installed:
            raise NoTransform(source, target, _NOT_INSTALLED)
        self.listen()
        self._take_waiting()
        try:
            found = self._buffer.lookup_transform_core(target, source, Time(nanoseconds=stamp))
        except _tf2_ros().TransformException as error:
            cause = " ".join(str(error).split()) if self._heard else self._why_silent()
            raise NoTransform(source, target, cause) from None
        return Pose3D.of_transform(found)

    def current(self, target: str, source: str, max_age: float) -> Pose3D:
        """As `at`, for the latest transform, which must be recent unless it is static."""
        latest = self.at(target, source, 0)
        age = (self._node.get_clock().now().nanoseconds - latest.stamp) / 1e9
        if latest.stamp and abs(age) > max_age:
            cause = f"the latest is stale: {age:.1f} s old, and {max_age:g} s are allowed"
            if not 0 < age < self.listened() + _HISTORY_SECONDS:
                cause = f"the latest is {abs(age):.1f} s off this node's clock; check use_sim_time"
            raise NoTransform(source, target, cause)
        return latest

    def _has_own_topics(self) -> bool:
        """Navigation2 publishes `tf` in a robot's namespace. A remapping of `/tf` goes first."""
        own, shared = map(self._node.resolve_topic_name, ("tf", "/tf"))
        return shared == "/tf" and own != shared and bool(self._node.count_publishers(own))

    def _publishers(self) -> int:
        return sum(self._node.count_publishers(inbox.topic) for inbox in self._inboxes.values())

    def _why_silent(self) -> str:
        return "nothing has arrived on " + " or ".join(
            f"'{inbox.topic}'" for inbox in self._inboxes.values()
        )

    def _subscribe(self) -> None:
        self._unsubscribe()
        self._buffer = _tf2_ros().BufferCore(Duration(seconds=_HISTORY_SECONDS))
        kind = interface_type("tf2_msgs/msg/TFMessage", "msg")
        for name, qos in _QOS.items():
            self._inboxes[name] = Inbox(self._node, kind, self._prefix + name, qos)

    def _unsubscribe(self) -> None:
        while self._inboxes:
            self._inboxes.popitem()[1].destroy()
        self._buffer, self._heard, self._polled_at = None, False, 0

    def _take_waiting(self) -> None:
        for name, inbox in self._inboxes.items():
            add = self._buffer.set_transform if name == "tf" else self._buffer.set_transform_static
            for message in inbox.take():
                self._heard = True
                for transform in message.transforms:
                    add(transform, inbox.topic)
