"""Goals that outlast their job, as at a server that was lost. The queue's file remembers them."""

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

    def cancel(self, goals: Iterable[GoalRow], age: float) -> None:
        for problem in cancel_left_goals(self._connections, goals, age):
            self._warn(problem)
        self.remember()

    def cancel_remembered(self) -> None:
        rows = self._remembered
        self.cancel([(bytes.fromhex(uuid), name, kind, ok) for uuid, name, kind, ok in rows], 0.0)

    def remember(self) -> None:
        """Due whenever no journal is open that would."""
        goals = [[uuid.hex(), *rest] for uuid, *rest in open_goals(self._connections)]
        if goals != self._remembered:
            self._store.remember("goals", goals)
            self._remembered = goals
