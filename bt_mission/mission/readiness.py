"""What a mission waits for before its first tick."""

from __future__ import annotations

import math
import time
from collections.abc import Collection

from bt_mission.mission.bridge import Bridge
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.services import Call
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS, TopicWriter

_ACTIVE = 3  # lifecycle_msgs/State.PRIMARY_STATE_ACTIVE
_ASK_SECONDS = 0.25
_QUIET_SECONDS = 1.0
_LEAST_PATIENCE = DISCOVERY_SECONDS + 0.5


class _LifecycleNode:
    def __init__(self, connections: Connections, name: str) -> None:
        self.name = name
        self.label = "absent"
        self._type = interface_type("lifecycle_msgs/srv/GetState", "srv")
        self._caller = connections.service(self._type, f"{name}/get_state")
        self._call: Call | None = None
        self._active = False
        self._asked_at = 0.0

    def is_active(self) -> bool:
        if self._call is not None and self._call.done:
            if self._call.response is not None:
                state = self._call.response.current_state
                self._active, self.label = state.id == _ACTIVE, state.label
            self._call = None
        now = time.monotonic()
        if not self._active and self._call is None and now - self._asked_at >= _ASK_SECONDS:
            self._call, self._asked_at = self._caller.submit(self._type.Request(), 2.0), now
        return self._active

    def stop_asking(self) -> None:
        if self._call is not None:
            self._caller.abandon(self._call)


class Readiness:
    def __init__(
        self, connections: Connections, bridge: Bridge, heard: Collection[str] | None
    ) -> None:
        """`heard` is given for a resumed run: the topics that had delivered before the crash."""
        self._connections = connections
        self._bridge = bridge
        # Under `serve`, the node also hears the topics of other missions.
        bridged = {reader.name for reader in connections.readers if reader.listeners}
        self._heard = None if heard is None else {*heard} & (connections.asked_topics | bridged)
        self._began = self._said_at = time.monotonic()
        self._said = ""
        self._nodes = [_LifecycleNode(connections, name) for name in connections.config.wait_for]

    def awaited(self) -> str:
        """What is still missing; empty once the mission may start."""
        return (
            self._earlier_goal()
            or self._inactive_node()
            or self._bridge.awaited()
            or self._topic_of_a_guard()
            or self._connections.transforms.awaited(self._connections.config.timeouts.server)
        )

    def worth_saying(self, awaited: str) -> bool:
        """Once for each thing that takes longer than discovery usually does."""
        now = time.monotonic()
        if awaited == self._said or now - self._said_at <= _QUIET_SECONDS:
            return False
        self._said, self._said_at = awaited, now
        return True

    def overdue(self) -> bool:
        return time.monotonic() - self._began > max(
            self._connections.config.timeouts.startup, _LEAST_PATIENCE
        )

    def close(self) -> None:
        for node in self._nodes:
            node.stop_asking()

    def _earlier_goal(self) -> str:
        # A server that stays away must not block the whole mission. Its goal stays on record,
        # and is cancelled if the server returns.
        patience = (
            DISCOVERY_SECONDS if self._heard is None else self._connections.config.timeouts.server
        )
        patient = time.monotonic() - self._began < patience
        for tracker in self._connections.trackers:
            inherited = any(goal.inherited for goal in tracker.abandoned_goals())
            if inherited and (patient or not tracker.lost):
                return f"the goal that an earlier run left at '{tracker.name}' to end"
        return ""

    def _topic_of_a_guard(self) -> str:
        """A guard that had to wait would be RUNNING, and halt the branch that was just restored."""
        if self._heard is None:
            return ""
        patient = time.monotonic() - self._began < self._connections.config.timeouts.server
        for reader in self._connections.readers:
            # One that can go stale is a stream. Any other may have been a single message.
            due = patient or reader.max_age < math.inf
            if due and reader.message is None and reader.name in self._heard:
                return f"a first message on '{reader.name}' ({reader.diagnose()})"
        writers = self._connections.entities(TopicWriter)
        return next((f"the subscribers of '{w.name}'" for w in writers if not w.discovered()), "")

    def _inactive_node(self) -> str:
        inactive = [node for node in self._nodes if not node.is_active()]
        if not inactive:
            return ""
        return f"the lifecycle node '{inactive[0].name}' to be active (it is {inactive[0].label})"
