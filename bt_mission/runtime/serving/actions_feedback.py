"""The feedback of the goal whose job the robot has in hand."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from bt_mission.protocol.states import MissionState
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.serving.actions_fields import ActionFields
from bt_mission.runtime.serving.actions_wire import ActionWire

# A client drops feedback that comes before it knows its goal, so it is repeated.
_REPEAT_SECONDS = 1.0
_MAX_PROGRESS = 1000


class FeedbackSender:
    """Sends the feedback of the goal whose job has the robot."""

    def __init__(self, fields: ActionFields, wire: ActionWire, warn: Callable[[str], None]) -> None:
        self._fields, self._wire, self._warn = fields, wire, warn
        self._sent: tuple[bytes, Any] | None = None
        self._sent_at = 0.0
        self._warned_for: bytes | None = None

    def update(self, uuid: bytes, mission: Mission) -> None:
        def warn_once(problem: str) -> None:
            if self._warned_for != uuid:
                self._warned_for = uuid
                self._warn(f"the feedback's {problem}")

        action, now = self._fields.action, time.monotonic()
        if uuid in self._wire.active and (action.feedback or action.progress):
            feedback = self._fields.feedback(_progress(mission), mission.tree.blackboard, warn_once)
            if (uuid, feedback) != self._sent or now - self._sent_at >= _REPEAT_SECONDS:
                self._sent, self._sent_at = (uuid, feedback), now
                self._wire.send_feedback(uuid, feedback)


def _progress(mission: Mission) -> str:
    if mission.state is MissionState.RUNNING:
        leaves = (node for node in mission.tree.running if not node.children)
        parts = [(leaf.bt_label, leaf.feedback_message) for leaf in leaves if leaf.bt_is_active()]
    else:
        parts = [(str(mission.state), mission.message)]
    return ", ".join(f"{what}: {said}" if said else what for what, said in parts)[:_MAX_PROGRESS]
