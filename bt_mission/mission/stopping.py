"""From a mission's result to a robot that has stopped: the halt, the clean-ups, the cancels."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from bt_mission.engine.errors import TickError
from bt_mission.engine.tree import Tree
from bt_mission.protocol.states import MissionState
from bt_mission.ros.transport.connections import Connections
from bt_mission.treefile.problems import printable

# The part of a shutdown's time that is kept for cancelling the clean-ups' own goals.
_LAST_CANCEL_SECONDS = 0.8


class Verdict(NamedTuple):
    """What a mission ends with, once it has stopped."""

    state: MissionState
    message: str

    def spoilt_by(self, problem: str) -> Verdict:
        if self.state is MissionState.SUCCEEDED:
            return Verdict(MissionState.FAILED, f"{problem}; the tree itself had succeeded")
        return Verdict(self.state, f"{self.message}; also {problem}")


class Stopping:
    """Halts a tree, runs its clean-ups, and waits for its cancelled goals."""

    def __init__(self, tree: Tree, connections: Connections) -> None:
        self._tree = tree
        self._connections = connections
        self._log = connections.node.get_logger()
        self._goals_deadline = self._exit_deadline = math.inf

    def halt(self) -> None:
        """Halt the tree. That makes its clean-ups due."""
        self._tree.now.start()
        self._attempt("halting", self._tree.halt)

    def end_within(self, seconds: float) -> None:
        """Be over in this time, whatever the robot does."""
        self._exit_deadline = min(self._exit_deadline, time.monotonic() + seconds)

    def clean_up(self) -> None:
        """Tick the clean-ups once."""
        self._attempt("cleaning up", self._tree.clean_up)
        if time.monotonic() > self._exit_deadline - _LAST_CANCEL_SECONDS:
            self.give_up_cleanups("was cut short by the shutdown")

    def is_over(self, keeps_cleanups: bool) -> bool:
        """Whether the clean-ups and the cancelled goals have ended, or had their time."""
        if self._tree.cleanups and not keeps_cleanups:
            return False
        now, connections = time.monotonic(), self._connections
        self._goals_deadline = min(self._goals_deadline, now + connections.config.timeouts.cancel)
        can_end = any(each.abandoned_goals() and not each.lost for each in connections.trackers)
        return not can_end or now >= min(self._goals_deadline, self._exit_deadline)

    def shut_tree_down(self) -> None:
        for tracker in self._connections.trackers:
            if tracker.abandoned_goals():
                self._log.warning(tracker.unsettled_warning())
        self._attempt("shutting down", self._tree.shutdown)
        self._connections.transforms.stop()
        self._tree.now.stop()

    def suspend_cleanups(self) -> None:
        self._attempt("suspending a clean-up", self._tree.suspend)

    def give_up_cleanups(self, why: str) -> None:
        self._attempt("halting a clean-up", lambda: self._tree.abandon_cleanups(why))

    def _attempt(self, doing: str, step: Callable[[], object]) -> None:
        try:
            step()
        except TickError as error:
            self._log.error(printable(f"While {doing}: {error}"))
