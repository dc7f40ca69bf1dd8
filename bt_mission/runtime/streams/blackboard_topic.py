"""`mission/blackboard`: previews of the blackboard, while someone subscribes."""

from __future__ import annotations

import math
import time

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.engine.store import Entry
from bt_mission.protocol.blackboard import Value, Values
from bt_mission.protocol.previews import preview
from bt_mission.protocol.wire import to_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.streams.listing import first_entries

_MIN_INTERVAL = 0.25
_HEARTBEAT = 1.0


class BlackboardTopic:
    """Every message is complete in itself."""

    def __init__(self, node: Node) -> None:
        qos = Qos("reliable", "volatile", 1)
        self._publisher = advertise(node, String, "mission/blackboard", qos)
        self._mission: Mission | None = None
        self._published: object = None
        self._looked_at = self._published_at = -math.inf

    def follow(self, mission: Mission) -> None:
        self._mission = mission
        self._published_at = -math.inf

    def update(self) -> None:
        mission = self._mission
        now = time.monotonic()
        # The process may end with the mission, so the last values are not held back.
        if mission is None or (now - self._looked_at < _MIN_INTERVAL and not mission.finished):
            return
        self._looked_at = now
        if not self._publisher.get_subscription_count():
            self._published_at = -math.inf
            return
        waited = now - self._published_at
        store = mission.tree.blackboard.store
        entries, omitted = first_entries(store.boards)
        state = [(entry, entry.writes) for entry in entries], omitted
        if state == self._published and waited < _HEARTBEAT:
            return
        self._published, self._published_at = state, now
        clock = store.clock()
        values = Values(tuple(_value(entry, clock) for entry in entries), mission.id, omitted)
        self._publisher.publish(String(data=to_json(values)))

    def close(self) -> None:
        self._mission = None


def _value(entry: Entry, now: float) -> Value:
    age = round(max(0.0, now - entry.stamp), 3)
    return Value(entry.path, preview(entry.value), type(entry.value).__name__, age)
