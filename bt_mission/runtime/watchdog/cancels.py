"""Cancels a silent mission's goals at one action server, by their UUIDs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from bt_mission.runtime.watchdog.requests import Requests

_REPEAT_SECONDS = 0.25
# After this long, a cancel is repeated less often.
_URGENT_SECONDS = 15.0
_SLOW_REPEAT_SECONDS = 1.0
# For how long a server that does not know a goal may yet accept it.
_UNKNOWN_SECONDS = 600.0


@dataclass
class _Cancel:
    since: float
    asked_at: float = -math.inf
    unknown: bool = False
    last_news: str = ""


class Canceller:
    """Made as soon as a mission names the server, so that discovery is over before an alarm."""

    def __init__(self, node: Node, server: str) -> None:
        self.server = server
        self._log = node.get_logger()
        self._requests = Requests(node, CancelGoal, f"{server}/_action/cancel_goal")
        self._cancels: dict[str, _Cancel] = {}

    @property
    def busy(self) -> bool:
        return bool(self._cancels)

    def unconfirmed(self) -> bool:
        """Whether the server is there, and may be running one of the goals."""
        return any(not each.unknown for each in self._cancels.values()) and self._requests.ready()

    def cancel(self, uuid: str, now: float) -> None:
        self._cancels.setdefault(uuid, _Cancel(now))

    def poll(self, now: float) -> None:
        for uuid, cancel in list(self._cancels.items()):
            age = now - cancel.since
            interval = _REPEAT_SECONDS if age < _URGENT_SECONDS else _SLOW_REPEAT_SECONDS
            if cancel.unknown and age > _UNKNOWN_SECONDS:
                del self._cancels[uuid]
            elif not self._requests.ready():
                self._tell(uuid, "cannot be cancelled until its server is back")
            elif now - cancel.asked_at >= interval:
                cancel.asked_at = now
                request = CancelGoal.Request()
                request.goal_info.goal_id = UUID(uuid=list(bytes.fromhex(uuid)))
                self._requests.send(request, partial(self._take_answer, uuid))

    def destroy(self) -> None:
        self._requests.destroy()

    def _take_answer(self, uuid: str, reply: Any) -> None:
        if uuid not in self._cancels:
            return
        self._cancels[uuid].unknown = reply.return_code == reply.ERROR_UNKNOWN_GOAL_ID
        if reply.goals_canceling or reply.return_code == reply.ERROR_GOAL_TERMINATED:
            del self._cancels[uuid]
            how = "is cancelled" if reply.goals_canceling else "has ended, or is stopping"
            self._log.info(f"The goal {uuid[:8]} at '{self.server}' {how}")
        elif self._cancels[uuid].unknown:
            self._tell(uuid, "is unknown there. It is cancelled if it is accepted later")
        else:
            self._tell(uuid, "still runs: the server refuses the cancel, which is repeated")

    def _tell(self, uuid: str, news: str) -> None:
        if self._cancels[uuid].last_news != news:
            self._cancels[uuid].last_news = news
            self._log.warning(f"The goal {uuid[:8]} at '{self.server}' {news}")
