"""Whether another mission node is alive in this namespace."""

from __future__ import annotations

import time

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.protocol.lease import LEASE_TOPIC, Renewal
from bt_mission.protocol.wire import from_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS
from bt_mission.runtime.watchdog.claim import LocalClaim

_ALIVE_SECONDS = 2.0
# Discovery gets its full time only if the graph, or a process on this machine, hints at a node.
_USUAL_SECONDS = 1.5


class Rivals:
    """Counts those that renew a lease, since the graph and latched messages outlast a killed node.

    It never blocks, and needs no spinning. Ask it often: a message is as old as its reading.
    """

    def __init__(self, node: Node, own_holder: str = "") -> None:
        """`own_holder` is that of the node's own lease, if it has one yet."""
        self._node = node
        self._own = own_holder
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "volatile", 20))
        self._began = time.monotonic()
        self._heard_at: dict[str, float] = {}
        self._said = False
        self._topic = node.resolve_topic_name(LEASE_TOPIC)
        self._claim = LocalClaim(f"{node.context.get_domain_id()}{self._topic}")
        if own_holder:
            self._claim.take()

    def present(self) -> bool:
        now = time.monotonic()
        for text in [message.data for message in self._inbox.take()]:
            if not (self._own and self._own in text) and (renewal := from_json(Renewal, text)):
                self._heard_at[renewal.holder] = now - _ALIVE_SECONDS * renewal.closing
        self._heard_at = {
            key: at for key, at in self._heard_at.items() if now - at < _ALIVE_SECONDS
        }
        return bool(self._heard_at)

    def known(self) -> bool:
        """Whether `present` can be believed: one was heard, or discovery has had its time.

        A node on another machine may still be discovered after that.
        """
        waited = time.monotonic() - self._began
        if self.present() or waited >= DISCOVERY_SECONDS:
            return True
        on_graph = self._node.count_publishers(self._topic) > bool(self._own)
        return waited >= _USUAL_SECONDS and not (on_graph or self._claim.held_by_another())

    def close(self) -> None:
        self._claim.release()

    def report(self) -> str:
        """For a node with a lease: the problem, if there is one. The log gets each change."""
        self._claim.take()
        present, where = self.present(), f"the namespace '{self._node.get_namespace()}'"
        problem = f"another mission node runs in {where}" if present else ""
        if present and not self._said:
            self._node.get_logger().error(
                f"Another mission node runs in {where}. Both command the robot, and both answer "
                "its services: stop one, or give each robot a namespace of its own"
            )
        elif self._said and not present:
            self._node.get_logger().info(f"The other mission node has left {where}")
        self._said = present
        return problem
