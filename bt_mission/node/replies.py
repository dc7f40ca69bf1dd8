"""`mission/replies`. A reply that promises something waits until that is on the disk."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.journal.disk import Disk
from bt_mission.protocol.requests import REPLIES_TOPIC, Reply
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import advertise

QOS = Qos("reliable", "volatile", 1000)
_DRAIN = Duration(seconds=0.05)


class Replies:
    """The publisher of a mission node's replies."""

    def __init__(self, node: Node, disk: Disk) -> None:
        self._publisher = advertise(node, String, REPLIES_TOPIC, QOS)
        self._disk = disk

    def publish(self, reply: Reply) -> None:
        self._publisher.publish(String(data=to_json(reply)))

    def when_stored(self, reply: Reply, send: Callable[[Reply], None]) -> None:
        """Send the reply once all that has happened is on the disk. If that fails, it says so."""

        def stored(problem: str) -> None:
            if problem and reply.ok:
                error = f"it was carried out, but a power cut could undo it: {problem}"
                send(replace(reply, ok=False, error=error))
            else:
                send(reply)

        self._disk.then(stored)

    def drain(self) -> None:
        """Before the node is destroyed: let subscribers get the last replies."""
        self._publisher.wait_for_all_acked(_DRAIN)
