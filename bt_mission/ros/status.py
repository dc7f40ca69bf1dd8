"""`mission/status` and `mission/tree`, for viewers and scripts."""

from __future__ import annotations

import json
import time
from itertools import islice
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.engine.failure import reason_of
from bt_mission.engine.status import FAILURE
from bt_mission.engine.tree import Change
from bt_mission.journal.outline import LETTERS, outline
from bt_mission.ros.mission import Mission
from bt_mission.ros.transport.qos import LATCHED, advertise

VERSION = 1
_MIN_INTERVAL = 0.03
_PROGRESS_INTERVAL = 0.25
_HEARTBEAT = 1.0
_MAX_RUNNING = 50
_MAX_REASONS = 200
_MAX_TEXT = 500


class StatusPublisher:
    """Every message is complete in itself, so a viewer may miss any number of them."""

    def __init__(self, node: Node) -> None:
        self._status = advertise(node, String, "mission/status", LATCHED)
        self._outline = advertise(node, String, "mission/tree", LATCHED)
        self._mission: Mission | None = None
        self._summary: object = None
        self._outcomes = bytearray()
        self._reasons: dict[int, None] = {}
        self._running: list[dict[str, Any]] = []
        self._changed = True
        self._published_at = self._looked_at = 0.0
        self._sequence = 0

    def follow(self, mission: Mission) -> None:
        self._mission = mission
        nodes = mission.tree.nodes
        self._outcomes = bytearray("".join(LETTERS[node.bt_outcome] for node in nodes), "ascii")
        self._reasons = {node.bt_index: None for node in nodes if node.bt_outcome is FAILURE}
        mission.tree.observers.append(self._take_changes)
        self._publish(self._outline, {"run": mission.id, **outline(mission.tree)})

    def touch(self) -> None:
        self._changed = True

    def update(self) -> bool:
        """Publish if that is due. True if a change is being held back, and needs another call."""
        now, mission = time.monotonic(), self._mission
        summary = mission and mission.summary
        if mission and not self._changed and now - self._looked_at >= _PROGRESS_INTERVAL:
            self._looked_at = now
            self._changed = _running_leaves(mission) != self._running
        waited = now - self._published_at
        if summary is not self._summary or waited >= (
            _MIN_INTERVAL if self._changed else _HEARTBEAT
        ):
            self._summary, self._changed, self._published_at = summary, False, now
            self._sequence += 1
            self._publish(self._status, {"sequence": self._sequence, **self._report()})
        return self._changed

    def drain(self, timeout: Any) -> None:
        self._status.wait_for_all_acked(timeout)

    def _take_changes(self, changes: list[Change]) -> None:
        self._changed = True
        for node, outcome, _ in changes:
            self._outcomes[node.bt_index] = ord(LETTERS[outcome])
            self._reasons.pop(node.bt_index, None)
            if outcome is FAILURE:
                self._reasons[node.bt_index] = None

    def _report(self) -> dict[str, Any]:
        mission = self._mission
        if mission is None:
            return {"state": "idle", "message": "", "run": None}
        tree, debugger = mission.tree, mission.debugger
        self._running = _running_leaves(mission)
        latest_failures = islice(reversed(self._reasons), _MAX_REASONS)
        return {
            "state": mission.state,
            "message": mission.message,
            "run": mission.id,
            "tree": tree.name,
            "time": round(tree.now(), 3),
            "ticks": mission.ticks,
            "running": self._running,
            "failure": mission.failure,
            "outcomes": self._outcomes.decode(),
            "reasons": {
                index: reason_of(tree.nodes[index])[:_MAX_TEXT] for index in latest_failures
            },
            "breakpoints": sorted(node.bt_index for node in debugger.breakpoints),
            "held_at": debugger.held_at and debugger.held_at.bt_index,
        }

    @staticmethod
    def _publish(publisher: Any, content: dict[str, Any]) -> None:
        publisher.publish(String(data=json.dumps({"version": VERSION, **content})))


def _running_leaves(mission: Mission) -> list[dict[str, Any]]:
    leaves = (node for node in mission.tree.running if not node.children)
    return [
        {
            "node": leaf.bt_index,
            "name": leaf.name,
            "message": str(leaf.feedback_message)[:_MAX_TEXT],
        }
        for leaf in islice(leaves, _MAX_RUNNING)
    ]
