"""What a mission node knows of its watchdog."""

from __future__ import annotations

import math

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.protocol.lease import WATCHDOG_TOPIC, WatchdogReport
from bt_mission.protocol.wire import from_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox

_GONE_SECONDS = 2.0


class WatchdogPresence:
    """Times are steady. Without a watchdog, `timeout` and `confirmed_until` are infinite."""

    def __init__(self, node: Node, holder: str) -> None:
        self.timeout = math.inf
        # The watchdog cannot raise an alarm before this.
        self.confirmed_until = math.inf
        self.revoked_term = 0
        self._holder = holder
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, WATCHDOG_TOPIC, Qos("reliable", "volatile", 10))
        self._heard_at = 0.0

    def listen(self, now: float, awake_at: float) -> None:
        """Its silence counts only up to `awake_at`, since the node's own stall is no proof."""
        for text in [message.data for message in self._inbox.take()]:
            if report := from_json(WatchdogReport, text):
                self._take(report, now)
        if awake_at - self._heard_at > _GONE_SECONDS:
            self._leave("has gone silent")

    def _take(self, report: WatchdogReport, now: float) -> None:
        self.revoked_term = max(self.revoked_term, report.revoked.get(self._holder, 0))
        if report.closing:
            self._leave("has exited")
        elif self._holder in report.heard:
            if self.timeout == math.inf:
                self._log.info(
                    f"A watchdog guards this node, with a timeout of {report.timeout:g} s"
                )
            self._heard_at, self.timeout = now, report.timeout
            self.confirmed_until = report.heard[self._holder] + report.timeout

    def _leave(self, how: str) -> None:
        if self.timeout < math.inf:
            self.timeout = self.confirmed_until = math.inf
            self._log.warning(f"The watchdog {how}: nothing stops the robot if this node dies")
