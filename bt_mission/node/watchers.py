"""The viewers inside the node's process, and the limits that keep them from slowing a tick."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.status import CURRENT, FAILURE, RUNNING
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Change
from bt_mission.mission.mission import Mission
from bt_mission.protocol.values import Value, Values, preview
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import advertise
from bt_mission.treefile.problems import printable

_SHARE = 0.1


class CpuBudget:
    """Keeps the work done for viewers to a small share of the thread that ticks."""

    def __init__(self) -> None:
        self._resting_until = 0.0

    @property
    def spent(self) -> bool:
        return time.monotonic() < self._resting_until

    @contextmanager
    def spending(self) -> Iterator[None]:
        # Processor time, so that a busy machine does not count against the viewers.
        started = time.thread_time()
        try:
            yield
        finally:
            used = time.thread_time() - started
            self._resting_until = time.monotonic() + used * (1 / _SHARE - 1)


MAX_SHOWN = 200
_SEARCHED_FOR_EACH = 25
_MAX_TEXT = 200


def first_entries(boards: Iterable[Blackboard], count: int = MAX_SHOWN) -> tuple[list[Entry], int]:
    """The first entries that hold a value, and how many more there are.

    Far beyond `count`, keys are counted whether or not they hold a value.
    """
    tables = [board.local for board in boards]
    reach = count * _SEARCHED_FOR_EACH
    searched = islice(chain.from_iterable(map(dict.values, tables)), reach)
    filled = [entry for entry in searched if entry.value is not EMPTY]
    unsearched = max(0, sum(map(len, tables)) - reach)
    return filled[:count], max(0, len(filled) - count) + unsearched


def short(text: str) -> str:
    """One line without terminal escapes, for viewers that print what they get."""
    return printable(text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…")


_MIN_INTERVAL = 0.25
_HEARTBEAT = 1.0


class BlackboardTopic:
    """Publishes `mission/blackboard`, while someone subscribes. Each message is complete."""

    def __init__(self, node: Node) -> None:
        qos = Qos("reliable", "volatile", 1)
        self._publisher = advertise(node, String, "mission/blackboard", qos)
        self._mission: Mission | None = None
        self._published: object = None
        self._looked_at = self._published_at = -math.inf

    def follow(self, mission: Mission) -> None:
        self._mission = mission
        self._published_at = -math.inf

    def update(self) -> None:
        mission = self._mission
        now = time.monotonic()
        # The process may end with the mission, so the last values are not held back.
        if mission is None or (now - self._looked_at < _MIN_INTERVAL and not mission.finished):
            return
        self._looked_at = now
        if not self._publisher.get_subscription_count():
            self._published_at = -math.inf
            return
        waited = now - self._published_at
        store = mission.tree.blackboard.store
        entries, omitted = first_entries(store.boards)
        state = [(entry, entry.writes) for entry in entries], omitted
        if state == self._published and waited < _HEARTBEAT:
            return
        self._published, self._published_at = state, now
        clock = store.clock()
        values = Values(tuple(_value(entry, clock) for entry in entries), mission.id, omitted)
        self._publisher.publish(String(data=to_json(values)))

    def close(self) -> None:
        self._mission = None


def _value(entry: Entry, now: float) -> Value:
    age = round(max(0.0, now - entry.stamp), 3)
    return Value(entry.path, preview(entry.value), type(entry.value).__name__, age)


_MAX_LINES = 5


class LeafLog:
    """Logs which actions run, and which failures the mission got over.

    It writes between ticks, a few lines at a time, so that a fast loop floods nothing.
    """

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
            if outcome is FAILURE:
                failures -= 1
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
                if change.outcome is FAILURE:
                    self._failures += 1
