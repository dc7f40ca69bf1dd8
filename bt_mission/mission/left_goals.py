"""Goals that may outlast a mission or its process, as they are stored and taken up again."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from bt_mission.engine.errors import printable
from bt_mission.journal.file import GoalRow
from bt_mission.messages.interfaces import interface_type
from bt_mission.ros.transport.connections import Connections


def open_goals(connections: Connections) -> list[GoalRow]:
    """Every goal that has not ended, as a journal stores it."""
    return [
        (goal.uuid, tracker.name, tracker.type_name, goal.accepted)
        for tracker in connections.trackers
        for goal in tracker.goals()
    ]


def left_goal_may_end(connections: Connections) -> bool:
    """Whether a goal of an earlier process is being cancelled at a server that is there."""
    return any(
        goal.inherited and not tracker.lost
        for tracker in connections.trackers
        for goal in tracker.abandoned_goals()
    )


def cancel_left_goals(connections: Connections, goals: Iterable[GoalRow], age: float) -> list[str]:
    """Cancel stored goals. Gives a sentence for each that cannot be cancelled."""
    problems = []
    for uuid, action, type_name, accepted in goals:
        try:
            tracker = connections.action(interface_type(type_name, "action"), action)
            tracker.adopt(uuid, bool(accepted), age)
        except ValueError as error:
            problems.append(f"a goal that was left at '{action}' cannot be cancelled: {error}")
    return problems


class LeftGoals:
    """The goals that outlast their job, as at a server that was lost."""

    def __init__(
        self, connections: Connections, remembered: list[Any], store: Callable[[list[Any]], None]
    ) -> None:
        """`remembered` is what `store` was last given, perhaps by an earlier process."""
        self._connections, self._remembered, self._store = connections, remembered, store
        self._log = connections.node.get_logger()
        # When each was sent at the latest. A restart must not make a goal young again.
        self._sent_by: dict[str, float] = {row[0]: row[-1] for row in remembered}

    def cancel(self, goals: Iterable[GoalRow], age: float) -> None:
        """Cancel goals that a journal names. It was last written `age` seconds ago."""
        now = time.time()
        for goal in goals:
            sent_by = self._sent_by.setdefault(goal[0].hex(), now - age)
            for problem in cancel_left_goals(self._connections, [goal], max(0.0, now - sent_by)):
                self._log.warning(printable(problem))
        self.remember()

    def cancel_remembered(self) -> None:
        """Cancel the goals that were remembered before this process began."""
        rows = self._remembered
        self.cancel([(bytes.fromhex(uuid), name, kind, ok) for uuid, name, kind, ok, _ in rows], 0)

    def remember(self) -> None:
        """Store the open goals. Due whenever no journal is open that would."""
        rows, now = open_goals(self._connections), time.time()
        self._sent_by = {row[0].hex(): self._sent_by.get(row[0].hex(), now) for row in rows}
        goals = [[uuid.hex(), *rest, self._sent_by[uuid.hex()]] for uuid, *rest in rows]
        if goals != self._remembered:
            self._store(goals)
            self._remembered = goals
