"""Log lines that say what the mission is doing, and which failures it got over."""

from __future__ import annotations

from rclpy.node import Node

from bt_mission.engine.status import CURRENT, FAILURE, RUNNING
from bt_mission.engine.tree import Change
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.streams.listing import short
from bt_mission.treefile.problems import printable

_MAX_LINES = 5


class LeafLog:
    """Writes between ticks, a few lines at a time, so that a fast loop floods nothing."""

    def __init__(self, node: Node) -> None:
        self._log = node.get_logger()
        self._mission: Mission | None = None
        self._news: dict[object, Change] = {}
        self._failures = 0

    def follow(self, mission: Mission) -> None:
        self._mission = mission
        self._news, self._failures = {}, 0
        mission.tree.observers.append(self._take_changes)

    def update(self) -> None:
        if not self._news or self._mission is None:
            return
        news, self._news = self._news, {}
        failures, self._failures = self._failures, 0
        # The mission's own last line names the failure that ended it.
        ending = self._mission.failure and self._mission.tree.failure
        if ending and news.pop((ending.node, FAILURE), None):
            failures -= 1
        current = [c for c in news.values() if c.outcome is FAILURE or c.node.bt_outcome is RUNNING]
        for leaf, outcome, reason, _ in current[:_MAX_LINES]:
            what = "is running" if outcome is RUNNING else f"failed: {reason}"
            self._log.info(f"{printable(str(leaf.bt_source))}: {short(f'{leaf.bt_label} {what}')}")
            failures -= outcome is FAILURE
        if failures:
            self._log.info(f"... and {failures} more {'failure' if failures == 1 else 'failures'}")

    def close(self) -> None:
        self._mission = None

    def _take_changes(self, changes: list[Change]) -> None:
        for change in changes:
            if (
                change.mark is CURRENT
                and change.node.bt_kind == "Action"
                and change.outcome in (RUNNING, FAILURE)
            ):
                self._news[change.node, change.outcome] = change
                self._failures += change.outcome is FAILURE
