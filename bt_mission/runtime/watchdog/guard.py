"""The watchdog of one namespace: it reads leases, and judges their holders. Times are steady."""

from __future__ import annotations

import time

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.protocol.lease import LEASE_TOPIC, Renewal, WatchdogReport
from bt_mission.protocol.wire import from_json
from bt_mission.ros.messages.names import checked_name
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.watchdog_settings import WatchdogSettings
from bt_mission.runtime.watchdog.alarm import Alarm
from bt_mission.runtime.watchdog.holders import Holder
from bt_mission.runtime.watchdog.reports import Reports

_MAX_HOLDERS = 16


class Guard:
    def __init__(self, node: Node, settings: WatchdogSettings) -> None:
        self.timeout = settings.timeout
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "transient_local", 1000))
        self._alarm = Alarm(node, settings.stop)
        self._reports = Reports(node, settings.lock_topic, self._alarm)
        self._holders: dict[str, Holder] = {}
        self._alive: set[str] = set()
        self._said_unreadable = False

    def needed(self) -> bool:
        """Whether a mission is under way, or the robot is still being stopped."""
        armed = (each.renewal.armed and not each.revoked for each in self._holders.values())
        return any(armed) or self._alarm.stopping()

    def poll(self, judging: bool) -> None:
        """Due many times in a timeout. Without `judging`, silence raises no alarm."""
        texts = [message.data for message in self._inbox.take()]
        now = time.monotonic()
        for text in texts:
            self._take(text, now)
        for holder in self._holders.values():
            if judging and (fault := holder.fault(now, self.timeout)):
                holder.revoke()
                self._alarm.begin(f"the mission node {fault}", now)
            self._alarm.cancel(holder.new_orphans(), now)
        if judging:
            self._follow_holders(now)
        self._alarm.poll(now)
        if self._alarm.cause and self._may_go_on():
            self._alarm.end()
        self._reports.update(self._report(), len(self._alive), now, answer_due=bool(texts))

    def close(self) -> None:
        self._reports.close(self._report(closing=True))

    def _take(self, text: str, now: float) -> None:
        renewal = from_json(Renewal, text)
        if renewal is not None and _has_valid_names(renewal):
            holder = self._holders.setdefault(renewal.holder, Holder(renewal, now))
            holder.renewal, holder.heard_at = renewal, now
        elif not self._said_unreadable:
            self._said_unreadable = True
            self._log.warning(f"Dropped a message that is not a lease: {text[:100]!a}")

    def _follow_holders(self, now: float) -> None:
        alive = {key for key, each in self._holders.items() if each.alive(now, self.timeout)}
        for _ in alive - self._alive:
            self._log.info("Guarding the mission node")
        for key in self._alive - alive:
            if not self._holders[key].revoked:
                how = "has exited" if self._holders[key].renewal.closing else "is silent"
                self._log.info(f"The mission node {how}, with no mission under way")
        self._alive = alive
        for key in list(self._holders)[:-_MAX_HOLDERS]:
            if key not in alive:
                del self._holders[key]
        self._alarm.prepare({name for key in alive for name in self._holders[key].renewal.servers})

    def _may_go_on(self) -> bool:
        """The goals are cancelled, and a node with a valid lease has spoken since the alarm."""
        since = self._alarm.raised_at
        valid = (each.heard_at > since and not each.revoked for each in self._holders.values())
        return any(valid) and not self._alarm.unconfirmed()

    def _report(self, closing: bool = False) -> WatchdogReport:
        holders = self._holders.items()
        heard = {key: each.renewal.stamp for key, each in holders}
        revoked = {key: each.revoked_term for key, each in holders if each.revoked_term}
        return WatchdogReport(self.timeout, heard, revoked, closing)


def _has_valid_names(renewal: Renewal) -> bool:
    try:
        for name in (*renewal.servers, *(goal.server for goal in renewal.goals)):
            checked_name(name)
    except ValueError:
        return False
    return True
