"""The blackboard bridge: topics to keys, and keys to topics."""

from __future__ import annotations

import math
import time
from typing import Any

from bt_mission.config.general import BridgedTopic, InboundTopic
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import ConfigError
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import interface_type
from bt_mission.ros.leaves.base import read_field
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS, SETTLE_SECONDS


class _Route:
    """One key and its topic."""

    def __init__(self, connections: Connections, bridged: BridgedTopic) -> None:
        self.bridged = bridged
        self.entry: Entry | None = None
        self._log = connections.node.get_logger()
        self._problem = ""
        try:
            self._type = interface_type(bridged.type, "msg")
        except ValueError as error:
            raise ConfigError(str(error), bridged.source) from None

    def _report(self, problem: str) -> None:
        if problem and not self._problem:
            self._log.warning(f"{self.bridged.source}: key '{self.bridged.key}': {problem}")
        self._problem = problem


class _Inbound(_Route):
    """Writes each message of a topic to a key."""

    bridged: InboundTopic

    def __init__(self, connections: Connections, bridged: InboundTopic) -> None:
        super().__init__(connections, bridged)
        self.reader = connections.reader(self._type, bridged.topic, bridged.qos)
        self.reader.max_age = min(self.reader.max_age, bridged.lifetime)
        self.reader.listeners.append(self._write)

    def attach(self, blackboard: Blackboard) -> None:
        self.entry = blackboard.entry(self.bridged.key)
        if self.reader.message is not None:
            self._write()
        elif self.bridged.fallback is not EMPTY and self.entry.value is EMPTY:
            self.entry.write(self.bridged.fallback)

    def _write(self) -> None:
        if self.entry is None:
            return
        try:
            self.entry.write(read_field(self.reader.message, self.bridged.field))
        except ValueError as error:
            return self._report(str(error))
        self._report("")
        self.entry.stamp = self.reader.received
        if self.bridged.lifetime != math.inf:
            self.entry.expire(self.bridged.lifetime, self.bridged.fallback)


class _Outbound(_Route):
    """Publishes each change of a key."""

    def __init__(self, connections: Connections, bridged: BridgedTopic) -> None:
        super().__init__(connections, bridged)
        self.writer = connections.writer(self._type, bridged.topic, bridged.qos)
        self.writer.busy = True
        self._writes = 0
        self._published: Any = None

    def attach(self, blackboard: Blackboard) -> None:
        self.entry = blackboard.entry(self.bridged.key)
        self._writes, self._published = 0, None

    def publish_change(self) -> None:
        entry, field = self.entry, self.bridged.field
        if entry is None or entry.writes == self._writes or entry.value is EMPTY:
            return
        self._writes = entry.writes
        try:
            message = to_message({field: entry.value} if field else entry.value, self._type)
        except ValueError as error:
            return self._report(f"not published on '{self.writer.name}': {error}")
        self._report("")
        if message != self._published:
            self._published = message
            self.writer.publish(message)


class Bridge:
    """Connects the running mission's blackboard to the configuration's topics.

    It lives as long as the node, so a mission also gets what arrived before it began.
    """

    def __init__(self, connections: Connections) -> None:
        self._inbound = [
            _Inbound(connections, bridged) for bridged in connections.config.bridge.from_topics
        ]
        self._outbound = [
            _Outbound(connections, bridged) for bridged in connections.config.bridge.to_topics
        ]

    def attach(self, blackboard: Blackboard) -> None:
        for route in self._inbound:
            route.attach(blackboard)
        for outbound in self._outbound:
            outbound.attach(blackboard)

    def detach(self) -> None:
        for route in (*self._inbound, *self._outbound):
            route.entry = None

    def publish_changes(self) -> None:
        for route in self._outbound:
            route.publish_change()

    def awaited(self) -> str:
        """A topic that a mission should not start without, yet."""
        for route in self._inbound:
            reader = route.reader
            undiscovered = time.monotonic() - reader.created < DISCOVERY_SECONDS
            if reader.message is None and (route.bridged.required or undiscovered):
                return f"a first message on '{reader.name}' ({reader.diagnose()})"
        # Briefly, since most bridged keys have no subscriber, and are latched for later ones.
        new = (r.writer for r in self._outbound if not r.writer.discovered(SETTLE_SECONDS))
        return next((f"the subscribers of '{writer.name}'" for writer in new), "")
