"""An action's feedback, taken when it is wanted."""

from typing import Any

from rclpy.node import Node
from rclpy.serialization import deserialize_message

from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.topics import dropped

# Deep enough that the feedback of other clients' goals does not push ours out.
_QOS = Qos("best_effort", "volatile", 16)
# The goal's UUID follows the serialization's header.
_UUID = slice(4, 20)
_REPORT_SECONDS = 5.0


class FeedbackReader:
    def __init__(self, node: Node, message_type: Any, topic: str) -> None:
        self._log = node.get_logger()
        self._type = message_type
        self.inbox = Inbox(node, message_type, topic, _QOS)

    def take(self) -> dict[bytes, bytes]:
        """For each goal's UUID, its latest message since the last call, still serialized."""
        return {message[_UUID]: message for message in self.inbox.take()}

    def read(self, serialized: bytes) -> Any:
        """None if it cannot be converted."""
        try:
            return deserialize_message(serialized, self._type).feedback
        except Exception as error:
            text = dropped(self.inbox.topic, error)
            self._log.error(text, throttle_duration_sec=_REPORT_SECONDS)
            return None
