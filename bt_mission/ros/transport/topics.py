"""Subscriptions that keep the latest message and follow their publishers' QoS; publishers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node

from bt_mission.config.general import Qos
from bt_mission.engine.clock import Clock
from bt_mission.messages.interfaces import name_of
from bt_mission.ros.transport.inbox import waiting_messages
from bt_mission.ros.transport.qos import advertise, offered, subscribe

# How long a new entity is given to find those that were already on the graph. That is
# usually done in 0.1 s, but takes until Fast DDS's next announcement, up to 3 s, if one is lost.
DISCOVERY_SECONDS = 3.5
SETTLE_SECONDS = 0.5
_RECHECK_SECONDS = 1.0
# Polls come about ten times a second. A longer gap means that the node's thread was held up.
STALL_SECONDS = 0.25


class TopicReader:
    """A topic's latest message, read with whatever QoS its publishers offer."""

    def __init__(
        self,
        node: Node,
        message_type: Any,
        name: str,
        qos: Qos,
        clock: Clock,
        on_message: Callable[[str], None],
    ) -> None:
        self.name = name
        self.message: Any = None
        self.received = 0.0
        self.count = 0
        # The age past which diagnostics call the topic stale.
        self.max_age = math.inf
        self.listeners: list[Callable[[], None]] = []
        self.created = time.monotonic()
        self._node = node
        self._type = message_type
        self._qos = qos
        self._clock = clock
        self._on_message = on_message
        self._subscriptions: dict[Qos, Any] = {}
        self._checked_at = 0.0
        self._polled_at = clock()
        self._reported = ""
        self._follow_publishers()

    @property
    def busy(self) -> bool:
        return bool(self.listeners)

    def age(self) -> float:
        """The age of `message`. It is first renewed if a leaf has blocked earlier in the tick."""
        now = self._clock()
        if now - self._polled_at <= STALL_SECONDS:
            return now - self.received
        self._polled_at = now
        for subscription in self._subscriptions.values():
            for message in waiting_messages(self._node, subscription, self._qos.depth):
                self._take(message)
        return self._clock() - self.received

    def poll(self, now: float) -> None:
        self._polled_at = self._clock()
        searching = self.message is None and now - self.created < 3 * DISCOVERY_SECONDS
        if searching or now - self._checked_at >= _RECHECK_SECONDS:
            self._checked_at = now
            mismatch = self._mismatch(self._follow_publishers())
            if mismatch and mismatch != self._reported:
                self._node.get_logger().warning(f"Topic '{self.name}': {mismatch}")
            self._reported = mismatch

    def may_yet_come(self, patience: float) -> bool:
        """Whether a first message is still to be expected. A publisher gets `patience` seconds."""
        if not self._node.count_publishers(self.name):
            patience = DISCOVERY_SECONDS
        return time.monotonic() - self.created < patience

    def diagnose(self) -> str:
        """Why no message may be arriving."""
        publishers = self._node.get_publishers_info_by_topic(self.name)
        if not publishers:
            return "nothing publishes it"
        return self._mismatch(publishers) or "its publisher is silent"

    def destroy(self) -> None:
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)

    def _follow_publishers(self) -> list[Any]:
        """Hold one subscription for latched publishers and one for the others, as needed."""
        publishers: list[Any] = self._node.get_publishers_info_by_topic(self.name)
        offers = {offered(publisher) for publisher in publishers}
        if not offers and self._subscriptions:
            return publishers
        wanted = set()
        for _, durability in offers or {("reliable", "volatile")}:
            reliability = "best_effort" if ("best_effort", durability) in offers else "reliable"
            wanted.add(
                replace(
                    self._qos,
                    reliability=_chosen(self._qos.reliability, reliability),
                    durability=_chosen(self._qos.durability, durability),
                )
            )
        # The old one goes a round later than the new one comes, so that no message falls between.
        missing = wanted - set(self._subscriptions)
        for qos in missing:
            self._subscriptions[qos] = subscribe(self._node, self._type, self.name, self._take, qos)
        if not missing:
            for qos in set(self._subscriptions) - wanted:
                self._node.destroy_subscription(self._subscriptions.pop(qos))
        return publishers

    def _mismatch(self, publishers: list[Any]) -> str:
        for publisher in publishers:
            reliability, durability = offered(publisher)
            if publisher.topic_type != name_of(self._type):
                return f"it is published as {publisher.topic_type}, not {name_of(self._type)}"
            if self._qos.reliability == "reliable" and reliability == "best_effort":
                return "QoS mismatch: reliable is set, but it is published best_effort"
            if self._qos.durability == "transient_local" and durability == "volatile":
                return "QoS mismatch: transient_local is set, but it is published volatile"
        return ""

    def _take(self, message: Any) -> None:
        self.message = message
        self.received = self._clock()
        self.count += 1
        for listener in self.listeners:
            listener()
        self._on_message(self.name)


def _chosen(configured: str, followed: str) -> str:
    return followed if configured == "auto" else configured


class TopicWriter:
    """A publisher that knows whether a message would arrive."""

    def __init__(self, node: Node, message_type: Any, name: str, qos: Qos) -> None:
        self.name = name
        self.busy = False
        self._node = node
        self._publisher = advertise(node, message_type, name, qos)
        self._created = self._checked_at = time.monotonic()
        self._type_name = name_of(message_type)
        self._reported = ""

    def mismatch(self) -> str:
        """Why no message can arrive, if the only subscribers take another type."""
        if self._publisher.get_subscription_count():
            return ""
        taken = {each.topic_type for each in self._node.get_subscriptions_info_by_topic(self.name)}
        if not taken or self._type_name in taken:
            return ""
        return f"its subscribers take {' or '.join(sorted(taken))}, not {self._type_name}"

    def discovered(self, alone_after: float = DISCOVERY_SECONDS) -> bool:
        """False while a message would miss subscribers that only seem not to be there yet."""
        found = self._publisher.get_subscription_count()
        return time.monotonic() - self._created >= (SETTLE_SECONDS if found else alone_after)

    def publish(self, message: Any) -> None:
        self._publisher.publish(message)

    def poll(self, now: float) -> None:
        if now - self._checked_at >= _RECHECK_SECONDS:
            self._checked_at, mismatch = now, self.mismatch()
            if mismatch and mismatch != self._reported:
                self._node.get_logger().warning(f"Topic '{self.name}': {mismatch}")
            self._reported = mismatch

    def drain(self, seconds: float) -> None:
        """Before the process ends: let reliable subscribers get what was published."""
        self._publisher.wait_for_all_acked(Duration(nanoseconds=int(seconds * 1e9)))

    def destroy(self) -> None:
        self._node.destroy_publisher(self._publisher)
