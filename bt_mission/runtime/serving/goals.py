"""Goals that outlast their job, as at a server that was lost. The queue's file remembers them."""

import time
from collections.abc import Callable, Iterable

from bt_mission.jobs.store import JobStore
from bt_mission.journal.file import GoalRow
from bt_mission.ros.transport.connections import Connections
from bt_mission.runtime.left_goals import cancel_left_goals, open_goals


class LeftGoals:
    def __init__(
        self, store: JobStore, connections: Connections, warn: Callable[[str], None]
    ) -> None:
        self._store, self._connections, self._warn = store, connections, warn
        self._remembered = store.remembered("goals", [])
        # When each was sent at the latest. A restart must not make a goal young again.
        self._sent_by: dict[str, float] = {row[0]: row[-1] for row in self._remembered}

    def cancel(self, goals: Iterable[GoalRow], age: float) -> None:
        now = time.time()
        for goal in goals:
            sent_by = self._sent_by.setdefault(goal[0].hex(), now - age)
            for problem in cancel_left_goals(self._connections, [goal], max(0.0, now - sent_by)):
                self._warn(problem)
        self.remember()

    def cancel_remembered(self) -> None:
        rows = self._remembered
        self.cancel([(bytes.fromhex(uuid), name, kind, ok) for uuid, name, kind, ok, _ in rows], 0)

    def remember(self) -> None:
        """Due whenever no journal is open that would."""
        rows, now = open_goals(self._connections), time.time()
        self._sent_by = {row[0].hex(): self._sent_by.get(row[0].hex(), now) for row in rows}
        goals = [[uuid.hex(), *rest, self._sent_by[uuid.hex()]] for uuid, *rest in rows]
        if goals != self._remembered:
            self._store.remember("goals", goals)
            self._remembered = goals
